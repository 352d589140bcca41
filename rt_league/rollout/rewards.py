"""What training pays a side for an episode. The payoff table and every evaluation keep to the score."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from rt_core import InputError, Outcome, Side, plugins
from rt_core.arrays import Floats

Reward: TypeAlias = Callable[[Outcome, Side], Floats]
"""Gives a side's reward in each episode of a finished batch."""


def score(outcome: Outcome, side: Side) -> Floats:
    """The game's own, zero-sum reward."""
    return outcome.score if side is Side.INVESTIGATOR else 1 - outcome.score


def reward_named(name: str) -> Reward:
    return plugins.choose(name, {"score": score})


def pay(reward: Reward, outcome: Outcome, side: Side) -> Floats:
    """The reward is given a copy of the scores, since the run's metrics are made from them too."""
    paid = np.asarray(reward(replace(outcome, score=outcome.score.copy()), side), outcome.score.dtype)
    if paid.shape != outcome.score.shape or not np.isfinite(paid).all():
        name = getattr(reward, "__name__", reward)
        raise InputError(f"the reward {name} must give a finite number for each of {len(outcome.score)} episodes")
    return paid
