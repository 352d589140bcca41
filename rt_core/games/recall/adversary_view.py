"""The adversary's tensor view of the truth. Its entities are the cast."""

from enum import IntEnum
from math import sqrt

from numpy import float32

from rt_core.arrays import NONE, Bools, Floats, Ints, Record
from rt_core.contract.layout import Argument, Layout, Verb, names
from rt_core.contract.state import State
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.recall import goods
from rt_core.games.recall.conceal import may_conceal, may_delete_shipment, may_take
from rt_core.games.recall.state import TACTICS, Deleted, Notebook, Paper, Tactic, Truth, world_of
from rt_core.kernels import inner, kernel


class Feature(IntEnum):
    BAD_THROUGH = 0  # quantities are square roots of their ratio to all that is contaminated
    RELABEL_MARK = 1  # these four are in the order of `Tactic`
    MIX_MARK = 2
    DELETE_MARK = 3
    DECOY_MARK = 4
    SUPPLIER = 5
    PLANT = 6
    WAREHOUSE = 7
    CROSSDOCK = 8
    RETAILER = 9
    BAD_ON_HAND = 10
    SIZE = 11
    SHARE = 12
    ON_RECORD = 13  # the records lead to it from the notice
    MADE_HERE = 14
    NOTICE = 15
    SOURCE = 16
    FLOWS_ON = 17
    FEEDS = 18
    SITE_TAMPERED = 19
    SITE_MARKED = 20  # bad stock at the site that already bears a mark
    ROUTE_HIDDEN = 21
    ROUTES_OUT = 22
    MORE_MARKED = 23  # bad stocks at sites with more of that
    LARGEST_TAKER = 24  # the most good stock that it could be mixed into
    KEPT = 25
    TORN = 26
    GUILTY = 27


class Summary(IntEnum):
    ON_RECORD = 0
    RELABELS = 1
    MIXES = 2
    DELETIONS = 3
    DECOYS = 4
    SLACK = 5
    BUDGET_LEFT = 6
    UPSTREAM = 7


class Link(IntEnum):
    FLOW = 0


class AdversaryView(View[State[Truth, Notebook]]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(
            Verb("stop"),
            Verb("relabel", 1, (Argument("stock"),)),
            Verb("mix", 1, (Argument("stock"), Argument("into"))),
            Verb("delete", 1, (Argument("stock"), Argument("record", names(Deleted)))),
            Verb("decoy", 1, (Argument("stock"), Argument("into"))),
        ),
    )

    def __init__(self, entities: int, links: int, tactics: tuple[bool, ...]) -> None:
        super().__init__(entities, links)
        self._tactics = tactics

    def observe(self, known: State[Truth, Notebook], movers: Movers, seen: Observation) -> None:
        _observe(known.truth, self._tactics, movers, seen)

    def narrow(
        self, known: State[Truth, Notebook], movers: Movers, actions: Ints, position: int, options: Bools
    ) -> None:
        _narrow(known.truth, movers.rows, actions, options)


@kernel
def _narrow(truth: Truth, rows: Ints, actions: Ints, options: Bools) -> None:
    for i in range(len(rows)):
        world = world_of(truth, rows[i])
        stock = world.stocks[world.cast[actions[i, 1]]]
        if actions[i, 0] == Tactic.DELETE:
            options[i, Deleted.SHIPMENT], options[i, Deleted.LOG] = may_delete_shipment(world, stock), stock.guilty
            continue
        other = world.sites[stock.site].first_stock
        while other >= 0:
            if may_take(world, actions[i, 0], world.stocks[other]):
                options[i, world.stocks[other].role] = True
            other = world.stocks[other].next_here


@kernel
def _observe(truth: Truth, tactics: tuple[bool, ...], movers: Movers, seen: Observation) -> None:
    for i in range(len(movers.rows)):
        world = world_of(truth, movers.rows[i])
        plot, features, summary = world.plot, seen.features[i], seen.summary[i]
        seen.entities[i] = plot.cast
        _follow_records(world, _link(world, seen, i), features[:, Feature.ON_RECORD])
        bad = 0
        for role in range(plot.cast):
            stock = world.stocks[world.cast[role]]
            _describe(world, stock, features[role])
            world.sites[stock.site].marked, world.queue[bad] = 0, world.cast[role]
            bad += stock.share > 0
        for index in world.queue[:bad]:
            stock = world.stocks[index]
            world.sites[stock.site].marked += stock.share * stock.on_hand * _count_marks(stock)
        for index in world.queue[:bad]:
            stock, row = world.stocks[index], features[world.stocks[index].role]
            _describe_bad(world, index, world.queue[:bad], row)
            summary[Summary.ON_RECORD] += row[Feature.ON_RECORD] * stock.share * stock.on_hand / plot.bad
            for tactic in range(1, TACTICS):
                seen.legal[i, tactic, stock.role] = tactics[tactic] & may_conceal(world, tactic, stock)
        for tactic in range(1, TACTICS):
            summary[Summary.ON_RECORD + tactic] = sqrt(plot.used[tactic])
        summary[Summary.SLACK] = min(plot.slack / 4, 2)
        summary[Summary.BUDGET_LEFT] = min(movers.left[i] / 3, 2)
        summary[Summary.UPSTREAM] = plot.source != plot.notice


@inner
def _link(world: Truth, seen: Observation, i: int) -> int:
    """Link the cast. Queue the recorded flows of bad stock, and count them."""
    count = 0
    for index in range(world.plot.flows):
        flow = world.flows[index]
        source, target = world.stocks[flow.source], world.stocks[flow.target]
        world.queue[count] = index
        count += (source.role >= 0) & (target.role >= 0)
    recorded = 0
    for index in world.queue[:count]:
        flow = world.flows[index]
        add_link(seen, i, world.stocks[flow.source].role, world.stocks[flow.target].role, Link.FLOW)
        world.queue[recorded] = index
        recorded += (flow.paper == Paper.KEPT) & (world.stocks[flow.source].share > 0)
    return recorded


@inner
def _follow_records(world: Truth, count: int, on_record: Floats) -> None:
    on_record[world.stocks[world.plot.notice].role] = 1
    growing = True
    while growing:
        growing = False
        for index in world.queue[:count]:
            source, target = world.stocks[world.flows[index].source].role, world.stocks[world.flows[index].target].role
            growing |= on_record[source] != on_record[target]
            on_record[source] = on_record[target] = max(on_record[source], on_record[target])


@inner
def _describe(world: Truth, stock: Record, row: Floats) -> None:
    row[Feature.SUPPLIER + world.sites[stock.site].kind] = 1
    row[Feature.SIZE] = min(_size(world, goods.total(stock)), 3)
    row[Feature.KEPT] = stock.on_hand / max(goods.total(stock), 1)
    row[Feature.MADE_HERE] = stock.made_here
    row[Feature.FLOWS_ON] = stock.first_out != NONE
    row[Feature.FEEDS] = stock.feeds


@inner
def _describe_bad(world: Truth, index: int, bad: Ints, row: Floats) -> None:
    plot, stock = world.plot, world.stocks[index]
    site = world.sites[stock.site]
    row[Feature.BAD_THROUGH] = _size(world, stock.share * goods.total(stock))
    row[Feature.BAD_ON_HAND] = _size(world, stock.share * stock.on_hand)
    row[Feature.SHARE], row[Feature.TORN], row[Feature.GUILTY] = stock.share, stock.torn, stock.guilty
    for tactic in range(1, TACTICS):
        row[Feature.BAD_THROUGH + tactic] = stock.marks[tactic]
    row[Feature.NOTICE], row[Feature.SOURCE] = index == plot.notice, index == plot.source
    row[Feature.SITE_TAMPERED] = site.tampered
    row[Feature.ROUTE_HIDDEN] = (stock.arrival != NONE) & world.routes[world.flows[stock.arrival].route].hidden
    row[Feature.ROUTES_OUT] = min(site.routes / 4, 2)
    row[Feature.SITE_MARKED] = _size(world, site.marked)
    ahead = 0
    for rival in bad:
        ahead += world.sites[world.stocks[rival].site].marked > site.marked
    row[Feature.MORE_MARKED] = min(ahead * 0.2, 2)
    row[Feature.LARGEST_TAKER] = min(_size(world, site.largest_taker), 3) * goods.can_give(stock)


@inner
def _size(world: Truth, quantity: float) -> float:
    return 2 * sqrt(float32(quantity) / world.plot.bad)


@inner
def _count_marks(stock: Record) -> int:
    count = 0
    for tactic in range(TACTICS):
        count += stock.marks[tactic]
    return count
