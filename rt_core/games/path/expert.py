"""An optimal seeker, after Caracci, Dürr and Verschae (arXiv:2406.06468).

With k questions one can make 2^k - 1 cuts, and so single out 2^k - 2 places in a row, or one more if the row
takes in an end of the line. The expert lays such rows end to end around the line until they come out even,
and picks one of them at random.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rt_core.arrays import Bools, Floats, Ints
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.games.path.state import ASK, Notebook
from rt_core.players.scripts import Mixture


class Search(Player):
    """Singles out its targets by halving the cuts around them. Questions to spare halve what is left."""

    def __init__(self, targets: Bools) -> None:
        self._cuts = np.r_[targets[:-1] | targets[1:], False]

    def act(self, turn: Turn[Notebook]) -> Ints:
        edges = turn.observation.legal[:, ASK]
        wanted = edges & self._cuts
        passed = np.where(wanted.any(axis=1, keepdims=True), wanted, edges).cumsum(axis=1)
        actions = stops(len(turn))
        actions[:, 0], actions[:, 1] = ASK * edges.any(axis=1), (2 * passed > passed[:, -1:]).argmax(axis=1)
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        return Verdict({})

    def chances(self, turn: Turn[Notebook]) -> Floats:
        actions, chances = self.act(turn), np.zeros(turn.observation.legal.shape)
        chances[np.arange(len(turn)), actions[:, 0], actions[:, 1]] = 1
        return chances


def expert(nodes: int, queries: int) -> Mixture:
    searches = [Search(targets) for targets in _rows(nodes, 2**queries - 2)]
    return Mixture(searches, [1] * len(searches))


def _rows(nodes: int, inner: int) -> Iterator[Bools]:
    if nodes <= inner + 2:
        yield np.ones(nodes, np.bool_)
        return
    start = 0
    while True:
        size = inner + (start == 0 or start + inner >= nodes - 1)
        yield (np.arange(nodes) - start) % nodes < size
        start = (start + size) % nodes
        if start <= 1:
            return
