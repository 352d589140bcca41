"""What the commands that train share: where a run goes, and how to come back to it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rt_app.output import notes
from rt_app.places import command, unused
from rt_core import InputError, TrainingError
from rt_league import Config, Run
from rt_league.config.run_kind import Kind
from rt_league.runtime import stopping
from rt_league.runtime.job import job_address, lasting, submitted_to


def begin(
    found: Callable[[Path], Run], config: Config, kind: Kind, source: str, out: Path | None, or_resume: bool
) -> tuple[Run, dict[str, Any]]:
    """A new run, or with `or_resume` the one that the same command began, and the changes to make to it."""
    if or_resume and out is None:
        raise InputError("--or-resume needs --out, to know which run to continue")
    folder = lasting(out) if out else unused(Path(source).stem, "" if kind is Kind.LEAGUE else f"-{kind}")
    if or_resume and Run.exists(folder):
        return (run := Run.open(folder)), run.changes_to(config, kind)
    return found(folder), {}


def way_back(folder: Path, address: str | None) -> str:
    """The command that continues a run or a study."""
    if job_address():
        dashboard = ("--address", url) if (url := submitted_to()) else ()
        return command("rt", "submit", "--resume", str(folder), *dashboard)
    return command("rt", "resume", str(folder), *(("--address", address) if address else ()))


@contextmanager
def resumable(run: Run, address: str | None) -> Iterator[None]:
    """However it is cut short, say how to go on."""
    if not job_address():
        notes.print(f"To watch it, in another terminal: {command('rt', 'dashboard', str(run.folder))}")
    try:
        with stopping.at_once():
            yield
    except stopping.Stopped as stop:
        paused = run.checkpoints.paused()
        where = f"update {max(paused[0].points)}" if paused else f"round {run.standings().round}"
        notes.print(f"Stopped, with a checkpoint after {where}. To go on: {way_back(run.folder, address)}")
        sys.exit(128 + stop.signal)
    except (OSError, TrainingError) as error:
        error.add_note(f"The last checkpoint is whole. To go on from it: {way_back(run.folder, address)}")
        raise
