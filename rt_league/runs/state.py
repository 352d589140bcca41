"""What a checkpoint says of a league: both populations, their payoff table, and where training stands."""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from rt_core import Side
from rt_core.arrays import Floats
from rt_league.config.roles import Role
from rt_league.stats import Interval

ATTACK_VERSION = 2
"""Raised when the attack grows stronger. Version 1 was a learned adversary, without search."""


class Member(BaseModel, frozen=True):
    id: str
    """A script's is its name."""
    role: Role
    round: int = 0
    origin: str = ""
    """The trainee that it is a snapshot of or, for a guest, the run and the member that it was."""
    weight: float = 0.0
    """Its share of the side's champion."""
    nash_average: float | None = None
    """Its reward against the other side's champion."""
    elo: float | None = None


class KeptWorld(NamedTuple):
    """A world in the curriculum's buffer."""

    seed: int
    plan: list[int]
    """The adversary's moves, end to end."""
    regret: float
    replays: int


class Progress(BaseModel, frozen=True):
    """The curriculum's state."""

    shares: list[float] = []
    """Of the matches, by stage."""
    window: list[float] = []
    """The latest scores on the ladder's rung."""
    worlds: dict[str, list[KeptWorld]] = {}
    """The buffer of each stage."""


class Standings(BaseModel, frozen=True):
    round: int = 0
    steps: int = 0
    """Played in training matches, the table's aside. A language model's run counts its updates."""
    seconds: float = 0.0
    investigators: list[Member] = []
    adversaries: list[Member] = []
    payoff: list[list[float]] = []
    """The investigator's mean score: a row for each active investigator, a column for each active adversary."""
    episodes: list[list[int]] = []
    variance: list[list[float]] = []
    """Of one episode's score."""
    fingerprints: list[list[int]] = []
    """By which clones are known."""
    value: float | None = None
    retired: dict[Side, list[Member]] = {side: [] for side in Side}
    restarts: dict[str, int] = {}
    """The round after which each trainee last began its schedule again."""
    curriculum: Progress = Progress()

    def members(self, side: Side) -> list[Member]:
        """The active ones."""
        return self.investigators if side is Side.INVESTIGATOR else self.adversaries

    def newest(self, *sides: Side) -> Member | None:
        """The latest snapshot of some sides, active or retired."""
        snapshots = [each for side in sides for each in self.members(side) + self.retired[side] if each.role.leads]
        return max(snapshots, key=lambda member: member.round, default=None)

    def weights(self, side: Side) -> Floats:
        return np.array([member.weight for member in self.members(side)])

    def rewards(self, side: Side) -> Floats:
        """What each of a side's members earns against each of the other side's."""
        return np.array(self.payoff) if side is Side.INVESTIGATOR else 1 - np.array(self.payoff).T

    def results(self, side: Side, trainee: str) -> Floats:
        """The rewards of a trainee's newest active snapshot or, if it has none, of its side's champion."""
        own = [(member.round, i) for i, member in enumerate(self.members(side)) if member.origin == trainee]
        rewards: Floats = self.rewards(side)[max(own)[1]] if own else self.weights(side) @ self.rewards(side)
        return rewards

    def against_random(self) -> float:
        """The newest investigator's score against `random`, which is always the first adversary."""
        return float(self.results(Side.INVESTIGATOR, Side.INVESTIGATOR.value)[0])


class RoundRecord(BaseModel, frozen=True):
    """The curves of one round."""

    time: float
    """When it ended, in seconds since 1970."""
    points: dict[int, dict[str, float]]
    """Metrics by update, counted from 1. The round's own metrics stand with its last update."""
    samples: list[str] = []
    """Transcripts of a language model's play."""
    batches: dict[str, int] = {}
    """By the id of the Ray node that played them."""
    standings: Standings | None = None
    """The active members, their Nash weights and the payoff table, as the round left them."""


class Attack(BaseModel, frozen=True):
    """What the strongest attack left of the champion's score, as training ended."""

    round: int
    episodes: int
    score: Interval
    converged: bool = False
    last_gain: float | None = None
    """What the second half of the search took from the score."""
    version: int = 1
    """Of the attack. Scores under two versions do not compare."""
    terms: str = ""
    """The config's `exploit` section as it then was, in JSON."""
    by_world: list[float] = []
    """The scores, so that a report can pair them with another player's."""


class Scores(BaseModel, frozen=True):
    """What the champion scored against `random` on held-out worlds, as training ended."""

    round: int
    episodes: int
    against_random: Interval


class Pause(BaseModel):
    """A round so far."""

    after: int
    """The whole rounds before it."""
    points: dict[int, dict[str, float]] = {}
    steps: int = 0
    seconds: float = 0.0
    curriculum: Progress = Progress()
    planned: Progress = Progress()
    """The curriculum as it stood when the next update's matches were chosen."""
