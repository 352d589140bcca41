"""Quantities, as people type them."""

import re
import unicodedata
from math import nan
from typing import Literal, TypeAlias

from rt_core.protocol.naming import fold
from rt_core.tracing.codes.spelling import PLACEHOLDERS, clean
from rt_core.tracing.tables.cells import Cell, CellError, Column, Readings, value_of
from rt_core.tracing.units import unit_of

Mark: TypeAlias = Literal[".", ","]

_AMOUNT = re.compile(r"\+?([\d.,]+(?:[ '\u2019]\d{3}[\d.,]*)*(?:e[+-]?\d{1,2})?) ?([^\W\d].*)?")
_NUMBERS = {
    mark: re.compile(rf"(?=.*\d)(\d*|[1-9]\d{{0,2}}([{other} '\u2019]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?")
    for mark, other in (".,", ",.")
}


def amounts(column: Column, given: Mark | None, usual: Mark | None) -> tuple[list[float], list[str]]:
    """The quantity and the unit of each pair of cells. `usual` is the mark that the file's separator implies."""
    parsed = column.parse(_amount)
    fault = "the quantity {} can be read in two ways; give --decimal . or --decimal ,"
    return column.settle([readings for readings, _ in parsed], given, usual, fault), [unit for _, unit in parsed]


def _amount(cell: Cell, unit: Cell) -> tuple[Readings, str]:
    quantity, stated = value_of(cell), unit_of(str(unit))
    if isinstance(quantity, int | float) and 0 <= quantity < 1e18:
        return {"": float(quantity)}, stated
    text = fold(unicodedata.normalize("NFKC", clean(str(quantity))))
    if not text or text in PLACEHOLDERS:
        return {"": nan}, ""
    if not (found := _AMOUNT.fullmatch(text[:100])):
        hint = "; enter a return as a shipment back" if text[0] in "-(\u2212" else ""
        raise CellError(f"{str(quantity)[:80]!r} is not a quantity{hint}")
    if found[2] and stated and unit_of(found[2]) != stated:
        raise CellError(f"the quantity {quantity!r} has another unit than its row, {unit!r}")
    return _numbers(found[1]), unit_of(found[2]) if found[2] else stated


def _numbers(digits: str) -> Readings:
    if digits.isdecimal():
        return {"": float(digits)}
    marks = (mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(digits))
    if meanings := {mark: float(re.sub(rf"[^\de+\-{mark}]", "", digits).replace(mark, ".")) for mark in marks}:
        return meanings
    raise CellError(f"{digits!r} is not a quantity")
