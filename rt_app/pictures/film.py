"""An episode as boards: one at the start, one after each inquiry, and one with the truth."""

import operator
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from rt_app.pictures.board import Board, board
from rt_app.pictures.placement import Placement, shown
from rt_app.pictures.score_sheet import ScoreRow, graded, grades_of, score_rows, with_truth
from rt_app.pictures.wording import call_in_words, help_of, inquiry_in_words, spaced
from rt_core import STOP, Explanation, Message, Outcome, Player, Scene, Side, Tool, Turn
from rt_core.arrays import Floats, Ints
from rt_core.contract.explanation import default_explanation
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
    inquiry: str
    """The call, in plain words."""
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
    parts: list[ScoreRow]
    concealments: list[tuple[str, str]]
    """Each of the adversary's moves, and what such a move does."""
    guide: dict[str, Any]
    last_labels: str
    """How to read the labels that the last frame adds."""
    messages: Sequence[Message]
    """A language model's own words, invalid calls included."""


@dataclass(frozen=True)
class Moment:
    """What a frame shows, before it is laid out."""

    scene: Scene
    beliefs: Fields
    spent: int = 0
    call: str = ""
    inquiry: str = ""
    result: str = ""
    asked: Sequence[int] = ()
    graded: Collection[int] = ()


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
            last = self.moments[-1]
            spent = last.spent + verb.cost * (not turn.orchestrating)
            inquiry = inquiry_in_words(verb, arguments, last.scene) if drawn else call_in_words(told.call)
            moment = Moment(*self._scene_and_beliefs(), spent, told.call.spoken(), inquiry, told.result, asked)
            self.moments.append(moment)

    def film(self, player: str, outcome: Outcome) -> Film:
        transcript, last = self.transcript(outcome), self.moments[-1]
        closing_calls = [exchange.call for exchange in transcript.exchanges[len(self.exchanges) :]]
        explanation = self._explain(closing_calls, outcome)
        spoken = "\n".join(call.spoken() for call in closing_calls)
        grades = grades_of(explanation)
        ending = Moment(with_truth(last.scene, explanation), {}, last.spent, spoken, graded=grades)
        *frames, final = self._frames([*self.moments, ending])
        parts = score_rows(explanation)
        hidden = [exchange.call for exchange in transcript.exchanges if exchange.side is Side.ADVERSARY]
        return Film(
            player=player,
            task=self.moments[0].scene.task or self.brief,
            budget=self.budget,
            frames=[*frames, replace(final, board=graded(final.board, grades, parts))],
            score=transcript.score,
            truth=transcript.truth,
            parts=parts,
            concealments=[(call_in_words(call), help_of(type(call))) for call in hidden],
            guide=self.game.guide._asdict(),
            last_labels=explanation.labels,
            messages=transcript.messages,
        )

    def _explain(self, calls: Sequence[Tool], outcome: Outcome) -> Explanation:
        state, last, verdict = self.episodes.state, self.moments[-1], outcome.verdict.fields
        if own := self.game.explain(state, 0, verdict, last.spent / max(self.budget, 1)):
            return own
        said = self.game.views[Side.INVESTIGATOR].blank_fields(1)
        self.game.texts[Side.INVESTIGATOR].read_verdict(state.notebook, 0, calls, said)
        # One field can make another moot, and the calls leave that one out.
        meant = {name: array * said[name].any() for name, array in verdict.items()}
        return default_explanation(self._layout, last.scene, meant, outcome.answer)

    def _frames(self, moments: Sequence[Moment]) -> list[Frame]:
        visible = list(accumulate((shown(moment.scene, _wanted(moment)) for moment in moments), operator.or_))
        placement = Placement([moment.scene for moment in moments], visible)
        return [
            self._frame(moment, board(moment.scene, slots, placement))
            for moment, slots in zip(moments, visible, strict=True)
        ]

    def _scene_and_beliefs(self) -> tuple[Scene, Fields]:
        turn = self.episodes.last_turn()
        verdict = self._investigator.decide(turn) if self._investigator else None
        return self.game.draw(turn), verdict.fields | verdict.belief if verdict else {}

    def _frame(self, moment: Moment, painted: Board) -> Frame:
        beliefs = dict(enumerate(_strongest(moment.scene, moment.beliefs).tolist()))
        for box in painted.boxes:
            box.belief, box.asked = round(beliefs.get(box.slot, 0), 2), box.slot in moment.asked
        leanings = [
            spaced(f"{each.name}: {each.choices[chances.argmax()]}")
            + (f" ({chances.max():.0%})" if chances.max() < 1 else "")
            for each in self._layout.fields
            if each.choices and (chances := moment.beliefs.get(each.name, np.zeros(1))).any()
        ]
        return Frame(painted, moment.call, moment.inquiry, moment.result, moment.spent, leanings)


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
    return {*moment.asked, *moment.graded, *np.flatnonzero(_strongest(moment.scene, moment.beliefs) > LIKELY).tolist()}
