"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from rt_core.spreadsheet_text import escape
from rt_league.runs.atomic_io import write_whole


def write_csv(file: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Text that would not stay text gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([escape(x) if isinstance(x, str) else x for x in row] for row in rows)
    write_whole(file, text.getvalue().encode("utf-8-sig"))
