"""Running `rt` for a study. Each result is kept in a file, so the study can be resumed."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import typer

from rt_league.runs.atomic_io import write_whole

IN_PROCESS = "--set=rollout.actors=0"  # whole jobs side by side use cores best, and the result is the same


def kept(saved: Path, step: Callable[..., dict[str, Any]], *arguments: object) -> dict[str, Any]:
    """A result of other arguments is refused, or one study's figures would be given as another's."""
    asked = list(map(str, arguments))
    if not saved.exists():
        write_whole(saved, json.dumps({"arguments": asked, "result": step(*arguments)}).encode())
    record = json.loads(saved.read_text())
    if record.get("arguments") != asked:
        raise typer.BadParameter(f"{saved} is the result of another command; choose a new folder")
    return dict(record["result"])


def rt(saved: Path, *arguments: object, within: Sequence[str] = ()) -> dict[str, Any]:
    def run(*words: str) -> Any:
        return json.loads(subprocess.check_output([*within, sys.executable, "-m", "rt_app", *words, "--json"]))

    return kept(saved, run, *map(str, arguments))


def train_model(run: Path, *command: object) -> Path:
    rt(run.with_suffix(".train.json"), "llm", *command, "--out", run, "--or-resume")
    return run


def train(run: Path, config: str, seed: int, *changes: str, within: Sequence[str] = ()) -> dict[str, Any]:
    start = ("train", config, "--out", run, "--seed", seed, *(f"--set={change}" for change in changes))
    return rt(run.with_suffix(".train.json"), *start, "--or-resume", "--no-exploit", IN_PROCESS, within=within)
