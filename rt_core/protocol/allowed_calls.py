"""The calls that constrained decoding allows a seat."""

from typing import Any

import numpy as np

from rt_core.arrays import Ints
from rt_core.contract.call_forms import CallForm
from rt_core.contract.layout import STOP
from rt_core.contract.text import Text
from rt_core.contract.turn import Turn, stops


def allowed_calls(text: Text[Any], turn: Turn[Any], may_act: bool = True) -> tuple[CallForm, ...]:
    """Each legal action and the free calls, in a turn of one episode. They depend on what the seat knows alone.

    So a stop is among them even where a trainer would refuse it, which would tell something of the truth.
    """
    row = int(turn.movers.rows[0])
    actions = _legal_actions(turn).tolist() if may_act else []
    calls = (CallForm.only(text.phrase(turn.known, row, tuple(action))) for action in actions)
    return tuple(dict.fromkeys([*calls, *text.free_calls(turn.known, row)]))


def _legal_actions(turn: Turn[Any]) -> Ints:
    """All but the stop: [actions, (verb, three arguments)]."""
    starts = np.argwhere(turn.observation.legal[0])
    starts = starts[starts[:, 0] != STOP]
    actions = stops(len(starts))
    actions[:, :2] = starts
    for position in range(1, turn.view.layout.arity):
        begun, values = turn.select(np.zeros(len(actions), np.int64)).options(actions, position).nonzero()
        actions = actions[begun]
        actions[:, 1 + position] = values
    return actions
