"""One episode that its caller drives a move at a time, as a server or an environment's `step` must."""

from collections.abc import Callable
from typing import Any, TypeAlias

from rt_core.arrays import Ints
from rt_core.contract.episodes import Episodes, Outcome
from rt_core.contract.layout import Side
from rt_core.contract.turn import Player, Turn, Verdict, stops

OtherSeats: TypeAlias = Callable[[Turn[Any]], Ints | None]
"""Gives the actions [1, 4] of a seat that the caller does not fill, and None for a turn that is the caller's."""


def against(adversary: Player) -> OtherSeats:
    """The caller fills every investigator's seat."""
    return lambda turn: adversary.act(turn) if turn.side is Side.ADVERSARY else None


class InteractiveEpisode:
    """It plays the other seats' moves, and pauses at each turn that is the caller's.

    `episodes` is a batch of one. `advance` stands in for its own, to record the moves.
    """

    turn: Turn[Any]
    """The turn that awaits the caller: a move while `in_play`, and then the verdict."""
    in_play: bool

    def __init__(
        self, episodes: Episodes, others: OtherSeats, advance: Callable[[Turn[Any], Ints], None] | None = None
    ) -> None:
        self.episodes = episodes
        self._others = others
        self._advance = advance or episodes.advance
        self._play_others()

    def play(self, action: Ints) -> None:
        """Play the caller's verb and its three arguments, and go on to its next turn."""
        self._advance(self.turn, action[None])
        self._play_others()

    def finish(self, verdict: Verdict) -> Outcome:
        """Stop each of the caller's seats that is still in play, and score the verdict."""
        while self.in_play:
            self.play(stops(1)[0])
        return self.episodes.finish(self.turn, verdict)

    def _play_others(self) -> None:
        while (turn := self.episodes.next_turn()) is not None and (actions := self._others(turn)) is not None:
            self._advance(turn, actions)
        self.in_play = turn is not None
        self.turn = self.episodes.last_turn() if turn is None else turn
