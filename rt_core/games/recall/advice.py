"""A player's next inquiries about real records, from a notebook that is written from them.

The notebook has the lot's trail and its ingredients. No handling log has been seen, so every log counts as torn, and
the gaps stand for marks. The sites with gaps are inspected first, and the player spends what is left of the budget.
Each inquiry is supposed to find what the books say, so that the next can follow.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import product

import networkx as nx
import numpy as np

from rt_core.arrays import NONE, Ints, Records
from rt_core.contract.episodes import standalone_turn
from rt_core.contract.layout import STOP, Side
from rt_core.contract.turn import Player
from rt_core.contract.view import Movers
from rt_core.errors import TooLargeError
from rt_core.games.recall.deduce import deduce_all
from rt_core.games.recall.levels import MAX_SITES, RecallSettings
from rt_core.games.recall.own_network import MAX_ROUTES, kind_of
from rt_core.games.recall.state import Inquiry, Kind, Notebook, Tactic, Way, blank_notebook
from rt_core.games.recall.view import InvestigatorView
from rt_core.tracing.advice import Advice
from rt_core.tracing.analysis.books import Books
from rt_core.tracing.analysis.gaps import Fault, Gap
from rt_core.tracing.analysis.search import Search
from rt_core.tracing.analysis.trail import Trail
from rt_core.tracing.entries import UNKNOWN, Deed

MOST_STOCKS, MOST_FLOWS = 2000, 6000
LARGEST = 10_000
"""Quantities are shares of the largest in their own unit, in these parts."""
MARKS = {
    Fault.OVERDRAWN: [Tactic.MIX, Tactic.DELETE],
    Fault.MISMATCH: [Tactic.DELETE],
    Fault.FROM_NOWHERE: [Tactic.RELABEL],
    Fault.TRAIL_STOPS: [Tactic.RELABEL, Tactic.MIX, Tactic.DELETE],
    Fault.NO_QUANTITY: [Tactic.DELETE],
    Fault.SEVERAL_LOTS: [Tactic.MIX],
}


def advise(settings: RecallSettings, player: Player, trail: Trail, gaps: Sequence[Gap]) -> list[Advice]:
    books = trail.books
    up = trail.reached if trail.back else Search(books, back=True).reach(trail.starts)
    notices = books.sources[np.isin(books.lot[books.sources], trail.starts)]
    _require("stocks", len(np.union1d(trail.reached, up)), MOST_STOCKS)
    stocks = np.array(list(dict.fromkeys(np.r_[notices, trail.reached, up].tolist())))
    sites, notebook = _write(books, stocks, gaps, with_customers=not trail.back)
    notebook.case.upstream, notebook.case.concealments = settings.upstream, max(settings.concealments, 1)
    notebook.stocks.tested[0, 1 : len(notices)] = 1  # the game has one notice, so the others count as found bad

    case, known, first = notebook.case[0], notebook.stocks[0], len(sites)
    view = InvestigatorView(first + len(stocks), int(case.routes) + len(stocks) + int(case.flows))
    lots, advice, left = books.ledger.lots.names, [], settings.budget
    doubted = deque(dict.fromkeys(int(books.site[gap.stock]) for gap in gaps))
    while left:
        if doubted:
            verb, entity = int(Inquiry.INSPECT), sites.index(doubted.popleft())
        else:
            deduce_all(notebook)
            movers = Movers(np.array([0]), 0, settings.budget, np.array([left]))
            verb, entity = player.act(standalone_turn(Side.INVESTIGATOR, view, notebook, movers))[0, :2].tolist()
        if verb == STOP:
            break
        left -= view.layout.verbs[verb].cost
        if verb == Inquiry.INSPECT:
            here, site = known.site == entity, sites[entity]
            notebook.sites.inspected[0, entity], known.counted[here] = True, known.held[here]
            found = (gap.detail for gap in gaps if books.site[gap.stock] == site)
            usual = "count what is here against the books" if here.any() else "goods may have come without a record"
            inquiry, reason, chosen = "inspect", next(found, usual), stocks[here]
        else:
            stock, chosen = known[entity - first], stocks[[entity - first]]
            stock.tested, site = stock.likely, sites[stock.site]
            inquiry, reason = "test", "its result would narrow down where the contamination began"
        if site != UNKNOWN:
            advice.append(Advice(inquiry, trail.site_names[site], sorted(lots[x] for x in books.lot[chosen]), reason))
    return advice


def _require(what: str, count: int, most: int) -> None:
    if count > most:
        raise TooLargeError(f"the lot and its ingredients have {count:,} {what}, and advice is given for {most:,}")


def _write(books: Books, stocks: Ints, gaps: Sequence[Gap], with_customers: bool) -> tuple[list[int], Notebook]:
    """The sites are those of the stocks. Their customers are all that they ship to, where missing goods may be."""
    sites, graph = _map(books, stocks, with_customers)
    flows, routes = _flows(books, stocks), sorted(graph.edges)
    notebook = blank_notebook(1, len(sites), len(routes) + 1, len(stocks), len(flows) + len(stocks))
    notebook.case.routes, notebook.case.stocks, notebook.case.flows = len(routes), len(stocks), len(flows)
    for route, ends in zip(notebook.routes[0], routes, strict=False):
        route.sender, route.receiver = ends

    known, places = notebook.stocks[0], {site: place for place, site in enumerate(sites)}
    known.lot, known.site = books.lot[stocks] + 1, [places[site] for site in books.site[stocks].tolist()]
    known.made_here = books.is_made[stocks] | (np.arange(len(stocks)) == 0)
    known.traced, known.torn, known.counted, known.tested = True, True, NONE, NONE
    _write_quantities(books, stocks, flows, known, notebook.flows[0])
    notebook.sites.kind[0] = [kind_of(graph, site) if graph.in_degree(site) else Kind.SUPPLIER for site in graph]
    notebook.sites.kind[0, known.site[books.is_made[stocks] & ~np.isin(stocks, books.sources)]] = Kind.PLANT
    for gap in gaps:
        own = stocks == gap.stock  # one about another lot casts doubt on all that is at its site
        known.marks[np.ix_(own if own.any() else books.site[stocks] == books.site[gap.stock], MARKS[gap.kind])] = 1
    return sites, notebook


def _map(books: Books, stocks: Ints, with_customers: bool) -> tuple[list[int], "nx.DiGraph[int]"]:
    own, count = np.unique(books.site[stocks]), len(books.ledger.sites.names)
    _require("sites", len(own), MAX_SITES)
    routes = np.array(np.divmod(np.unique(books.site[books.sender] * count + books.site[books.receiver]), count))
    sites = np.union1d(own, routes[1, np.isin(routes[0], own)])
    sites = sites if with_customers and len(sites) <= MAX_SITES else own
    routes = np.searchsorted(sites, routes[:, np.isin(routes, sites).all(axis=0)])
    _require("routes", routes.shape[1], MAX_ROUTES)
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(sites)))
    graph.add_edges_from(routes.T.tolist())
    return sites.tolist(), graph


def _flows(books: Books, stocks: Ints) -> dict[tuple[int, int], list[int]]:
    """The entries behind each flow, by its two places in the notebook."""
    entries, place = books.ledger.entries, np.full(books.count, NONE)
    place[stocks] = np.arange(len(stocks))
    told, senders, receivers = defaultdict(list), place[books.sender], place[books.receiver]
    for i in np.flatnonzero((senders != NONE) & (receivers != NONE)).tolist():
        told[int(senders[i]), int(receivers[i]), int(entries.deed[books.moved[i]])].append(int(books.moved[i]))
    flows = {(one, other): told[one, other, deed] for one, other, deed in sorted(told, reverse=True)}  # the sender's
    parts: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    worked = np.isin(entries.deed, (Deed.USED, Deed.MADE)) & (entries.other != NONE) & (place[books.here] != NONE)
    for entry in np.flatnonzero(worked).tolist():
        parts[entries.other[entry]][int(entries.deed[entry] == Deed.MADE)].append(entry)
    _require("flows", len(flows) + sum(len(used) * len(made) for used, made in parts.values()), MOST_FLOWS)
    for used, made in (pair for sides in parts.values() for pair in product(*sides)):
        if (ends := (int(place[books.here[used]]), int(place[books.here[made]])))[0] != ends[1]:
            flows.setdefault(ends, []).append(used)
    return dict(sorted(flows.items()))


def _write_quantities(
    books: Books, stocks: Ints, flows: dict[tuple[int, int], list[int]], known: Records, written: Records
) -> None:
    """An entry without a quantity gets a part of what its stock had. Unlike units are compared only as shares."""
    entries, totals = books.ledger.entries, books.totals
    own, largest = np.isin(totals.stock, stocks), np.full(len(books.ledger.units.names), 1e-9)
    np.maximum.at(largest, totals.unit[own], np.maximum(totals.came, totals.went)[own])
    sizes = np.zeros(books.count)
    np.maximum.at(sizes, totals.stock[own], np.maximum(totals.came, totals.went)[own] / largest[totals.unit[own]])
    sizes = LARGEST * np.where(sizes[stocks] > 0, sizes[stocks], 1)

    shipped = {target for source, target in flows if known.lot[source] == known.lot[target]}
    fanning = np.bincount([source for source, _ in flows], minlength=len(stocks))
    for flow, ((source, target), behind) in zip(written, flows.items(), strict=False):
        quantity = LARGEST * (entries.quantity[behind] / largest[entries.unit[behind]]).sum()
        flow.source, flow.target = source, target
        flow.quantity = max(sizes[source] / fanning[source] if np.isnan(quantity) else min(quantity, sizes[source]), 1)
        flow.way = Way.SHIP if known.lot[source] == known.lot[target] else Way.MIX if target in shipped else Way.MAKE
    made = written[: len(flows)][written.way[: len(flows)] == Way.MAKE]
    poured = np.bincount(made.target, made.quantity, len(stocks))
    known.received = np.maximum(np.where(poured > 0, np.maximum(poured, sizes), sizes), 1)
