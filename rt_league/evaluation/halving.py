"""Successive halving (Karnin et al., 2013): find the adversary that leaves least, and spend little on the others."""

from collections.abc import Callable, Iterable
from math import ceil, log2
from typing import TypeVar

import numpy as np

from rt_core.arrays import Floats

T = TypeVar("T")


def halvings(count: int) -> int:
    """The rounds that leave one of so many. A lone one is still tried."""
    return max(ceil(log2(count)), 1)


def successive_halving(candidates: Iterable[T], play: Callable[[T, int, int], Floats]) -> dict[T, Floats]:
    """Each one's scores, the winner first, and then by how long they lasted.

    `play` is told a candidate, the round, and how many are left in it.
    """
    scores = {each: list[Floats]() for each in candidates}
    ranked, left = list(scores), len(scores)
    for number in range(halvings(left)):
        for each in ranked[:left]:
            scores[each].append(play(each, number, left))
        ranked[:left] = sorted(ranked[:left], key=lambda each: sum(part.sum() for part in scores[each]))
        left = ceil(left / 2)
    return {each: np.concatenate(scores[each]) for each in ranked}
