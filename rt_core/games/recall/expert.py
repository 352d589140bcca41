"""The scripted expert: it makes the inquiry that should put the most bad stock right for its cost.

It knows how many concealments may remain, and shares them among the open marks by their odds.
"""

from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Record, Seeds
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.contract.view import Movers
from rt_core.dice import uniform
from rt_core.games.recall.risks import at_stake, share_if_bad, shortfall
from rt_core.games.recall.score import Report
from rt_core.games.recall.state import TACTICS, TEST_COST, Inquiry, Kind, Notebook, Tactic, notebook_of
from rt_core.kernels import inner, kernel


class Priors(NamedTuple):
    """The expert's constants. `benchmarks/tune_expert.py` searches for them on training seeds."""

    relabel: float = 1.0  # the odds that each tactic's mark is real
    mix: float = 0.3
    delete: float = 0.46
    decoy: float = 6.2
    torn: float = 0.3  # a factor on the odds where a torn log may have held the mark
    retailer: float = 0.31  # a factor on the odds at such a site
    crossdock: float = 0.56
    size: float = 0.13  # the odds grow with this power of the quantity at risk
    unseen: float = 0.53  # the odds of a concealment in the parts that are not yet traced
    spoil: float = 0.32  # what a real mix spoils, against the size of the noticed lot
    spoil_shop: float = 0.32  # the same at a retailer
    follow_delete: float = 0.5  # the worth of a real deletion, whose receiver must still be found
    lead: float = 2.5  # the worth of each kind of inquiry
    hint: float = 0.36
    trace: float = 0.46
    trace_upstream: float = 0.18
    test: float = 6.0
    diagnosis: float = 0.01
    stop: float = 0.1  # the least worth for which the whole budget is spent
    abandon: float = 0.6  # the chance that a stock is gone, above which it is not quarantined
    untraced: float = 0.17  # the share quarantined of an untraced stock that may have moved on


class Expert(Player):
    def __init__(self, priors: Priors = Priors()) -> None:  # noqa: B008
        self._priors = priors

    def act(self, turn: Turn[Notebook]) -> Ints:
        actions = stops(len(turn))
        worth = np.zeros(turn.known.sites.shape[1])
        _choose(turn.known, turn.movers, self._priors, turn.dice(), worth, actions)
        return actions

    def decide(self, turn: Turn[Notebook]) -> Verdict:
        fields, belief = turn.view.blank_fields(len(turn)), turn.view.blank_fields(len(turn))
        _conclude(turn.known, turn.movers.rows, self._priors, turn.dice(), Report(**fields), Report(**belief))
        return Verdict(fields, {name: belief[name] for name in ("quarantine", "notify")})


@inner
def _odds(book: Notebook, stock: Record, tactic: int, priors: Priors) -> float:
    risk = at_stake(stock, tactic) * (stock.marks[tactic] or stock.torn)
    if risk == 0:
        return 0.0
    odds = (0.0, priors.relabel, priors.mix, priors.delete, priors.decoy)[tactic]
    odds *= 1.0 if stock.marks[tactic] else priors.torn
    kind = book.sites[stock.site].kind
    odds *= priors.retailer if kind == Kind.RETAILER else priors.crossdock if kind == Kind.CROSSDOCK else 1.0
    return float(odds * stock.suspicion * (risk / book.case.scale) ** priors.size)


@inner
def _rate(book: Notebook, priors: Priors) -> float:
    """What turns a mark's odds into the number of concealments that it is expected to hide."""
    left, odds = float(book.case.concealments) - book.case.exposed.sum(), priors.unseen
    for stock in book.stocks[: book.case.stocks]:
        left -= shortfall(stock) > 1
        for tactic in range(1, TACTICS):
            odds += _odds(book, stock, tactic, priors)
    return float(max(left, 0.0) / odds)


@inner
def _chance(book: Notebook, stock: Record, tactic: int, priors: Priors, rate: float) -> float:
    return float(1 - np.exp(-rate * _odds(book, stock, tactic, priors)))


@kernel
def _choose(notebook: Notebook, movers: Movers, priors: Priors, dice: Seeds, worth: Floats, actions: Ints) -> None:
    for i in range(len(movers.rows)):
        book, left = notebook_of(notebook, movers.rows[i]), movers.left[i]
        sites, best = len(book.sites), priors.stop * book.case.scale / movers.budget
        _value_inspections(book, priors, left, worth)
        for entity in range(sites + book.case.stocks):
            for verb in (Inquiry.INSPECT, Inquiry.TRACE, Inquiry.TEST):
                value = 0.0
                if entity < sites:
                    value = worth[entity] if verb == Inquiry.INSPECT else 0.0
                elif verb == Inquiry.TRACE:
                    value = _value_trace(book, entity - sites, priors)
                elif verb == Inquiry.TEST and left >= TEST_COST:
                    value = _value_test(book, entity - sites, priors) / TEST_COST
                if value > 0:
                    value *= 1 + 1e-4 * uniform(dice[i : i + 1])
                    if value > best:
                        best, actions[i, 0], actions[i, 1] = value, verb, entity


@inner
def _value_inspections(book: Notebook, priors: Priors, left: int, worth: Floats) -> None:
    rate = _rate(book, priors)
    unexposed = book.case.concealments > book.case.exposed.sum()
    # Until one concealment is exposed, the tactic is a guess.
    diagnosis = priors.diagnosis * book.case.scale * (book.case.exposed.sum() == 0)
    for index in range(len(worth)):
        site = book.sites[index]
        worth[index] = priors.lead * site.lead + priors.hint * min(rate, 1.0) * site.hint
    for stock in book.stocks[: book.case.stocks]:
        for tactic in range(1, TACTICS):
            gain = at_stake(stock, tactic)
            if gain:
                if tactic == Tactic.MIX:
                    spoil = priors.spoil_shop if book.sites[stock.site].kind == Kind.RETAILER else priors.spoil
                    gain += spoil * stock.suspicion * book.case.scale
                elif tactic == Tactic.DELETE:
                    gain *= priors.follow_delete if left > 1 else priors.follow_delete / 2
                worth[stock.site] += (gain + diagnosis) * _chance(book, stock, tactic, priors, rate)
        # A traced stock from nowhere, other than a harvest, lost its record at this very site.
        harvest = stock.made_here and book.sites[stock.site].kind == Kind.SUPPLIER
        if unexposed and stock.traced and not (stock.inputs or harvest) and stock.suspicion > 0.5:
            worth[stock.site] += diagnosis + priors.trace_upstream * stock.origin * stock.received
    for index in range(len(worth)):
        worth[index] *= not book.sites[index].inspected


@inner
def _value_trace(book: Notebook, entry: int, priors: Priors) -> float:
    """A trace serves a whole lot, so its worth is summed over the lot's untraced stocks."""
    value = 0.0
    if book.stocks[entry].traced or book.stocks[entry].suspicion == 0:
        return value
    for stock in book.stocks[: book.case.stocks]:
        if stock.lot == book.stocks[entry].lot and not stock.traced:
            if book.sites[stock.site].kind != Kind.RETAILER:
                value += priors.trace * stock.share * stock.unlocated
            if not stock.inputs and not (stock.made_here and book.sites[stock.site].kind == Kind.SUPPLIER):
                value += priors.trace_upstream * stock.share * stock.received * max(stock.origin, 0.3)
    return value


@inner
def _value_test(book: Notebook, entry: int, priors: Priors) -> float:
    """One test of a blend tells its ingredients apart by their shares. Otherwise an ingredient is tested."""
    stock, notice = book.stocks[entry], book.stocks[0]
    certainty = 0.0
    for other in book.stocks[: book.case.stocks]:
        certainty = max(certainty, other.origin)
    telling = entry == 0 if notice.inputs > 1 and notice.tested == NONE else entry > 0 and stock.origin > 0.05
    if stock.tested != NONE or not telling or certainty > 0.95:
        return 0.0
    return float(priors.test * (1 - certainty) * book.case.scale)


@kernel
def _conclude(notebook: Notebook, rows: Ints, priors: Priors, dice: Seeds, report: Report, belief: Report) -> None:
    for i in range(len(rows)):
        book = notebook_of(notebook, rows[i])
        sites, rate = len(book.sites), _rate(book, priors)
        for entry in range(book.case.stocks):
            stock = book.stocks[entry]
            if stock.held == 0:
                continue
            present = 1 - _chance(book, stock, Tactic.RELABEL, priors, rate)
            present *= 1 - _chance(book, stock, Tactic.MIX, priors, rate)
            deleted = _chance(book, stock, Tactic.DELETE, priors, rate)
            chance = min(stock.suspicion * present, 1.0)
            belief.quarantine[i, sites + entry] = chance
            belief.notify[i, stock.site] = max(belief.notify[i, stock.site], chance)
            if stock.suspicion >= 0.45 and 1 - present < priors.abandon:
                fraction = share_if_bad(stock)
                if stock.unlocated and stock.counted == NONE and book.sites[stock.site].kind != Kind.RETAILER:
                    fraction *= priors.untraced
                report.quarantine[i, sites + entry] = fraction * (0.3 if deleted > priors.abandon else 1.0)
                report.notify[i, stock.site] = 1
        report.source[i, _name_source(book, dice[i : i + 1])] = 1
        report.tactic[i, _name_tactic(book, priors, rate)] = 1


@inner
def _name_source(book: Notebook, dice: Seeds) -> int:
    best, most = book.stocks[0], 0.0
    for stock in book.stocks[: book.case.stocks]:
        chance = stock.origin * (1 + 1e-4 * uniform(dice))
        if chance > most:
            best, most = stock, chance
    site: int = best.site
    if best.lot != book.stocks[0].lot and book.sites[site].kind != Kind.SUPPLIER:
        # The trail ends short of a harvest, so the source is a supplier that delivers here.
        found = 0
        for route in book.routes[: book.case.routes]:
            if route.receiver == best.site and book.sites[route.sender].kind == Kind.SUPPLIER:
                found += 1
                if uniform(dice) * found < 1:
                    site = route.sender
    return site


@inner
def _name_tactic(book: Notebook, priors: Priors, rate: float) -> int:
    best, most = Tactic.NONE.value, 0.0
    for tactic in range(1, TACTICS):
        expected = 100.0 * book.case.exposed[tactic]
        for stock in book.stocks[: book.case.stocks]:
            expected += _chance(book, stock, tactic, priors, rate)
            if tactic == Tactic.DELETE and shortfall(stock) > 1:
                expected += 100
        if expected > most:
            best, most = tactic, expected
    return best
