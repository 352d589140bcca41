"""When two spellings name one lot or one site. A GS1 key is the same as an EPC URN and as a Digital Link."""

import re
from urllib.parse import unquote

from rt_core.protocol.naming import tidy

_URN = re.compile(r"urn:epc:(?:id|class|idpat):(sgtin|lgtin|sscc|sgln|pgln):(\d+)\.(\d*)(?:\.(.+))?", re.IGNORECASE)
_LINK = re.compile(r"https?://[^?#]+?/(01|00|414|417)/(\d{8,18})((?:/[^/?#]+/[^/?#]+)*)/?(?:[?#].*)?", re.IGNORECASE)
_SCHEMES = {
    "sgtin": ("01", 13, "21"),
    "lgtin": ("01", 13, "10"),
    "sscc": ("00", 17, ""),
    "sgln": ("414", 12, "254"),
    "pgln": ("417", 12, ""),
}
"""Each one's application identifier, its digits without the check digit, and the identifier of its last part."""


def key_of(name: str) -> str:
    """GS1's codes keep their letter case. For any other name, case and spacing make no difference."""
    return _key_of_tidy(tidy(name))


def batch_key(item: str, batch: str) -> str | None:
    """That of the lot that a serialised item belongs to."""
    product, is_serial, _ = key_of(item).partition("/21/")
    return f"{product}/10/{batch}" if is_serial else None


def _key_of_tidy(name: str) -> str:
    return (":" in name and _gs1_key(name)) or name.casefold()


def _gs1_key(name: str) -> str | None:
    """The path of its Digital Link. A wrong check digit is kept, since some ids differ in nothing else."""
    if urn := _URN.fullmatch(name):
        scheme, company, reference, last = urn.groups()
        identifier, length, qualifier = _SCHEMES[scheme.lower()]
        digits = company + reference if identifier.startswith("4") else reference[:1] + company + reference[1:]
        if len(digits) != length:
            return None
        digits += str(-sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(digits[::-1])) % 10)
        return _path(identifier, digits, qualifier, last)
    if link := _LINK.fullmatch(name):
        identifier, digits, rest = link.groups()
        parts = dict(zip(rest.split("/")[1::2], rest.split("/")[2::2], strict=True))
        qualifier = next((each for each in ("21", "10", "254") if each in parts), "")
        return _path(identifier, digits.zfill(14 * (identifier == "01")), qualifier, parts.get(qualifier))
    return None


def _path(identifier: str, digits: str, qualifier: str, last: str | None) -> str:
    if last is None or last == "*" or (qualifier, last) == ("254", "0"):
        return f"/{identifier}/{digits}"
    return f"/{identifier}/{digits}/{qualifier}/{unquote(last)}"


class Register(dict[str, int]):
    """Numbers for lots or for sites, by any spelling. Looking up a new name gives it the next number."""

    def __init__(self, *first: str) -> None:
        self.numbers: dict[str, int] = {}
        """By key."""
        self.names: list[str] = []
        for name in first:
            self.__missing__(name)

    def __missing__(self, spelling: str) -> int:
        name = spelling if (tidied := tidy(spelling)) == spelling else tidied  # one string less to keep
        number = self[spelling] = self.numbers.setdefault(_key_of_tidy(name), len(self.names))
        if number == len(self.names):
            self.names.append(name)
        else:  # whatever the order of the files, a URN goes before a link, and capitals before small letters
            self.names[number] = min(name, self.names[number], key=lambda each: (each.startswith("http"), each))
        return number
