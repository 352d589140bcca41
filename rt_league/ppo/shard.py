"""Local SGD (Stich, 2019): a worker plays a batch and learns from it, and only weights and moments come back.

A shard is a pure task like any match. So the config fixes the result, and neither the number of workers nor their loss.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rt_league.models.device import one_thread
from rt_league.ppo.state import LearnerState
from rt_league.ppo.steps import Design, Terms, critic_metrics, gradient_steps
from rt_league.rollout.executor import Shared
from rt_league.rollout.worker import Batch, Match

MODULE = "shard"


class Learned(NamedTuple):
    """A shard's result. Its batch has given up its minibatches."""

    batch: Batch
    state: LearnerState | None
    """None if the network had no move to learn from."""
    metrics: dict[str, float]


@dataclass(frozen=True)
class Start(Shared):
    """Where all of a network's shards begin an update."""

    design: Design
    state: LearnerState
    terms: Terms


@dataclass(frozen=True)
class Shard:
    match: Match
    start: Start
    seed: int

    def run(self) -> Learned:
        batch, start = self.match.run(), self.start
        if not batch.minibatches:
            return Learned(batch, None, {})
        steps = gradient_steps(batch.minibatches, start.terms.rates.epochs, np.random.default_rng(self.seed))
        with one_thread():
            learner = _learner(start.design)
            learner.load(MODULE, start.state)
            losses = learner.learn(MODULE, steps, start.terms)
        return Learned(replace(batch, minibatches=()), learner.dump(MODULE), losses | critic_metrics(batch.minibatches))


@lru_cache(8)
def _learner(design: Design) -> Any:
    """This process's RLlib learner for networks of a design. It keeps nothing from one shard to the next."""
    from rt_league.ppo.rllib import local_learner  # RLlib takes seconds to import, and a driver can do without

    return local_learner(MODULE, design)
