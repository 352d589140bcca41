"""Every level plays, scores stay within 0 and 1, and dense rewards run out."""

from typing import Any

import numpy as np

from rt_core.checks.finding import InapplicableError, UnfairError
from rt_core.checks.loops import loopers
from rt_core.checks.watching import AnyGame, Composite, cast, worlds
from rt_core.dice import branch, uniforms
from rt_core.episodes import Episodes
from rt_core.layout import Side
from rt_core.players import scripts
from rt_core.turn import Turn, Verdict

EPISODES = 200
LONG_BUDGET = 100
LONGEST_LOOP = 3


def levels(game: AnyGame) -> str:
    if missing := {"hard", "unseen", *game.ladder} - set(game.levels):
        raise UnfairError(f"there is no level {' or '.join(sorted(missing))}")
    if "unseen" in game.ladder:
        raise UnfairError("unseen is on the ladder, so a curriculum would train on it")
    for name in game.levels:
        level = game.at(name)
        if any(level.views[side].layout != game.views[side].layout for side in Side):
            raise UnfairError(f"{name} has another layout, so one network could not play every level")
        if not np.isfinite(Episodes(level, worlds(8)).play(cast(level)).last_seen.features).all():
            raise UnfairError(f"at {name}, some features are not finite")
    return f"{', '.join(game.levels)} all play, with one layout"


def farming(game: AnyGame) -> str:
    """A loop may find new facts for a while. With twice the budget it must earn no more."""
    if not game.dense_terms:
        raise InapplicableError("the game has no dense rewards")
    for period in range(1, LONGEST_LOOP + 1):
        for looper in loopers(game, period):
            earned = []
            for budget in (LONG_BUDGET, 2 * LONG_BUDGET):
                episodes = Episodes(game, worlds(EPISODES), inquiry_budget=budget)
                episodes.play(cast(game, looper))
                earned.append(episodes.points)
            if (extra := (earned[1] - earned[0]).max(axis=0)).max() > 1e-6:
                term = game.dense_terms[extra.argmax()]
                raise UnfairError(f"a loop of {period} still earns {term} after a budget of {LONG_BUDGET} is spent")
    return f"no loop of up to {LONGEST_LOOP} inquiries earns anything after a budget of {LONG_BUDGET} is spent"


def score_range(game: AnyGame) -> str:
    known = scripts(game, Side.INVESTIGATOR)
    players = [*known.values(), *(Composite(known[name].act, _guess) for name in ("blind", "random", "expert"))]
    scores = np.concatenate(
        [
            Episodes(game, worlds(EPISODES)).play(cast(game, player, adversary)).score
            for player in players
            for adversary in scripts(game, Side.ADVERSARY)
        ]
    )
    detail = f"{len(scores):,} scores run from {scores.min():.3f} to {scores.max():.3f}"
    if not ((scores >= 0) & (scores <= 1)).all():
        raise UnfairError(detail)
    return detail


def _guess(turn: Turn[Any]) -> Verdict:
    """Anything eligible, from none of it to all of it, whole or in part."""
    fields = turn.view.blank_fields(len(turn))
    for i, named in enumerate(fields.values()):
        eligible = turn.observation.eligible[:, i, : named.shape[1]]
        rolls = uniforms(branch(turn.luck, i), eligible.shape[1] + 1)
        named[:, : eligible.shape[1]] = eligible * np.clip(rolls[:, 1:] + 3 * rolls[:, :1] - 1.5, 0, 1)
    return Verdict(fields)
