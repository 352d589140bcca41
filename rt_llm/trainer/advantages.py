"""GRPO's advantages, as pure functions of one group, whose episodes share a world and an opponent."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple

TIE = 1e-9
"""Rewards that differ by less are equal. A mean of equal numbers can differ from them by rounding."""


class Step(NamedTuple):
    """One turn of a seat."""

    state: Hashable
    """Equal where the seat knows and has drafted the same."""
    is_valid: bool


def group_advantages(rewards: Sequence[float]) -> list[float]:
    """Each reward less the mean.

    As in Dr. GRPO, it is not divided by the spread, or near-equal rewards would teach as much as unequal ones.
    """
    mean = fmean(rewards)
    return [reward - mean if abs(reward - mean) > TIE else 0.0 for reward in rewards]


def turn_advantages(
    rewards: Sequence[float], episodes: Sequence[Sequence[Step]], invalid_cost: float
) -> list[list[float]]:
    """For each turn, its episode's advantage in the group, plus that among the episodes which reached the same state.

    This is GiGPO (Feng and others, 2025) without a discount. An invalid call changed nothing, so it gets no credit
    for a good episode, and it alone pays `invalid_cost`.
    """
    visitors: dict[Hashable, dict[int, float]] = defaultdict(dict)
    for number, steps in enumerate(episodes):
        for step in steps:
            visitors[step.state][number] = rewards[number]
    at_state = {
        state: dict(zip(came, group_advantages(list(came.values())), strict=True)) for state, came in visitors.items()
    }
    advantages = []
    for number, (overall, steps) in enumerate(zip(group_advantages(rewards), episodes, strict=True)):
        earned = ((overall + at_state[step.state][number], step.is_valid) for step in steps)
        advantages.append([credit if is_valid else min(credit, 0) - invalid_cost for credit, is_valid in earned])
    return advantages
