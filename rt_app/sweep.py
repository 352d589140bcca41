"""`rt sweep`, and `rt resume` of a study."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import RenderableType
from rich.table import Table

import rt_league
from rt_app.driving import way_back
from rt_app.output import Result, notes
from rt_app.places import command, how_to_view, next_steps, unused
from rt_app.setting import read_sweeps
from rt_league import Config, Run, Study
from rt_league.runs.study import FIGURE, TABLE, RunResult, StudyResult
from rt_league.runtime import stopping
from rt_league.runtime.job import job_address, lasting


def start(
    config: Config, source: str, vary: Sequence[str], seeds: int, out: Path | None, address: str | None
) -> Result:
    folder = lasting(out) if out else unused(Path(source).stem, "-sweep")
    return _drive(partial(rt_league.sweep, config, read_sweeps(vary), seeds, folder), folder, address)


def resume(folder: Path, changes: Mapping[str, Any], address: str | None) -> Result:
    return _drive(partial(rt_league.resume_sweep, folder, changes), folder, address)


def _drive(complete: Callable[..., Study], folder: Path, address: str | None) -> Result:
    notes.print(f"A study, in {folder}. Starting up...")
    if not job_address():
        notes.print(f"To watch it, in another terminal: {command('rt', 'dashboard', str(folder))}")
    try:
        with stopping.at_once():
            study = complete(address=address, on_run=_report)
    except stopping.Stopped as stop:
        notes.print(f"Stopped. To go on: {way_back(folder, address)}")
        sys.exit(128 + stop.signal)
    results = study.results()
    files = {"study": str(folder), "csv": str(folder / TABLE), "figure": str(folder / FIGURE)}
    text: list[RenderableType] = [
        "Each variant's mean over its seeds. Intervals are over seeds too, and differences are taken seed by seed.",
        _table(results),
        *_caveats(study, results),
        *([] if results.is_whole else [f"To try again: {way_back(folder, address)}"]),
        *next_steps(
            f"A row for each run: {files['csv']}",
            f"The figure:         {files['figure']}",
            f"The curves:         {how_to_view(Run.open(results.runs[0].run), folder)}",
        ),
    ]
    return Result(results.model_dump() | files, text, int(not results.is_whole))


def _report(run: RunResult) -> None:
    state = f"round {run.rounds}, {run.seconds:.0f} s"
    if run.score or run.error:
        state = f"{run.score} under attack" if run.score else f"failed: {run.error}"
    notes.print(f"{run.variant}, seed {run.seed}: {state}")


def _table(results: StudyResult) -> Table:
    headings, *rows = results.table()
    table = Table(*headings, box=None)
    table.columns[0].overflow = "fold"
    for row in rows:
        table.add_row(*row)
    return table


def _caveats(study: Study, results: StudyResult) -> list[str]:
    lines = [f"{run.run} failed, and is left out: {run.error}" for run in results.runs if run.error]
    if unconverged := sum(run.converged is False for run in results.runs):
        lines.append(f"In {unconverged} runs the search is not known to have converged. Raise exploit.budget for more.")
    if any(key.startswith("game.") for key in study.trials[0].changes):
        lines.append("Each variant was scored on its own game. `rt compare` plays runs on one.")
    return lines
