"""What a learner is told for one update, wherever it runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rt_core import Layout
from rt_league.config.league import NetworkConfig
from rt_league.models.network import Network
from rt_league.models.policy import Weights
from rt_league.ppo.schedules import Rates
from rt_league.rollout.advantages import explained_variance
from rt_league.rollout.sample_batch import Array, Minibatch, standardised, taken


class Design(NamedTuple):
    """All that it takes to build a network."""

    architecture: type[Network]
    layout: Layout
    shape: NetworkConfig
    precision: str


class Terms(NamedTuple):
    """They come with each update, so a learner keeps no schedule to lose on resume."""

    rates: Rates
    magnet: Weights | None
    imitation: Weights | None
    """A gradient towards demonstrated moves, for the update's first step."""


def gradient_steps(
    minibatches: Sequence[Minibatch[Array]], epochs: int, rng: np.random.Generator
) -> list[Minibatch[Array]]:
    """RLlib would leave the first epoch unshuffled, and shuffle later ones with the global generator."""
    scaled = standardised(minibatches)
    return [scaled[number] for _ in range(epochs) for number in rng.permutation(len(scaled))]


def critic_metrics(minibatches: Sequence[Minibatch[Array]]) -> dict[str, float]:
    targets = taken(minibatches, "value_targets")
    return {"explained_variance": explained_variance(targets - taken(minibatches, "advantages"), targets)}
