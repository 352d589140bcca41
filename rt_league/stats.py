"""95% intervals."""

import numpy as np
import scipy  # loads `stats` on first use, so that opening a run does not wait for it
from pydantic import BaseModel

from rt_core.arrays import Floats


class Interval(BaseModel, frozen=True):
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: Floats, least: float = 0.0) -> "Interval":
        """Student's t over episodes, between `least` and 1. One episode rules nothing out."""
        error = float(scipy.stats.sem(scores)) if len(scores) > 1 else 0.0
        return cls._around(float(scores.mean()), error, len(scores) - 1, least)

    @classmethod
    def interquartile(cls, scores: Floats) -> "Interval":
        """The mean of the middle half of some runs' scores, with Tukey and McLaughlin's interval."""
        ordered, cut = np.sort(scores), len(scores) // 4
        middle = ordered[cut : len(scores) - cut]
        squares = np.clip(ordered, middle[0], middle[-1]).var() * len(scores)
        error = float(np.sqrt(squares / (len(middle) * max(len(middle) - 1, 1))))
        return cls._around(float(middle.mean()), error, len(middle) - 1, 0.0)

    @classmethod
    def _around(cls, mean: float, error: float, freedom: int, least: float) -> "Interval":
        half = float(scipy.stats.t.ppf(0.975, freedom)) * error if freedom else np.inf
        return cls(mean=mean, low=max(mean - half, least), high=min(mean + half, 1.0))

    def __str__(self) -> str:
        return f"{self.mean:.3f} (95%: {self.low:.3f} to {self.high:.3f})"
