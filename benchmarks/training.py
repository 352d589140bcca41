"""Training steps per CPU-second: ours, stock RLlib's, and the limit that the network's passes set.

A step is a move of either side, or a verdict. Every process is counted, and a first round or iteration is left
out. `ours` is whole rounds of a preset on local Ray, with the payoff table, checkpoints and MLflow.
`bare_torch` is the passes through a network that the same rounds make, and nothing else, not even the loss.
`stock_rllib` is the best of a few ways to lay out its env runners, on batches as large as ours. `adapter` is
the environment that it steps, alone.
"""

import json
from collections import Counter
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import psutil
import stock_rllib
import torch
import typer
from torch.nn.modules.module import register_module_forward_pre_hook

from rt_core.adapters import ZooEnv
from rt_league.config.root import Config, load_config
from rt_league.launch import play_rounds
from rt_league.models.network import Network
from rt_league.rollout.actor_count import count_actors
from rt_league.rollout.executor import Executor
from rt_league.rollout.ray_executor import open_executor
from rt_league.run_setup import create_run
from rt_league.runs.state import Standings
from rt_league.runs.tracking.sidecar import tracker
from rt_league.runtime.ray_session import ray_session

PRESETS = {"recall": "quick"}
SAME_WORK = {"league.search": 0, "curriculum.kind": "none", "investigator.magnet": 0.0, "league.updates": 28}
"""Stock RLlib has no search, curriculum or magnet."""


def cpu_seconds() -> float:
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (me, *me.children(recursive=True)))


def rate(marks: list[tuple[int, float]]) -> float:
    """From (steps, seconds) so far, after the warm-up and at the end."""
    return (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])


def ours(config: Config) -> tuple[float, int]:
    """Also the steps behind an update."""
    marks: list[tuple[int, float]] = []
    with TemporaryDirectory() as folder:
        run = create_run(Path(folder), config)
        with tracker(run.folder), open_executor(count_actors(config)) as executor:

            def mark(standings: Standings) -> None:
                marks.append((standings.steps, cpu_seconds()))

            play_rounds(run, executor, on_round=mark)
    return rate(marks), marks[-1][0] // (config.league.rounds * config.league.updates)


def bare_torch(config: Config) -> tuple[float, float]:
    """Plays the rounds again in this process, and makes each pass a second time under a clock.

    Also the rows that are learned from, for each step.
    """
    spent: Counter[str] = Counter()
    marks: list[tuple[int, float]] = []

    def repeat(network: torch.nn.Module, inputs: tuple[Any, ...]) -> None:
        if isinstance(network, Network):
            began, reading = process_time(), network.forward(*inputs)
            if torch.is_grad_enabled():
                outputs = [reading.opening, reading.outlook, reading.belief, reading.fraction]
                torch.autograd.grad(outputs, list(network.parameters()), outputs, allow_unused=True)
                spent["rows"] += len(reading.opening)
            spent["microseconds"] += round(1e6 * (process_time() - began))

    with TemporaryDirectory() as folder, register_module_forward_pre_hook(repeat):
        play_rounds(
            create_run(Path(folder), config),
            Executor(),
            on_round=lambda standings: marks.append((standings.steps, spent["microseconds"] / 1e6)),
        )
    return rate(marks), spent["rows"] / marks[-1][0]


def stock(config: Config, batch: int, runners: int, envs: int, iterations: int) -> float:
    """Each pick counts as a step, a stop or a later argument too, which favours it a little."""
    with ray_session(None, count_actors(config) + 1):
        algorithm, marks = stock_rllib.build(config, batch, runners, envs), []
        for _ in range(1 + iterations):
            marks.append((algorithm.train()["num_env_steps_sampled_lifetime"], cpu_seconds()))
        algorithm.stop()
        rmtree(algorithm.logdir)
    return rate(marks)


def adapter(config: Config, episodes: int = 200) -> float:
    """Always the last legal pick, which costs next to nothing to find."""
    env, picks, began = ZooEnv(config.game.build()), 0, process_time()
    for _ in range(episodes):
        env.reset(seed=picks)
        for _ in env.agent_iter():
            seen, _, ended, _, _ = env.last()
            env.step(None if ended else seen["action_mask"].nonzero()[0][-1])
            picks += not ended
    return picks / (process_time() - began)


def main(game: str = "recall", rounds: int = 2, iterations: int = 2, layouts: str = "0x32,0x128,1x128") -> None:
    """A layout is RUNNERSxENVS. With no runners, stock RLlib samples in the driver."""
    config = load_config(PRESETS.get(game, game), SAME_WORK | {"league.rounds": 1 + rounds})
    fast, batch = ours(config)
    limit, learned = bare_torch(config)
    tried = {}
    for layout in layouts.split(","):
        runners, envs = map(int, layout.split("x"))
        tried[layout] = round(stock(config, batch, runners, envs, iterations))
    rates = {"ours": round(fast), "stock_rllib": max(tried.values()), "bare_torch": round(limit)}
    rates["adapter"] = round(adapter(config))
    print(json.dumps({"game": game, **rates, "stock_layouts": tried, "batch": batch, "learned_share": learned}))


if __name__ == "__main__":
    typer.run(main)
