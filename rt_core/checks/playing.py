"""Small ways for the checks to play episodes and to compare what was seen in them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rt_core.arrays import Ints, Seeds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Player, Turn, Verdict
from rt_core.contract.view import Observation
from rt_core.players.registry import load_player
from rt_core.players.scripts import scripts
from rt_core.seeds import Purpose, world_seeds


def worlds(count: int) -> Seeds:
    return world_seeds(Purpose.TABLE, count, "checks")


def both_sides(game: AnyGame, investigator: str | Player = "random", adversary: str = "random") -> dict[Side, Player]:
    chosen = load_player(investigator, game) if isinstance(investigator, str) else investigator
    return {Side.INVESTIGATOR: chosen, Side.ADVERSARY: scripts(game, Side.ADVERSARY)[adversary]}


class Composite(Player):
    """Inquires by one rule, and gives its verdict by another."""

    def __init__(self, act: Callable[[Turn[Any]], Ints], decide: Callable[[Turn[Any]], Verdict]) -> None:
        self._act, self._decide = act, decide

    def act(self, turn: Turn[Any]) -> Ints:
        return self._act(turn)

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self._decide(turn)


def open_inquiry(episodes: Episodes, players: Mapping[Side, Player]) -> Turn[Any]:
    """Let the adversary move until the inquiry is about to begin, and return what the investigator then knows."""
    while (turn := episodes.next_turn()) is not None and turn.side is Side.ADVERSARY:
        episodes.advance(turn, players[turn.side].act(turn))
    return episodes.last_turn()


def row_bytes(seen: Observation, i: int) -> bytes:
    """All of one row of an observation, whatever padding its batch gave it."""
    shown = (seen.features[i, : seen.entities[i]], seen.links[i, : seen.link_counts[i]], seen.summary[i])
    masks = map(np.argwhere, (seen.legal[i], seen.eligible[i], seen.idle[i]))
    return b"|".join(array.tobytes() for array in (*shown, *masks))
