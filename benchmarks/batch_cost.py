"""What one batch costs to play and to learn from, and how that grows with the sites.

The players are a run's newest mains, so episodes are as long as in real training.
"""

import json
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any, TypeVar

import psutil
import typer

from rt_core import Game, Purpose, Side, load_player, make_game, world_seeds
from rt_league.models.device import prepare_process
from rt_league.models.policy import NetworkPlayer
from rt_league.ppo import schedules
from rt_league.ppo.policy_trainer import PolicyTrainer
from rt_league.rollout.worker import Match, play_match
from rt_league.runs.run import Run

T = TypeVar("T")

SIDE = Side.INVESTIGATOR


def matches(run: Run, game: Game[Any, Any, Any], count: int, episodes: int = 0, learning: Side = SIDE) -> list[Match]:
    players = {side: load_player(f"{run.folder}:{side[0]}{run.standings().round}", game, side) for side in Side}
    own, advantage_config = players[learning], schedules.advantage_config(run.config, learning, 1)
    assert isinstance(own, NetworkPlayer)
    worlds = (world_seeds(Purpose.TRAINING, episodes or run.config.rollout.episodes, n) for n in range(count))
    return [
        Match.of(game, learning, replace(own, temperature=1), players[learning.other], seeds, advantage_config)
        for seeds in worlds
    ]


def timed(clock: Callable[[], float], work: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    began, result = clock(), work(*arguments)
    return clock() - began, result


def one_batch(run: Run, side: Side, batches: int, threads: int = 1) -> dict[str, float]:
    """The time to play one of a side's batches, and to learn from it."""
    learner = PolicyTrainer(run.game, {side: side}, run.config.changed({"learner.threads": threads}))
    work, rates, costs = matches(run, run.game, batches, learning=side), schedules.rates(run.config, side, 1), []
    for update, match in enumerate(work):
        play, batch = timed(perf_counter, play_match, match)
        learn, _ = timed(perf_counter, learner.update, side, [batch], rates, update)
        size = sum(array.nbytes for each in batch.minibatches for array in (*each.graph, *each.steps))
        costs.append((1e3 * play, 1e3 * learn, batch.stats.steps, size / 2**20))
    return dict(zip(("play_ms", "learn_ms", "steps", "mib"), map(median, zip(*costs, strict=True)), strict=True))


def at_size(folder: Path, sites: int, batches: int) -> dict[str, float]:
    """Playing and learning, for each step. Memory is the process's growth, so each size needs a new process."""
    run, game = Run.open(folder), make_game("recall", "hard", sites=sites)
    prepare_process(1)
    learner, rates = PolicyTrainer(game, {SIDE: SIDE}, run.config), schedules.rates(run.config, SIDE, 1)

    def train(match: Match) -> int:
        learner.update(SIDE, [batch := play_match(match)], rates, 0)
        return batch.stats.steps

    train(*matches(run, game, 1, episodes=1))
    before = psutil.Process().memory_info().rss
    costs = [timed(process_time, train, match) for match in matches(run, game, batches)]
    grown = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    steps = median(steps for _, steps in costs)
    return {"sites": sites, "microseconds": 1e6 * median(s / n for s, n in costs), "kib": grown / 1024 / steps}


def main(folder: Path, batches: int = 24, sites: int = 20) -> None:
    """FOLDER is a league's run on recall."""
    run = Run.open(folder)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = (pool.submit(at_size, folder, size, batches // 3).result() for size in (sites, 10 * sites))
    ratios = {key: large[key] / small[key] for key in ("microseconds", "kib")}
    sizes = {"small": small, "large": large, "ratios": ratios}
    costs = {side.value: one_batch(run, side, batches) for side in Side}
    costs["two_threads"] = one_batch(run, SIDE, batches, threads=2)
    print(json.dumps({"batch": costs, "sites": sizes}))


if __name__ == "__main__":
    typer.run(main)
