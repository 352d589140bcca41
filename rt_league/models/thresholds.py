"""Where to cut the belief, found by scoring every cut on training games."""

from typing import Any

import numpy as np

from rt_core import Form, Turn
from rt_core.arrays import Floats
from rt_core.contract.episodes import Episodes
from rt_league.models.policy import Belief, NetworkPlayer

THRESHOLDS = np.linspace(0.1, 0.9, 9)
SAMPLE = 32
"""Episodes of each batch. A round pools its batches."""


def try_thresholds(player: NetworkPlayer, belief: Belief, turn: Turn[Any], episodes: Episodes) -> Floats:
    """The mean score with each field in turn cut at each threshold: [fields, thresholds]."""
    turn = turn.select(np.arange(min(SAMPLE, len(turn))))
    belief = Belief(belief.chances[:SAMPLE], belief.fractions[:SAMPLE], belief.places[:SAMPLE], belief.slots)
    cuts = [player.cut(turn, belief, np.full(len(player.thresholds), each)) for each in THRESHOLDS]
    verdict = player.cut(turn, belief, player.thresholds)
    scores = np.zeros((len(player.layout.fields), len(THRESHOLDS)))
    for i, field in enumerate(player.layout.fields):
        if field.form is not Form.ONE:
            for j, cut in enumerate(cuts):
                scores[i, j] = episodes.score(turn.movers.rows, verdict | {field.name: cut[field.name]}).score.mean()
    return scores


def fit_thresholds(scores: Floats) -> Floats:
    """Each field's best threshold. Among equals, the nearest to a half."""
    best: Floats = THRESHOLDS[(scores - 1e-9 * np.abs(THRESHOLDS - 0.5)).argmax(axis=1)]
    return best
