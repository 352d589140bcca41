"""The names of runs and their members: `RUN`, `RUN:ID` and `RUN@N`, where `RUN` is a folder or `mlflow:ID`."""

import re
from pathlib import Path

from rt_core import InputError
from rt_core.players.registry import folders_named
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import MLFLOW, hush


def is_run(source: str) -> bool:
    return source.startswith(MLFLOW) or any(Run.exists(folder) for folder in folders_named(source))


def is_language_model(player: str) -> bool:
    return player.startswith(("llm:", "api:")) or (is_run(player) and open_source(player)[0].kind is not Kind.LEAGUE)


def open_source(source: str) -> tuple[Run, str | None]:
    """The run, and the member's id if it names one."""
    name, at, number = source.rpartition("@")
    if at and not Path(source).exists() and is_run(name) and ":" not in number:
        run, member = open_source(name)
        if number == "*":  # only a comparison knows what to do with it
            return run, number
        if member or not (number.isascii() and number.isdigit() and len(number) < 10):
            raise InputError(f"the champion of a round is RUN@N, with N a number, and not {source}")
        return run.after(int(number)), None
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
