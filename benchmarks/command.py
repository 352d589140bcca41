"""Running `rt` for a study. Each result is kept in a file, so the study can be resumed."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

IN_PROCESS = "--set=rollout.actors=0"  # whole jobs side by side use cores best, and the result is the same


def kept(saved: Path, step: Callable[..., dict[str, Any]], *arguments: object) -> dict[str, Any]:
    if not saved.exists():
        saved.write_text(json.dumps(step(*arguments)))
    return dict(json.loads(saved.read_text()))


def rt(saved: Path, *arguments: object, within: Sequence[str] = ()) -> dict[str, Any]:
    command = [*within, sys.executable, "-m", "rt_app", *map(str, arguments), "--json"]
    return kept(saved, lambda: json.loads(subprocess.check_output(command)))


def train_model(run: Path, *command: object) -> Path:
    rt(run.with_suffix(".train.json"), "llm", *command, "--out", run, "--or-resume")
    return run


def train(run: Path, config: str, seed: int, *changes: str, within: Sequence[str] = ()) -> dict[str, Any]:
    start = ("train", config, "--out", run, "--seed", seed, *(f"--set={change}" for change in changes))
    return rt(run.with_suffix(".train.json"), *start, "--or-resume", "--no-exploit", IN_PROCESS, within=within)
