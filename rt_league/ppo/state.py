"""A learning network as plain arrays, which any process can go on from."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rt_league.models.policy import Weights


class LearnerState(NamedTuple):
    weights: Weights
    moments: Weights
    """The optimisers' state, by `OPTIMISER/PARAMETER/PART`."""


def mean_of(parts: Sequence[Weights]) -> Weights:
    """Each array's mean over the parts that have it. They are added in order, so the result repeats exactly."""
    by_name = defaultdict(list)
    for part in parts:
        for name, array in part.items():
            by_name[name].append(array)
    return {name: np.asarray(sum(arrays[1:], arrays[0]) / len(arrays)) for name, arrays in by_name.items()}
