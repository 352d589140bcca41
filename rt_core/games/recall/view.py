"""The investigator's tensor view of its notebook."""

from enum import IntEnum
from math import sqrt

from numpy import float32

from rt_core.arrays import NONE, Floats, Record
from rt_core.contract.layout import Argument, Field, Form, Layout, Verb, names
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.recall.risks import at_risk, at_stake, is_open, share_if_bad, shortfall
from rt_core.games.recall.state import TACTICS, TEST_COST, Inquiry, Notebook, Paper, Tactic, notebook_of
from rt_core.kernels import inner, kernel


class Feature(IntEnum):
    """A site's quantities are the sums over its known stocks, and its chances the greatest."""

    # Contaminated quantities, as the square root of their ratio to all that is known.
    HELD = 0
    RELABEL_RISK = 1  # behind an open mark; these four are in the order of `Tactic`
    MIX_RISK = 2
    DELETE_RISK = 3
    DECOY_RISK = 4
    TORN_RISK = 5
    UNTRACED = 6
    SHORTFALL = 7
    LEAD = 8
    HINT = 9
    # Kinds, in the order of `Kind`. A stock has its site's.
    SUPPLIER = 10
    PLANT = 11
    WAREHOUSE = 12
    CROSSDOCK = 13
    RETAILER = 14
    SITE = 15
    INSPECTED = 16
    SUSPICION = 17
    ORIGIN = 18
    # Of stocks alone, apart from the last five.
    SHARE = 19
    SIZE = 20
    KEPT = 21
    TRACED = 22
    TESTED = 23
    MADE_HERE = 24
    UNSETTLED = 25
    LOOSE_END = 26
    FROM_NOWHERE = 27
    DOUBT = 28
    HOLDS_BAD = 29
    MAY_HAVE_SPOILED = 30
    TORN = 31


class Summary(IntEnum):
    """It opens with the sums of the features that are quantities."""

    HELD = 0
    RELABEL_RISK = 1
    MIX_RISK = 2
    DELETE_RISK = 3
    DECOY_RISK = 4
    TORN_RISK = 5
    UNTRACED = 6
    SHORTFALL = 7
    RELABEL_EXPOSED = 8
    MIX_EXPOSED = 9
    DELETE_EXPOSED = 10
    DECOY_EXPOSED = 11
    STILL_CONCEALED = 12
    SOURCE_CERTAINTY = 13
    BUDGET_LEFT = 14
    LAST_INQUIRY = 15
    NO_BUDGET = 16
    NOTICED_LOT = 17


class Link(IntEnum):
    ROUTE = 0
    HOLDS = 1
    FLOW = 2


SUMMED = Feature.SHORTFALL + 1
CHANCES = (Feature.SUSPICION, Feature.ORIGIN, *tuple(Feature)[Feature.FROM_NOWHERE :])
QUARANTINE, NOTIFY, SOURCE, TACTIC = range(4)


class InvestigatorView(View[Notebook]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(
            Verb("finalize"),
            Verb("inspect_node", 1, (Argument("site"),)),
            Verb("trace_lot", 1, (Argument("stock"),)),
            Verb("test_lot", TEST_COST, (Argument("stock"),)),
        ),
        fields=(
            Field("quarantine", Form.FRACTION),
            Field("notify", Form.SUBSET),
            Field("source", Form.ONE),
            Field("tactic", Form.ONE, names(Tactic)),
        ),
    )

    def observe(self, known: Notebook, movers: Movers, seen: Observation) -> None:
        _observe(known, movers, seen)


@kernel
def _observe(notebook: Notebook, movers: Movers, seen: Observation) -> None:
    for i in range(len(movers.rows)):
        book = notebook_of(notebook, movers.rows[i])
        sites, features, summary = len(book.sites), seen.features[i], seen.summary[i]
        unit, legal, eligible = float32(1 / book.case.bad), seen.legal[i], seen.eligible[i]
        seen.entities[i] = sites + book.case.stocks
        for entry in range(book.case.stocks):
            stock, entity = book.stocks[entry], sites + entry
            _describe_stock(book, stock, unit, features[entity])
            legal[Inquiry.TRACE, entity], legal[Inquiry.TEST, entity] = not stock.traced, stock.tested == NONE
            eligible[QUARANTINE, entity] = stock.held > 0
            seen.idle[i, entity] = stock.suspicion == 0
            add_link(seen, i, stock.site, entity, Link.HOLDS)
        for entry in book.suspects[: book.case.suspects]:
            stock, row = book.stocks[entry], features[sites + entry]
            _describe_suspect(stock, row)
            _add_to_site(row, features[stock.site], summary)
            _compress(row, SUMMED, unit)
        for entry in book.suspects[: book.case.suspects]:
            row = features[book.stocks[entry].site]
            if not row[Feature.SITE]:
                _compress(row, SUMMED, unit)
                row[Feature.SITE] = 1
        for entity in range(sites):
            _describe_site(book.sites[entity], unit, features[entity])
            legal[Inquiry.INSPECT, entity] = not book.sites[entity].inspected
            seen.idle[i, entity] = _is_idle(features[entity])
            eligible[NOTIFY, entity], eligible[SOURCE, entity] = True, True
        seen.eligible[i, TACTIC, :TACTICS] = True
        for route in book.routes[: book.case.routes]:
            add_link(seen, i, route.sender, route.receiver, Link.ROUTE)
        for flow in book.flows[: book.case.flows]:
            if flow.paper != Paper.FORGED:
                add_link(seen, i, sites + flow.source, sites + flow.target, Link.FLOW)
        _summarise(book.case, movers.left[i], summary)


@inner
def _describe_stock(book: Notebook, stock: Record, unit: float32, row: Floats) -> None:
    row[Feature.SUPPLIER + book.sites[stock.site].kind] = 1
    row[Feature.INSPECTED] = stock.counted != NONE
    row[Feature.SIZE] = _squash(float32(stock.total) * unit)
    row[Feature.KEPT] = min(float32(stock.held) / float32(max(stock.total, 1)), float32(1))
    row[Feature.TRACED] = stock.traced
    row[Feature.TESTED] = stock.tested != NONE
    row[Feature.MADE_HERE] = stock.made_here


@inner
def _describe_suspect(stock: Record, row: Floats) -> None:
    """The features that are zero for a stock that cannot be bad."""
    row[Feature.HELD] = stock.share * stock.held
    for tactic in range(1, TACTICS):
        row[Feature.HELD + tactic] = at_risk(stock, tactic)
    torn = stock.torn * (at_stake(stock, Tactic.MIX) + at_stake(stock, Tactic.DECOY))
    row[Feature.TORN_RISK], row[Feature.TORN] = torn, stock.suspicion * (torn > 0)
    row[Feature.UNTRACED] = stock.share * stock.unlocated * (not stock.traced)
    row[Feature.SHORTFALL] = shortfall(stock)
    row[Feature.SUSPICION] = stock.suspicion
    row[Feature.ORIGIN] = stock.origin
    row[Feature.SHARE] = share_if_bad(stock) * (stock.suspicion > 0.02)
    row[Feature.UNSETTLED] = 3 * sqrt(stock.variance)
    row[Feature.LOOSE_END] = stock.suspicion * ((stock.inputs == 0) & (not stock.traced))
    row[Feature.FROM_NOWHERE] = stock.suspicion * (stock.inputs == 0)
    row[Feature.DOUBT] = stock.doubtful
    row[Feature.MAY_HAVE_SPOILED] = stock.suspicion * is_open(stock, Tactic.MIX)
    row[Feature.HOLDS_BAD] = stock.suspicion * (stock.held > 0)


@inner
def _add_to_site(stock: Floats, site: Floats, summary: Floats) -> None:
    for column in range(SUMMED):
        site[column] += stock[column]
        summary[column] += stock[column]
    for chance in CHANCES:
        site[chance] = max(site[chance], stock[chance])
    summary[Summary.SOURCE_CERTAINTY] = max(summary[Summary.SOURCE_CERTAINTY], stock[Feature.ORIGIN])


@inner
def _describe_site(site: Record, unit: float32, row: Floats) -> None:
    row[Feature.LEAD], row[Feature.HINT] = site.lead, site.hint
    _compress(row[Feature.LEAD :], 2, unit)
    row[Feature.SUPPLIER + site.kind] = 1
    row[Feature.SITE] = 1
    row[Feature.INSPECTED] = site.inspected


@inner
def _is_idle(site: Floats) -> bool:
    """Whether a site holds no stock that may be bad, and none may have reached it unrecorded."""
    return bool(site[Feature.SUSPICION] + site[Feature.LEAD] + site[Feature.HINT] == 0)


@inner
def _summarise(case: Record, left: int, summary: Floats) -> None:
    _compress(summary, SUMMED, float32(1 / case.bad))
    summary[Summary.NOTICED_LOT] = _squash(case.scale / case.bad)
    for tactic in range(1, TACTICS):
        summary[Summary.SHORTFALL + tactic] = sqrt(case.exposed[tactic])
    summary[Summary.STILL_CONCEALED] = sqrt(max(case.concealments - int(case.exposed.sum()), 0) / 3)
    summary[Summary.BUDGET_LEFT] = _squash(float32(left / 8))
    summary[Summary.LAST_INQUIRY], summary[Summary.NO_BUDGET] = left == 1, left == 0


@inner
def _compress(row: Floats, columns: int, unit: float32) -> None:
    for column in range(columns):
        row[column] = float32(2) * _squash(row[column] * unit)


@inner
def _squash(ratio: float32) -> float32:
    """Spread small values out, and keep large ones within what training has seen."""
    return min(float32(sqrt(ratio)), float32(1.5))
