"""A sheet of numbered rows, and CSV files as such."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rt_core.errors import InputError
from rt_core.tracing.tables.cells import Row
from rt_core.tracing.tables.quantities import Mark

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30
MOST_ROWS = 2_000_000


class Sheet(NamedTuple):
    name: str
    """With its file."""
    title: str
    rows: Iterator[tuple[int, Row]]
    decimal: Mark | None = None
    """The mark that its separator implies."""
    first_column: int = 0

    def cell(self, row: int, place: int) -> str:
        """Its address, such as D2."""
        letters, rest = "", self.first_column + place + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{row}"


def read_csv(path: Path, is_header: Callable[[Row], bool]) -> Sheet:
    """The separator is the one under which an early line is a header."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, row {line} is not UTF-8 text; save the file as 'CSV UTF-8' or as xlsx") from None
    if text.count("\n") > MOST_ROWS:
        raise InputError(f"{path} has more than {MOST_ROWS:,} rows, which is the limit")
    top = text[: csv.field_size_limit()]
    fitting = (each for each in SEPARATORS if any(map(is_header, islice(_cells(top, each, False), HEADER_WITHIN))))
    separator = next(fitting, ",")

    def rows() -> Iterator[tuple[int, Row]]:
        number = 0
        try:
            for number, cells in enumerate(_cells(text, separator, True), 1):
                yield number, cells
        except csv.Error as error:
            raise InputError(f"{path}, row {number + 1} is not valid CSV: {error}") from None

    return Sheet(str(path), path.stem, rows(), "." if separator == "," else None)


def _cells(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
