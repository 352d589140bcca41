"""The greedy adversary: each move takes as much bad stock off the record as one move can."""

from typing import Any

import numpy as np

from rt_core.arrays import Ints
from rt_core.contract.turn import Player, Turn, stops
from rt_core.dice import uniforms
from rt_core.games.recall.adversary_view import Feature
from rt_core.games.recall.state import Tactic

TIE = 1e-6


class Greedy(Player):
    def act(self, turn: Turn[Any]) -> Ints:
        features, legal = turn.observation.features, turn.observation.legal
        rows, verbs, slots = legal.shape
        rolls = uniforms(turn.dice(), verbs)

        # Cutting the trail where a lot is made hides nothing: the notice, or its maker, points there.
        visible = features[..., Feature.ON_RECORD]
        through = visible * features[..., Feature.BAD_THROUGH] * (1 - features[..., Feature.MADE_HERE])
        hidden = np.zeros(legal.shape)
        hidden[:, [Tactic.RELABEL, Tactic.DELETE]] = through[:, None]
        spoiled = np.hypot(visible * features[..., Feature.BAD_ON_HAND], features[..., Feature.LARGEST_TAKER])
        hidden[:, [Tactic.MIX, Tactic.DECOY]] = spoiled[:, None]  # the features are square roots
        hidden[:, Tactic.NONE] = -1
        best = np.where(legal, hidden + TIE * rolls[..., None], -np.inf).reshape(rows, -1).argmax(axis=1)

        actions = stops(rows)
        actions[:, 0], actions[:, 1] = np.divmod(best, slots)
        # The largest taker or, to delete, the shipment before the log.
        sizes = features[..., Feature.SIZE] * (actions[:, :1] != Tactic.DELETE)
        actions[:, 2] = np.where(turn.options(actions, 1), sizes, -1).argmax(axis=1)
        return actions
