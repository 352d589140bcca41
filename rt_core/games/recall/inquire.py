"""The investigator's rules: what each inquiry copies from the truth into the notebook."""

from enum import IntEnum

from rt_core.arrays import NONE, Floats, Ints, Record
from rt_core.games.recall.deduce import deduce, weigh
from rt_core.games.recall.state import TACTICS, Inquiry, Notebook, Paper, Truth, Way, notebook_of, world_of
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
        world, book = world_of(truth, b), notebook_of(notebook, b)
        for site in range(len(world.sites)):
            book.sites[site].kind = world.sites[site].kind
        _show_stock(world, world.plot.notice)
        _write_down(world, book, 0)


@kernel
def inquire(truth: Truth, notebook: Notebook, rows: Ints, actions: Ints, points: Floats) -> None:
    """The masks allow each inquiry once, so no dense reward can be earned twice."""
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        verb, entity = actions[i, 0], actions[i, 1]
        entry = entity - len(book.sites)
        if verb == Inquiry.INSPECT:
            found = _write_down(world, book, _inspect(world, book, entity))
            points[rows[i], Term.INSPECTION] += 0.08 + 0.12 * found
        elif verb == Inquiry.TRACE:
            found = _write_down(world, book, _trace(world, book, book.stocks[entry].lot))
            points[rows[i], Term.TRACE] += 0.12 + 0.13 * found
        else:
            stock = book.stocks[entry]
            stock.tested = world.stocks[world.entries[entry]].share
            if stock.suspect or stock.tested > 0:
                weigh(book)


@inner
def _inspect(world: Truth, book: Notebook, index: int) -> int:
    """Show a site's stock, all that was really done there, unrecorded arrivals, and its routes out.

    Like `_trace`, it queues the stocks that it has examined, and counts them.
    """
    site = world.sites[index]
    book.sites[index].inspected = True
    for route in world.routes[site.first_route : site.first_route + site.routes]:
        route.hidden = False
    here, examined = site.first_stock, 0
    while here >= 0:
        stock = world.stocks[here]
        _show_stock(world, here)
        arrival = stock.first_in
        while arrival >= 0:
            flow = world.flows[arrival]
            if (flow.paper != Paper.KEPT) | ((flow.way != Way.SHIP) & (not flow.shown)):
                _show_flow(world, arrival)
            arrival = flow.next_in
        world.queue[examined] = here
        here, examined = stock.next_here, examined + 1
    return examined


@inner
def _trace(world: Truth, book: Notebook, lot: int) -> int:
    """Follow the records up and down from every known stock of a lot, as far as the next lot code."""
    reached, done = 0, 0
    for entry in range(book.case.stocks):
        reached = _reach(world, world.entries[entry], book.stocks[entry].lot == lot, reached)
    while done < reached:
        stock = world.stocks[world.queue[done]]
        arrival, out, done = stock.first_in, stock.first_out, done + 1
        while arrival >= 0:
            reached = _follow(world, arrival, world.flows[arrival].source, reached)
            arrival = world.flows[arrival].next_in
        while out >= 0:
            reached = _follow(world, out, world.flows[out].target, reached)
            out = world.flows[out].next_out
    return reached


@inner
def _follow(world: Truth, index: int, far_end: int, reached: int) -> int:
    flow = world.flows[index]
    recorded = flow.paper != Paper.MISSING
    if recorded & (not flow.shown):
        _show_flow(world, index)
    return _reach(world, far_end, recorded & (flow.way == Way.SHIP), reached)


@inner
def _reach(world: Truth, index: int, wanted: bool, reached: int) -> int:
    new = wanted & (not world.stocks[index].traced)
    world.stocks[index].traced |= wanted
    world.queue[reached] = index
    return reached + new


@inner
def _show_stock(world: Truth, index: int) -> None:
    if not world.stocks[index].shown:
        world.stocks[index].shown, world.entries[world.plot.entries] = True, index
        world.plot.entries += 1


@inner
def _show_flow(world: Truth, index: int) -> None:
    flow = world.flows[index]
    flow.shown, world.news[world.plot.news] = True, index
    world.plot.news += 1
    _show_stock(world, flow.source)
    _show_stock(world, flow.target)
    world.routes[flow.route].hidden &= flow.way != Way.SHIP


@inner
def _write_down(world: Truth, book: Notebook, examined: int) -> float:
    """Bring the notebook up to date, and return the share of all bad stock that is newly in it.

    Everything is sorted by what the investigator can see. The truth's own order would give away
    the adversary's additions, which come last.
    """
    found = _write_stocks(world, book)
    for index in world.queue[:examined]:
        stock, known = world.stocks[index], book.stocks[world.stocks[index].entry]
        known.traced = stock.traced
        known.counted = stock.on_hand if book.sites[stock.site].inspected else NONE
        _copy_marks(stock, known)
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
    return float(found / world.plot.bad)


@inner
def _write_stocks(world: Truth, book: Notebook) -> float:
    old, entries, found = book.case.stocks, world.entries, 0.0
    book.case.stocks = world.plot.entries
    for entry in range(old + 1, book.case.stocks):
        index, at = entries[entry], entry
        while at > old and _stock_key(world.stocks[entries[at - 1]]) > _stock_key(world.stocks[index]):
            entries[at] = entries[at - 1]
            at -= 1
        entries[at] = index
    for entry in range(old, book.case.stocks):
        stock, known = world.stocks[entries[entry]], book.stocks[entry]
        stock.entry, known.lot, known.site, known.made_here = entry, stock.lot, stock.site, stock.made_here
        known.received, known.counted, known.tested = stock.received, NONE, NONE
        if entry:  # the notice is written before the adversary moves, and says nothing of marks
            _copy_marks(stock, known)
        found += stock.share * stock.on_hand
    return found


@inner
def _copy_marks(stock: Record, known: Record) -> None:
    for tactic in range(TACTICS):
        known.marks[tactic] = stock.marks[tactic]
    known.torn = stock.torn


@inner
def _stock_key(stock: Record) -> int:
    key: int = stock.site * 100_000 + stock.lot
    return key


@inner
def _write_flows(world: Truth, book: Notebook) -> None:
    """Insert new flows in order. A forgery that has been exposed is written again."""
    for index in world.news[: world.plot.news]:
        flow = world.flows[index]
        source, target = world.stocks[flow.source].entry, world.stocks[flow.target].entry
        at, key = book.case.flows, (source << 16) + target
        while at and (book.flows[at - 1].source << 16) + book.flows[at - 1].target > key:
            if not flow.written:
                book.flows[at] = book.flows[at - 1]
            at -= 1
        known = book.flows[at - flow.written]
        known.source, known.target, known.way, known.quantity = source, target, flow.way, flow.quantity
        known.paper = flow.paper if book.sites[book.stocks[target].site].inspected else Paper.KEPT.value
        book.case.flows += not flow.written
        flow.written = True
    world.plot.news = 0
