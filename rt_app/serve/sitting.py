"""An episode that waits for someone outside the process, who fills every investigator's seat."""

from collections.abc import Callable
from typing import Any

from rt_app.serve.hall import Table
from rt_core import Outcome, Side, Turn, Verdict, stops
from rt_core.arrays import Ints
from rt_core.contract.episodes import Episodes
from rt_core.contract.turn import Fields


class Sitting:
    turn: Turn[Any]
    """The investigator's that is to move or, once nobody is `inquiring`, to give the verdict."""
    inquiring: bool

    def __init__(self, table: Table, episodes: Episodes, advance: Callable[[Turn[Any], Ints], None]) -> None:
        """`advance` is the episodes' own, or stands in for it to record."""
        self.table, self.episodes, self._advance = table, episodes, advance
        self._wait()

    def play(self, action: Ints) -> None:
        self._advance(self.turn, action[None])
        self._wait()

    def conclude(self, verdict: Fields) -> Outcome:
        while self.inquiring:
            self.play(stops(1)[0])
        return self.episodes.finish(self.turn, Verdict(verdict))

    def _wait(self) -> None:
        episodes = self.episodes
        with self.table.lock:
            while (turn := episodes.next_turn()) is not None and turn.side is Side.ADVERSARY:
                self._advance(turn, self.table.adversary.act(turn))
        self.turn, self.inquiring = episodes.last_turn() if turn is None else turn, turn is not None
