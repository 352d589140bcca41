"""GS1's keys. Each is the same as an element string, as an EPC URN and as a Digital Link."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

_URN = re.compile(r"urn:epc:(?:id|class|idpat):(sgtin|lgtin|sscc|sgln|pgln):(\d+)\.(\d*)(?:\.(.+))?", re.IGNORECASE)
_LINK = re.compile(r"https?://[^?#]+?/(01|00|414|417)/(\d{8,18})((?:/[^/?#]+/[^/?#]+)*)/?(?:\?([^#]*))?(?:#.*)?", re.I)
_ELEMENTS = re.compile(r"(?:\][A-Za-z]\d)?(\(\d{2,4}\).+|01\d{16}.+|00\d{18})")
"""In brackets, as under a barcode, or bare, as a scanner types them after the barcode's kind."""
_SCHEMES = {
    "sgtin": ("01", 13, "21"),
    "lgtin": ("01", 13, "10"),
    "sscc": ("00", 17, ""),
    "sgln": ("414", 12, "254"),
    "pgln": ("417", 12, ""),
}
"""Each one's application identifier, its digits without the check digit, and the identifier of its last part."""


class Identifier(NamedTuple):
    primary: str
    """Its application identifier and digits, as in `/01/09521234000013`."""
    batch: str = ""
    serial: str = ""
    extension: str = ""

    @property
    def key(self) -> str:
        """The path of its Digital Link. A serial number tells an item apart without its batch."""
        if self.serial:
            return f"{self.primary}/21/{self.serial}"
        if self.batch:
            return f"{self.primary}/10/{self.batch}"
        return f"{self.primary}/254/{self.extension}" if self.extension else self.primary


def parse(name: str) -> Identifier | None:
    """None for any other name. A wrong check digit is kept, since some ids differ in nothing else."""
    return _parse(name) if ":" in name or name.startswith(("(", "]", "01", "00")) else None


def of_product(gtin: str, batch: str) -> Identifier:
    """A GTIN is the same with any number of zeros before it."""
    return Identifier(f"/01/{gtin.zfill(14)}", batch)


def without_extension(name: str) -> str:
    """A GLN with an extension, spelt as that of its whole site."""
    if _URN.fullmatch(name):
        return ".".join([*name.split(".")[:2], "0"])
    return re.sub(r"/254/.*|\(254\).*", "", name)


@lru_cache(2**16)
def _parse(name: str) -> Identifier | None:
    elements = _from_urn(name) or _from_link(name) or _from_elements(name)
    primary = next((each for each in ("01", "00", "414", "417") if each in elements), None)
    if primary is None:
        return None
    digits = elements[primary].zfill(14 if primary == "01" else 0)
    batch, serial, extension = (elements.get(each, "") for each in ("10", "21", "254"))
    return Identifier(f"/{primary}/{digits}", batch, serial, "" if extension == "0" else extension)


def _from_urn(name: str) -> dict[str, str]:
    if not (urn := _URN.fullmatch(name)):
        return {}
    from biip.checksums import gs1_standard_check_digit  # biip is slow to import, and most tables need none of it

    scheme, company, reference, last = urn.groups()
    identifier, length, qualifier = _SCHEMES[scheme.lower()]
    digits = company + reference if identifier.startswith("4") else reference[:1] + company + reference[1:]
    if len(digits) != length:
        return {}
    digits += str(gs1_standard_check_digit(digits))
    return {identifier: digits, qualifier: "" if last in (None, "*") else unquote(last)}


def _from_link(name: str) -> dict[str, str]:
    """biip's parser refuses the overlong batches that real links have, and would double a large trace's time."""
    if not (link := _LINK.fullmatch(name)):
        return {}
    identifier, digits, path, query = link.groups()
    parts = list(map(unquote, path.split("/")[1:]))
    qualifiers = dict(parse_qsl(query or "")) | dict(zip(parts[::2], parts[1::2], strict=True))
    return {key: qualifiers[key] for key in ("10", "21", "254") if key in qualifiers} | {identifier: digits}


def _from_elements(name: str) -> dict[str, str]:
    if not (found := _ELEMENTS.fullmatch(name)):
        return {}
    from biip import ParseError
    from biip.gs1_messages import GS1Message

    is_bare = not found[1].startswith("(")
    try:  # tidying has turned a scanner's separators into spaces
        message = GS1Message.parse(found[1].replace(" ", "\x1d")) if is_bare else GS1Message.parse_hri(found[1])
    except ParseError:
        return {}
    elements = {each.ai.ai: each.value for each in message.element_strings}
    first = message.element_strings[0]
    if is_bare and not (first.sscc or (first.gtin and elements.keys() & {"10", "21"})):
        return {}  # a long number that only begins like one
    return elements
