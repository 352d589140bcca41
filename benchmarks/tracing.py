"""CPU time and peak memory of `rt trace --json`, on made-up records of several shapes and sizes.

With `--against FOLDER`, the code in that folder takes turns with this on the same files.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from openpyxl import Workbook

Shape = Callable[[int], Iterator[Sequence[object]]]
DAYS = [str(date(2026, 1, 1) + timedelta(day)) for day in range(365)]


def many_lots(rows: int) -> Iterator[Sequence[object]]:
    """Each lot goes through one depot to nine shops, so the answer is small."""
    yield ["lot", "from", "to", "quantity", "date"]
    for lot, leg in (divmod(row, 10) for row in range(rows)):
        depot, shop = f"Depot {lot % 50}", f"Shop {(lot * 9 + leg) % 5000}"
        ends = [depot, shop, 1 + lot % 90] if leg else [f"Farm {lot % 200}", depot, 1000 + lot % 999]
        yield [f"L{lot}", *ends, DAYS[(lot + leg) % 365]]


def one_lot(rows: int) -> Iterator[Sequence[object]]:
    """Each row takes the traced lot to a new site, so the answer holds every row."""
    yield ["lot", "from", "to", "quantity", "date"]
    yield from (["L0", f"Site {row // 8}", f"Site {row + 1}", 5, DAYS[row % 365]] for row in range(rows))


def chain(rows: int) -> Iterator[Sequence[object]]:
    yield ["input_lot", "output_lot", "site", "date"]
    yield from ([f"L{row}", f"L{row + 1}", "Plant", DAYS[row * 365 // rows]] for row in range(rows))


def described(rows: int) -> Iterator[Sequence[object]]:
    """As `many_lots`, but each row names its product, and two products share each code."""
    header, *_ = many_lots(0)
    yield [*header, "product"]
    for row, (_, *rest) in enumerate(islice(many_lots(rows), 1, None)):
        yield [f"L{row // 20}", *rest, f"Product {row // 10 % 300}"]


def never_arriving(rows: int) -> Iterator[Sequence[object]]:
    """A depot ships to no destination, and takes in more of the lot from elsewhere. Each row is an event."""
    yield from ([("shipping", "receiving")[row % 2], row] for row in range(2 * rows))


def as_event(step: object, second: object) -> dict[str, object]:
    time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=int(str(second)))
    what = {"type": "ObjectEvent", "action": "OBSERVE", "quantityList": [{"epcClass": "L0", "quantity": 5}]}
    return what | {"eventTime": time.isoformat(), "bizStep": step, "bizLocation": {"id": "Depot"}}


def write(file: Path, rows: Iterator[Sequence[object]]) -> None:
    if file.suffix == ".csv":
        with file.open("w") as out:
            out.writelines(",".join(map(str, row)) + "\n" for row in rows)
        return
    if file.suffix == ".json":
        file.write_text(json.dumps({"epcisBody": {"eventList": [as_event(*row) for row in rows]}}))
        return
    sheet = (book := Workbook(write_only=True)).create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)


def measure(file: Path, code: Path) -> dict[str, Any]:
    command = [sys.executable, "-m", "rt_app", "trace", str(file), "--lot=L0", "--json"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=code)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = round(usage.ru_utime + usage.ru_stime, 1)
    return {"exit": os.waitstatus_to_exitcode(status), "cpu_seconds": seconds, "mib": usage.ru_maxrss // 1024}


def compare(file: Path, shape: Shape, rows: int, codes: dict[str, Path], repeats: int) -> dict[str, Any]:
    """The quickest run of each."""
    write(file, shape(rows))
    turns = [{name: measure(file, code) for name, code in codes.items()} for _ in range(repeats)]
    best = {name: min((turn[name] for turn in turns), key=lambda run: run["cpu_seconds"]) for name in codes}
    return {"shape": shape.__name__, "format": file.suffix, "rows": rows, **best}


def main(rows: int = 1_000_000, xlsx: bool = True, against: Path | None = None, repeats: int = 1) -> None:
    """The run of ten rows is start-up alone. The last is past the limit."""
    codes = {"this": Path(__file__).parents[1]} | ({"against": against} if against else {})
    with TemporaryDirectory() as scratch:
        table, workbook, events = (Path(scratch, f"records.{suffix}") for suffix in ("csv", "xlsx", "json"))
        compare(table, many_lots, 10, codes, 1)  # compiles the kernels
        runs: list[tuple[Path, Shape, int]] = [(table, many_lots, 10)]
        runs += [(table, shape, rows) for shape in (many_lots, described, one_lot, chain)]
        runs += [(workbook, many_lots, rows)] * xlsx
        runs += [(events, never_arriving, rows // share) for share in (500, 50)]
        runs += [(table, many_lots, 2_000_001)]
        print(json.dumps({"rows": [compare(*each, codes, repeats) for each in runs]}))


if __name__ == "__main__":
    typer.run(main)
