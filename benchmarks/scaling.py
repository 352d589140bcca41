"""How much sooner more workers finish a round.

One process plays the round, and keeps each task's result and CPU time. `serial_share` is the rest of its time. Real Ray
actors are then sent the same round. Each unpacks its task, waits for as long as that took, and sends back the real
result, while the driver does all of its own work. So `speedup` is a simulation, with the real traffic.

`--real` also times the round on one core and on two, with nothing replaced. No clock counts imports.
"""

import json
import pickle
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import psutil
import typer

from rt_league.config.root import load_config, parse_overrides
from rt_league.launch import play_rounds
from rt_league.population.league import League
from rt_league.population.round import play_round
from rt_league.ppo.learner import PpoLearner
from rt_league.ppo.shard import Shard
from rt_league.rollout.executor import Executor, R, Task
from rt_league.rollout.ray_executor import RayExecutor, open_executor
from rt_league.run_setup import create_run
from rt_league.runs.run import Run
from rt_league.runtime.ray_session import ray_session
from rt_league.trainer import ignore


class Recorder(Executor):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.seconds: list[float] = []
        self.overhead = 0.0
        self.result_bytes = 0

    def map(self, tasks: Iterable[Task[R]]) -> Iterator[R]:
        for task in tasks:
            began = time.process_time()
            result = task.run()
            ended = time.process_time()
            self.result_bytes += (self.folder / str(len(self.seconds))).write_bytes(pickle.dumps(result))
            self.seconds.append(ended - began)
            self.overhead += time.process_time() - ended
            yield result


@dataclass(frozen=True)
class Wait:
    """Its `task` travels, with its players, as it would to be run."""

    task: Any
    seconds: float
    result: Path

    def run(self) -> Any:
        deadline = time.monotonic() + self.seconds
        result = pickle.loads(self.result.read_bytes())
        time.sleep(max(deadline - time.monotonic(), 0))
        return result


class Simulator(RayExecutor):
    def __init__(self, actors: int, recorded: Recorder, shard: Shard) -> None:
        super().__init__(actors)
        self._recorded, self._numbers = recorded, count()
        while len(self._up) < actors:
            self._await_actors()
            time.sleep(0.2)
        list(super().map([Wait(shard, 1, recorded.folder / "0")] * actors))

    def map(self, tasks: Iterable[Task[R]]) -> Iterator[R]:
        numbered = zip(tasks, self._numbers, strict=False)
        seconds, folder = self._recorded.seconds, self._recorded.folder
        return super().map([Wait(task, seconds[number], folder / str(number)) for task, number in numbered])


def first_shard(start: Path) -> Shard:
    league = League(Run.open(start), Executor())
    _, shards = PpoLearner(league).shards(0)
    return shards[0]


def next_round(start: Path, executor: Executor, clock: Callable[[], float]) -> tuple[float, list[list[float]]]:
    """The time that one more round takes a copy of the run, and the payoff table after it."""
    with TemporaryDirectory() as scratch:
        league = League(Run.open(shutil.copytree(start, Path(scratch, "run"))), executor)
        learner, began = PpoLearner(league), clock()
        play_round(league, learner, ignore)
        return clock() - began, league.standings.payoff


def in_one_process(start: Path) -> tuple[float, list[list[float]]]:
    return next_round(start, Executor(), time.perf_counter)


def on_two_cores(start: Path, shard: Shard) -> dict[str, float]:
    """`machine` is what two processes gain here that each play the whole round: cores may slow each other.

    `idle` is the share of the cores' time that the actors' round leaves unused.
    """
    alone, table = in_one_process(start)
    with open_executor(2) as executor:
        list(executor.map([shard] * 8))  # both actors import and compile before the clock starts
        psutil.cpu_percent()
        both, same = next_round(start, executor, time.perf_counter)
        idle = 1 - psutil.cpu_percent() / 100
    with ProcessPoolExecutor(2) as pool:
        machine = sum(alone / seconds for seconds, _ in pool.map(in_one_process, [start] * 2))
    ratios = {"ratio": alone / both, "machine": machine, "idle": idle}
    return {"one": alone, "two": both, **ratios, "identical": same == table}


def main(
    folder: Path,
    config: str = "recall",
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
    workers: str = "4,16,32",
    real: bool = False,
) -> None:
    """It measures the round that follows those in FOLDER. If that is no run, the preset's first is played there."""
    if not Run.exists(folder):
        changes = parse_overrides(overrides or []) | {"league.rounds": 1}
        play_rounds(create_run(folder, load_config(config, changes)), Executor())
    (shard := first_shard(folder)).run()
    with TemporaryDirectory() as scratch:
        recorded = Recorder(Path(scratch))
        total, table = next_round(folder, recorded, time.process_time)
        total -= recorded.overhead
        figures: dict[str, Any] = {
            "cpu_seconds": total,
            "serial_share": 1 - sum(recorded.seconds) / total,
            "tasks": len(recorded.seconds),
            "longest_task": max(recorded.seconds),
            "result_mib": recorded.result_bytes / 2**20,
            "speedup": {},
            "driver_ms_a_task": {},
        }
        for actors in map(int, filter(None, workers.split(","))):
            with ray_session(None, actors):
                simulator, began = Simulator(actors, recorded, shard), time.process_time()
                seconds, same = next_round(folder, simulator, time.perf_counter)
                figures["driver_ms_a_task"][actors] = 1e3 * (time.process_time() - began) / len(recorded.seconds)
            assert same == table, "the simulation played another round"
            figures["speedup"][actors] = total / seconds
    print(json.dumps(figures | ({"real": on_two_cores(folder, shard)} if real else {})))


if __name__ == "__main__":
    typer.run(main)
