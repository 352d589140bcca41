"""Scores stay within 0 and 1, and dense rewards run out."""

from itertools import product
from typing import Any

import numpy as np

from rt_core.arrays import Floats, Ints
from rt_core.checks.finding import InapplicableError, UnfairError
from rt_core.checks.loops import loopers
from rt_core.checks.playing import Composite, both_sides, worlds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Player, Turn
from rt_core.players.scripts import baselines, random_verdict, scripts

EPISODES = 200
LONG_BUDGET = 100
LONGEST_LOOP = 3
LOOP_STARTS = (0, 2, 5)
"""After this many of the expert's inquiries."""


def farming(game: AnyGame) -> str:
    """A loop may find new facts for a while, and some loops open only after discoveries."""
    if not game.dense_terms:
        raise InapplicableError("the game has no dense rewards")
    for period, start in product(range(1, LONGEST_LOOP + 1), LOOP_STARTS):
        for looper in loopers(game, period, start):
            if (earned := _late_earnings(game, looper)).max() > 1e-6:
                term = game.dense_terms[earned.argmax()]
                raise UnfairError(f"a loop of {period} still earns {term} after a budget of {LONG_BUDGET} is spent")
    return f"no loop of up to {LONGEST_LOOP} inquiries earns anything after a budget of {LONG_BUDGET} is spent"


def _late_earnings(game: AnyGame, looper: Player) -> Floats:
    """The most of each dense reward that an episode earns in the second half of a very long budget."""
    episodes = Episodes(game, worlds(EPISODES), inquiry_budget=2 * LONG_BUDGET)
    earned = np.zeros_like(episodes.points)

    def watch(turn: Turn[Any], actions: Ints) -> None:
        late = turn.movers.rows[(turn.movers.left <= LONG_BUDGET) & (turn.side is Side.INVESTIGATOR)]
        before = episodes.points[late]
        episodes.advance(turn, actions)
        earned[late] += episodes.points[late] - before

    episodes.play(both_sides(game, looper), watch)
    most: Floats = earned.max(axis=0)
    return most


def score_range(game: AnyGame) -> str:
    known = scripts(game, Side.INVESTIGATOR)
    guessers = [Composite(each.act, random_verdict) for each in baselines(game, "blind", "random", "expert").values()]
    players = [*known.values(), *guessers]
    scores = np.concatenate(
        [
            Episodes(game, worlds(EPISODES)).play(both_sides(game, player, adversary)).score
            for player in players
            for adversary in scripts(game, Side.ADVERSARY)
        ]
    )
    detail = f"{len(scores):,} scores run from {scores.min():.3f} to {scores.max():.3f}"
    if not ((scores >= 0) & (scores <= 1)).all():
        raise UnfairError(detail)
    return detail
