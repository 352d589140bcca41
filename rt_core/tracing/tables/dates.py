"""Dates, as people type them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal, TypeAlias

from dateutil.parser import parse

from rt_core.tracing.codes.spelling import PLACEHOLDERS, key_of
from rt_core.tracing.entries import UNDATED
from rt_core.tracing.tables.cells import Cell, CellError, Column, Readings, value_of

Order: TypeAlias = Literal["dmy", "mdy", "ymd"]

_TIME = re.compile(r"(?:t|,? )\d\d?:\d\d.*")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_DOTTED = re.compile(r"\d\. ?\d\d?\. ?\d")
_EXCEL_EPOCH, _EXCEL_DAYS = date(1899, 12, 30), range(20_000, 80_000)
_YEARS = range(1950, 2100)


def days(column: Column, given: Order | None) -> list[int]:
    """The ordinal of each value. Dates with dots have the day first, unless anything says otherwise."""
    readings = column.parse(lambda cell: _readings(cell, given == "ymd"))
    is_open = [len(set(each.values())) > 1 for each in readings]
    if given and any(is_open):  # the column would be read in two orders at once
        for value in (value for value, each in enumerate(readings) if not each.keys() & {"", given}):
            raise column.fault(value, f"the date {column.shown(value)} is not in the order {given}")
    texts = column.parse(str) if any(is_open) else []
    usual = "dmy" if all(_DOTTED.search(text) for text, doubt in zip(texts, is_open, strict=False) if doubt) else None
    orders = [order for order in ("dmy", "mdy", "ymd") if any(order in each for each in readings)]
    fault = f"the date {{}} can be read in two ways; give --dates {' or --dates '.join(orders)}"
    return list(map(int, column.settle(readings, given, usual, fault)))


def _readings(cell: Cell, year_first: bool) -> Readings:
    if isinstance(value := value_of(cell), date):
        return {"": value.toordinal()}
    text = str(cell).lower()
    try:
        return _read(_TIME.sub("", text) if ":" in text else text, year_first)
    except (ValueError, OverflowError):
        raise CellError(f"{str(cell)[:80]!r} is not a date; write it as 2026-03-31") from None


@lru_cache(2**14)
def _read(written: str, year_first: bool) -> Readings:
    text = key_of(unicodedata.normalize("NFKC", written[:100]))
    if not text or text in PLACEHOLDERS:
        return {"": UNDATED}
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and int(text[:5]) in _EXCEL_DAYS:
        return {"": (_EXCEL_EPOCH + timedelta(int(text[:5]))).toordinal()}
    text = _WEEKDAY.sub("", text).removesuffix(".0").strip(" ,.")
    numbers = re.findall(r"\d+", text)
    if not re.search("[a-z]{3}", re.sub(r"utc|gmt", "", text)):  # without a month's name, the order decides
        if len(numbers) >= 3 and all(len(number) <= 4 for number in numbers[:3]):
            return _in_each_order(numbers[:3], year_first or "-" in text)
        if len(numbers[0] if numbers else "") in (6, 8):
            return _run_together(numbers[0])
    # dateutil fills in what is missing, so only a whole date gives one answer under two defaults.
    one, other = (parse(text, default=datetime(n, n, n), ignoretz=True, yearfirst=year_first) for n in (1, 2))
    if one != other:
        raise ValueError(text)
    return {"": one.toordinal()}


def _in_each_order(numbers: list[str], year_may_lead: bool) -> Readings:
    """Between slashes or dots, a short year stands last, unless it would then be long past."""
    first, second, third = numbers
    if len(first) == 4:
        return _valid({"": (first, second, third)})
    spellings = {"dmy": (third, second, first), "mdy": (third, first, second)}
    if len(first) == 2 and len(third) <= 2 and (year_may_lead or int(third) < 20 <= int(first)):
        spellings["ymd"] = first, second, third
    return _valid(spellings)


def _run_together(digits: str) -> Readings:
    if len(digits) == 8 and int(digits[:4]) in _YEARS:
        with suppress(ValueError):
            return _valid({"": (digits[:4], digits[4:6], digits[6:])})
    return _in_each_order([digits[:2], digits[2:4], digits[4:]], year_may_lead=True)


def _valid(spellings: dict[str, tuple[str, str, str]]) -> Readings:
    meanings = {}
    for order, (year, month, day) in spellings.items():
        with suppress(ValueError):
            found = date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
            if len(year) in (2, 4):
                meanings[order] = found.toordinal()
    if not meanings:
        raise ValueError(spellings)
    return meanings
