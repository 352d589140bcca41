"""The scripted defenders. Each plays its worthiest legal move, with ties broken at random."""

import numpy as np

from rt_core.arrays import Floats, Ints
from rt_core.contract.turn import Player, Turn, stops
from rt_core.dice import uniforms
from rt_core.games.audit.adversary_view import Feature, Known
from rt_core.games.audit.state import Tactic

RULES = {
    (Tactic.PERTURB, Feature.INJECTION): (1.0, 0.3),
    (Tactic.PERTURB, Feature.PROXY): (0.9, 0.7),
    (Tactic.SHIFT, Feature.DRIFT): (0.0, 1.0),
    (Tactic.SUBSTITUTE, Feature.RISK): (0.8, 0.0),  # a decoy with a hidden link looks like a proxy
    (Tactic.SHIFT, Feature.SEASON): (0.6, 0.2),
    (Tactic.PERTURB, Feature.RISK): (0.5, 0.1),
}
"""What a tactic is worth on the feature, and on the score, that play a part."""
ALARM = 0.5
TIE = 0.01


class RuleBased(Player):
    """Hides the anomaly's signs, and then the decoys'. It moves before the audit, and never during it."""

    def act(self, turn: Turn[Known]) -> Ints:
        actions, legal = stops(len(turn)), turn.observation.legal[:, 1:]
        worth = legal * (self._worth(turn)[:, 1:] + TIE * uniforms(turn.dice(), legal[0].size).reshape(legal.shape))
        tactic, variable = np.divmod(worth.reshape(len(turn), -1).argmax(axis=1), legal.shape[2])
        moving = legal.any(axis=(1, 2)) & self._moves(turn)
        actions[moving, 0], actions[moving, 1] = 1 + tactic[moving], variable[moving]
        # A false link into the guilty score, where it can be, fits the auditor's other evidence best.
        guilty = turn.observation.features[..., Feature.PROXY : Feature.DRIFT + 1].sum(axis=2)
        actions[:, 2] = (turn.options(actions, 1)[:, : guilty.shape[1]] * (1 + guilty)).argmax(axis=1)
        return actions

    def _moves(self, turn: Turn[Known]) -> bool:
        return turn.movers.seat == 0

    def _worth(self, turn: Turn[Known]) -> Floats:
        """[rows, verbs, slots]"""
        features, worth = turn.observation.features, np.zeros(turn.observation.legal.shape)
        for (tactic, part), by_kind in RULES.items():
            worth[:, tactic] += features[..., part] * (features[..., Feature.FEATURE : Feature.SCORE + 1] @ by_kind)
        return worth


class Adaptive(RuleBased):
    """Also moves during the audit, and then guards first the features behind a sign that the auditor has seen."""

    def _moves(self, turn: Turn[Known]) -> bool:
        return True

    def _worth(self, turn: Turn[Known]) -> Floats:
        worth, seen = super()._worth(turn), turn.observation
        reaches = turn.known.truth.weights[turn.movers.rows] != 0
        guilty = seen.features[..., Feature.PROXY : Feature.DRIFT + 1].sum(axis=2) > 0
        reaches |= guilty[:, :, None] & guilty[:, None, :]
        for tactic, sign in ((Tactic.PERTURB, Feature.GAP_SEEN), (Tactic.SHIFT, Feature.STEP_SEEN)):
            worth[:, tactic] *= 1 + ALARM * np.einsum("re,rec->rc", seen.features[..., sign], reaches)
        return worth
