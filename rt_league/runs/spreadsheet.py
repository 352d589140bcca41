"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rt_league.runs.atomic_io import write_whole

_NOT_TEXT = re.compile(
    r"[=+\-@\t\r].*|0\d+|\d{12,}|[\d.,]+e[+-]?\d+|\d+[.,]\d*0|\d\d?[-/.]\d\d?([-/.]\d+)?", re.I | re.S
)
"""What a spreadsheet would run as a formula, or turn into another number or a date."""


def write_csv(file: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Text that would not stay text gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([f"'{x}" if isinstance(x, str) and _NOT_TEXT.fullmatch(x) else x for x in row] for row in rows)
    write_whole(file, text.getvalue().encode("utf-8-sig"))
