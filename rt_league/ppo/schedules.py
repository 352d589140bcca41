"""How a learner is paid and how fast it learns, as it goes from 0 to 1 of its schedule."""

from math import ceil
from typing import NamedTuple

from rt_core import Side
from rt_league.config.root import Config
from rt_league.rollout.collector import AdvantageConfig
from rt_league.rollout.rewards import reward_named

FINAL_RATE = 0.1
"""The share of the learning rate that annealing leaves."""


class Rates(NamedTuple):
    learning_rate: float
    entropy: float
    clip: float
    epochs: int
    magnet: float
    magnet_updates: int
    log_barrier: float
    weight_decay: float


def rates(config: Config, side: Side, progress: float) -> Rates:
    settings = config.of(side)
    learning_rate = _anneal(settings.learning_rate, FINAL_RATE * settings.learning_rate, progress)
    entropy = _anneal(settings.entropy, settings.final_entropy, progress)
    regularisers = settings.magnet, settings.magnet_updates, settings.log_barrier, settings.weight_decay
    return Rates(learning_rate, entropy, config.learner.clip, settings.epochs, *regularisers)


def advantage_config(config: Config, side: Side, progress: float) -> AdvantageConfig:
    settings, shared = config.of(side), config.learner
    dense = _anneal(shared.dense, 0, progress)
    minibatch = ceil(shared.minibatch / max(shared.count, 1))  # each learner's part of a gradient step
    refusing = side is Side.INVESTIGATOR and config.curriculum.refuse_early_stops
    discount, gae_lambda = settings.discount, settings.gae_lambda
    reward = reward_named(settings.reward)
    return AdvantageConfig(
        side, discount, gae_lambda, minibatch, shared.shaping, dense, shared.shuffle, refusing, reward=reward
    )


def _anneal(first: float, last: float, progress: float) -> float:
    return last + (first - last) * max(1 - progress, 0)
