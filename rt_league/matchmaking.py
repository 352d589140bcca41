"""Who a trainee plays next."""

from typing import NamedTuple

import numpy as np

from rt_core import Side
from rt_core.arrays import Floats
from rt_league.config import Config, LeagueConfig
from rt_league.roles import Role, Trainee
from rt_league.standings import Standings

PAST_OPPONENTS = 2
"""Drawn for each batch. Every network in a batch costs its own forward pass."""


class Opponents(NamedTuple):
    """Shares of one batch."""

    live: float
    """For the other side's mains, as they are now."""
    members: dict[str, float]


def opponent_weights(scores: Floats) -> Floats:
    """Prioritised fictitious self-play: favour the opponents that the learner does worst against, and forget none.

    Scores are rescaled to their own range first: a game whose scores all lie near 0.9 would otherwise
    be matched almost uniformly.
    """
    hardness = (scores.max() - scores) / max(np.ptp(scores), 1e-9)
    weights: Floats = 0.1 + hardness**2
    weights /= weights.sum()
    return weights


def opponents(config: Config, standings: Standings, trainee: Trainee, rng: np.random.Generator) -> Opponents:
    if config.league.scheme == "fixed":
        return Opponents(0, {"random": 1})
    if config.league.scheme == "selfplay" or trainee.role is Role.MAIN_EXPLOITER or not standings.payoff:
        return Opponents(1, {})
    pool = standings.members(trainee.side.other)
    if trainee.role is Role.RESPONSE:
        return Opponents(0, {member.id: member.weight for member in pool if member.weight})
    live = config.of(trainee.side).latest if trainee.role is Role.MAIN else 0
    draws = rng.multinomial(PAST_OPPONENTS, opponent_weights(standings.results(trainee.side, trainee.name)))
    shares = (1 - live) * draws / PAST_OPPONENTS
    return Opponents(live, {member.id: share for member, share in zip(pool, shares.tolist(), strict=True) if share})


def tremble(config: LeagueConfig, trainee: Trainee) -> float:
    """How often the adversary's hand slips in a match that the trainee asked for.

    Adversaries drop a tactic once it stops paying. Without slips the main investigator would then forget it,
    and a fresh adversary would find it again.
    """
    guarded = (trainee.side, trainee.role) == (Side.INVESTIGATOR, Role.MAIN)
    return config.tremble if guarded and config.scheme != "fixed" else 0.0
