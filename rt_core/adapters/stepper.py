"""One episode, stepped a pick at a time.

A pick is `verb * slots + slot`. The first of a move gives its verb and first argument, and each later argument
takes another. So one masked, discrete space serves every game.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from rt_core.adapters.spaces import UNPICKED, Seen, decode_verdict, encode
from rt_core.arrays import Bools, Ints
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame, Scorecard
from rt_core.contract.interactive import InteractiveEpisode
from rt_core.contract.layout import MAX_ARGUMENTS, STOP, Side
from rt_core.contract.turn import Fields, Player, Turn, stops
from rt_core.players.registry import load_player
from rt_core.seeds import Purpose, world_seeds


def as_player(player: Player | str, game: AnyGame, side: Side) -> Player:
    return load_player(player, game, side) if isinstance(player, str) else player


def as_judge(verdict: Player | str | None, game: AnyGame) -> Player | None:
    """Who gives the verdict in the agent's place. A game without a verdict needs nobody, not even an expert."""
    has_verdict = game.views[Side.INVESTIGATOR].layout.fields
    return as_player(verdict, game, Side.INVESTIGATOR) if verdict is not None and has_verdict else None


class Stepper:
    """`players` move for their sides. `judge` gives the verdict or, if None, one last step asks for it."""

    def __init__(
        self,
        game: AnyGame,
        purpose: Purpose,
        rng: np.random.Generator,
        players: Mapping[Side, Player],
        judge: Player | None,
    ) -> None:
        self._episodes = Episodes(game, world_seeds(purpose, 1, int(rng.integers(2**32)), int(rng.integers(2**32))))
        self._players, self._judge = players, judge
        self._picked: list[int] = []
        self._mask: Bools
        self.card: Scorecard | None = None
        self._episode = InteractiveEpisode(self._episodes, self._move_of_player)
        self._begin_turn()

    @property
    def turn(self) -> Turn[Any]:
        return self._episode.turn

    def observe(self, space: spaces.Dict, side: Side) -> Seen:
        """A side that is not to move sees nothing, and can only stop."""
        picked = self._picked + [UNPICKED] * (MAX_ARGUMENTS - len(self._picked))
        if side is not self.turn.side:
            return encode(space, {"picked": [UNPICKED] * MAX_ARGUMENTS, "action_mask": [1]})
        seen = {name: array[0] for name, array in self.turn.observation._asdict().items()}
        return encode(space, seen | {"seat": self.turn.movers.seat, "picked": picked, "action_mask": self._mask})

    def step(self, action: Any) -> bool:
        """Return whether the pick was legal. One that is not stops the seat, since trainers may ignore the mask."""
        pick = int(action["move"] if isinstance(action, Mapping) else action)
        legal = 0 <= pick < len(self._mask) and bool(self._mask[pick])
        if not self._episode.in_play:
            self._close(self.turn, action)
            return legal
        verb, slot = divmod(pick, self.turn.view.slots)
        self._picked = (self._picked or [verb]) + [slot] if legal else [STOP]
        move = stops(1)
        move[0, : len(self._picked)] = self._picked
        if len(self._picked) <= self.turn.view.layout.arities[move[0, 0]]:
            self._mask = self._only(self.turn, verb, self.turn.options(move, len(self._picked) - 1)[0])
        else:
            self._episode.play(move[0])
            self._begin_turn()
        return legal

    def reward(self, side: Side) -> float:
        """Nothing until the verdict is scored."""
        if self.card is None:
            return 0.0
        return float(self.card.score[0] if side is Side.INVESTIGATOR else 1 - self.card.score[0])

    def results(self) -> dict[str, float]:
        named = {"score": self.card.score, **self.card.metrics} if self.card else {}
        return {name: float(values[0]) for name, values in named.items()}

    def _move_of_player(self, turn: Turn[Any]) -> Ints | None:
        return self._players[turn.side].act(turn) if turn.side in self._players else None

    def _begin_turn(self) -> None:
        turn, self._picked = self.turn, []
        if self._episode.in_play:
            self._mask = self._only(turn, slice(None), turn.observation.legal[0])
            return
        self._mask = self._only(turn, STOP, np.ones(1, np.bool_))
        if self._judge or not turn.view.layout.fields:
            self._close(turn, None)

    def _close(self, turn: Turn[Any], action: Any) -> None:
        if self.card is None:
            self.card = self._episodes.score(self._episodes.rows, self._verdict(turn, action))

    def _verdict(self, turn: Turn[Any], action: Any) -> Fields:
        if self._judge:
            return self._judge.decide(turn).fields
        return decode_verdict(turn, action["verdict"]) if turn.view.layout.fields else {}

    @staticmethod
    def _only(turn: Turn[Any], verbs: int | slice, slots: Bools) -> Bools:
        mask = np.zeros((len(turn.view.layout.verbs), turn.view.slots), np.bool_)
        mask[verbs, : slots.shape[-1]] = slots
        return mask.ravel()
