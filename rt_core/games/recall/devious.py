"""The devious adversary: it spoils a large lot with a small one, covers its tracks, and wastes the investigator's time.

Each of those moves is worth little without the others, so a learner is slow to find the chain.
"""

from typing import Any

import numpy as np

from rt_core.arrays import Floats, Ints
from rt_core.contract.turn import Player, Turn, stops
from rt_core.dice import draw, uniforms
from rt_core.games.recall.adversary_view import Feature, Summary
from rt_core.games.recall.state import Deleted, Tactic

SHARPNESS = 4
"""Features are square roots of quantities, so moves are drawn in proportion to the square of what is at stake."""
SLIGHT = 1e-9


class Devious(Player):
    def act(self, turn: Turn[Any]) -> Ints:
        seen, rolls, actions = turn.observation, uniforms(turn.dice(), 2), stops(len(turn))
        rows, _, slots = seen.legal.shape
        weights = seen.legal * (_stakes(seen.features, seen.summary) ** SHARPNESS + SLIGHT)
        actions[:, 0], actions[:, 1] = np.divmod(draw(weights.reshape(rows, -1), rolls[:, 0]), slots)

        deletes = actions[:, 0] == Tactic.DELETE
        liking = seen.features[..., Feature.SIZE] ** (2 * SHARPNESS) * ~deletes[:, None]
        liking[deletes, Deleted.LOG] = 1
        actions[:, 2] = draw(turn.options(actions, 1) * (liking + SLIGHT), rolls[:, 1])
        return actions


def _stakes(features: Floats, summary: Floats) -> Floats:
    """[rows, verbs, slots]."""
    through, guilty = features[..., Feature.BAD_THROUGH], features[..., Feature.GUILTY]
    spoiled = features[..., Feature.LARGEST_TAKER] * np.where(summary[:, [Summary.MIXES]], 0.6, 2)
    tear = guilty * (0.6 + 1.2 * features[..., Feature.MIX_MARK])
    stakes = {
        Tactic.NONE: np.zeros_like(through),
        # Relabelling at the maker hides little, but costs an inspection and another trace.
        Tactic.RELABEL: through * 0.5 + features[..., Feature.NOTICE],
        Tactic.MIX: spoiled,
        Tactic.DELETE: np.where(guilty, tear, through * 0.6),
        Tactic.DECOY: spoiled * 0.6,
    }
    return np.stack(list(stakes.values()), axis=1)
