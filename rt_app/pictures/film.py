"""An episode as boards: one at the start, one after each inquiry, and one with the truth."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from rt_app.pictures.board import Board, Grade, board
from rt_app.pictures.placement import Placement, shown
from rt_core import STOP, Message, Outcome, Player, Scene, Side, Tool, Turn
from rt_core.arrays import Floats, Ints
from rt_core.contract.game import AnyGame
from rt_core.contract.turn import Fields
from rt_core.players.slow import SlowPlayer
from rt_core.players.transcript import Transcriber

LIKELY = 0.5
"""A minor node is shown once a player believes in it this much."""


@dataclass(frozen=True)
class Frame:
    board: Board
    call: str
    result: str
    spent: int
    leanings: list[str]
    """The likeliest choice in each field that has choices."""


@dataclass(frozen=True)
class Film:
    player: str
    task: str
    budget: int
    frames: list[Frame]
    score: float
    truth: str
    concealments: list[str]
    messages: Sequence[Message]
    """A language model's own words, invalid calls included."""


@dataclass(frozen=True)
class Moment:
    """What a frame shows, before it is laid out."""

    scene: Scene
    beliefs: Fields
    spent: int = 0
    call: str = ""
    result: str = ""
    asked: Sequence[int] = ()
    grades: dict[int, Grade] = field(default_factory=dict)


class FilmRecorder(Transcriber):
    """An `investigator` is asked after each inquiry what its verdict would be. A person or a model cannot be."""

    def __init__(self, game: AnyGame, seed: int, investigator: Player | None = None) -> None:
        super().__init__(game, seed)
        self._investigator, self._layout = investigator, game.views[Side.INVESTIGATOR].layout
        self.budget = sum(seat.budget for seat in game.seats if seat.side is Side.INVESTIGATOR)
        self.moments = [Moment(*self._scene_and_beliefs())]

    def advance(self, turn: Turn[Any], actions: Ints) -> None:
        super().advance(turn, actions)
        number, *arguments = actions[0].tolist()
        if turn.side is Side.INVESTIGATOR and number != STOP:
            verb, told = turn.view.layout.verbs[number], self.exchanges[-1]
            drawn = self.game.one_notebook or not turn.movers.seat  # other seats number their entities otherwise
            asked = [slot for slot, each in zip(arguments, verb.arguments, strict=False) if drawn and not each.choices]
            spent = self.moments[-1].spent + verb.cost * (not turn.orchestrating)
            self.moments.append(Moment(*self._scene_and_beliefs(), spent, told.call.spoken(), told.result, asked))

    def film(self, player: str, outcome: Outcome) -> Film:
        transcript = self.transcript(outcome)
        closing_calls = [exchange.call for exchange in transcript.exchanges[len(self.exchanges) :]]
        moments = [*self.moments, self._verdict_moment(closing_calls, outcome)]
        visible = list(accumulate((shown(moment.scene, _wanted(moment)) for moment in moments), operator.or_))
        placement = Placement([moment.scene for moment in moments], visible)
        frames = [
            self._frame(moment, board(moment.scene, slots, placement))
            for moment, slots in zip(moments, visible, strict=True)
        ]
        hidden = [exchange.call.spoken() for exchange in transcript.exchanges if exchange.side is Side.ADVERSARY]
        task = moments[0].scene.task
        return Film(player, task, self.budget, frames, transcript.score, transcript.truth, hidden, transcript.messages)

    def _verdict_moment(self, calls: Sequence[Tool], outcome: Outcome) -> Moment:
        """The last scene again, with each node that the verdict or the truth names graded."""
        last = self.moments[-1]
        said = self.game.views[Side.INVESTIGATOR].blank_fields(1)
        self.game.texts[Side.INVESTIGATOR].read_verdict(self.episodes.state.notebook, 0, calls, said)
        # One field can make another moot, and the calls leave that one out.
        verdict = {name: array for name, array in outcome.verdict.fields.items() if said[name].any()}
        named = _strongest(last.scene, verdict) > 0
        true = _strongest(last.scene, outcome.answer) > 0
        grades = {
            slot: (Grade.RIGHT if true[slot] else Grade.WRONG) if named[slot] else Grade.MISSED
            for slot in np.flatnonzero(named | true).tolist()
        }
        spoken = "\n".join(call.spoken() for call in calls) or "No verdict was given."
        return Moment(last.scene, {}, last.spent, spoken, grades=grades)

    def _scene_and_beliefs(self) -> tuple[Scene, Fields]:
        turn = self.episodes.last_turn()
        verdict = self._investigator.decide(turn) if self._investigator else None
        return self.game.draw(turn), verdict.fields | verdict.belief if verdict else {}

    def _frame(self, moment: Moment, painted: Board) -> Frame:
        beliefs = _strongest(moment.scene, moment.beliefs)
        for box in painted.boxes:
            box.belief, box.asked = round(float(beliefs[box.slot]), 2), box.slot in moment.asked
            box.grade = moment.grades.get(box.slot)
        leanings = [
            f"{each.name}: {each.choices[chances.argmax()]}" + (f" ({chances.max():.0%})" if chances.max() < 1 else "")
            for each in self._layout.fields
            if each.choices and (chances := moment.beliefs.get(each.name, np.zeros(1))).any()
        ]
        return Frame(painted, moment.call, moment.result, moment.spent, leanings)


def record_film(game: AnyGame, name: str, investigator: Player, adversary: Player, seed: int) -> Film:
    recorder = FilmRecorder(game, seed, None if isinstance(investigator, SlowPlayer) else investigator)
    outcome = recorder.play(investigator, adversary)
    return recorder.film(name, outcome)


def _strongest(scene: Scene, fields: Fields) -> Floats:
    """Each node's greatest value in the shaded fields."""
    parts = [fields[name][0, : len(scene.nodes)] for name in scene.shaded if name in fields]
    strongest: Floats = np.max([np.zeros(len(scene.nodes)), *parts], axis=0)
    return strongest


def _wanted(moment: Moment) -> set[int]:
    return {*moment.asked, *moment.grades, *np.flatnonzero(_strongest(moment.scene, moment.beliefs) > LIKELY).tolist()}
