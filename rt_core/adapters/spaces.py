"""A view's observations, actions and verdicts as Gymnasium spaces, padded to fixed shapes."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rt_core.contract.layout import MAX_ARGUMENTS, Form
from rt_core.contract.turn import Fields, Turn
from rt_core.contract.view import View

Seen: TypeAlias = dict[str, NDArray[Any]]

UNPICKED = -1
_HUGE = float(np.finfo(np.float32).max)


def observation_space(view: View[Any], seats: int) -> spaces.Dict:
    """An `Observation`'s row. Gymnasium's tools mishandle empty arrays, so those are left out."""
    layout, slots = view.layout, view.slots
    verbs = len(layout.verbs)
    boxes: dict[str, tuple[float, float, tuple[int, ...], Any]] = {
        "features": (-_HUGE, _HUGE, (slots, len(layout.features)), np.float32),
        "entities": (0, slots, (1,), np.int32),
        "links": (0, max(slots, len(layout.links)), (view.links, 3), np.int16),
        "link_counts": (0, view.links, (min(view.links, 1),), np.int32),
        "summary": (-_HUGE, _HUGE, (len(layout.summary),), np.float32),
        "eligible": (0, 1, (len(layout.fields), slots), np.int8),
        "idle": (0, 1, (slots,), np.int8),
        "seat": (0, seats, (1,), np.int32),
        "picked": (UNPICKED, max(slots, verbs), (MAX_ARGUMENTS,), np.int32),
        "action_mask": (0, 1, (verbs * slots,), np.int8),
    }
    return spaces.Dict({name: spaces.Box(*box) for name, box in boxes.items() if all(box[2])})


def action_space(view: View[Any], with_verdict: bool) -> spaces.Space[Any]:
    move: spaces.Space[Any] = spaces.Discrete(len(view.layout.verbs) * view.slots)
    if not (with_verdict and view.layout.fields):
        return move
    fields = {name: spaces.Box(0, 1, array.shape[1:]) for name, array in view.blank_fields(1).items()}
    return spaces.Dict({"move": move, "verdict": spaces.Dict(dict(fields))})


def encode(space: spaces.Dict, parts: Mapping[str, Any]) -> Seen:
    """Fresh arrays for a space, each with its part in the corner and zeros elsewhere."""
    seen = {name: np.zeros(box.shape or (), box.dtype) for name, box in space.items()}
    for name in seen.keys() & parts.keys():
        part = np.atleast_1d(parts[name])
        seen[name][tuple(map(slice, part.shape))] = part
    return seen


def decode_verdict(turn: Turn[Any], given: Mapping[str, Any]) -> Fields:
    """Among what is eligible: a fraction as it is, a subset of those above a half, or the one greatest."""
    fields = turn.view.blank_fields(1)
    for field, eligible in zip(turn.view.layout.fields, turn.observation.eligible[0], strict=True):
        (named,) = fields[field.name]
        values, slots = np.asarray(given[field.name], np.float32), np.flatnonzero(eligible)
        if values.shape != named.shape or np.isnan(values).any():
            raise ValueError(f"the verdict's {field.name} must be {len(named)} numbers")
        values = values[slots].clip(0, 1)
        if field.form is not Form.ONE:
            named[slots] = values if field.form is Form.FRACTION else values > 0.5
        elif values.any():
            named[slots[values.argmax()]] = 1
    return fields
