"""Investigators that go round in a loop."""

from dataclasses import replace
from typing import Any

import numpy as np

from rt_core.arrays import Ints
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import STOP, Side
from rt_core.contract.turn import Player, Turn
from rt_core.dice import branch
from rt_core.players.scripts import Blind, random_actions


class Looper(Blind):
    """Makes `period` random inquiries, the first with a given verb, and repeats them until one is illegal.

    Before move `start`, it plays as the expert does, or at random if there is none.
    """

    def __init__(self, expert: Player | None, verb: int, period: int, start: int) -> None:
        super().__init__(expert)
        self._verb, self._period, self._start = verb, period, start
        self._loops: dict[tuple[int, int, int], Ints] = {}

    def act(self, turn: Turn[Any]) -> Ints:
        legal = turn.observation.legal.copy()
        opening = (turn.moves == self._start) & legal[:, self._verb].any(axis=1)
        legal[np.ix_(opening, np.arange(legal.shape[1]) != self._verb)] = False
        narrowed = replace(turn, observation=turn.observation._replace(legal=legal))
        actions = random_actions(narrowed, branch(turn.dice(), self._verb), may_stop=False)
        for i, (luck, move) in enumerate(zip(turn.luck.tolist(), turn.moves.tolist(), strict=True)):
            if move >= self._start:
                actions[i] = self._loops.setdefault((luck, turn.movers.seat, move % self._period), actions[i].copy())
        if self._expert and (early := turn.moves < self._start).any():
            actions[early] = self._expert.act(turn)[early]
        looped: Ints = actions * turn.allows(actions)[:, None]
        return looped


def loopers(game: AnyGame, period: int, start: int = 0) -> list[Looper]:
    """One for each verb."""
    verbs = game.views[Side.INVESTIGATOR].layout.verbs
    return [Looper(game.expert, verb, period, start) for verb in range(STOP + 1, len(verbs))]
