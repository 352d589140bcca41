"""Units of measure. No unit is ever converted into another."""

from rt_core.protocol.naming import fold

UNITS = {
    "": "ea each pc pcs piece pieces unit units h87 c62",
    "kg": "kgm kgs kilo kilos kilogram kilograms",
    "g": "grm gram grams",
    "t": "tne tonne tonnes",
    "lb": "lbr lbs pound pounds",
    "l": "ltr litre litres liter liters",
    "case": "cs cases",
    "box": "bx boxes",
    "pallet": "pallets",
}
_UNIT = {spelling: unit for unit, spellings in UNITS.items() for spelling in spellings.split()}


def unit_of(name: str) -> str:
    """A bare count has the unit ''."""
    return _UNIT.get(folded := fold(name).rstrip("."), folded)


def is_unit(name: str) -> bool:
    return unit_of(name) in UNITS


def format_quantity(quantity: float, unit: str = "") -> str:
    return f"{quantity:,.12g} {unit}".rstrip()
