"""Bayes' rule over the possible sources: the noticed lot, and the earliest known stocks behind it.

Each source is supposed in turn, over a short list of suspects and of passes between them. Those loops
choose by arithmetic, because a branch on what one stock holds is never predicted.
"""

from numpy import float32

from rt_core.arrays import NONE
from rt_core.games.recall.risks import is_open
from rt_core.games.recall.state import Notebook, Tactic, Way
from rt_core.kernels import inner

LAB_TOLERANCE = 0.005
MISFIT = 0.002
"""How far a source's odds fall when a test contradicts it. An unseen mix may yet explain the result."""
MOST_MISFITS = 10
"""Keeps the weights within single precision."""


@inner
def find_candidates(book: Notebook) -> None:
    """Walk up from the notice, though not through mixes, to the stocks that came from nothing known."""
    stocks, reached, done = book.stocks, int(book.case.upstream > 0), 0
    book.queue[0], stocks[0].behind = 0, True
    while done < reached:
        stock = stocks[book.queue[done]]
        stock.candidate = (stock.inputs == 0) & (stock.twin == NONE)
        if stock.twin >= 0:
            reached = _climb(book, stock.twin, reached)
        arrival, done = stock.first_in, done + 1
        while arrival >= 0:
            if book.flows[arrival].way != Way.MIX:
                reached = _climb(book, book.flows[arrival].source, reached)
            arrival = book.flows[arrival].next_in
    stocks[0].candidate = True


@inner
def _climb(book: Notebook, index: int, reached: int) -> int:
    if book.stocks[index].behind:
        return reached
    book.stocks[index].behind, book.queue[reached] = True, index
    return reached + 1


@inner
def weigh_sources(book: Notebook) -> None:
    ingredients = _list_suspects(book) - 1
    _list_passes(book)
    stocks, suspects = book.stocks, book.suspects[: book.case.suspects]
    evidence, best = float32(0), float32(0)
    for source in suspects:
        if not stocks[source].candidate:
            continue
        prior = book.case.upstream / ingredients if source else max(1 - book.case.upstream, MISFIT)
        weight = stocks[source].origin = float32(prior * _suppose(book, source))
        for index in suspects:
            stock = stocks[index]
            stock.suspicion += weight * (stock.supposed > 0)
            stock.share += weight * stock.supposed
            stock.variance += weight * stock.supposed * stock.supposed
        if weight > best:
            for index in suspects:
                stock = stocks[index]
                stock.likely, stock.doubtful = stock.supposed, (stock.supposed > 0) & (not stock.sure)
        evidence, best = evidence + weight, max(best, weight)
    for index in suspects:
        stock = stocks[index]
        stock.origin /= evidence
        stock.suspicion /= evidence
        stock.share /= evidence
        stock.variance = max(stock.variance / evidence - stock.share * stock.share, float32(0))


@inner
def _list_suspects(book: Notebook) -> int:
    """Clear the last weighing, list all that a candidate or a bad test reaches, and count the candidates."""
    stocks, count, done, candidates = book.stocks, 0, 0, 0
    for index in range(book.case.stocks):
        stock = stocks[index]
        stock.origin, stock.suspicion, stock.share, stock.variance, stock.likely = 0, 0, 0, 0, 0
        stock.doubtful, stock.waits, stock.suspect = False, 0, stock.candidate | (stock.tested > 0)
        book.suspects[count] = index
        count, candidates = count + stock.suspect, candidates + stock.candidate
    while done < count:
        stock = stocks[book.suspects[done]]
        out, twin, done = stock.first_out, stock.first_twin, done + 1
        while out >= 0:
            count = _implicate(book, book.flows[out].target, count)
            out = book.flows[out].next_out
        while twin >= 0:
            count = _implicate(book, twin, count)
            twin = stocks[twin].next_twin
    book.case.suspects = count
    return candidates


@inner
def _implicate(book: Notebook, index: int, count: int) -> int:
    stock, new = book.stocks[index], not book.stocks[index].suspect
    book.suspects[count], stock.suspect = index, True
    stock.waits += 1
    return count + new


@inner
def _list_passes(book: Notebook) -> None:
    """A stock passes contamination on once all that leads to it has. A loop is cut at its first suspect."""
    stocks, suspects, ready, cut = book.stocks, book.suspects[: book.case.suspects], 0, 0
    book.case.passes = 0
    for index in suspects:
        book.queue[ready] = index
        ready += stocks[index].waits == 0
    for done in range(len(suspects)):
        while done == ready:
            if stocks[suspects[cut]].waits > 0:
                book.queue[ready], stocks[suspects[cut]].waits, ready = suspects[cut], 0, ready + 1
            cut += 1
        giver = book.queue[done]
        out, twin = stocks[giver].first_out, stocks[giver].first_twin
        while out >= 0:
            flow = book.flows[out]
            ready = _add_pass(book, giver, flow.target, flow.quantity, flow.way, ready)
            out = flow.next_out
        while twin >= 0:
            ready = _add_pass(book, giver, twin, stocks[twin].received, NONE, ready)
            twin = stocks[twin].next_twin


@inner
def _add_pass(book: Notebook, giver: int, taker: int, quantity: int, way: int, ready: int) -> int:
    added, stock = book.passes[book.case.passes], book.stocks[taker]
    added.giver, added.taker, added.tipped, added.twins = giver, taker, way == Way.MIX, way == NONE
    added.part = float32(quantity * (way != Way.MIX)) / float32(max(stock.received, 1))
    book.case.passes += 1
    book.queue[ready] = taker
    stock.waits -= 1
    return int(ready + (stock.waits == 0))


@inner
def _suppose(book: Notebook, source: int) -> float:
    """Spread contamination from one source into `supposed`, and return how well that fits the tests."""
    stocks, suspects = book.stocks, book.suspects[: book.case.suspects]
    for index in suspects:
        stock = stocks[index]
        stock.unmixed = stock.expected = float32(index == source)
        stock.supposed = stock.expected if stock.tested == NONE else stock.tested
        stock.sure = (index == source) | (stock.tested != NONE)
    for way in book.passes[: book.case.passes]:
        giver, taker = stocks[way.giver], stocks[way.taker]
        carried = giver.unmixed if way.twins else giver.supposed
        taker.unmixed = min(taker.unmixed + way.part * carried, float32(1))
        taker.expected = max(taker.expected, taker.unmixed, float32(way.tipped & (carried > 0)))
        taker.supposed = taker.expected if taker.tested == NONE else taker.tested
        taker.sure |= giver.sure & (carried > 0) & (not (way.tipped and is_open(giver, Tactic.DECOY)))
    misfits = 0
    for index in suspects:
        misfits += abs(stocks[index].supposed - stocks[index].expected) > LAB_TOLERANCE
    return float(MISFIT ** min(misfits, MOST_MISFITS))
