"""The hider's exact best response.

A seeker knows only an interval and the questions left. So the chance that it finds each place follows from
its chances of each question, by working back from the last one.
"""

from typing import Any

import numpy as np

from rt_core.arrays import Floats, Ints
from rt_core.contract.episodes import standalone_turn
from rt_core.contract.layout import STOP, Side
from rt_core.contract.turn import Player, Turn, stops
from rt_core.contract.view import Movers, View
from rt_core.games.path.state import ASK, HIDE, Notebook
from rt_core.players.scripts import Mixture


class Hider(Player):
    def __init__(self, place: int) -> None:
        self._place = place

    def act(self, turn: Turn[Any]) -> Ints:
        actions = stops(len(turn))
        actions[:, :2] = HIDE, self._place
        return actions


def chances_found(seeker: Player, view: View[Notebook], nodes: int, queries: int) -> Floats | None:
    """For each place, or None if the seeker cannot say how likely its moves are."""
    mixture = Mixture([seeker], [1])
    found = [_found_by(member, view, nodes, queries) for member in mixture.members]
    known = [each for each in found if each is not None]
    return np.average(known, axis=0, weights=mixture.weights) if len(known) == len(found) else None


def _found_by(seeker: Player, view: View[Notebook], nodes: int, queries: int) -> Floats | None:
    places, (low, high) = np.arange(nodes), np.triu_indices(nodes, 1)
    found = np.zeros((nodes, nodes, nodes))  # [low, high, place]
    found[places, places, places] = 1
    for left in range(1, queries + 1):
        movers = Movers(np.arange(len(low)), 0, queries, np.full(len(low), left))
        chances = seeker.chances(standalone_turn(Side.INVESTIGATOR, view, Notebook(low, high), movers))
        if chances is None:
            return None
        # A seeker that stops has found nothing. One that asks goes on before the edge, or after it.
        asks = chances[:, ASK, :-1] / (chances[:, ASK].sum(axis=1) + chances[:, STOP, 0])[:, None]
        halves = found[low, :-1] + found[1:, high].swapaxes(0, 1)
        found[low, high] = np.einsum("ie,iep->ip", asks, halves)
    whole: Floats = found[0, -1]
    return whole
