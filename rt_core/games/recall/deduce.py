"""What follows from a notebook's facts: the books' balance, the likely source, and what it reached.

The expert and the tensor view both start from here, so neither knows more than the other.
"""

from rt_core.arrays import Record
from rt_core.games.recall.state import NONE, TACTICS, Notebook, Paper, Tactic, Way, book_of
from rt_core.kernels import inner, kernel

LAB_TOLERANCE = 0.005
MISFIT = 0.002
"""How far a source's odds fall when a test contradicts it. An unseen mix may yet explain the result."""


@kernel
def deduce_all(notebook: Notebook) -> None:
    for b in range(len(notebook.case)):
        deduce(book_of(notebook, b))


@inner
def deduce(book: Notebook) -> None:
    _balance(book)
    _find_twins(book)
    _order(book)
    weigh(book)


@inner
def weigh(book: Notebook) -> None:
    """The part of `deduce` that a test's result can change."""
    _weigh_sources(book)
    _find_leads(book)
    book.case.bad = 1
    for stock in book.stocks[: book.case.stocks]:
        book.case.bad += stock.share * max(stock.held, stock.total - stock.sent)


@inner
def is_open(stock: Record, tactic: int) -> bool:
    """Whether a stock bears the tactic's mark, its books fit the tactic, and nobody has checked them."""
    fits = (stock.held > 0) & ((tactic != Tactic.RELABEL) | (stock.sent == 0))
    fits = stock.spoils > 0 if tactic == Tactic.DECOY else fits
    return bool(fits & (stock.marks[tactic] > 0) & (stock.counted == NONE))


@inner
def at_risk(stock: Record, tactic: int) -> float:
    """The contaminated quantity that is not where the books say, if an open mark is real."""
    quantity: float = stock.suspicion * stock.spoils if tactic == Tactic.DECOY else stock.share * stock.held
    return quantity if is_open(stock, tactic) else 0.0


@inner
def share_if_bad(stock: Record) -> float:
    """The best guess at a stock's contaminated share, given that it has one."""
    share: float = stock.likely if stock.likely > 0 or stock.suspicion == 0 else stock.share / stock.suspicion
    return share


@inner
def shortfall(stock: Record) -> float:
    """The contaminated quantity that is known to have left without a record."""
    quantity: float = stock.share * stock.unlocated
    return quantity if stock.traced & (stock.counted != NONE) else 0.0


@inner
def _balance(book: Notebook) -> None:
    case, stocks = book.case, book.stocks[: book.case.stocks]
    case.scale = max(stocks[0].received, 1)
    for tactic in range(TACTICS):
        case.exposed[tactic] = 0
    for stock in stocks:
        stock.total, stock.sent, stock.spoils, stock.inputs, stock.first_in = stock.received, 0, 0, 0, NONE
    for index in range(case.flows):
        flow = book.flows[index]
        if flow.paper == Paper.FORGED:
            case.exposed[Tactic.DECOY] += 1
            continue
        if flow.paper == Paper.MISSING:
            shipped, mixed = flow.way == Way.SHIP, flow.way == Way.MIX
            case.exposed[Tactic.DELETE if shipped else Tactic.MIX if mixed else Tactic.RELABEL] += 1
        source, target = stocks[flow.source], stocks[flow.target]
        source.sent += flow.quantity
        flow.next_in = target.first_in
        target.first_in = index
        if flow.way == Way.MIX:
            source.spoils += flow.quantity + target.received
            target.total += flow.quantity
        else:
            target.inputs += 1
    for stock in stocks:
        rest = max(stock.total - stock.sent, 0)
        stock.held = rest if stock.counted == NONE else stock.counted
        stock.unlocated = max(rest - stock.counted, 0) if stock.counted != NONE else 0 if stock.traced else rest


@inner
def _find_twins(book: Notebook) -> None:
    """Tie each stock from nowhere to its lot's maker or, failing that, to the first such stock of its lot.

    One that had anything mixed into it will not do, since the tie could then close a loop.
    """
    stocks = book.stocks[: book.case.stocks]
    for index in range(len(stocks)):
        stock, twin = stocks[index], NONE
        if (stock.inputs == 0) & (not stock.made_here):
            maker = NONE
            for candidate in range(len(stocks) - 1, -1, -1):
                other = stocks[candidate]
                same = other.lot == stock.lot
                maker = candidate if same & other.made_here else maker
                twin = candidate if same & (other.first_in == NONE) else twin
            twin = twin if maker == NONE else maker
        stock.twin = NONE if twin == index else twin


@inner
def _order(book: Notebook) -> None:
    """List the stocks in `order`, each after all that it came from. A loop is cut where it is met."""
    stocks = book.stocks[: book.case.stocks]
    for stock in stocks:
        stock.flag = False
    # The last order is nearly right, so most stocks are placed in the first pass.
    for index in range(book.case.ordered, len(stocks)):
        stocks[index].order = index
    book.case.ordered = len(stocks)
    placed, stuck = 0, False
    while placed < len(stocks):
        before = placed
        for place in range(placed, len(stocks)):
            index = stocks[place].order
            stock = stocks[index]
            ready = stock.twin == NONE or stocks[stock.twin].flag
            arrival = stock.first_in
            while arrival != NONE:
                ready &= stocks[book.flows[arrival].source].flag
                arrival = book.flows[arrival].next_in
            if ready or stuck:
                stocks[place].order = stocks[placed].order
                stocks[placed].order, stock.flag, stuck = index, True, False
                placed += 1
        stuck = placed == before


@inner
def _weigh_sources(book: Notebook) -> None:
    """Bayes' rule over the possible sources: the noticed lot, and the earliest known stocks behind it."""
    stocks = book.stocks[: book.case.stocks]
    tops = _flag_tops(book)
    for stock in stocks:
        stock.origin, stock.suspicion, stock.share, stock.variance = 0, 0, 0, 0
        stock.likely, stock.unmixed, stock.doubtful = 0, 0, False
    evidence, best, last = 0.0, 0, 0
    for index in range(len(stocks)):
        if index and not stocks[index].flag:
            continue
        prior = book.case.upstream / tops if index else max(1 - book.case.upstream, MISFIT)
        weight = prior * _suppose(book, index)
        stocks[index].origin, last = weight, index
        evidence += weight
        if weight > stocks[best].origin:
            best = index
        for stock in stocks:
            stock.suspicion += weight * (stock.likely > 0)
            stock.share += weight * stock.likely
            stock.variance += weight * stock.likely**2
    for stock in stocks:
        stock.origin /= evidence
        stock.suspicion /= evidence
        stock.share /= evidence
        stock.variance = max(stock.variance / evidence - stock.share**2, 0)
    if best != last:
        _suppose(book, best)


@inner
def _flag_tops(book: Notebook) -> int:
    stocks, tops = book.stocks[: book.case.stocks], 0
    for stock in stocks:
        stock.flag = False
    stocks[0].flag = book.case.upstream > 0
    for place in range(len(stocks) - 1, -1, -1):
        stock = stocks[stocks[place].order]
        if not stock.flag:
            continue
        if stock.twin != NONE:
            stocks[stock.twin].flag = True
        arrival = stock.first_in
        while arrival != NONE:
            stocks[book.flows[arrival].source].flag |= book.flows[arrival].way != Way.MIX
            arrival = book.flows[arrival].next_in
    stocks[0].flag = False
    for stock in stocks:
        stock.flag &= not stock.inputs and stock.twin == NONE
        tops += stock.flag
    return tops


@inner
def _suppose(book: Notebook, source: int) -> float:
    """Spread contamination from one source into `likely`, and return how well that fits the tests."""
    stocks, fit, misfits = book.stocks[: book.case.stocks], 1.0, 0
    for placed in stocks:
        stock = stocks[placed.order]
        arrived, doubted, mixed, doubtful = 0.0, 0.0, 0.0, False
        arrival = stock.first_in
        while arrival != NONE:
            flow = book.flows[arrival]
            giver = stocks[flow.source]
            if flow.way != Way.MIX:
                arrived += flow.quantity * giver.likely
                doubted += flow.quantity * giver.likely * giver.doubtful
            elif giver.likely > 0:
                mixed, doubtful = 1.0, giver.doubtful or is_open(giver, Tactic.DECOY)
            arrival = flow.next_in
        if placed.order == source:
            arrived = stock.received
        elif stock.twin != NONE:
            arrived = stock.received * stocks[stock.twin].unmixed
        stock.unmixed = arrived / max(stock.received, 1)
        stock.likely = max(stock.unmixed, mixed)
        stock.doubtful = doubted > 0 if arrived else doubtful
        if stock.tested != NONE:
            # The cap keeps the weights within single precision.
            if abs(stock.tested - stock.likely) > LAB_TOLERANCE and misfits < 10:
                fit, misfits = fit * MISFIT, misfits + 1
            stock.likely, stock.doubtful = stock.tested, False
    return fit


@inner
def _find_leads(book: Notebook) -> None:
    """Share out what may have left a site unrecorded among the sites that could have received it."""
    sites, stocks, routes = book.sites, book.stocks[: book.case.stocks], book.routes[: book.case.routes]
    for site in sites:
        site.lead, site.hint, site.scratch, site.first_route = 0, 0, 0, len(routes)
    for index in range(len(routes) - 1, -1, -1):
        sites[routes[index].sender].first_route = index
    for stock in stocks:
        lost, maybe_lost = shortfall(stock), at_risk(stock, Tactic.DELETE)
        if lost + maybe_lost == 0:
            continue
        for other in stocks:
            site = sites[other.site]
            site.scratch = stock.lot if other.lot == stock.lot else site.scratch
        first = end = sites[stock.site].first_route
        candidates = 0
        while end < len(routes) and routes[end].sender == stock.site:
            candidates += _may_hold(sites[routes[end].receiver], stock)
            end += 1
        for route in routes[first:end]:
            site = sites[route.receiver]
            if _may_hold(site, stock):
                site.lead += lost / candidates
                site.hint += maybe_lost / candidates


@inner
def _may_hold(site: Record, stock: Record) -> bool:
    """Whether more of a stock's lot could lie unseen at a site. `scratch` names a lot that is known there."""
    return bool((not site.inspected) & (site.scratch != stock.lot))
