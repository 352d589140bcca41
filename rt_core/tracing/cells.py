"""Codes, quantities and dates, as people type them. What one cell leaves open, the rest of its column may settle."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from math import nan
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from dateutil.parser import parse

from rt_core.errors import InputError
from rt_core.protocol.naming import fold
from rt_core.tracing.ledger import UNDATED

T = TypeVar("T")
Cell: TypeAlias = object
Order: TypeAlias = Literal["dmy", "mdy"]
Mark: TypeAlias = Literal[".", ","]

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
_SPOILT = re.compile(r"\d([.,]\d+)?E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|#+)")
_AMOUNT = re.compile(r"\+?([\d.,]+(?:[ '\u2019]\d{3}[\d.,]*)*(?:e[+-]?\d{1,2})?) ?([^\W\d].*)?")
_NUMBERS = {
    mark: re.compile(rf"(?=.*\d)(\d*|[1-9]\d{{0,2}}([{other} '\u2019]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?")
    for mark, other in (".,", ",.")
}
_TIME = re.compile(r"(?:t|,? )\d\d?:\d\d.*")
_NUMERIC_DATE = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})")
_EXCEL_EPOCH, _EXCEL_DAYS = date(1899, 12, 30), range(20_000, 80_000)


class Conventions(NamedTuple):
    """For columns that do not settle their own."""

    dates: Order | None = None
    decimal: Mark | None = None


class CellError(ValueError):
    """Its message lacks the file and the row."""


class Column(dict[T, int], Generic[T]):
    """A column's distinct values, numbered, so that each is parsed once, and after all have been seen."""

    def __init__(self, locate: Callable[[int], str]) -> None:
        self._locate, self._rows = locate, list[int]()

    def number(self, value: T, row: int) -> int:
        if (number := self.setdefault(value, len(self))) == len(self._rows):
            self._rows.append(row)
        return number

    def fault(self, value: T, cause: object) -> InputError:
        return InputError(f"{self._locate(self._rows[self[value]])}: {cause}")


def code(cell: Cell) -> str:
    """A lot's or a site's. Text stays as it is, and what a spreadsheet has damaged is refused."""
    if isinstance(cell, str) and not _SPOILT.fullmatch(text := cell.strip()):
        return text[2:-1] if text.startswith('="') and text.endswith('"') else text
    if isinstance(cell, int | float) and not isinstance(cell, bool) and cell % 1 == 0 and abs(cell) < 1e15:
        return str(int(cell))
    raise CellError(f"{str(cell)!r} looks like a code that a spreadsheet has changed; format its column as text")


def unit_of(name: str) -> str:
    """A bare count has the unit ''. No unit is ever converted into another."""
    return _UNIT.get(folded := fold(name).rstrip("."), folded)


def amounts(column: Column[tuple[Cell, Cell]], given: Mark | None, usual: Mark | None) -> list[tuple[float, str]]:
    """Each quantity with its unit. `usual` is the decimal mark that the file's separator implies."""
    split, readings = {}, {}
    for value in column:
        try:
            split[value] = digits, _ = _split_amount(*value)
            readings[value] = _numbers(digits)
        except CellError as error:
            raise column.fault(value, error) from None
    chosen = _settle(column, readings, given, usual, "the quantity {0[0]!r}", "--decimal . or --decimal ,")
    return [(number, unit) for number, (_, unit) in zip(chosen, split.values(), strict=True)]


def days(column: Column[Cell], given: Order | None) -> list[int]:
    readings = {}
    for value in column:
        try:
            readings[value] = _days(value)
        except (ValueError, OverflowError):
            raise column.fault(value, f"{str(value)[:80]!r} is not a date; write it as 2026-03-31") from None
    return list(map(int, _settle(column, readings, given, None, "the date {0!r}", "--dates dmy or --dates mdy")))


def without_time(cell: Cell) -> Cell:
    return _TIME.sub("", cell.lower()) if isinstance(cell, str) and ":" in cell else cell


def _settle(
    column: Column[T], readings: dict[T, dict[str, float]], given: str | None, usual: str | None, what: str, fix: str
) -> list[float]:
    """`readings` has each value's meanings, by convention. One with a single convention shows the column's."""
    shown = {convention for each in readings.values() if len(each) == 1 for convention in each if convention}
    convention = given or (next(iter(shown)) if len(shown) == 1 else None if shown else usual)
    chosen = []
    for value, meanings in readings.items():
        if len(set(meanings.values())) > 1 and not convention:
            raise column.fault(value, f"{what.format(value)} can be read in two ways; give {fix}")
        chosen.append(meanings.get(convention or "", next(iter(meanings.values()))))
    return chosen


def _split_amount(quantity: Cell, unit: Cell) -> tuple[str | float, str]:
    stated = unit_of(str(unit))
    if isinstance(quantity, int | float) and 0 <= quantity < 1e18:
        return float(quantity), stated
    if not (text := fold(str(quantity))):
        return nan, ""
    if not (found := _AMOUNT.fullmatch(text[:100])):
        hint = "; enter a return as a shipment back" if text[0] in "-(\u2212" else ""
        raise CellError(f"{str(quantity)[:80]!r} is not a quantity{hint}")
    if found[2] and stated and unit_of(found[2]) != stated:
        raise CellError(f"the quantity {quantity!r} has another unit than its row, {unit!r}")
    return found[1], unit_of(found[2]) if found[2] else stated


def _numbers(digits: str | float) -> dict[str, float]:
    if not isinstance(digits, str) or digits.isdecimal():
        return {"": float(digits)}
    marks: Iterable[str] = (mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(digits))
    if meanings := {mark: float(re.sub(rf"[^\de+\-{mark}]", "", digits).replace(mark, ".")) for mark in marks}:
        return meanings
    raise CellError(f"{digits!r} is not a quantity")


def _days(cell: Cell) -> dict[str, float]:
    if isinstance(cell, date):
        return {"": cell.toordinal()}
    if not (text := fold(str(cell))):
        return {"": UNDATED}
    if re.fullmatch(r"\d{5}(\.\d+)?", text) and int(text[:5]) in _EXCEL_DAYS:
        return {"": (_EXCEL_EPOCH + timedelta(int(text[:5]))).toordinal()}
    if found := _NUMERIC_DATE.fullmatch(text):
        return _either_order(
            int(found[1]), int(found[3]), int(found[4]), ("dmy",) if found[2] == "." else ("dmy", "mdy")
        )
    # dateutil fills in what is missing, so only a whole date gives one answer under two defaults.
    one, other = (parse(text[:100].removesuffix(".0"), default=datetime(n, n, n), ignoretz=True) for n in (1, 2))
    if one != other:
        raise ValueError(text)
    return {"": one.toordinal()}


def _either_order(first: int, second: int, year: int, orders: Sequence[str]) -> dict[str, float]:
    meanings: dict[str, float] = {}
    for order in orders:
        with suppress(ValueError):
            month, day = (second, first) if order == "dmy" else (first, second)
            meanings[order] = date(year + 2000 * (year < 100), month, day).toordinal()
    if not meanings:
        raise ValueError(first, second)
    return meanings
