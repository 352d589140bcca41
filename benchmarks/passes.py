"""CPU time of one gradient step's passes and loss: as it is, in bfloat16, and under `torch.compile`.

The minibatches are real ones, so no two have the same shape. `first_seconds` is the first sweep, which compiles.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import torch
import typer
from batch_cost import matches, timed
from torch import Tensor

from rt_core import Side
from rt_league.models.device import prepare_process
from rt_league.models.network import GraphNetwork
from rt_league.ppo import schedules
from rt_league.ppo.loss import evaluate_actions, ppo_losses
from rt_league.rollout.sample_batch import Minibatch
from rt_league.rollout.worker import play_match
from rt_league.runs.run import Run

Way = Callable[[Minibatch[Tensor]], Tensor]


def main(folder: Path, batches: int = 8) -> None:
    """FOLDER is a league's run. `torch.compile` needs a C++ compiler."""
    prepare_process(1)
    run = Run.open(folder)
    network = GraphNetwork.fresh(run.game.views[Side.INVESTIGATOR].layout, run.config.investigator.network, 0)
    minibatches = [
        each.on("cpu") for match in matches(run, run.game, batches) for each in play_match(match).minibatches
    ]
    rates = schedules.rates(run.config, Side.INVESTIGATOR, 1)

    def loss(minibatch: Minibatch[Tensor], precision: torch.dtype = torch.float32) -> Tensor:
        return ppo_losses(evaluate_actions(network, minibatch, precision), minibatch.steps, rates).total

    def sweep(way: Way, part: slice) -> None:
        for minibatch in minibatches[part]:
            torch.autograd.grad(way(minibatch), list(network.parameters()), allow_unused=True)

    half = len(minibatches) // 2
    ways: dict[str, Way] = {
        "plain": loss,
        "bfloat16": partial(loss, precision=torch.bfloat16),
        "compiled": torch.compile(loss, dynamic=True),
    }
    first = {name: timed(perf_counter, sweep, way, slice(half))[0] for name, way in ways.items()}
    each = {name: 1e3 * timed(process_time, sweep, way, slice(-half, None))[0] / half for name, way in ways.items()}
    print(json.dumps({"ms": each, "first_seconds": first}))


if __name__ == "__main__":
    typer.run(main)
