"""Both populations and their payoff table: what a checkpoint says of a league."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from rt_core import Side


class Member(BaseModel, frozen=True):
    id: str
    role: Literal["main", "script"]
    """A `main` member is a snapshot of its side's learner. A script's id is its name."""
    round: int = 0
    weight: float = 0.0
    """Its share of the side's champion."""


class Standings(BaseModel, frozen=True):
    round: int = 0
    steps: int = 0
    """Played in training matches. The table's are not counted."""
    seconds: float = 0.0
    investigators: list[Member] = []
    adversaries: list[Member] = [Member(id="random", role="script")]
    payoff: list[list[float]] = []
    """The investigator's mean score: a row for each investigator, a column for each adversary."""
    value: float | None = None

    def members(self, side: Side) -> list[Member]:
        return self.investigators if side is Side.INVESTIGATOR else self.adversaries

    def latest_scores(self, side: Side) -> list[float]:
        """What a side's latest member earns against each of the other side's."""
        table = np.array(self.payoff)
        scores: list[float] = (table[-1] if side is Side.INVESTIGATOR else 1 - table[:, -1]).tolist()
        return scores


class RoundRecord(BaseModel, frozen=True):
    """The curves of one round."""

    time: float
    """When it ended, in seconds since 1970."""
    points: dict[int, dict[str, float]]
    """Metrics by update, counted from 1. The round's own metrics stand with its last update."""
