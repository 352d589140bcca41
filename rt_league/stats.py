"""95% intervals."""

from math import ceil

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
        mean = float(scores.mean())
        half = float(scipy.stats.t.ppf(0.975, len(scores) - 1) * scipy.stats.sem(scores)) if len(scores) > 1 else np.inf
        return cls(mean=mean, low=max(mean - half, least), high=min(mean + half, 1.0))

    @classmethod
    def of_tail(cls, scores: Floats, share: float) -> "Interval":
        """The mean over the worst share of the worlds (CVaR), from scores [worlds, replays].

        Each replay is averaged over the worlds that the other replays rank worst. Ranking worlds by the very scores
        that are averaged would count bad luck as hard worlds, and is done only if there is a single replay.
        """
        worlds, replays = scores.shape
        count = ceil(share * worlds)
        ranking = (scores.sum(axis=1, keepdims=True) - scores) / (replays - 1) if replays > 1 else scores
        order = ranking.argsort(axis=0, kind="stable")
        edge = np.take_along_axis(ranking, order[count - 1 : count], axis=0)
        among_worst = order.argsort(axis=0) < count
        # Rockafellar and Uryasev's form is a mean over all worlds, so its interval covers the choice of the worst too.
        return cls.of((edge + (scores - edge) * among_worst * worlds / count).mean(axis=1))

    @classmethod
    def interquartile(cls, scores: Floats) -> "Interval":
        """The mean of the middle half of some runs' scores, with Tukey and McLaughlin's interval."""
        mean = float(scipy.stats.trim_mean(scores, 0.25))
        if len(scores) < 2:
            return cls(mean=mean, low=0, high=1)
        # scipy scales the error by the share that it is given, so that must be what is really cut, safe from rounding.
        share = (len(scores) // 4) / len(scores) + 1e-9
        low, high = scipy.stats.mstats.trimmed_mean_ci(scores, (share, share))
        return cls(mean=mean, low=max(low, 0), high=min(high, 1))

    def __str__(self) -> str:
        return f"{self.mean:.3f} (95%: {self.low:.3f} to {self.high:.3f})"
