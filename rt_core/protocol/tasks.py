"""A task: a concealment on a dealt world, with the inquiries and the verdict which show that it can be solved.

Its author speaks first as the adversary, and then as an investigator who knows the truth. One machine hears a model
that is writing a task and replays a stored one, so the two cannot disagree on what is valid.
"""

from enum import StrEnum, auto
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from rt_core.arrays import Ints
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import Game
from rt_core.contract.layout import STOP, Side
from rt_core.contract.tools import BudgetError, Effect, parse_call, render
from rt_core.contract.turn import Fields, Player, stops
from rt_core.protocol.dialogue import Dialogue, padded

RIGHT = 0.9
"""The least that a task's verdict must score, before any cost for inquiries."""
PREFACE = "Now show that an investigator can find this out."

Call = dict[str, Any]


class Task(BaseModel):
    world: int = Field(ge=0, lt=2**64)
    concealment: list[Call] = Field([])
    witness: list[Call] = Field([])
    verdict: list[Call] = Field([])


class Fault(StrEnum):
    MALFORMED = auto()
    """A call was refused, or the task stops short."""
    OVER_BUDGET = auto()
    EMPTY = auto()
    """It conceals nothing."""
    UNPROVEN = auto()
    """The witness leaves the notebook without all that the verdict needs."""
    WRONG = auto()
    """The verdict is not the truth."""


class Ruling(NamedTuple):
    fault: Fault | None
    cause: str
    consistency: float
    """The mean of three: whether the concealment stood, whether the witness did, and the verdict's score."""


class Writing:
    """A task as it is being said, call by call. The first call that is refused ends it."""

    def __init__(self, game: Game[Any, Any, Any], world: int) -> None:
        self._game, self.task = game.solo(), Task(world=world)
        self.episodes = Episodes(self._game, np.array([world], np.uint64))
        self.dialogue = Dialogue(self._game.texts[Side.ADVERSARY])
        self.moves: list[Ints] = []
        """The concealment, as actions."""
        self.ruling: Ruling | None = None
        self.is_concealing, self._may_act = True, True
        self._next_turn()

    def hear(self, message: str) -> None:
        turn, dialogue = self.turn, self.dialogue
        action = dialogue.hear(turn, message, self._may_act)
        if dialogue.error:
            over = isinstance(dialogue.error, BudgetError)
            return self.give_up(Fault.OVER_BUDGET if over else Fault.MALFORMED, str(dialogue.error))
        call = parse_call(message, dialogue.text.tools)
        if call.effect is Effect.ACT:
            (self.task.concealment if self.is_concealing else self.task.witness).append(call.body())
        elif call.effect is not Effect.READ and not self.is_concealing:
            self.task.verdict.append(call.body())
        if dialogue.closed and not self.is_concealing:
            return self._rule()
        if action is not None:
            self.moves += [padded(action)] * (self.is_concealing and action[0] != STOP)
            self.episodes.advance(turn, padded(action)[None])
            self._next_turn()
        return None

    def give_up(self, fault: Fault, cause: str) -> None:
        self.ruling = Ruling(fault, cause, fmean([not self.is_concealing, 0, 0]))

    def _next_turn(self) -> None:
        """A task is set before the inquiry. Whenever the adversary may move again, it stops."""
        while (turn := self.episodes.next_turn()) is not None and turn.side is Side.ADVERSARY:
            if self.is_concealing and turn.movers.seat == 0:
                break
            self.episodes.advance(turn, stops(1))
        self._may_act, self.turn = turn is not None, turn or self.episodes.last_turn()
        if not (self.is_concealing and self.turn.side is Side.INVESTIGATOR):
            self.dialogue.catch_up(self.turn)
        elif self.moves:
            self.is_concealing, truth = False, self._game.reveal(self.episodes.state, 0)
            self.dialogue.change_seat(self._game.texts[Side.INVESTIGATOR], self.turn, f"{truth}\n{PREFACE}")
        else:
            self.give_up(Fault.EMPTY, "it conceals nothing")
        if not (self.ruling or self._may_act or self.turn.view.layout.fields):
            self._rule()

    def _rule(self) -> None:
        state, turn = self.episodes.state, self.episodes.last_turn()
        proven = bool(self._game.has_enough(state, turn.movers)[0])
        score = float(self._game.score(state, turn.movers.rows, self.dialogue.verdict(turn), np.zeros(1)).score[0])
        fault, cause = None, ""
        if not proven:
            fault, cause = Fault.UNPROVEN, "its witness does not show the truth"
        elif score < RIGHT:
            fault, cause = Fault.WRONG, f"its verdict scores {score:.2f}"
        self.ruling = Ruling(fault, cause, fmean([1, proven, score]))


def replay(game: Game[Any, Any, Any], task: Task) -> Writing:
    """Play a task from the deal, as it was written down."""
    writing = Writing(game, task.world)
    for call in task.concealment:
        if not (writing.ruling or writing.is_concealing):
            writing.give_up(Fault.OVER_BUDGET, "its concealment goes on after the budget is spent")
        if not writing.ruling:
            writing.hear(render(call))
    if writing.is_concealing and not writing.ruling:
        _close(writing, {})
    for call in task.witness + task.verdict:
        if not writing.ruling:
            writing.hear(render(call))
        elif not writing.ruling.fault and call in task.witness:
            writing.give_up(Fault.OVER_BUDGET, "its witness goes on after the inquiry is over")
    if not writing.ruling:
        writing.give_up(Fault.MALFORMED, "it stops before its verdict is closed")
    return writing


def dictate(game: Game[Any, Any, Any], adversary: Player, world: int) -> Writing:
    """The task of any adversary's concealment, with the game's own witness and answer."""
    writing = Writing(game, world)
    solo, state = writing.episodes.game, writing.episodes.state
    while not writing.ruling:
        turn = writing.turn
        action = (adversary.act(turn) if writing.is_concealing else solo.witness(state, turn.movers))[0]
        if action[0] == STOP:
            _close(writing, {} if writing.is_concealing else solo.answer(state, turn.movers.rows))
        else:
            writing.hear(writing.dialogue.text.phrase(turn.known, 0, tuple(action.tolist())).render())
    return writing


def _close(writing: Writing, verdict: Fields) -> None:
    for call in writing.dialogue.text.closing_calls(writing.turn.known, 0, verdict):
        if not writing.ruling:
            writing.hear(call.render())
