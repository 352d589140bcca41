"""Who a learner plays next."""

import numpy as np

from rt_core import Side
from rt_core.arrays import Floats
from rt_league.config import LeagueConfig
from rt_league.standings import Standings

LATEST = "latest"
PAST_OPPONENTS = 2
"""Drawn for each batch. Every network in a batch costs its own forward pass."""


def opponent_weights(scores: Floats) -> Floats:
    """Favour the opponents that the learner does worst against, and forget none.

    Scores are rescaled to their own range first: a game whose scores all lie near 0.9 would otherwise
    be matched almost uniformly.
    """
    hardness = (scores.max() - scores) / max(np.ptp(scores), 1e-9)
    weights: Floats = 0.1 + hardness**2
    weights /= weights.sum()
    return weights


def opponents(config: LeagueConfig, standings: Standings, side: Side, rng: np.random.Generator) -> dict[str, float]:
    """The share of one batch that each opponent plays, by member id. `LATEST` is the other side's learner."""
    if config.scheme == "fixed":
        return {"random": 1.0}
    if config.scheme == "selfplay" or not standings.payoff:
        return {LATEST: 1.0}
    past = standings.members(side.other)
    draws = rng.multinomial(PAST_OPPONENTS, opponent_weights(np.array(standings.latest_scores(side))))
    shares = {member.id: (1 - config.latest) * n / PAST_OPPONENTS for member, n in zip(past, draws, strict=True)}
    return {name: share for name, share in (shares | {LATEST: config.latest}).items() if share > 0}


def tremble(config: LeagueConfig, side: Side) -> float:
    """How often the adversary's hand slips in a match that `side` asked for.

    Adversaries drop a tactic once it stops paying. Without slips the investigator would then forget it,
    and a fresh adversary would find it again.
    """
    return config.tremble if side is Side.INVESTIGATOR and config.scheme != "fixed" else 0.0
