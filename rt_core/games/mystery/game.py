"""The mystery game's parts, joined under the contract."""

from typing import Any, Self

import numpy as np

from rt_core.arrays import Bools, Floats, Ints, Seeds, records
from rt_core.contract.explanation import Explanation
from rt_core.contract.game import Game, Scorecard
from rt_core.contract.layout import Seat, Side, names
from rt_core.contract.scene import Scene
from rt_core.contract.state import State
from rt_core.contract.turn import Fields, Turn, stops
from rt_core.contract.view import Movers
from rt_core.games.mystery import picture
from rt_core.games.mystery.adversary_text import AdversaryText
from rt_core.games.mystery.adversary_view import AdversaryView
from rt_core.games.mystery.conceal import conceal
from rt_core.games.mystery.expert import Expert
from rt_core.games.mystery.inquire import Term, inquire, open_cases
from rt_core.games.mystery.levels import LEVELS, STORIES, MysterySettings
from rt_core.games.mystery.score import Accusation, Metric, mark_complete, score_of, score_verdicts, write_answers
from rt_core.games.mystery.state import CASE, CODES, KNOWN_SUSPECT, NOTE, Notebook, Tactic, Truth, blank_truth
from rt_core.games.mystery.text import InvestigatorText
from rt_core.games.mystery.view import InvestigatorView
from rt_core.games.mystery.witness import next_witness_steps
from rt_core.games.mystery.wording import WORDINGS
from rt_core.games.mystery.world import Family, Recipe, deal_cases, disguise
from rt_core.games.mystery.written import load_case


class Mystery(Game[MysterySettings, Truth, Notebook]):
    name = "mystery"
    rules_version = 1
    settings_type = MysterySettings
    levels = LEVELS
    ladder = ("easy", "medium", "hard")
    held_out = ("unseen", *STORIES)
    dense_terms = names(Term)
    headline = ("solved", "evidence_recall")
    guide = picture.GUIDE

    def __init__(self, settings: MysterySettings) -> None:
        super().__init__(settings)
        if settings.case:
            given = settings.budget if "budget" in settings.model_fields_set else None
            self._start, self._words, budget = load_case(settings.case, given)
            self._hops, self._concealments, self.one_answer = int(self._start.leads.depth.max()), 0, True
        else:
            pieces = settings.required + settings.herrings + settings.concealments
            self._start = blank_truth(1, settings.suspects, settings.leads, pieces)
            self._words, budget = WORDINGS[settings.wording], settings.budget
            self._hops, self._concealments = settings.hops, settings.concealments
        suspects, leads, pieces = (each.shape[1] for each in self._start[1:4])
        tactics = tuple(name in settings.tactics for name in names(Tactic))

        self._adversary_text = AdversaryText(self._words)
        self.seats = (Seat(Side.ADVERSARY, self._concealments), Seat(Side.INVESTIGATOR, budget))
        self.views = {
            Side.INVESTIGATOR: InvestigatorView(suspects, leads + pieces),
            Side.ADVERSARY: AdversaryView(suspects, leads, pieces, tactics),
        }
        self.texts = {Side.INVESTIGATOR: InvestigatorText(self._words), Side.ADVERSARY: self._adversary_text}
        self.scripts = {Side.INVESTIGATOR: {"expert": Expert()}}

    @classmethod
    def at(cls, level: str = "hard", /, **changes: Any) -> Self:
        """A written case takes nothing from a level."""
        return super().at("hard" if changes.get("case") and level in cls.levels else level, **changes)

    def is_held_out(self) -> bool:
        """A copy of a story counts, while its evidence reads the same."""
        if self.settings.case:
            return any(set(self._words.prose) == set(load_case(story).words.prose) for story in STORIES.values())
        return super().is_held_out()

    def deal(self, seeds: Seeds) -> State[Truth, Notebook]:
        truth, deck = Truth._make(each.repeat(len(seeds), axis=0) for each in self._start), np.zeros(CODES, np.int64)
        if not self.settings.case:
            deal_cases(truth, self._recipe(), seeds, deck)
        disguise(truth, seeds, deck)
        open_cases(truth, notebook := self.blank_notebook(len(seeds)))
        return State(truth, notebook)

    def step(self, state: State[Truth, Notebook], side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        if side is Side.ADVERSARY:
            conceal(state.truth, movers.rows, actions)
        else:
            inquire(*state, movers.rows, actions, points)

    def answer(self, state: State[Truth, Notebook], rows: Ints) -> Fields:
        answer = self.views[Side.INVESTIGATOR].blank_fields(len(rows))
        write_answers(state.truth, rows, Accusation(**answer))
        return answer

    def score(self, state: State[Truth, Notebook], rows: Ints, verdict: Fields, spent: Floats) -> Scorecard:
        metrics = np.zeros((len(rows), len(Metric)))
        score_verdicts(*state, rows, Accusation(**verdict), spent, metrics)
        return Scorecard(score_of(metrics, spent), dict(zip(names(Metric), metrics.T, strict=True)))

    def has_enough(self, state: State[Truth, Notebook], movers: Movers) -> Bools:
        """A lie need not be verified."""
        complete = np.empty(len(movers.rows), np.bool_)
        mark_complete(state.truth, movers.rows, complete)
        return complete

    def witness(self, state: State[Truth, Notebook], movers: Movers) -> Ints:
        next_witness_steps(*state, movers.rows, actions := stops(len(movers.rows)))
        return actions

    def reveal(self, state: State[Truth, Notebook], row: int) -> str:
        return self._adversary_text.reveal(state.truth, row)

    def draw(self, turn: Turn[Notebook]) -> Scene:
        return picture.draw(self._words, turn.known, int(turn.movers.rows[0]))

    def explain(self, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float) -> Explanation:
        return picture.explain(self._words, state, row, verdict, spent)

    def blank_notebook(self, count: int) -> Notebook:
        """Notebooks with no fact in them. After writing facts into one, call `deduce_all`."""
        case, suspects, notes = records(CASE, count), self._start.suspects.shape[1], self._start.cast.shape[1]
        case.hops, case.concealments = self._hops, self._concealments
        return Notebook(case, records(KNOWN_SUSPECT, count, suspects), records(NOTE, count, notes))

    def _recipe(self) -> Recipe:
        families = np.array([Family[name.upper()] for name in self.settings.families])
        return Recipe(families, *(getattr(self.settings, name) for name in Recipe._fields[1:]))
