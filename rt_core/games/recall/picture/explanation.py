"""The parts of the score, with the contaminated stock that the investigator never saw."""

from dataclasses import replace

from rt_core.arrays import Record
from rt_core.contract.explanation import (
    Explanation,
    Grade,
    Item,
    Part,
    budget_part,
    counted,
    grade_of,
    graded_choice,
    graded_nodes,
    listed,
    named_slots,
)
from rt_core.contract.layout import names
from rt_core.contract.scene import Edge, Line, Node
from rt_core.contract.state import State
from rt_core.contract.turn import Fields
from rt_core.games.recall.goods import bad_units
from rt_core.games.recall.score import PENALTY
from rt_core.games.recall.state import Notebook, Paper, Tactic, Truth
from rt_core.games.recall.text import InvestigatorText
from rt_core.games.recall.wording import Namer
from rt_core.kernels import in_python

LABELS = "A coloured row is lot · units quarantined / units contaminated. A site's colour is for its notice."
_bad_units = in_python(bad_units)


def explain(
    text: InvestigatorText, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float
) -> Explanation:
    truth, plot, page = state.truth, state.truth.plot[row], text.page(state.notebook, row)
    world, free = replace(page, stocks=truth.stocks[row, : plot.stocks]), verdict["quarantine"].shape[1]
    slots = [len(page.sites) + int(stock.entry) if stock.shown else free + i for i, stock in enumerate(world.stocks)]
    orders = [_order(page, stock, verdict) for stock in world.stocks]

    quarantine, stock_nodes = _quarantine(world, slots, orders)
    f1 = quarantine.value or 0.0
    source, source_nodes = _source(world, int(world.stocks[plot.source].site), verdict, f1, free + len(slots))
    parts = [quarantine, _notices(world, verdict, f1), source, _tactic(plot, verdict, f1)]
    edges = [
        Edge(slots[flow.source], slots[flow.target], Line.FIRM if flow.paper == Paper.KEPT else Line.DOUBTED)
        for flow in truth.flows[row, : plot.flows]
        if not flow.shown and flow.paper != Paper.FORGED and world.stocks[flow.source].share
    ]
    return Explanation([*parts, budget_part(f1, PENALTY, spent)], stock_nodes + source_nodes, edges, LABELS)


def _order(page: Namer, stock: Record, verdict: Fields) -> int:
    """The units of a real stock that the verdict holds back. Its fraction is of what the notebook shows."""
    if not stock.shown:
        return 0
    fraction = float(verdict["quarantine"][0, len(page.sites) + int(stock.entry)])
    return int(fraction * page.stocks[stock.entry].held + 0.5)


def _quarantine(world: Namer, slots: list[int], orders: list[int]) -> tuple[Part, list[Node]]:
    bad, items, nodes = list(map(_bad_units, world.stocks)), [], []
    for stock, slot, order, units in zip(world.stocks, slots, orders, bad, strict=True):
        if order or units:
            grade = Grade.PARTLY if order and units and order != units else grade_of(order > 0, units > 0)
            told = f"{order:,} quarantined, {units:,} contaminated" + ("" if stock.shown else ", never seen")
            items.append(Item(f"{world.stock(stock)}: {told}", grade, slot))
            label = f"{world.lot(stock)} · {order:,}/{units:,}"
            nodes.append(Node(slot, label, parent=int(stock.site), name=world.stock(stock), unseen=not stock.shown))
    caught = sum(map(min, orders, bad))
    answer = f"{counted(sum(orders), 'unit')}, {caught:,} of them contaminated"
    missed, f1 = f"{1 - caught / sum(bad):.0%} missed", 2 * caught / (sum(orders) + sum(bad))
    truth, note = f"{sum(bad):,} contaminated, so {missed}", missed if caught < sum(bad) else ""
    return Part("Quarantine", f1, "F1 of the units", answer, truth, items, note), nodes


def _notices(world: Namer, verdict: Fields, f1: float) -> Part:
    told = {slot for slot in named_slots(verdict["notify"]) if slot < len(world.sites)}
    affected = {int(stock.site) for stock in world.stocks if _bad_units(stock)}
    error = 1 - 2 * len(told & affected) / (len(told) + len(affected))
    answer = f"{counted(len(told), 'site')} notified, {len(told & affected)} rightly"
    truth, items = f"{counted(len(affected), 'site')} affected", graded_nodes(told, affected, world.site)
    return Part("Notices", -f1 * PENALTY * error, f"Mistakes take up to {PENALTY:.0%}", answer, truth, items)


def _source(world: Namer, true: int, verdict: Fields, f1: float, free: int) -> tuple[Part, list[Node]]:
    """It has rows of its own, since the colour of a site is for its notice."""
    named = [slot for slot in named_slots(verdict["source"]) if slot < len(world.sites)]
    items, nodes = [], []
    for slot, site in enumerate({true, *named}, free):
        items.append(Item(world.site(site), grade_of(site in named, site == true), slot))
        nodes.append(Node(slot, "the source" if site == true else "not the source", parent=site))
    lost, answer = f1 * PENALTY / 2 * (true not in named), listed([world.site(site) for site in named])
    return Part("Source", -lost, f"A mistake takes {PENALTY / 2:.0%}", answer, world.site(true), items), nodes


def _tactic(plot: Record, verdict: Fields, f1: float) -> Part:
    used = [name for name, count in zip(names(Tactic), plot.used, strict=True) if count] or ["none"]
    named = [names(Tactic)[choice] for choice in named_slots(verdict["tactic"])]
    item = graded_choice(named, used)
    lost = f1 * PENALTY / 2 * (item.grade is not Grade.RIGHT)
    return Part("Tactic", -lost, f"A mistake takes {PENALTY / 2:.0%}", listed(named), " or ".join(used), [item])
