"""Who a trainee plays next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from rt_core import Player, Side, plugins
from rt_core.arrays import Floats
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import UniformPlayer
from rt_league.config.league import LeagueConfig
from rt_league.config.roles import Role, Trainee
from rt_league.config.root import Config
from rt_league.population.meta_solver import as_shares
from rt_league.runs.state import Member, Standings

PAST_OPPONENTS = 2
"""Drawn for each batch. Every network in a batch costs its own forward pass."""
LIVE_SHARE = 0.4
"""What `auto` leaves for the other side's mains, where past opponents are played."""

Rule: TypeAlias = Callable[[Floats, Sequence[Member]], Floats]
"""Weighs some opponents, given what the learner earns against each."""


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


RULES: dict[str, Rule] = {
    "pfsp": lambda rewards, pool: opponent_weights(rewards),
    "uniform": lambda rewards, pool: np.ones(len(pool)),
    "champion": lambda rewards, pool: np.array([member.weight or 1e-9 for member in pool]),
}


def weigh_opponents(config: LeagueConfig, rewards: Floats, pool: Sequence[Member]) -> Floats:
    """The chance of meeting each, by `league.matchmaking`."""
    weights = plugins.choose(config.matchmaking, RULES)(rewards.copy(), list(pool))
    return as_shares(weights, len(pool), f"the matchmaking rule {config.matchmaking}")


def live_share(config: Config, side: Side) -> float:
    """`SIDE.latest`. Past mains add nothing to a search, so `auto` plays the population only if it has more to give."""
    if (latest := config.of(side).latest) != "auto":
        return latest
    league, exploiters = config.league, config.adversary.main_exploiters + config.adversary.league_exploiters
    is_searched = league.search and config.game.build().adversary_sees_all
    is_asked_for = exploiters or league.adversaries or league.matchmaking != "pfsp"
    return 1.0 if is_searched and not is_asked_for else LIVE_SHARE


def opponents(config: Config, standings: Standings, trainee: Trainee, rng: np.random.Generator) -> Opponents:
    if config.league.scheme == "fixed":
        return Opponents(0, {"random": 1})
    if config.league.scheme == "selfplay" or trainee.role is Role.MAIN_EXPLOITER or not standings.payoff:
        return Opponents(1, {})
    pool = standings.members(trainee.side.other)
    if trainee.role is Role.RESPONSE:
        return Opponents(0, {member.id: member.weight for member in pool if member.weight})
    live = live_share(config, trainee.side) if trainee.role is Role.MAIN else 0
    if live == 1:
        return Opponents(1, {})
    weights = weigh_opponents(config.league, standings.results(trainee.side, trainee.name), pool)
    draws = rng.multinomial(PAST_OPPONENTS, weights)
    shares = (1 - live) * draws / PAST_OPPONENTS
    return Opponents(live, {member.id: share for member, share in zip(pool, shares.tolist(), strict=True) if share})


def epsilon_mix(config: LeagueConfig, game: AnyGame, trainee: Trainee) -> list[tuple[Player, float]]:
    """ε-mixing of the opponent: who else makes the adversary's moves, and how often, in the trainee's matches.

    Adversaries drop a tactic once it stops paying, and may never find a chain of moves. Without it the main
    investigator would not know such an attack, and a fresh adversary would find it.
    """
    if (trainee.side, trainee.role) != (Side.INVESTIGATOR, Role.MAIN) or config.scheme == "fixed":
        return []
    others: list[tuple[Player, float]] = [(UniformPlayer(), config.tremble)]
    if game.sparring_partner:
        others.append((game.scripts[Side.ADVERSARY][game.sparring_partner], config.sparring))
    return [(other, chance) for other, chance in others if chance]
