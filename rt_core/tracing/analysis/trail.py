"""The stocks that a lot has reached, and what the records say of each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import product
from typing import TypedDict

import numpy as np

from rt_core.arrays import NONE, Bools, Ints
from rt_core.tracing.analysis.books import Books, flags
from rt_core.tracing.analysis.lookalikes import Lookalike, find_lookalikes
from rt_core.tracing.analysis.search import Search, find_lots
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.entries import UNDATED, UNKNOWN, Deed, has_both_ends
from rt_core.tracing.ledger import Ledger, Source

MOST_NAMED = 20


class Amount(TypedDict):
    """In one unit. None stands for what the records leave open."""

    unit: str
    came: float | None
    went: float | None
    held: float | None


class Stock(TypedDict):
    lot: str
    site: str
    site_id: str
    since: str | None
    quantities: list[Amount]
    containers: list[str]
    records: list[str]


@dataclass(frozen=True)
class Trail:
    books: Books
    starts: Ints
    """The lots that were asked for."""
    reached: Ints
    """Stocks, the nearest first."""
    back: bool

    @cached_property
    def site_names(self) -> list[str]:
        return self.books.ledger.site_names()

    @property
    def lots(self) -> list[str]:
        return sorted(map(self.books.ledger.lots.names.__getitem__, np.unique(self.books.lot[self.reached]).tolist()))

    @property
    def sites(self) -> list[str]:
        sites = np.unique(self.books.site[self.reached]).tolist()
        return sorted(self.site_names[site] for site in sites if site != UNKNOWN)

    @property
    def sources(self) -> list[Source]:
        return self.books.ledger.sources

    @property
    def notes(self) -> list[str]:
        ledger = self.books.ledger
        codes = {ledger.lots.codes[lot] for lot in self.starts.tolist()}
        if len(self.starts) == 1 or len(codes) > 1:
            return ledger.notes
        names = "; ".join(sorted(ledger.lots.names[lot] for lot in self.starts.tolist())[:MOST_NAMED])
        return [
            f"{len(self.starts):,} lots have this code, and all are traced. Each has its own: {names}",
            *ledger.notes,
        ]

    @property
    def is_measured(self) -> bool:
        """Whether every record of a move on the trail has its quantity."""
        entries, is_reached = self.books.ledger.entries, flags(self.books.count, self.reached)
        return not np.isnan(entries.quantity[is_reached[self.books.here] & (entries.deed != Deed.SEEN)]).any()

    @cached_property
    def lookalikes(self) -> list[Lookalike]:
        """Lots and sites that may be ones on the trail, under another spelling."""
        return find_lookalikes(self.books, self.reached, self.back)

    @cached_property
    def unread(self) -> list[str]:
        """A sentence for each sheet or document that names a lot on the trail where it was not understood."""
        ledger, told = self.books.ledger, []
        lots = np.unique(self.books.lot[self.reached]).tolist() if ledger.unread else []
        names = {ledger.lots.codes[lot]: ledger.lots.names[lot] for lot in lots}
        names |= {key_of(ledger.lots.names[lot]): ledger.lots.names[lot] for lot in lots if lot in ledger.lots.origins}
        for (_, why), places in sorted(ledger.unread.items()):
            if key := next((key for key in places if key in names), None):
                told.append(f"{places[key]} names {names[key]}, but {why}")
        return told + self._misplaced()

    def _misplaced(self) -> list[str]:
        """A lot among the sites betrays a table under a header that was not known, or cells that have slipped."""
        books, ledger = self.books, self.books.ledger
        entries, has_lot = ledger.entries, flags(len(ledger.lots.names), books.lot[self.reached])
        has_site = flags(len(ledger.sites.names), books.site[self.reached])
        for key in sorted(ledger.sites.numbers.keys() & ledger.lots.numbers.keys()):
            site, lot = ledger.sites.numbers[key], ledger.lots.numbers[key]
            if not key.isdecimal() and (has_lot[lot] or has_site[site]):  # shops and lots may both be numbered
                for entry in entries[(entries.site == site) | (has_both_ends(entries) & (entries.other == site))][:1]:
                    where = ledger.sources[entry.source].at(entry.place)
                    return [f"{where} has the lot {ledger.lots.names[lot]} as a site, so its columns may be others"]
        return []

    def by_holding(self) -> Ints:
        """The stocks that hold most come first, then those whose holding is open, and then those that hold none."""
        held = self.books.balances()[self.reached]
        rank = np.select([held > 0, np.isnan(held), held < 0], [0, 1, 2], 3)
        return self.reached[np.lexsort((-np.nan_to_num(held), rank))]

    def flows(self, chosen: Ints) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """The shipments between some stocks, and then the transformations, as pairs of places among them."""
        books, entries = self.books, self.books.ledger.entries
        place = np.full(books.count, NONE)
        place[chosen] = np.arange(len(chosen))
        ends = place[np.array([books.sender, books.receiver])]
        shipped = {(sender, receiver) for sender, receiver in ends[:, (ends != NONE).all(axis=0)].T.tolist()}
        sides: dict[int, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
        is_work = np.isin(entries.deed, (Deed.USED, Deed.MADE)) & (entries.other != NONE)
        for entry in np.flatnonzero(is_work & (place[books.here] != NONE)).tolist():
            sides[entries.other[entry]][int(entries.deed[entry] == Deed.MADE)].add(int(place[books.here[entry]]))
        worked = {(used, made) for each in sides.values() for used, made in product(*each) if used != made}
        return sorted(shipped), sorted(worked)

    def in_order(self, stocks: Ints) -> Ints:
        """The places of some stocks, by their lots' names and then their sites'."""
        books = self.books
        return np.lexsort(
            (_ranks(self.site_names, books.site[stocks]), _ranks(books.ledger.lots.names, books.lot[stocks]))
        )

    def stocks(self, chosen: Ints | None = None) -> Iterator[Stock]:
        """All that were reached, by name, unless some are `chosen`."""
        books, ledger = self.books, self.books.ledger
        chosen = self.reached[self.in_order(self.reached)] if chosen is None else chosen
        owners, entries = np.r_[books.here, books.there], np.r_[np.arange(len(books.here)), books.moved]
        order = np.flatnonzero(flags(books.count, chosen)[owners])
        order = order[np.lexsort((entries[order], owners[order]))]
        papers = np.column_stack([ledger.entries[name] for name in ("source", "place", "container")])[entries[order]]
        spans = (
            np.searchsorted(sorted_, chosen + end) for sorted_ in (owners[order], books.totals.stock) for end in (0, 1)
        )
        facts = (each[chosen] for each in (books.lot, books.site, books.first_day, books.knows_in, books.knows_out))
        totals, days = books.totals, np.unique(books.first_day[chosen]).tolist()
        lines = np.asarray(np.rec.fromarrays([*totals[1:], (totals.came - totals.went).round(6)]))
        dates = {day: None if day == UNDATED else date.fromordinal(day).isoformat() for day in days}
        for first, last, start, end, lot, site, day, knows_in, knows_out in _rows(*spans, *facts):
            own = papers[first:last].tolist()
            amounts: list[Amount] = [
                {
                    "unit": ledger.units.names[unit],
                    "came": came if came or knows_in else None,
                    "went": went if went or knows_out else None,
                    "held": held if knows_in and knows_out and end - start == 1 else None,
                }
                for unit, came, went, held in lines[start:end].tolist()
            ]
            yield {
                "lot": ledger.lots.names[lot],
                "site": self.site_names[site],
                "site_id": ledger.sites.names[site],
                "since": dates[day],
                "quantities": amounts,
                "containers": sorted({ledger.lots.names[each] for _, _, each in own if each != NONE}),
                "records": list(dict.fromkeys([ledger.sources[source].at(place) for source, place, _ in own])),
            }


def trace(ledger: Ledger, lot: str, back: bool = False) -> Trail:
    """`lot` may also be a container, or the lot number of serialised items."""
    starts = find_lots(ledger, lot)  # a misspelt one need not wait for the books
    books = Books(ledger)
    return Trail(books, starts, Search(books, back).reach(starts), back)


def _ranks(names: list[str], numbers: Ints) -> Ints:
    distinct, places = np.unique(numbers, return_inverse=True)
    labels = [names[number] for number in distinct.tolist()]
    ranks: Ints = np.argsort(sorted(range(len(labels)), key=labels.__getitem__))[places]
    return ranks


def _rows(*columns: Ints | Bools) -> Iterator[list[int]]:
    """As Python's own numbers, a block at a time."""
    table = np.column_stack(columns)
    for block in np.split(table, range(2**14, len(table), 2**14)):
        yield from block.tolist()
