"""Prioritised level replay: the worlds, with their concealments, on which a learner has most to gain."""

from collections.abc import Sequence

import numpy as np

from rt_core.arrays import Floats
from rt_core.contract.game import AnyGame
from rt_league.runs.state import KeptWorld
from rt_league.search.plans import Openings, open_plans

MOST_REPLAYS = 4
"""A world is then retired, before the learner can come to know it by heart."""


def sample(buffer: Sequence[KeptWorld], game: AnyGame, count: int, rng: np.random.Generator) -> Openings:
    """Up to `count` different worlds. The buffer holds only the highest regrets, so they are drawn evenly."""
    drawn = [buffer[i] for i in rng.permutation(len(buffer))[:count]]
    plans = np.array([each.plan for each in drawn], np.int64).reshape(open_plans(game, len(drawn)).shape)
    return Openings(np.array([each.seed for each in drawn], np.uint64), plans)


def merge(buffer: Sequence[KeptWorld], played: Openings, regrets: Floats, capacity: int) -> list[KeptWorld]:
    """The buffer after some play, highest regret first. A replayed world takes its new plan and its new regret."""
    kept = {each.seed: each for each in buffer}
    plans = played.plans.reshape(len(regrets), -1).tolist()
    for seed, plan, regret in zip(played.worlds.tolist(), plans, regrets.tolist(), strict=True):
        kept[seed] = KeptWorld(seed, plan, regret, kept[seed].replays + 1 if seed in kept else 0)
    useful = [each for each in kept.values() if each.regret > 0 and each.replays < MOST_REPLAYS]
    return sorted(useful, key=lambda each: -each.regret)[:capacity]
