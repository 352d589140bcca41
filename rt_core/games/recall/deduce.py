"""What follows from a notebook's facts: the books' balance, the likely source, and what it reached.

The expert and the tensor view both start from here, so neither knows more than the other.
"""

from rt_core.arrays import NONE, Record
from rt_core.games.recall.risks import at_risk, shortfall
from rt_core.games.recall.sources import find_candidates, weigh_sources
from rt_core.games.recall.state import TACTICS, Notebook, Paper, Tactic, Way, notebook_of
from rt_core.kernels import inner, kernel


@kernel
def deduce_all(notebook: Notebook) -> None:
    for b in range(len(notebook.case)):
        deduce(notebook_of(notebook, b))


@inner
def deduce(book: Notebook) -> None:
    _balance(book)
    _find_twins(book)
    find_candidates(book)
    _index_routes(book)
    weigh(book)


@inner
def weigh(book: Notebook) -> None:
    """The part of `deduce` that a test's result can change."""
    weigh_sources(book)
    _find_leads(book)
    bad = 1.0
    for index in book.suspects[: book.case.suspects]:
        stock = book.stocks[index]
        bad += stock.share * max(stock.held, stock.total - stock.sent)
    book.case.bad = bad


@inner
def _balance(book: Notebook) -> None:
    case, stocks = book.case, book.stocks[: book.case.stocks]
    case.scale = max(stocks[0].received, 1)
    for tactic in range(TACTICS):
        case.exposed[tactic] = 0
    for stock in stocks:
        stock.total, stock.sent, stock.spoils, stock.inputs = stock.received, 0, 0, 0
        stock.first_in, stock.first_out, stock.first_twin, stock.twin = NONE, NONE, NONE, NONE
        stock.covered, stock.candidate, stock.behind = False, False, False
    for index in range(case.flows):
        flow = book.flows[index]
        source, target = stocks[flow.source], stocks[flow.target]
        if flow.paper != Paper.KEPT:
            _expose(case, flow, source)
            if flow.paper == Paper.FORGED:
                continue
        source.sent += flow.quantity
        flow.next_in, target.first_in = target.first_in, index
        flow.next_out, source.first_out = source.first_out, index
        tipped = flow.way == Way.MIX
        source.spoils += tipped * (flow.quantity + target.received)
        target.total += tipped * flow.quantity
        target.inputs += not tipped
    for stock in stocks:
        rest = max(stock.total - stock.sent, 0)
        stock.held = rest if stock.counted == NONE else stock.counted
        stock.unlocated = max(rest - stock.counted, 0) if stock.counted != NONE else 0 if stock.traced else rest


@inner
def _expose(case: Record, flow: Record, source: Record) -> None:
    tactic = Tactic.DELETE if flow.way == Way.SHIP else Tactic.MIX if flow.way == Way.MIX else Tactic.RELABEL
    tactic = Tactic.DECOY if flow.paper == Paper.FORGED else tactic
    case.exposed[tactic] += 1
    if source.torn and not (source.marks[tactic] or source.covered):
        case.exposed[Tactic.DELETE] += 1
        source.covered = True


@inner
def _find_twins(book: Notebook) -> None:
    """Tie each stock from nowhere to its lot's maker or, failing that, to the first such stock of its lot.

    One that had anything mixed into it will not do, since the tie could then close a loop.
    """
    stocks = book.stocks[: book.case.stocks]
    orphans, once, twice = 0, 0, 0
    for index in range(len(stocks)):
        book.queue[orphans], bit = index, _bit(stocks[index])
        orphans += (stocks[index].inputs == 0) & (not stocks[index].made_here)
        once, twice = once | bit, twice | (once & bit)
    for index in book.queue[:orphans]:
        stock, maker, twin = stocks[index], NONE, NONE
        if not twice & _bit(stock):
            continue
        for candidate in range(len(stocks) - 1, -1, -1):
            other = stocks[candidate]
            same = other.lot == stock.lot
            maker = candidate if same & other.made_here else maker
            twin = candidate if same & (other.first_in == NONE) else twin
        twin = twin if maker == NONE else maker
        if twin != NONE and twin != index:
            stock.twin, stock.next_twin, stocks[twin].first_twin = twin, stocks[twin].first_twin, index


@inner
def _bit(stock: Record) -> int:
    """A hash of the lot, to pass over most lots that are known at one site alone."""
    bit: int = 1 << (stock.lot & 63)
    return bit


@inner
def _index_routes(book: Notebook) -> None:
    for site in book.sites:
        site.first_route = book.case.routes
    for index in range(book.case.routes - 1, -1, -1):
        book.sites[book.routes[index].sender].first_route = index


@inner
def _find_leads(book: Notebook) -> None:
    """Share out what may have left a site unrecorded among the sites that could have received it."""
    sites, stocks, routes = book.sites, book.stocks[: book.case.stocks], book.routes[: book.case.routes]
    for site in sites:
        site.lead, site.hint, site.scratch = 0, 0, 0
    lot = 0
    for index in book.suspects[: book.case.suspects]:
        stock = stocks[index]
        lost, maybe_lost = shortfall(stock), at_risk(stock, Tactic.DELETE)
        if lost + maybe_lost == 0:
            continue
        if stock.lot != lot:
            lot = stock.lot
            for other in stocks:
                sites[other.site].scratch = lot if other.lot == lot else sites[other.site].scratch
        first = end = sites[stock.site].first_route
        candidates = 0
        while end < len(routes) and routes[end].sender == stock.site:
            candidates += _may_hold(sites[routes[end].receiver], stock)
            end += 1
        for route in routes[first:end]:
            site = sites[route.receiver]
            part = _may_hold(site, stock) / max(candidates, 1)
            site.lead += part * lost
            site.hint += part * maybe_lost


@inner
def _may_hold(site: Record, stock: Record) -> bool:
    """Whether more of a stock's lot could lie unseen at a site. `scratch` names a lot that is known there."""
    return bool((not site.inspected) & (site.scratch != stock.lot))
