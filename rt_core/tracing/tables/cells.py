"""Cells, and columns of them. What one cell leaves open, the rest of its column may settle."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, repeat, starmap
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rt_core.arrays import Ints
from rt_core.errors import InputError
from rt_core.spreadsheet_text import unescape

T = TypeVar("T")
Cell: TypeAlias = object
Row: TypeAlias = Sequence[Cell]
Readings: TypeAlias = Mapping[str, float]
"""A cell's meanings, by convention. The key '' holds under any."""

_SPOILT = re.compile(r"\d([.,]\d+)?E\+\d+|#([A-Z/0]+[!?]|N/A|#+)")


class CellError(ValueError):
    """Its message lacks the file and the row."""


class Formatted(NamedTuple):
    """A workbook's cell that its number format shows as other text, such as 420 as `00420`."""

    value: Cell
    text: str

    def __str__(self) -> str:
        return self.text


def value_of(cell: Cell) -> Cell:
    return cell.value if isinstance(cell, Formatted) else cell


def text_of(cell: Cell) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def code(cell: Cell) -> str:
    """A lot's or a site's, as it is shown. What a spreadsheet has damaged is refused."""
    if isinstance(cell, str) and not _SPOILT.fullmatch(text := cell.strip()):
        return text[2:-1] if text.startswith('="') and text.endswith('"') else unescape(text)
    if isinstance(cell, Formatted) and code(cell.value):
        return cell.text
    if isinstance(cell, int | float) and not isinstance(cell, bool) and cell % 1 == 0 and abs(cell) < 1e15:
        return str(int(cell))
    raise CellError(f"{str(cell)!r} looks like a code that a spreadsheet has changed; format its column as text")


class Column:
    """The distinct values of some cells of each row, so that each is parsed once, and after all have been seen."""

    def __init__(self, places: Sequence[int | None], locate: Callable[[int, int | None, object], InputError]) -> None:
        """None is the place of a cell that the table lacks. `locate` takes a row's index, a place and a cause."""
        self.places, self._locate = places, locate
        self._present = [place for place in places if place is not None]
        self._numbers: dict[Any, int] = defaultdict(count().__next__)
        self._index = array("i")

    def extend(self, rows: Sequence[Row]) -> None:
        if self._present:
            self._index.fromlist(list(map(self._numbers.__getitem__, map(itemgetter(*self._present), rows))))
        else:
            self._index += array("i", [self._numbers[""]]) * len(rows)

    def parse(self, parser: Callable[..., T]) -> list[T]:
        """The meaning of each distinct value. `parser` takes a cell for each place."""
        parsed: list[T] = []
        try:
            parsed.extend(starmap(parser, self._cells()))
        except CellError as error:
            raise self.fault(len(parsed), error) from None
        return parsed

    def by_row(self, meanings: Sequence[object]) -> Any:
        """An array with the meaning of each row's value."""
        return np.array(meanings)[self.index]

    @property
    def index(self) -> Ints:
        """The number of each row's value."""
        return np.array(self._index, np.int64)

    def fault(self, value: int, cause: object) -> InputError:
        return self._locate(self._index.index(value), self.places[0], cause)

    def settle(self, readings: Sequence[Readings], given: str | None, usual: str | None, fault: str) -> list[float]:
        """One meaning for each value: by the given convention, or else the one that fits all, or else the usual one.

        `fault` is the message for a value that is left open, which stands at its `{}`.
        """
        possible = [set(each) for each in readings if "" not in each]
        fitting = set.intersection(*possible) if possible else set()
        if given:
            fitting = {given}
        elif usual in fitting:
            fitting = {usual}
        chosen = []
        for value, meanings in enumerate(readings):
            found = {meanings[each] for each in fitting if each in meanings} or set(meanings.values())
            if len(found) > 1:
                raise self.fault(value, fault.format(self.shown(value)))
            chosen.append(found.pop())
        return chosen

    def shown(self, value: int) -> str:
        return repr(str(list(self._cells())[value][0])[:80])

    def _cells(self) -> Iterator[tuple[Cell, ...]]:
        values = list(self._numbers)
        present = zip(*values, strict=True) if len(self._present) > 1 and values else repeat(values)
        return zip(*([""] * len(values) if place is None else next(present) for place in self.places), strict=True)
