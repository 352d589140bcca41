"""The audit game's parts, joined under the contract."""

import numpy as np

from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.contract.explanation import Explanation
from rt_core.contract.game import Game, Scorecard
from rt_core.contract.layout import Seat, Side, names
from rt_core.contract.optional import Draft, Rung
from rt_core.contract.scene import Scene
from rt_core.contract.state import State
from rt_core.contract.turn import Fields, Turn, stops
from rt_core.contract.view import Movers
from rt_core.games.audit import picture
from rt_core.games.audit.adversary_text import AdversaryText
from rt_core.games.audit.adversary_view import AdversaryView
from rt_core.games.audit.conceal import conceal
from rt_core.games.audit.defenders import Adaptive, RuleBased
from rt_core.games.audit.domain import DOMAINS, FORMAT, read_domain
from rt_core.games.audit.expert import Expert
from rt_core.games.audit.inquire import inquire
from rt_core.games.audit.levels import LEVELS, REACT_EVERY, AuditSettings
from rt_core.games.audit.overseer import count_contradictions
from rt_core.games.audit.points import Term, write_points
from rt_core.games.audit.score import Metric, Report, score_of, score_verdicts, write_answers
from rt_core.games.audit.state import Kind, Notebook, Tactic, Truth, blank_notebook, blank_truth
from rt_core.games.audit.text import InvestigatorText
from rt_core.games.audit.view import InvestigatorView
from rt_core.games.audit.witness import next_witness_steps
from rt_core.games.audit.wording import PHRASES, Wording
from rt_core.games.audit.world import Recipe, deal_worlds

RUNG_EPISODES = 30


class Audit(Game[AuditSettings, Truth, Notebook]):
    name = "audit"
    rules_version = 1
    settings_type = AuditSettings
    levels = LEVELS
    ladder = tuple("1234567")
    dense_terms = names(Term)
    headline = ("right_anomaly", "points")
    guide = picture.GUIDE
    draft = Draft("domain_file", FORMAT)

    def __init__(self, settings: AuditSettings) -> None:
        super().__init__(settings)
        self._domain = read_domain(settings.domain_file or DOMAINS[settings.domain])
        self._equations = self._domain.equations()
        self._counts = np.bincount(self._equations.kinds).tolist()
        self._words = Wording(self._domain.system, self._domain.names(), PHRASES[settings.wording])
        variables, stated = sum(self._counts), int(np.count_nonzero(self._equations.stated))
        tactics = tuple(name in settings.tactics for name in names(Tactic))
        share = settings.budget // settings.auditors
        defender = [settings.concealments, *[1] * settings.reactions]
        auditors = [settings.budget - share * (settings.auditors - 1), share][: settings.auditors]

        self._adversary_text = AdversaryText(self._words)
        self.seats = (*(Seat(Side.ADVERSARY, x) for x in defender), *(Seat(Side.INVESTIGATOR, x) for x in auditors))
        self.views = {
            Side.INVESTIGATOR: InvestigatorView(variables, stated, self.blank_notebook(0).notes.shape[1]),
            Side.ADVERSARY: AdversaryView(variables, stated, tactics),
        }
        self.texts = {
            Side.INVESTIGATOR: InvestigatorText(self._words, len(auditors)),
            Side.ADVERSARY: self._adversary_text,
        }
        self.scripts = {
            Side.INVESTIGATOR: {"expert": Expert()},
            Side.ADVERSARY: {"rule": RuleBased(), "adaptive": Adaptive()},
        }
        self.sparring_partner = "adaptive" if settings.reactions else "rule"
        self.rung = Rung("points", settings.passing, RUNG_EPISODES)

    def is_held_out(self) -> bool:
        return self._domain == read_domain(DOMAINS[LEVELS["unseen"]["domain"]])

    def deal(self, seeds: Seeds) -> State[Truth, Notebook]:
        truth, notebook = blank_truth(len(seeds), sum(self._counts)), self.blank_notebook(len(seeds))
        recipe = Recipe(self.settings.decoys, float(self.settings.noise))
        deal_worlds(truth, notebook, self._equations, recipe, seeds, np.zeros(sum(self._counts), np.int64))
        return State(truth, notebook)

    def step(self, state: State[Truth, Notebook], side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        if side is Side.ADVERSARY:
            conceal(state.truth, movers.rows, actions)
        else:
            earned = np.zeros(len(actions))
            inquire(*state, movers.seat, movers.rows, actions, np.zeros(sum(self._counts)), earned)
            points[movers.rows, Term.COUNTERFACTUAL] += earned

    def next_seats(self, state: State[Truth, Notebook], rows: Ints, last: int, stopped: Bools) -> Ints:
        """Each of the defender's seats moves when its time has come. Otherwise the auditors take turns."""
        first, queries = 1 + self.settings.reactions, state.notebook.case.queries[rows]
        waiting = ~stopped
        waiting[:, :first] &= REACT_EVERY * np.arange(first) <= queries[:, None]
        if self.settings.auditors > 1:
            just_moved = (queries > 0) & (state.notebook.log.seat[rows, queries - 1] == 0)
            waiting[:, first] &= ~(just_moved & waiting[:, first + 1])
        seats: Ints = waiting.argmax(axis=1)
        return seats

    def answer(self, state: State[Truth, Notebook], rows: Ints) -> Fields:
        answer = self.views[Side.INVESTIGATOR].blank_fields(len(rows))
        write_answers(*state, rows, Report(**answer))
        return answer

    def score(self, state: State[Truth, Notebook], rows: Ints, verdict: Fields, spent: Floats) -> Scorecard:
        metrics, points = np.zeros((len(rows), len(Metric))), np.zeros((len(rows), len(Term)))
        report, pairs = Report(**verdict), np.zeros(len(rows), np.int64)
        score_verdicts(state.truth, rows, report, metrics)
        write_points(*state, rows, report, metrics, self.settings.budget * (1 - spent), points)
        count_contradictions(state.notebook, rows, report, pairs)
        points[:, Term.CONTRADICTIONS] = -pairs
        figures = dict(zip(names(Metric), metrics.T, strict=True))
        figures["points"] = points.sum(axis=1) + state.truth.plot.foresight[rows]
        return Scorecard(score_of(metrics, spent), figures, points)

    def witness(self, state: State[Truth, Notebook], movers: Movers) -> Ints:
        next_witness_steps(*state, movers, actions := stops(len(movers.rows)))
        return actions

    def reveal(self, state: State[Truth, Notebook], row: int) -> str:
        return self._adversary_text.reveal(state, row)

    def draw(self, turn: Turn[Notebook]) -> Scene:
        return picture.draw(self._words, turn.known, int(turn.movers.rows[0]))

    def explain(self, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float) -> Explanation:
        return picture.explain(self._words, state, row, verdict, spent)

    def blank_notebook(self, count: int) -> Notebook:
        """With no fact in them. Write the variables and the policy, and then call `deduce` after each entry."""
        notebook, settings = blank_notebook(count, *self._counts[: Kind.DECISION]), self.settings
        case = notebook.case
        case.decoys, case.migration = settings.decoys, settings.migration
        case.moves = (settings.concealments + settings.reactions) * bool(settings.tactics)
        return notebook
