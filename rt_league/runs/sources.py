"""The names of runs and their members: `RUN` and `RUN:ID`, where `RUN` is a folder or `mlflow:ID`."""

import re
from pathlib import Path

from rt_core import InputError
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import MLFLOW, hush


def is_run(source: str) -> bool:
    folders = (source, source.rpartition(":")[0])
    return source.startswith(MLFLOW) or any(folder and Run.exists(Path(folder)) for folder in folders)


def is_language_model(player: str) -> bool:
    return player.startswith(("llm:", "api:")) or (is_run(player) and open_source(player)[0].kind is not Kind.LEAGUE)


def open_source(source: str) -> tuple[Run, str | None]:
    """The run, and the member's id if it names one."""
    if source.startswith(MLFLOW):
        entry, _, name = source.removeprefix(MLFLOW).partition(":")
        return Run.open(_fetch(entry)), name or None
    folder, _, name = source.rpartition(":")
    return (Run.open(source), None) if Path(source).exists() or not folder else (Run.open(folder), name)


def _fetch(entry: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{32}", entry):
        raise InputError(f"{entry!r} is not the id of an MLflow run, which is 32 hexadecimal digits")
    hush()
    from rt_league.runs.tracking.artifacts import download

    return download(entry)
