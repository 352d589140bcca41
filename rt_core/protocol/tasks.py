"""A task: a concealment on a dealt world, with the inquiries and the verdict which show that it can be solved.

Its author speaks first as the adversary, and then as an investigator who knows the truth. One class takes the calls of
a model that is writing a task and those of a stored one, so the two cannot disagree on what is valid.
"""

from enum import StrEnum, auto
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from rt_core.arrays import Ints
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.interactive import InteractiveEpisode
from rt_core.contract.layout import STOP, Side
from rt_core.contract.tools import BudgetError, CallError, Effect, Tool, parse_call, render
from rt_core.contract.turn import Fields, Player, Turn, stops
from rt_core.protocol.dialogue import Dialogue, pad_action
from rt_core.protocol.messages import Message
from rt_core.protocol.protocols import PLAIN, TextProtocol

MIN_SCORE = 0.9
"""The least that a task's verdict must score, before any cost for inquiries."""
PREFACE = "Now show that an investigator can find this out."

Call = dict[str, Any]


class Task(BaseModel):
    world: int = Field(ge=0, lt=2**64)
    concealment: list[Call] = Field([])
    witness: list[Call] = Field([])
    verdict: list[Call] = Field([])


class TaskFault(StrEnum):
    MALFORMED = auto()
    """A call was refused, or the task stops short."""
    OVER_BUDGET = auto()
    EMPTY = auto()
    """It conceals nothing."""
    UNPROVEN = auto()
    """The witness leaves the notebook without all that the verdict needs."""
    WRONG = auto()
    """The verdict is not the truth."""


class Validation(NamedTuple):
    fault: TaskFault | None
    cause: str
    consistency: float
    """The mean of three: whether the concealment stood, whether the witness did, and the verdict's score."""


class TaskBuilder:
    """Builds a task call by call, and validates it. The first call that is refused ends it.

    Under any protocol it keeps the full text views, since a stored task names things as they do.
    """

    def __init__(self, game: AnyGame, world: int, protocol: TextProtocol = PLAIN) -> None:
        self._game, self.task = game.solo(), Task(world=world)
        self.episodes = Episodes(self._game, np.array([world], np.uint64))
        self.dialogue = Dialogue(self._game.texts[Side.ADVERSARY], protocol)
        self.moves: list[Ints] = []
        """The concealment, as actions."""
        self.validation: Validation | None = None
        self.is_concealing = True
        self._episode = InteractiveEpisode(self.episodes, self._stop_later_adversaries)
        self._prompt()

    @property
    def turn(self) -> Turn[Any]:
        return self._episode.turn

    @property
    def may_act(self) -> bool:
        return self._episode.in_play

    def say(self, call: Tool) -> None:
        self.receive(self.dialogue.protocol.write(call))

    def receive(self, message: str | Message) -> None:
        dialogue = self.dialogue
        action = dialogue.receive(self.turn, message, self.may_act)
        if dialogue.error:
            over = isinstance(dialogue.error, BudgetError)
            return self.reject(TaskFault.OVER_BUDGET if over else TaskFault.MALFORMED, str(dialogue.error))
        call = dialogue.call
        assert call
        if call.effect is Effect.ACT:
            (self.task.concealment if self.is_concealing else self.task.witness).append(call.body())
        elif call.effect is not Effect.READ and not self.is_concealing:
            self.task.verdict.append(call.body())
        if dialogue.closed and not self.is_concealing:
            return self._validate()
        if action is not None:
            if self.is_concealing and action[0] != STOP:
                self.moves.append(pad_action(action))
            self._episode.play(pad_action(action))
            self._prompt()
        return None

    def reject(self, fault: TaskFault, cause: str) -> None:
        self.validation = Validation(fault, cause, fmean([not self.is_concealing, 0, 0]))

    def _stop_later_adversaries(self, turn: Turn[Any]) -> Ints | None:
        """A task is set before the inquiry. Whenever the adversary may move again, it stops."""
        is_authors = turn.side is Side.INVESTIGATOR or (self.is_concealing and turn.movers.seat == 0)
        return None if is_authors else stops(1)

    def _prompt(self) -> None:
        """Tell the author what its last move showed, or that it is now the investigator."""
        if not (self.is_concealing and self.turn.side is Side.INVESTIGATOR):
            self.dialogue.catch_up(self.turn)
        elif self.moves:
            self.is_concealing, truth = False, self._game.reveal(self.episodes.state, 0)
            self.dialogue.change_seat(self._game.texts[Side.INVESTIGATOR], self.turn, f"{truth}\n{PREFACE}")
        else:
            self.reject(TaskFault.EMPTY, "it conceals nothing")
        if not (self.validation or self._episode.in_play or self.turn.view.layout.fields):
            self._validate()

    def _validate(self) -> None:
        state, turn = self.episodes.state, self.episodes.last_turn()
        proven = bool(self._game.has_enough(state, turn.movers)[0])
        score = float(self._game.score(state, turn.movers.rows, self.dialogue.verdict(turn), np.zeros(1)).score[0])
        fault, cause = None, ""
        if not proven:
            fault, cause = TaskFault.UNPROVEN, "its witness does not show the truth"
        elif score < MIN_SCORE:
            fault, cause = TaskFault.WRONG, f"its verdict scores {score:.2f}"
        self.validation = Validation(fault, cause, fmean([1, proven, score]))


def author_tools(game: AnyGame) -> tuple[type[Tool], ...]:
    """Those of both of an author's seats."""
    return tuple({tool.tool: tool for side in Side for tool in game.solo().texts[side].tools}.values())


def replay(game: AnyGame, task: Task, protocol: TextProtocol = PLAIN) -> TaskBuilder:
    """Play a task from the deal, as it was written down."""
    builder = TaskBuilder(game, task.world, protocol)
    for call in task.concealment:
        if not (builder.validation or builder.is_concealing):
            builder.reject(TaskFault.OVER_BUDGET, "its concealment goes on after the budget is spent")
        if not builder.validation:
            _repeat(builder, call)
    if builder.is_concealing and not builder.validation:
        _close(builder, {})
    for call in task.witness + task.verdict:
        if not builder.validation:
            _repeat(builder, call)
        elif not builder.validation.fault and call in task.witness:
            builder.reject(TaskFault.OVER_BUDGET, "its witness goes on after the inquiry is over")
    if not builder.validation:
        builder.reject(TaskFault.MALFORMED, "it stops before its verdict is closed")
    return builder


def task_from_player(game: AnyGame, adversary: Player, world: int, protocol: TextProtocol = PLAIN) -> TaskBuilder:
    """The task of any adversary's concealment, with the game's own witness and answer."""
    builder = TaskBuilder(game, world, protocol)
    solo, state = builder.episodes.game, builder.episodes.state
    while not builder.validation:
        turn = builder.turn
        action = (adversary.act(turn) if builder.is_concealing else solo.witness(state, turn.movers))[0]
        if action[0] == STOP:
            _close(builder, {} if builder.is_concealing else solo.answer(state, turn.movers.rows))
        else:
            builder.say(builder.dialogue.text.phrase(turn.known, 0, tuple(action.tolist())))
    return builder


def _repeat(builder: TaskBuilder, call: Call) -> None:
    """In the builder's protocol. A call that cannot be read goes as it stands, to be refused."""
    try:
        builder.say(parse_call(render(call), builder.dialogue.text.tools))
    except CallError:
        builder.receive(render(call))


def _close(builder: TaskBuilder, verdict: Fields) -> None:
    for call in builder.dialogue.text.closing_calls(builder.turn.known, 0, verdict):
        if not builder.validation:
            builder.say(call)
