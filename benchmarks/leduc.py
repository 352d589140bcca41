"""Exploitability on Leduc poker at equal CPU time: our preset against OpenSpiel's own NFSP and PSRO.

python benchmarks/leduc.py FOLDER [--seeds 3]

Ours trains to the end of its preset, and each baseline then gets the CPU time that this took, or `--seconds`. Imports
and measuring are not counted. The baselines run with the defaults of OpenSpiel's `nfsp_leduc_pytorch.py` and
`psro_v2_example.py`, whose oracle is an exact best response. The same command keeps what has been finished.
"""

import argparse
import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import process_time
from typing import Any, Protocol

import numpy as np
import pyspiel
import torch
from command import kept
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import exploitability, policy_aggregator
from open_spiel.python.algorithms.psro_v2 import best_response_oracle, psro_v2
from open_spiel.python.pytorch import nfsp

from rt_league import Run, export, load_config
from rt_league.config.root import parse_overrides
from rt_league.launch import play_rounds
from rt_league.rollout.executor import Executor
from rt_league.run_setup import create_run
from rt_league.runs.atomic_io import write_whole

GAME = "leduc_poker"
POINTS = 4
"""How often a baseline is measured on its way."""
NFSP = {
    "replay_buffer_capacity": 200_000,
    "reservoir_buffer_capacity": 2_000_000,
    "min_buffer_size_to_learn": 1000,
    "anticipatory_param": 0.1,
    "batch_size": 128,
    "learn_every": 64,
    "rl_learning_rate": 0.01,
    "sl_learning_rate": 0.01,
    "optimizer_str": "sgd",
    "loss_str": "mse",
    "update_target_network_every": 19_200,
    "discount_factor": 1.0,
    "epsilon_decay_duration": 20_000_000,
    "epsilon_start": 0.06,
    "epsilon_end": 0.001,
}
PSRO = {
    "meta_strategy_method": "alpharank",
    "training_strategy_selector": "probabilistic",
    "rectifier": "",
    "sims_per_entry": 1000,
    "number_policies_selected": 1,
    "prd_iterations": 50_000,
    "prd_gamma": 1e-10,
    "sample_from_marginals": True,
    "symmetric_game": False,
}

Curve = list[tuple[float, float]]
"""CPU-seconds, and the exploitability by then."""


class Baseline(Protocol):
    def step(self) -> None: ...

    def policy(self) -> Any: ...


class Nfsp:
    def __init__(self, seed: int) -> None:
        self._env = rl_environment.Environment(GAME)
        self._env.seed(seed)
        sizes = self._env.observation_spec()["info_state"][0], self._env.action_spec()["num_actions"]
        self._agents = [nfsp.NFSP(player, *sizes, [128], seed=2 * seed + player, **NFSP) for player in range(2)]

    def step(self) -> None:
        """One episode."""
        now = self._env.reset()
        while not now.last():
            now = self._env.step([self._agents[now.observations["current_player"]].step(now).action])
        for agent in self._agents:
            agent.step(now)

    def policy(self) -> Any:
        """The average policy."""
        table = policy.TabularPolicy(self._env.game)
        for state, row in zip(table.states, table.action_probability_array, strict=True):
            agent = self._agents[state.current_player()]
            seen = {"info_state": [state.information_state_tensor()] * 2, "legal_actions": [state.legal_actions()] * 2}
            now = rl_environment.TimeStep(seen | {"current_player": state.current_player()}, None, None, None)
            with agent.temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
                row[:] = agent.step(now, is_evaluation=True).probs
        return table


class Psro:
    def __init__(self) -> None:
        self._game = pyspiel.load_game(GAME)
        uniform = policy.TabularPolicy(self._game)
        oracle = best_response_oracle.BestResponseOracle(game=self._game, policy=uniform)
        first = [uniform.__copy__() for _ in range(2)]
        self._solver = psro_v2.PSROSolver(self._game, oracle, initial_policies=first, **PSRO)

    def step(self) -> None:
        self._solver.iteration()

    def policy(self) -> Any:
        mixing = policy_aggregator.PolicyAggregator(self._game)
        return mixing.aggregate(range(2), self._solver.get_policies(), self._solver.get_meta_strategies())


BASELINES: dict[str, Callable[[int], Baseline]] = {"nfsp": Nfsp, "psro_alpharank": lambda seed: Psro()}


def train_ours(folder: Path, seed: int, changes: dict[str, Any]) -> Curve:
    """In this process, on one thread. The curve is saved with each round, so a resumed run counts every part."""
    record, table = folder / "ours.json", folder / "policy.json"
    curve: Curve = json.loads(record.read_text()) if record.exists() else []
    config = load_config("leduc", changes | {"seed": seed, "rollout.actors": 0, "learner.threads": 1})
    run = Run.open(folder / "run") if Run.exists(folder / "run") else create_run(folder / "run", config)
    run.changes_to(config, run.kind)  # refuses a folder that another config began
    game, began = pyspiel.load_game(GAME), process_time()

    def on_round(standings: Any) -> None:
        nonlocal began
        seconds = process_time() - began + (curve[-1][0] if curve else 0)
        exported = json.loads(export(run.folder, table).read_text())
        listed = {state: [(int(action), p) for action, p in own.items()] for state, own in exported.items()}
        curve.append((seconds, pyspiel.exploitability(game, listed)))
        write_whole(record, json.dumps(curve).encode())
        began = process_time()

    play_rounds(run, Executor(), on_round=on_round)
    return curve


def train_baseline(name: str, seed: int, seconds: float) -> dict[str, Curve]:
    """It may finish the step that it has begun, so it gets no less time than ours."""
    np.random.seed(seed)  # noqa: NPY002
    torch.manual_seed(seed)
    baseline, spent, curve = BASELINES[name](seed), 0.0, Curve()
    while spent < seconds:
        began = process_time()
        while process_time() - began < min(seconds / POINTS, seconds - spent):
            baseline.step()
        spent += process_time() - began
        curve.append((spent, exploitability.exploitability(pyspiel.load_game(GAME), baseline.policy())))
    return {"curve": curve}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--seconds", type=float, help="CPU time for each baseline")
    parser.add_argument("--baselines", nargs="*", choices=list(BASELINES), default=list(BASELINES))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="changes our preset")
    args = parser.parse_args()
    torch.set_num_threads(1)
    import_module("torch._dynamo")  # the first optimiser would, and seconds would be charged to whoever came first
    results: dict[str, list[dict[str, Any]]] = {}
    for seed in range(args.seeds):
        folder = args.folder / f"seed-{seed}"
        curves = {"ours": train_ours(folder, seed, parse_overrides(args.set))}
        for name in args.baselines:
            seconds = args.seconds or curves["ours"][-1][0]
            curves[name] = kept(folder / f"{name}.json", train_baseline, name, seed, seconds)["curve"]
        for name, curve in curves.items():
            last = {"seed": seed, "cpu_seconds": curve[-1][0], "exploitability": curve[-1][1], "curve": curve}
            results.setdefault(name, []).append(last)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
