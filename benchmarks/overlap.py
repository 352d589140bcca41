"""The time of a GRPO update with and without `grpo.lag`, when playing and stepping each take a fixed time.

The tiny model really plays and learns, and each of the two is then padded with a wait, as a GPU's work would be.
"""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any
from unittest.mock import patch

import typer

from rt_league.config.root import load_config
from rt_league.config.run_kind import Kind
from rt_llm.launch import play_rounds
from rt_llm.loops.sampling import GroupSampler
from rt_llm.run_setup import create_run
from rt_llm.trainer.grpo import GrpoTrainer

BRIEF = {"league.rounds": 1, "league.table_episodes": 2, "league.table_extra": 0}
BRIEF |= {"grpo.groups": 2, "grpo.refills": 0, "grpo.validation_episodes": 0}


def padded(work: Callable[..., Any], seconds: float, starts: list[float]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        starts.append(began := perf_counter())
        result = work(*arguments)
        sleep(max(began + seconds - perf_counter(), 0))
        return result

    return run


def seconds_an_update(lag: int, engine: float, trainer: float, updates: int) -> float:
    """Over a whole round, whose first play and last step have nothing to overlap with."""
    starts: list[float] = []
    ends: list[float] = []
    config = load_config("llm-smoke", BRIEF | {"grpo.lag": lag, "league.updates": updates})
    with (
        TemporaryDirectory() as folder,
        patch.object(GroupSampler, "sample", padded(GroupSampler.sample, engine, starts)),
        patch.object(GrpoTrainer, "step", padded(GrpoTrainer.step, trainer, starts)),
    ):
        play_rounds(create_run(Path(folder), config, Kind.GRPO), lambda done, metrics: ends.append(perf_counter()))
    return (ends[-1] - starts[0]) / updates


def main(engine: float = 3.0, trainer: float = 2.0, updates: int = 20) -> None:
    serial, lagged = (seconds_an_update(lag, engine, trainer, updates) for lag in (0, 1))
    print(json.dumps({"without_lag": serial, "with_lag": lagged, "over_the_longer": lagged / max(engine, trainer)}))


if __name__ == "__main__":
    typer.run(main)
