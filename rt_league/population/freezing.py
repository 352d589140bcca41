"""When a trainee is frozen into its population, and when it is reset."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rt_core.arrays import Floats
from rt_league.config.roles import Role, Trainee
from rt_league.models.policy import NetworkPlayer
from rt_league.population.league import League
from rt_league.population.payoff_table import PayoffTable

LEAGUE_EXPLOITER_RESETS = 0.25
"""The chance of a reset after freezing, as in AlphaStar."""


class FreezeDecision(NamedTuple):
    snapshot: NetworkPlayer | None
    reset: bool = False


def decide_freeze(league: League, trainee: Trainee, player: NetworkPlayer) -> FreezeDecision:
    """What becomes of a trainee at the end of a round.

    An exploiter is frozen once it hurts its target more than any member does, or when its time is up.
    Like a response, it is frozen to play its likeliest moves, unless sampling does better.
    """
    if trainee.role is Role.MAIN:
        return FreezeDecision(player)
    table = league.table
    if not all(table.members.values()):  # PSRO's first round: there is no champion to try it against
        return FreezeDecision(replace(player, temperature=0), reset=True)
    ways = [replace(player, temperature=temperature) for temperature in (0, 1)]
    leads = table.trial(trainee.side, ways, _target(table, trainee))
    age = league.round - league.restarts.get(trainee.name, 0)
    if trainee.role is not Role.RESPONSE and leads.max() <= 0 and age < league.config.league.patience:
        return FreezeDecision(None)
    rng = league.rng("freeze", trainee.name, league.round)
    reset = trainee.role is not Role.LEAGUE_EXPLOITER or rng.random() < LEAGUE_EXPLOITER_RESETS
    return FreezeDecision(ways[leads.argmax()], reset)


def _target(table: PayoffTable, trainee: Trainee) -> Floats:
    """Weights on the other side's members: its newest mains, or its champion."""
    if trainee.role is not Role.MAIN_EXPLOITER:
        return table.weights(trainee.side.other)
    rounds = np.array([each.round * (each.role is Role.MAIN) for each in table.members[trainee.side.other]])
    newest: Floats = (rounds == rounds.max()).astype(float)
    return newest
