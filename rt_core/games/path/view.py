"""Both tensor views. The entities are the places, and to ask about a place is to name the edge after it."""

from typing import Any, TypeVar

import numpy as np

from rt_core.contract.layout import Argument, Layout, Verb
from rt_core.contract.view import Movers, Observation, View
from rt_core.games.path.state import ASK, HIDE, Notebook

K = TypeVar("K")

CODES = 32
"""A best response must tell each place from every other, so a place has a code of its own, up to this many."""
_PLACE = (*(f"code_{code}" for code in range(CODES)), "position")


class _PlacesView(View[K]):
    def __init__(self, nodes: int) -> None:
        super().__init__(entities=nodes, links=0)
        self._places = np.arange(nodes)
        self._described = np.c_[np.eye(CODES)[self._places % CODES], self._places / nodes]

    def _describe_places(self, seen: Observation, rows: int) -> None:
        seen.entities[:rows] = len(self._places)
        seen.features[:rows, :, : len(_PLACE)] = self._described


class SeekerView(_PlacesView[Notebook]):
    layout = Layout(
        features=(*_PLACE, "possible", "fits_before", "fits_after"),
        summary=(*(f"{end}_{name}" for end in ("low", "high") for name in _PLACE), "questions_left"),
        links=(),
        verbs=(Verb("close"), Verb("ask", 1, (Argument("edge"),))),
    )

    def observe(self, known: Notebook, movers: Movers, seen: Observation) -> None:
        rows, low, high = len(movers.rows), known.low[movers.rows], known.high[movers.rows]
        before, after = self._places + 1 - low[:, None], high[:, None] - self._places
        possible, open_edge = (before > 0) & (after >= 0), (before > 0) & (after > 0)
        # How full each side of an edge is, against all that the later questions could still tell apart.
        room = 2.0 ** np.maximum(movers.left[:, None] - 1, 0)
        fits = [open_edge * (side <= room) * side / room for side in (before, after)]
        self._describe_places(seen, rows)
        seen.features[:rows, :, len(_PLACE) :] = np.stack([possible, *fits], axis=2)
        seen.summary[:rows] = np.c_[self._described[low], self._described[high], np.minimum(movers.left / 3, 2)]
        seen.legal[:rows, ASK] = open_edge


class HiderView(_PlacesView[Any]):
    layout = Layout(features=_PLACE, summary=(), links=(), verbs=(Verb("stay"), Verb("hide", 1, (Argument("place"),))))

    def observe(self, known: Any, movers: Movers, seen: Observation) -> None:
        self._describe_places(seen, len(movers.rows))
        seen.legal[: len(movers.rows), HIDE] = True
