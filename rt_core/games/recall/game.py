"""The recall game's parts, joined under the contract."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rt_core.arrays import Floats, Ints, Seeds, records
from rt_core.contract.explanation import Explanation
from rt_core.contract.game import Game, Scorecard
from rt_core.contract.layout import Seat, Side, names
from rt_core.contract.scene import Scene
from rt_core.contract.state import State
from rt_core.contract.turn import Fields, Player, Turn, stops
from rt_core.contract.view import Movers
from rt_core.games.recall import picture
from rt_core.games.recall import state as types
from rt_core.games.recall.adversary_text import AdversaryText
from rt_core.games.recall.adversary_view import AdversaryView
from rt_core.games.recall.conceal import conceal
from rt_core.games.recall.devious import Devious
from rt_core.games.recall.expert import Expert
from rt_core.games.recall.greedy import Greedy
from rt_core.games.recall.inquire import Term, inquire, open_cases
from rt_core.games.recall.levels import LEVELS, RecallSettings
from rt_core.games.recall.network import ROUTES_PER_SITE, Family, tier_starts
from rt_core.games.recall.own_network import read_network
from rt_core.games.recall.score import PENALTY, Metric, Report, score_reports, write_answers
from rt_core.games.recall.state import Notebook, Paper, Tactic, Truth
from rt_core.games.recall.text import InvestigatorText
from rt_core.games.recall.view import InvestigatorView
from rt_core.games.recall.witness import next_witness_steps
from rt_core.games.recall.wording import WORDINGS
from rt_core.games.recall.world import RAW_SPREAD, Recipe, deal_worlds

if TYPE_CHECKING:
    from rt_core.tracing import Gap, Trail
    from rt_core.tracing.advice import Advice

MAX_HARVESTS = 50


class Recall(Game[RecallSettings, Truth, Notebook]):
    name = "recall"
    rules_version = 1
    settings_type = RecallSettings
    levels = LEVELS
    ladder = ("easy", "medium", "hard", "large")
    sparring_partner = "devious"
    dense_terms = names(Term)
    headline = ("f1", "sites_quarantined")
    guide = picture.GUIDE

    def __init__(self, settings: RecallSettings) -> None:
        super().__init__(settings)
        network = self._network = read_network(settings.network) if settings.network else None
        self.one_map = network is not None
        self._sites = len(network.names) if network else settings.sites
        self._routes = len(network.routes) if network else ROUTES_PER_SITE * self._sites
        self._recipe = recipe = self._make_recipe()
        self._stocks = recipe.harvests * (RAW_SPREAD + settings.spread) + settings.concealments
        # Each stock comes by a flow or two and gives at most one away; concealments add one each.
        self._flows = 3 * self._stocks

        words, site_names = WORDINGS[settings.wording], network.names if network else None
        self._text, self._adversary_text = InvestigatorText(words, site_names), AdversaryText(words, site_names)
        self.seats = (Seat(Side.ADVERSARY, settings.concealments), Seat(Side.INVESTIGATOR, settings.budget))
        self.views = {
            Side.INVESTIGATOR: InvestigatorView(self._sites + self._stocks, self._routes + self._stocks + self._flows),
            Side.ADVERSARY: AdversaryView(self._stocks, self._flows, recipe.tactics),
        }
        self.texts = {Side.INVESTIGATOR: self._text, Side.ADVERSARY: self._adversary_text}
        adversaries = {"greedy": Greedy(), "devious": Devious()}
        self.scripts = {Side.INVESTIGATOR: {"expert": Expert()}, Side.ADVERSARY: adversaries}

    def deal(self, seeds: Seeds) -> State[Truth, Notebook]:
        truth, notebook = self._blank_truth(len(seeds)), self.blank_notebook(len(seeds))
        deal_worlds(truth, self._recipe, seeds)
        open_cases(truth, notebook)
        return State(truth, notebook)

    def step(self, state: State[Truth, Notebook], side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        if side is Side.ADVERSARY:
            conceal(state.truth, movers.rows, actions)
        else:
            inquire(*state, movers.rows, actions, points)

    def answer(self, state: State[Truth, Notebook], rows: Ints) -> Fields:
        answer = self.views[Side.INVESTIGATOR].blank_fields(len(rows))
        write_answers(*state, rows, Report(**answer))
        return answer

    def score(self, state: State[Truth, Notebook], rows: Ints, verdict: Fields, spent: Floats) -> Scorecard:
        metrics, points = np.zeros((len(rows), len(Metric))), np.zeros((len(rows), len(Term)), np.float32)
        score_reports(*state, rows, Report(**verdict), metrics, points)
        faults = spent + metrics[:, Metric.NOTIFICATION_ERROR] + metrics[:, Metric.DIAGNOSIS_ERROR]
        score = metrics[:, Metric.F1] * (1 - PENALTY * faults)
        return Scorecard(score, dict(zip(names(Metric), metrics.T, strict=True)), points)

    def witness(self, state: State[Truth, Notebook], movers: Movers) -> Ints:
        actions = stops(len(movers.rows))
        next_witness_steps(*state, movers.rows, actions)
        return actions

    def reveal(self, state: State[Truth, Notebook], row: int) -> str:
        return self._adversary_text.reveal(state, row)

    def draw(self, turn: Turn[Notebook]) -> Scene:
        return picture.draw(self._text, turn.known, int(turn.movers.rows[0]))

    def explain(self, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float) -> Explanation:
        return picture.explain(self._text, state, row, verdict, spent)

    def hiding_places(self, state: State[Truth, Notebook], row: int) -> list[tuple[str, ...]]:
        truth, site = state.truth, self._text.page(state.notebook, row).site
        flows, sites = truth.flows[row, : truth.plot[row].flows], truth.stocks[row].site
        ends = ((sites[flow.source], sites[flow.target]) for flow in flows[flows.paper != Paper.KEPT])
        return [tuple(map(site, dict.fromkeys(pair))) for pair in ends]

    def advise(self, player: Player, trail: "Trail", gaps: Sequence["Gap"]) -> list["Advice"]:
        from rt_core.games.recall.advice import advise  # the readers of records are slow to import

        return advise(self.settings, player, trail, gaps)

    def blank_notebook(self, count: int) -> Notebook:
        notebook = types.blank_notebook(count, self._sites, self._routes, self._stocks, self._flows)
        notebook.case.upstream, notebook.case.concealments = self.settings.upstream, self.settings.concealments
        return notebook

    def _blank_truth(self, count: int) -> Truth:
        truth = Truth(
            records(types.PLOT, count),
            records(types.SITE, count, self._sites),
            records(types.ROUTE, count, self._routes),
            records(types.STOCK, count, self._stocks),
            records(types.FLOW, count, self._flows),
            entries=np.zeros((count, self._stocks), np.uint16),
            cast=np.zeros((count, self._stocks), np.uint16),
            news=np.zeros((count, self._flows), np.uint16),
            queue=np.zeros((count, self._flows), np.uint16),
        )
        if self._network:
            senders, receivers = np.transpose(self._network.routes)
            routes = np.bincount(senders, minlength=self._sites)
            truth.plot.routes, truth.routes.sender, truth.routes.receiver = self._routes, senders, receivers
            truth.sites.kind, truth.sites.routes = self._network.kinds, routes
            truth.sites.first_route = routes.cumsum() - routes
        return truth

    def _make_recipe(self) -> Recipe:
        settings = self.settings
        families = () if self._network else settings.families
        return Recipe(
            families=np.array([Family[name.upper()] for name in families], np.int64),
            tier_starts=tier_starts(self._sites),
            least_hidden=float(settings.hidden_links[0]),
            greatest_hidden=float(settings.hidden_links[1]),
            harvests=min(max(self._sites // 4, 3), MAX_HARVESTS),
            spread=settings.spread,
            upstream=float(settings.upstream),
            relabelling=float(settings.relabelling),
            mixing=float(settings.mixing),
            noise=float(settings.noise),
            budget=settings.budget,
            concealments=settings.concealments,
            tactics=tuple(name in settings.tactics for name in names(Tactic)),
        )
