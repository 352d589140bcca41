"""The investigator's rules: what each inquiry copies from the truth into the notebook."""

from enum import IntEnum

from rt_core.arrays import Floats, Ints, Record
from rt_core.games.recall.deduce import deduce, weigh
from rt_core.games.recall.state import NONE, TACTICS, Inquiry, Notebook, Paper, Truth, Way, book_of, world_of
from rt_core.kernels import inner, kernel


class Term(IntEnum):
    """The dense rewards."""

    INSPECTION = 0
    TRACE = 1
    QUARANTINE = 2
    NOTIFICATION = 3


@kernel
def open_cases(truth: Truth, notebook: Notebook) -> None:
    for b in range(len(truth.plot)):
        world, book = world_of(truth, b), book_of(notebook, b)
        for site in range(len(world.sites)):
            book.sites[site].kind = world.sites[site].kind
        world.stocks[world.plot.notice].shown = True
        _write_down(world, book)


@kernel
def inquire(truth: Truth, notebook: Notebook, rows: Ints, actions: Ints, points: Floats) -> None:
    """The masks allow each inquiry once, so no dense reward can be earned twice."""
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), book_of(notebook, rows[i])
        verb, entity = actions[i, 0], actions[i, 1]
        entry = entity - len(book.sites)
        if verb == Inquiry.INSPECT:
            _inspect(world, book, entity)
            points[rows[i], Term.INSPECTION] += 0.08 + 0.12 * (_write_down(world, book) / world.plot.bad)
        elif verb == Inquiry.TRACE:
            _trace(world, book, book.stocks[entry].lot)
            points[rows[i], Term.TRACE] += 0.12 + 0.13 * (_write_down(world, book) / world.plot.bad)
        else:
            book.stocks[entry].tested = world.stocks[world.entries[entry]].share
            weigh(book)


@inner
def _inspect(world: Truth, book: Notebook, index: int) -> None:
    """Show a site's stock, all that was really done there, unrecorded arrivals, and its routes out."""
    site = world.sites[index]
    book.sites[index].inspected = True
    for route in world.routes[site.first_route : site.first_route + site.routes]:
        route.hidden = False
    here = site.first_stock
    while here != NONE:
        stock = world.stocks[here]
        stock.shown = True
        if stock.arrival != NONE and world.flows[stock.arrival].paper == Paper.MISSING:
            _show(world, world.flows[stock.arrival])
        out = stock.first_out
        while out != NONE:
            if world.flows[out].way != Way.SHIP:
                _show(world, world.flows[out])
            out = world.flows[out].next_out
        here = stock.next_here


@inner
def _trace(world: Truth, book: Notebook, lot: int) -> None:
    """Follow the records up and down from every known stock of a lot, as far as the next lot code."""
    waiting = 0
    for entry in range(book.case.stocks):
        if book.stocks[entry].lot == lot:
            waiting = _reach(world, world.entries[entry], waiting)
    while waiting:
        waiting -= 1
        stock = world.stocks[world.queue[waiting]]
        if stock.arrival != NONE and world.flows[stock.arrival].paper != Paper.MISSING:
            waiting = _reach(world, world.flows[stock.arrival].source, waiting)
        out = stock.first_out
        while out != NONE:
            flow = world.flows[out]
            if flow.way == Way.SHIP and flow.paper != Paper.MISSING:
                waiting = _reach(world, flow.target, waiting)
            out = flow.next_out
    for flow in world.flows[: world.plot.flows]:
        touched = world.stocks[flow.source].traced | world.stocks[flow.target].traced
        if touched & (flow.paper != Paper.MISSING) & (not flow.shown):
            _show(world, flow)


@inner
def _reach(world: Truth, index: int, waiting: int) -> int:
    if world.stocks[index].traced:
        return waiting
    world.stocks[index].traced, world.queue[waiting] = True, index
    return waiting + 1


@inner
def _show(world: Truth, flow: Record) -> None:
    flow.shown = True
    world.stocks[flow.source].shown, world.stocks[flow.target].shown = True, True
    if flow.way == Way.SHIP:
        world.routes[flow.route].hidden = False


@inner
def _write_down(world: Truth, book: Notebook) -> float:
    """Bring the notebook up to date, and return the contaminated quantity that is newly in it.

    Everything is sorted by what the investigator can see. The truth's own order would give away
    the adversary's additions, which come last.
    """
    found = _write_stocks(world, book)
    _write_flows(world, book)
    count = 0
    for route in world.routes[: world.plot.routes]:
        # A hidden route is written too, to be overwritten or wiped: a branch here is never predicted.
        book.routes[count].sender, book.routes[count].receiver = route.sender, route.receiver
        count += not route.hidden
    if count < world.plot.routes:
        book.routes[count].sender, book.routes[count].receiver = 0, 0
    book.case.routes = count
    deduce(book)
    return found


@inner
def _write_stocks(world: Truth, book: Notebook) -> float:
    old, entries, found = book.case.stocks, world.entries, 0.0
    for index in range(world.plot.stocks):
        stock = world.stocks[index]
        if stock.shown & (stock.entry == NONE):
            at = book.case.stocks
            while at > old and _stock_key(world.stocks[entries[at - 1]]) > _stock_key(stock):
                entries[at] = entries[at - 1]
                at -= 1
            entries[at] = index
            book.case.stocks += 1
            found += stock.share * stock.on_hand
    for entry in range(book.case.stocks):
        stock, known = world.stocks[entries[entry]], book.stocks[entry]
        known.traced = stock.traced
        known.counted = stock.on_hand if book.sites[stock.site].inspected else NONE
        if entry >= old:
            stock.entry, known.lot, known.site = entry, stock.lot, stock.site
            known.made_here, known.received, known.tested = stock.made_here, stock.received, NONE
        # The notice is written before the adversary moves, and says nothing of marks.
        if entry >= old if entry else stock.traced or known.counted != NONE:
            for tactic in range(TACTICS):
                known.marks[tactic] = stock.marks[tactic]
    return found


@inner
def _stock_key(stock: Record) -> int:
    key: int = stock.site * 100_000 + stock.lot
    return key


@inner
def _write_flows(world: Truth, book: Notebook) -> None:
    """Insert new flows in order. One that was tampered with is written again, in case it has been exposed."""
    for flow in world.flows[: world.plot.flows]:
        if flow.shown & ((not flow.written) | (flow.paper != Paper.KEPT)):
            source, target = world.stocks[flow.source].entry, world.stocks[flow.target].entry
            at = book.case.flows
            while at and (book.flows[at - 1].source, book.flows[at - 1].target) > (source, target):
                if not flow.written:
                    book.flows[at] = book.flows[at - 1]
                at -= 1
            known = book.flows[at - flow.written]
            known.source, known.target, known.way, known.quantity = source, target, flow.way, flow.quantity
            checked = book.sites[book.stocks[target].site].inspected
            known.paper = flow.paper if checked else Paper.KEPT.value
            book.case.flows += not flow.written
            flow.written = True
