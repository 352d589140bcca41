"""What a table is, from its headings: ours, the FDA's or the PTI's for FSMA 204, an ERP's, or a user's own."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from rt_core.errors import InputError, unknown
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.tables.cells import Cell, CellError, Row
from rt_core.tracing.tables.dates import Order
from rt_core.tracing.units import is_unit, unit_of

_CODE = r"(lot|lot code|traceability lot code|tlc)"
_UNIT = r"(unit|units|uom|unit of measure)"
_QUANTITY = r"(quantity|qty)( (and )?(unit of measure|uom))?"
_DEEDS = r"event|ship|shipping|shipment|receive|received|receiving|transformation( completion)?|initial packing|landing"
_IN, _OUT = r"((.* )?used|input)", r"((.* )?produced( new)?|output|new)"
ROLES = {
    "input_gtin": rf"{_IN}( {_CODE})? gtin",
    "output_gtin": rf"{_OUT}( {_CODE})? gtin",
    "output_lot": rf"(output|new) {_CODE}( .*)?|{_CODE} .*(produced|output).*|{_OUT} {_CODE}( batch)?",
    "input_lot": rf"input {_CODE}( .*)?|{_CODE} .*(used|input).*|{_IN} {_CODE}( batch)?",
    "lot": rf"{_CODE}( tlc| number| no| id| for the food| you assigned)?",
    "from": r"from|ship(ped)? from.*|.*(from which you shipped|previous source).*",
    "to": r"to|ship(ped)? to( .*)?|receiv(e|ing) location.*|.*(subsequent recipient|food was received).*",
    "site": r"site|transform(ation)? location.*|.*where you transformed.*",
    "packer": r".*(where you initially packed|first land based receiver).*|initial pack(ing)? location.*",
    "input_quantity": rf"{_IN} {_QUANTITY}|quantity .*used.*",
    "output_quantity": rf"{_OUT} {_QUANTITY}|quantity .*(produced|packed).*",
    "input_unit": rf"{_IN} {_UNIT}|{_UNIT} .*used.*",
    "output_unit": rf"{_OUT} {_UNIT}|{_UNIT} .*(produced|packed).*",
    "quantity": rf"{_QUANTITY}( shipped| received| of the food)?",
    "unit": rf"{_UNIT}( of the food)?",
    "date": rf"(({_DEEDS}) )?date( (of )?transform.*|( you)? (shipped|received)( the food)?)?( mm dd yyyy)?",
    "event": r"cte|cte type|event|event type|critical tracking event",
    "code_source": rf"(location description for the )?{_CODE} source.*",
    "gtin": rf"(({_CODE}|case|product|item) )?gtin",
    "input_product": rf"{_IN} product( description| name)?|product description .*used.*",
    "output_product": rf"{_OUT} product( description| name)?|product description .*produced.*",
    "product": r"(product|item)( name| code| description.*)?|sku",
    "reference": r"reference|(work|production|manufacturing) order|ref(erence)? doc(ument)? (type and )?num.*",
    "status": r"status",
    "partner": r"partner|contact",
}
"""Patterns for a heading's words. The first that fits gives its role."""
STAND_INS = {
    "lot": rf"({_CODE} )?batch( lot)?( number| no| code| id)?|lot serial( number| no)?|{_CODE} (for|of) the .*",
    "input_lot": r"input batch",
    "output_lot": r"output batch",
    "from": r"(.* )?ship(ped|ping)? from.*|ips location.*|(from|source) location",
    "to": r"(.* )?shipped to( .*)?|(to|destination) location|destination",
    "quantity": r"(quantity|qty) done|done",
    "date": r"(dispatch|despatch|delivery|receipt|effective) date|date dd mm yyyy",
    "direction": r"((transaction|movement|record) )?type|direction|activity",
}
"""These hold only in a table that has no column of the role."""
MAPPABLE = tuple(role for role in ROLES if role != "packer")
PLACES = ("from", "to", "site", "packer", "code_source")
_FIRST_WILL_DO = ("code_source", "reference", "status", "partner", "product", "input_product", "output_product")
_HINTS = ("lot", "tlc", "batch", "from")
_NUMBERING = re.compile(r"^(?:\(\w{1,3}\) ?|\d+[.)] ?)+")
_ADDRESS, _ASIDE = re.compile(r"\b(street|address|city|state|zip|postal|country)\b"), re.compile(r"phone|reference")
_ID = re.compile(r".* (id|gln)")
_RECEIPT = re.compile(r"previous source|^ips |was received|(receiv(e|ed|ing)|receipt) date|date (you )?received")
_PARTY = re.compile(r"(customer|recipient|consignee|store|shop)( name)?")
_DATUM = re.compile(r"[^\W\d]?[\W_]*\d[\W\d]*")
"""A number, a date or a short code, which heads no column."""
_ORDERS: dict[str, Order] = {"mm dd yy": "mdy", "dd mm yy": "dmy"}


class Form(Enum):
    """A kind of table, by the roles that it must have."""

    TRANSFORMATIONS = ("input_lot", "output_lot", "site")
    SHIPMENTS = ("lot", "from", "to")
    PACKING = ("lot", "packer")
    ROUTES = ("from", "to")


@dataclass(frozen=True)
class Header:
    form: Form
    cells: Row
    columns: dict[str, int]
    addresses: dict[str, list[int]]
    """The columns that tell one of a business's sites from another, by role."""
    is_receipts: bool
    order: Order | None

    def unit(self, role: str) -> str:
        """The unit in a heading such as `Quantity (kg)`."""
        found = re.search(r"\((.+)\)$", str(self.cells[self.columns[role]]).strip()) if role in self.columns else None
        return unit_of(found[1]) if found and is_unit(found[1]) else ""


class Headings:
    """Finds the headers of some forms of table. `mapping` has a user's own headings, by role."""

    def __init__(self, mapping: Mapping[str, str], forms: Sequence[Form]) -> None:
        for role in (role for role in mapping if role.lower() not in MAPPABLE):
            raise InputError(f"{unknown('role', role, MAPPABLE)}. A column is mapped as ROLE=HEADING")
        self.forms = forms
        self._mapping = {role.lower(): key_of(heading) for role, heading in mapping.items()}
        self._hints = (*_HINTS, *(heading.strip().lower() for heading in mapping.values()))
        own = map(re.escape, self._hints[len(_HINTS) :])
        self._hint = re.compile("|".join([rf"(?:{'|'.join(_HINTS)})\D*$", *own]), re.IGNORECASE)

    def among(self, cells: set[Cell]) -> set[Cell]:
        """Those that may head a column of lots or of senders. Every header has one, and this is quick."""
        texts = [cell for cell in cells if isinstance(cell, str)]
        joined = "".join(texts).lower()
        hinted = filter(self._hint.search, texts) if any(hint in joined for hint in self._hints) else ()
        return {cell for cell in hinted if _role(cell) or key_of(cell) in self._mapping.values()}

    def read(self, cells: Row) -> Header | None:
        """None, unless the row is a header."""
        found, addresses = self._roles(cells)
        if not (form := next((form for form in self.forms if set(form.value) <= set(found)), None)):
            return None
        if form is Form.PACKING:  # what was packed stands after what was harvested and received
            for role in ("quantity", "unit", "date"):
                found[role] = (found.get(f"output_{role}") or found.get(role, []))[-1:]
        wanted = {*form.value, "lot"} if form is Form.ROUTES else {*form.value, "code_source", *found.keys() - PLACES}
        for role, places in found.items():
            if role in (form.value if form is Form.ROUTES else wanted) and len(places) > 1:
                both = " and ".join(repr(cells[place]) for place in places[:2])
                fix = f"rename one, or pick with --column {role}=HEADING"
                raise CellError(f"there are two {role!r} columns, {both}; {fix}")
        columns = {role: places[0] for role, places in found.items() if role in wanted and places}
        is_receipts = any(_RECEIPT.search(_words(cells[place])) for place in columns.values())
        dated = _words(cells[columns["date"]]) if "date" in columns else ""
        order = next((order for spelling, order in _ORDERS.items() if spelling in dated), None)
        return Header(form, cells, columns, addresses, is_receipts, order)

    def lack(self, cells: Row) -> str | None:
        """What is missing from a row that looks like the header of records, or None for any other row."""
        if self.forms == (Form.ROUTES,) or any(_DATUM.fullmatch(str(cell).strip()) for cell in cells):
            return None
        found = set(self._roles(cells)[0])
        form = max((Form.SHIPMENTS, Form.TRANSFORMATIONS), key=lambda form: len(found & set(form.value)))
        has_party = any(_PARTY.fullmatch(_words(cell)) for cell in cells)
        if len(found & set(form.value)) < 2 and not ("lot" in found and has_party):
            return None
        missing = [role for role in form.value if role not in found]
        return f"it has no {' or '.join(map(repr, missing))} column; name one with --column {missing[0]}=HEADING"

    def _roles(self, cells: Row) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """The places of each role's columns, and of the parts of each site's address."""
        keys = [key_of(str(cell)) for cell in cells] if self._mapping else []
        mapped = {role: [i for i, key in enumerate(keys) if key == own] for role, own in self._mapping.items()}
        taken = {place for places in mapped.values() for place in places}
        sure, unsure, addresses, ids = (defaultdict[str, list[int]](list) for _ in range(4))
        for place, cell in enumerate(cells):
            if place in taken or not isinstance(cell, str) or not (meaning := _role(cell)) or mapped.get(meaning[0]):
                continue
            role, is_sure = meaning
            if role not in PLACES:
                (sure if is_sure else unsure)[role].append(place)
            elif _ADDRESS.search(words := _words(cell)):
                addresses[role].append(place)
            elif not _ASIDE.search(words):
                (ids if _ID.fullmatch(words) else sure if is_sure else unsure)[role].append(place)
        needed = {role for form in self.forms for role in form.value}
        found = {role: places for role, places in unsure.items() if role in needed or len(places) == 1} | sure
        for role, places in ids.items():  # two shops of one name may differ only in their ids
            (addresses if role in found else found).setdefault(role, places)
        found |= {role: places for role, places in mapped.items() if places}
        if "output_lot" in found:
            _tell_inputs_from_outputs(found, addresses)
        for role in (role for role in found if role in _FIRST_WILL_DO or role.endswith("gtin")):
            found[role] = found[role][:1]
        return found, dict(addresses)


def _words(heading: Cell) -> str:
    return " ".join(re.findall(r"[^\W_]+", _NUMBERING.sub("", key_of(str(heading)[:300]))))


@lru_cache(2**14)
def _role(heading: str) -> tuple[str, bool] | None:
    """A heading's role, and whether it is sure. It is not if it is a stand-in, or fits only without its brackets."""
    whole, short = _words(heading), _words(re.sub(r"\([^)]*\)", " ", heading[:300]))
    for patterns, words in ((ROLES, whole), (STAND_INS, whole), (ROLES, short), (STAND_INS, short)):
        if role := next((role for role, pattern in patterns.items() if re.fullmatch(pattern, words)), None):
            return role, patterns is ROLES and words == whole
    return None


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
