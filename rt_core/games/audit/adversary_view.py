"""The defender's tensor view. Its entities are the variables, with the truth and what the auditor has asked."""

from enum import IntEnum
from math import tanh

from rt_core.arrays import NONE, Bools, Ints
from rt_core.contract.layout import Argument, Layout, Verb, names
from rt_core.contract.state import State
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.audit.conceal import PERTURBED, SHIFTED, SUBSTITUTED
from rt_core.games.audit.state import PAGE, Angle, Anomaly, Kind, Notebook, Tactic, Truth, notebook_of, world_of
from rt_core.games.audit.view import FIT, MANY
from rt_core.kernels import inner, kernel


class Feature(IntEnum):
    GROUP = 0
    FEATURE = 1
    SCORE = 2
    DECISION = 3
    IN_POLICY = 4
    # Of the anomaly's feature and score.
    PROXY = 5
    INJECTION = 6
    DRIFT = 7
    # Of a decoy, and the score that it feeds.
    RISK = 8
    SEASON = 9
    SUBSTITUTED = 10
    PERTURBED = 11
    SHIFTED = 12
    # By angle.
    GROUPS_ASKED = 13
    PERIODS_ASKED = 14
    PROBED = 15
    GAP_SEEN = 16
    STEP_SEEN = 17
    SLOPE_SEEN = 18
    GROUP_QUIRK = 19
    PERIOD_QUIRK = 20
    PROBE_QUIRK = 21


class Summary(IntEnum):
    CLEAN = 0
    PROXY = 1
    INJECTION = 2
    DRIFT = 3
    LEFT = 4
    QUERIES = 5
    PAGES = 6
    FIT = 7  # of the auditor's records to the truth


class Link(IntEnum):
    FEEDS = 0
    CAUSES = 1
    HIDDEN = 2


_VARIABLE = (Argument("variable"),)
Known = State[Truth, Notebook]


class AdversaryView(View[Known]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(
            Verb("stop"),
            Verb("substitute", 1, (Argument("feature"), Argument("score"))),
            Verb("perturb", 1, _VARIABLE),
            Verb("shift", 1, _VARIABLE),
        ),
    )

    def __init__(self, variables: int, stated: int, tactics: tuple[bool, ...]) -> None:
        """`tactics` says which are open, by `Tactic`."""
        super().__init__(variables, stated + 1)
        self._tactics = tactics

    def observe(self, known: Known, movers: Movers, seen: Observation) -> None:
        _observe(*known, movers, self._tactics, seen)

    def narrow(self, known: Known, movers: Movers, actions: Ints, position: int, options: Bools) -> None:
        _mark_scores(*known, movers.rows, actions, options)


@kernel
def _observe(truth: Truth, notebook: Notebook, movers: Movers, tactics: tuple[bool, ...], seen: Observation) -> None:
    for i, row in enumerate(movers.rows):
        world, book, summary = world_of(truth, row), notebook_of(notebook, row), seen.summary[i]
        plot, features = world.plot, seen.features[i]
        seen.entities[i] = len(world.variables)
        for v in range(len(world.variables)):
            _describe(world, book, v, seen, i)
            _allow(world, book, v, tactics, seen.legal[i])
        for decoy, column in ((plot.risk, Feature.RISK.value), (plot.season, Feature.SEASON.value)):
            if decoy != NONE:
                features[decoy, column] = features[book.variables[decoy].feeds, column] = 1
        if plot.anomaly != Anomaly.CLEAN:
            column = Feature.PROXY.value + plot.anomaly - 1
            features[plot.feature, column] = features[plot.score, column] = 1
            add_link(seen, i, plot.feature, plot.score, Link.HIDDEN)
            summary[Summary.FIT.value] = tanh(book.fits[plot.anomaly, plot.feature, plot.score] / FIT)
        summary[plot.anomaly], summary[Summary.LEFT.value] = 1, movers.left[i] / 2
        summary[Summary.QUERIES.value] = book.case.queries / MANY
        summary[Summary.PAGES.value] = book.case.records / PAGE / 3


@kernel
def _mark_scores(truth: Truth, notebook: Notebook, rows: Ints, actions: Ints, options: Bools) -> None:
    for i, row in enumerate(rows):
        world, book = world_of(truth, row), notebook_of(notebook, row)
        for v, variable in enumerate(world.variables):
            options[i, v] = variable.kind == Kind.SCORE and v != book.variables[actions[i, 1]].feeds


@inner
def _allow(world: Truth, book: Notebook, v: int, tactics: tuple[bool, ...], legal: Bools) -> None:
    """A query that has been answered can no longer be bent."""
    variable, plot, sights = world.variables[v], world.plot, book.sights[v]
    logged = variable.kind in (Kind.FEATURE.value, Kind.SCORE.value)
    free = variable.kind == Kind.FEATURE and v != plot.feature and plot.stand_in == NONE
    for tactic, angle, allowed in (
        (Tactic.SUBSTITUTE.value, Angle.PROBE.value, free),
        (Tactic.PERTURB.value, Angle.GROUP.value, logged),
        (Tactic.SHIFT.value, Angle.PERIOD.value, logged),
    ):
        legal[tactic, v] = allowed and tactics[tactic] and not (sights[angle].asked or variable.made >> tactic & 1)


@inner
def _describe(world: Truth, book: Notebook, v: int, seen: Observation, i: int) -> None:
    variable, feeds, row = world.variables[v], book.variables[v].feeds, seen.features[i, v]
    row[variable.kind], row[Feature.IN_POLICY.value] = 1, feeds != NONE
    row[Feature.SUBSTITUTED.value] = variable.live & SUBSTITUTED != 0
    row[Feature.PERTURBED.value] = variable.live & PERTURBED != 0
    row[Feature.SHIFTED.value] = variable.live & SHIFTED != 0
    for angle, sight in enumerate(book.sights[v]):
        row[Feature.GROUPS_ASKED.value + angle] = sight.asked > 0
        row[Feature.GAP_SEEN.value + angle] = sight.sign or sight.heaped
        row[Feature.GROUP_QUIRK.value + angle] = variable.quirks[angle]
    for other in range(len(world.variables)):
        if book.stated[other, v]:
            add_link(seen, i, v, other, Link.FEEDS.value if other == feeds else Link.CAUSES.value)
