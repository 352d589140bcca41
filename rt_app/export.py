"""`rt export`."""

from pathlib import Path

import rt_league
from rt_app.output import Result
from rt_core import Side


def export(run: str, out: Path, side: str | None) -> Result:
    file = rt_league.export(run, out, Side(side) if side else None)
    return Result({"file": str(file)}, [f"Wrote {file}."])
