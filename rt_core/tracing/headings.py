"""What a table is, from its headings: ours, those of the FDA's FSMA 204 sortable spreadsheet, or a user's own."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from rt_core.errors import InputError, unknown
from rt_core.protocol.naming import fold
from rt_core.tracing.cells import Cell, CellError, Order

_CODE = r"(lot|lot code|traceability lot code|tlc)"
_UNIT = r"(unit|units|uom|unit of measure)"
_DEEDS = r"event|ship|shipping|shipment|receive|received|receiving|transformation( completion)?|initial packing|landing"
ROLES = {
    "output_lot": rf"(output|new) {_CODE}( .*)?|{_CODE} .*(produced|output).*",
    "input_lot": rf"input {_CODE}( .*)?|{_CODE} .*(used|input).*",
    "lot": rf"{_CODE}( tlc| number| no| id| for the food| you assigned)?",
    "from": r"from|ship(ped)? from.*|.*(from which you shipped|previous source).*",
    "to": r"to|ship(ped)? to( .*)?|receiv(e|ing) location.*|.*(subsequent recipient|food was received).*",
    "site": r"site|transformation location.*|.*where you transformed.*",
    "packer": r".*(where you initially packed|first land based receiver).*",
    "input_quantity": r"input quantity|quantity .*used.*",
    "output_quantity": r"output quantity|quantity .*(produced|packed).*",
    "input_unit": rf"input {_UNIT}|{_UNIT} .*used.*",
    "output_unit": rf"output {_UNIT}|{_UNIT} .*(produced|packed).*",
    "quantity": r"(quantity|qty)( and (unit of measure|uom))?( shipped| received| of the food)?",
    "unit": rf"{_UNIT}( of the food)?",
    "date": rf"(({_DEEDS}) )?date( (of )?transform.*|( you)? (shipped|received)( the food)?)?( mm dd yyyy)?",
    "event": r"cte|cte type|event|event type|critical tracking event",
    "code_source": rf"(location description for the )?{_CODE} source.*",
}
"""Patterns for a heading's words. The first that fits gives its role."""
MAPPABLE = tuple(role for role in ROLES if role not in ("packer", "code_source"))
PLACES = ("from", "to", "site", "packer", "code_source")
_ADDRESS, _ASIDE = re.compile(r"\b(street|address|city|state|zip|postal|country)\b"), re.compile(r"phone|reference")
_RECEIPT = re.compile(r"previous source|was received|receiv(e|ed|ing) date|date (you )?received")


class Form(Enum):
    """A kind of table, by the roles that each of its rows must fill."""

    TRANSFORMATIONS = ("input_lot", "output_lot", "site")
    SHIPMENTS = ("lot", "from", "to")
    PACKING = ("lot", "packer")
    ROUTES = ("from", "to")


@dataclass(frozen=True)
class Header:
    form: Form
    columns: dict[str, int]
    addresses: dict[str, list[int]]
    """The columns that tell one of a business's sites from another, by role."""
    is_receipts: bool
    order: Order | None


def parse_mapping(pairs: Sequence[str]) -> dict[str, str]:
    """Headings by role, from `ROLE=HEADING`."""
    mapping = {}
    for pair in pairs:
        role, equals, heading = (part.strip() for part in pair.partition("="))
        if not (equals and heading):
            raise InputError(f"a column is mapped as ROLE=HEADING, such as lot=Batch, and not as {pair!r}")
        if role.lower() not in MAPPABLE:
            raise InputError(f"{unknown('role', role, MAPPABLE)}. A column is mapped as ROLE=HEADING")
        mapping[role.lower()] = heading
    return mapping


def read_header(cells: Sequence[Cell], mapping: Mapping[str, str], forms: Sequence[Form]) -> Header | None:
    """None, unless the row is the header of one of `forms`."""
    words = [" ".join(re.findall(r"[^\W_]+", fold(str(cell)[:300]))) for cell in cells]
    mapped = {
        role: [i for i, cell in enumerate(cells) if fold(str(cell)) == fold(each)] for role, each in mapping.items()
    }
    found, addresses = defaultdict(list), defaultdict(list)
    for place, heading in enumerate(words):
        role = next((role for role, pattern in ROLES.items() if re.fullmatch(pattern, heading)), None)
        if role and not mapped.get(role) and not any(place in places for places in mapped.values()):
            if role not in PLACES or not (_ADDRESS.search(heading) or _ASIDE.search(heading)):
                found[role].append(place)
            elif _ADDRESS.search(heading):
                addresses[role].append(place)
    found |= {role: places for role, places in mapped.items() if places}
    if "output_lot" in found:
        _tell_inputs_from_outputs(found, addresses)
    if not (form := next((form for form in forms if set(form.value) <= set(found)), None)):
        return None
    if form is Form.PACKING:  # what was packed stands after what was harvested and received
        found |= {role: (found.get(f"output_{role}") or found[role])[-1:] for role in ("quantity", "unit", "date")}
    wanted = {*form.value, *(() if form is Form.ROUTES else ROLES.keys() - PLACES)}
    for role, places in found.items():
        if role in wanted and len(places) > 1:
            both = " and ".join(repr(cells[place]) for place in places[:2])
            raise CellError(f"there are two {role!r} columns, {both}; rename one, or pick with --column {role}=HEADING")
    columns = {role: places[0] for role, places in found.items() if role in wanted and places}
    is_receipts = any(_RECEIPT.search(words[place]) for place in columns.values())
    order: Order | None = "mdy" if "date" in columns and "mm dd yyyy" in words[columns["date"]] else None
    return Header(form, columns, dict(addresses), is_receipts, order)


def _tell_inputs_from_outputs(found: dict[str, list[int]], addresses: dict[str, list[int]]) -> None:
    """The FDA's sheet has one heading for both quantities, and may call the site the source of the new code."""
    for role, stand_in in (("input_lot", "lot"), ("site", "code_source")):
        if role not in found and stand_in in found:
            found[role], addresses[role] = found.pop(stand_in), addresses.pop(stand_in, [])
    if "input_lot" in found:
        sides = ("input", "output") if found["input_lot"] < found["output_lot"] else ("output", "input")
        for role in ("quantity", "unit"):
            places = found.pop(role, [])
            for side, place in zip(sides, places * (2 if role == "unit" else 1), strict=False):
                if len(places) == 2 or role == "unit":
                    found.setdefault(f"{side}_{role}", [place])
