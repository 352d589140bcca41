"""The OSINT game's parts, joined under the contract."""

from typing import Self

import numpy as np

from rt_core.arrays import NONE, Bools, Floats, Ints, Seeds, records
from rt_core.contract.explanation import Explanation
from rt_core.contract.game import Game, Scorecard
from rt_core.contract.layout import Seat, Side, names
from rt_core.contract.optional import Orchestrator
from rt_core.contract.scene import Scene
from rt_core.contract.state import State
from rt_core.contract.turn import Fields, Turn, stops
from rt_core.contract.view import Movers
from rt_core.errors import InputError
from rt_core.games.osint import picture
from rt_core.games.osint.adversary_text import AdversaryText
from rt_core.games.osint.adversary_view import AdversaryView
from rt_core.games.osint.conceal import conceal
from rt_core.games.osint.expert import Expert
from rt_core.games.osint.inquire import inquire, open_cases
from rt_core.games.osint.levels import LEVELS, OsintSettings
from rt_core.games.osint.orchestrator import Dispatcher, OrchestratorText, OrchestratorView, plans
from rt_core.games.osint.points import Term, write_points
from rt_core.games.osint.schema import Tactic
from rt_core.games.osint.score import Finding, Metric, score_of, score_verdicts, write_answers
from rt_core.games.osint.state import CASE, NOTE, REACH, REACHES, TRAIL, Notebook, Truth
from rt_core.games.osint.swarm import choose_seats
from rt_core.games.osint.text import InvestigatorText
from rt_core.games.osint.view import InvestigatorView
from rt_core.games.osint.witness import next_witness_steps
from rt_core.games.osint.wording import WORDINGS
from rt_core.games.osint.world import NAMES, blank_world, deal_worlds, recipe_for

ADVERSARY, REASONER = range(2)
"""The first seats."""


class Osint(Game[OsintSettings, Truth, Notebook]):
    name = "osint"
    rules_version = 1
    settings_type = OsintSettings
    levels = LEVELS
    ladder = ("easy", "medium", "hard")
    dense_terms = names(Term)
    headline = ("right_answer", "edge_f1")
    guide = picture.GUIDE

    def __init__(self, settings: OsintSettings) -> None:
        super().__init__(settings)
        self._start, self._words = blank_world(settings), WORDINGS[settings.wording]
        self._weights = np.array([getattr(settings.weights, term) for term in self.dense_terms])
        self._notes, self.one_notebook = self._start.cast.shape[2], not settings.swarm
        share = settings.budget // (1 + settings.swarm)
        budgets = [settings.budget - share * settings.swarm, *[share] * settings.swarm]
        tactics = tuple(name in settings.tactics for name in names(Tactic))

        self._adversary_text = AdversaryText(self._words)
        self.seats = (Seat(Side.ADVERSARY, settings.concealments), *(Seat(Side.INVESTIGATOR, each) for each in budgets))
        self.views = {
            Side.INVESTIGATOR: InvestigatorView(self._notes),
            Side.ADVERSARY: AdversaryView(self._start.hops.shape[1], tactics),
        }
        self.texts = {Side.INVESTIGATOR: InvestigatorText(self._words), Side.ADVERSARY: self._adversary_text}
        self.scripts = {Side.INVESTIGATOR: {"expert": Expert()}}
        if settings.swarm:
            self.orchestrator = Orchestrator(
                settings.budget, OrchestratorView(), OrchestratorText(self._words), Dispatcher()
            )

    def solo(self) -> Self:
        return type(self)(self.settings.model_copy(update={"swarm": 0})) if self.settings.swarm else self

    def deal(self, seeds: Seeds) -> State[Truth, Notebook]:
        truth = Truth._make(each.repeat(len(seeds), axis=0) for each in self._start)
        deal_worlds(truth, recipe_for(self.settings), seeds, np.zeros(max(self._notes, NAMES), np.int64))
        open_cases(truth, notebook := self.blank_notebook(len(seeds) * (1 + self.settings.swarm)))
        return State(truth, notebook)

    def known_to(self, state: State[Truth, Notebook], seat: int) -> Notebook:
        count = len(state.truth.dice)
        return (
            state.notebook
            if self.one_notebook
            else Notebook._make(each[seat * count :][:count] for each in state.notebook)
        )

    def step(self, state: State[Truth, Notebook], side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        if side is Side.ADVERSARY:
            conceal(state.truth, movers.rows, actions)
        elif movers.seat > self.settings.swarm:
            state.truth.crew.plan[movers.rows] = plans(actions)
        else:
            wasted = np.zeros(len(actions))
            inquire(state.truth, self.known_to(state, movers.seat), movers.seat, movers.rows, actions, wasted)
            points[movers.rows, Term.REPETITION] -= self._weights[Term.REPETITION] * wasted

    def next_seats(self, state: State[Truth, Notebook], rows: Ints, last: int, stopped: Bools) -> Ints:
        seats = super().next_seats(state, rows, last, stopped)
        if self.settings.swarm:
            begun = stopped[:, ADVERSARY]
            chosen = np.empty(begun.sum(), np.int64)
            choose_seats(*state, rows[begun], stopped[begun, REASONER:], self.settings.stage, chosen)
            seats[begun] = np.where(chosen == NONE, NONE, REASONER + chosen)
        return seats

    def redraw(self, state: State[Truth, Notebook], rows: Ints, seeds: Seeds) -> None:
        state.truth.dice[rows, 0] = seeds

    def answer(self, state: State[Truth, Notebook], rows: Ints) -> Fields:
        answer = self.views[Side.INVESTIGATOR].blank_fields(len(rows))
        write_answers(*state, rows, Finding(**answer))
        return answer

    def score(self, state: State[Truth, Notebook], rows: Ints, verdict: Fields, spent: Floats) -> Scorecard:
        metrics, points = np.zeros((len(rows), len(Metric))), np.zeros((len(rows), len(Term)))
        score_verdicts(*state, rows, Finding(**verdict), metrics)
        write_points(*state, rows, Finding(**verdict), metrics, np.zeros(self._notes, np.bool_), points)
        points[:, Term.EFFICIENCY] *= 1 - spent
        figures = dict(zip(names(Metric), metrics.T, strict=True))
        return Scorecard(score_of(metrics, spent), figures, points * self._weights)

    def witness(self, state: State[Truth, Notebook], movers: Movers) -> Ints:
        if movers.seat:
            raise InputError("a swarm's members keep to their subtasks, so only game.swarm = 0 has a witness")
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
        trails = records(TRAIL, count, self._start.trails.shape[1])
        return Notebook(records(CASE, count), trails, records(NOTE, count, self._notes), records(REACH, count, REACHES))
