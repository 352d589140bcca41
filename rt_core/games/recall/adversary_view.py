"""The adversary's tensor view of the truth. Its entities are the stocks."""

from enum import IntEnum
from math import sqrt

from rt_core.arrays import Bools, Floats, Ints
from rt_core.game import State
from rt_core.games.recall import goods
from rt_core.games.recall.conceal import may_conceal, may_take
from rt_core.games.recall.state import NONE, TACTICS, Notebook, Paper, Tactic, Truth, world_of
from rt_core.kernels import inner, kernel
from rt_core.layout import Argument, Layout, Verb, names
from rt_core.view import Movers, Observation, View, add_link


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
    SITES_MORE_MARKED = 23
    LARGEST_TAKER = 24  # the most good stock that it could be mixed into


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
            Verb("delete", 1, (Argument("stock"),)),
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
        _find_takers(known.truth, movers.rows, actions, options)


@kernel
def _find_takers(truth: Truth, rows: Ints, actions: Ints, options: Bools) -> None:
    for i in range(len(rows)):
        world, giver = world_of(truth, rows[i]), actions[i, 1]
        other = world.sites[world.stocks[giver].site].first_stock
        while other != NONE:
            options[i, other] = may_take(world, actions[i, 0], giver, other)
            other = world.stocks[other].next_here


@kernel
def _observe(truth: Truth, tactics: tuple[bool, ...], movers: Movers, seen: Observation) -> None:
    for i in range(len(movers.rows)):
        world = world_of(truth, movers.rows[i])
        plot, features, summary = world.plot, seen.features[i], seen.summary[i]
        seen.entities[i] = plot.stocks
        _follow_records(world, features)
        _weigh_marks(world)
        for index in range(plot.stocks):
            _describe(world, index, features[index])
            if world.stocks[index].share > 0:
                summary[Summary.ON_RECORD] += (
                    features[index, Feature.ON_RECORD] * features[index, Feature.BAD_ON_HAND] ** 2 / 4
                )
                for tactic in range(1, TACTICS):
                    seen.legal[i, tactic, index] = tactics[tactic] and may_conceal(world, tactic, index)
        for flow in world.flows[: plot.flows]:
            add_link(seen, i, flow.source, flow.target, Link.FLOW)
        for tactic in range(1, TACTICS):
            summary[Summary.ON_RECORD + tactic] = sqrt(plot.used[tactic])
        summary[Summary.SLACK] = min(plot.slack / 4, 2)
        summary[Summary.BUDGET_LEFT] = min(movers.left[i] / 3, 2)
        summary[Summary.UPSTREAM] = plot.source != plot.notice


@inner
def _follow_records(world: Truth, features: Floats) -> None:
    features[world.plot.notice, Feature.ON_RECORD] = 1
    count = 0
    for index in range(world.plot.flows):
        flow = world.flows[index]
        world.queue[count] = index
        count += (flow.paper == Paper.KEPT) & (world.stocks[flow.source].share > 0)
    growing = True
    while growing:
        growing = False
        for index in world.queue[:count]:
            source, target = features[world.flows[index].source], features[world.flows[index].target]
            growing |= source[Feature.ON_RECORD] != target[Feature.ON_RECORD]
            either = max(source[Feature.ON_RECORD], target[Feature.ON_RECORD])
            source[Feature.ON_RECORD], target[Feature.ON_RECORD] = either, either


@inner
def _describe(world: Truth, index: int, row: Floats) -> None:
    plot, stock = world.plot, world.stocks[index]
    site = world.sites[stock.site]
    row[Feature.SUPPLIER + site.kind] = 1
    row[Feature.SIZE] = 2 * min(sqrt(goods.total(stock) / plot.bad), 1.5)
    row[Feature.MADE_HERE] = stock.made_here
    row[Feature.FLOWS_ON] = stock.first_out != NONE
    row[Feature.FEEDS] = stock.feeds
    if stock.share == 0:
        return
    row[Feature.BAD_THROUGH] = 2 * sqrt(stock.share * goods.total(stock) / plot.bad)
    row[Feature.BAD_ON_HAND] = 2 * sqrt(stock.share * stock.on_hand / plot.bad)
    row[Feature.SHARE] = stock.share
    for tactic in range(1, TACTICS):
        row[Feature.BAD_THROUGH + tactic] = stock.marks[tactic]
    row[Feature.NOTICE], row[Feature.SOURCE] = index == plot.notice, index == plot.source
    row[Feature.SITE_TAMPERED] = site.tampered
    row[Feature.ROUTE_HIDDEN] = stock.arrival != NONE and world.routes[world.flows[stock.arrival].route].hidden
    row[Feature.ROUTES_OUT] = min(site.routes / 4, 2)
    row[Feature.SITE_MARKED] = 2 * sqrt(site.marked / plot.bad)
    ahead = 0
    for rival in world.sites:
        ahead += rival.marked > site.marked
    row[Feature.SITES_MORE_MARKED] = min(ahead / 5, 2)
    largest, here = 0, site.first_stock if goods.can_give(stock) else NONE
    while here != NONE:
        if may_take(world, Tactic.MIX, index, here):
            largest = max(largest, world.stocks[here].received)
        here = world.stocks[here].next_here
    row[Feature.LARGEST_TAKER] = 2 * min(sqrt(largest / plot.bad), 1.5)


@inner
def _weigh_marks(world: Truth) -> None:
    for site in world.sites:
        site.marked = 0
    for stock in world.stocks[: world.plot.stocks]:
        world.sites[stock.site].marked += stock.share * stock.on_hand * stock.marks.sum()
