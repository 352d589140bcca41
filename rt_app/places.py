"""Where a command puts its work, and the lines to paste that lead back to it."""

import os
import shlex
import shutil
import sys
from itertools import count
from pathlib import Path

from rt_core import InputError, plugins
from rt_league.runs import atomic_io
from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import charts_url, given_uri
from rt_league.runtime.job import job_address, lasting, submitted_to


def unused(stem: str, kind: str = "", suffix: str = "") -> Path:
    return next(path for n in count(1) if not (path := lasting(Path("runs", f"{stem}{kind}-{n}{suffix}"))).exists())


def require_kind(file: Path, suffix: str) -> None:
    if file.is_dir():
        raise InputError(f"{file} cannot be written: it is a folder")
    if file.suffix.lower() != suffix:
        raise InputError(f"{file} must end in {suffix}, so that a slip cannot overwrite another kind of file")


def require_writable(file: Path, suffix: str) -> None:
    """Before the work is done."""
    if not file.parent.is_dir():
        raise InputError(f"{file} cannot be written: no such folder")
    require_kind(file, suffix)
    atomic_io.require_writable(file.parent)


def how_to_view(run: Run, folder: Path | None = None) -> str:
    """The address of the charts of a run, or of its study's `folder`, or else the command that serves them."""
    folder = folder or run.folder
    return charts_url(folder, given_uri(run)) or command("rt", "dashboard", str(folder))


def next_steps(*lines: str) -> list[str]:
    """Lines to paste that name a run's folder. A job's is on the head node, and `rt submit` says how to fetch it."""
    if submitted_to():
        return []
    return ["On the head node:", *lines] if job_address() else list(lines)


def command(program: str, *arguments: str) -> str:
    """After `make train`, the environment's programs are not on the path. `rt` goes on trusting what it does now."""
    if program == "rt":
        arguments = (
            *(f"--trust={Path(code).name if job_address() else code}" for code in plugins.trusted()),
            *arguments,
        )
    ours = Path(sys.executable).with_name(program)
    on_path = shutil.which(program) == str(ours) or not ours.exists() or job_address()
    return shlex.join([program if on_path else os.path.relpath(ours), *arguments])
