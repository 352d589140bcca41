"""A ledger, stock by stock: the shipments between them, where each lot begins, and what came in and went out.

A *stock* is one lot at one site. Everything here is an array, over the stocks or the entries.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from rt_core.arrays import Bools, Floats, Ints
from rt_core.tracing.entries import UNDATED, UNKNOWN, Deed, has_both_ends
from rt_core.tracing.ledger import Ledger


class Totals(NamedTuple):
    """A line for each stock and unit, in order. Unknown quantities are left out."""

    stock: Ints
    unit: Ints
    came: Floats
    went: Floats


def graph(nodes: int, *edges: tuple[Ints, Ints]) -> "csr_array[np.float64]":
    tails, heads = (np.concatenate(ends) for ends in zip(*edges, strict=True))
    return coo_array((np.ones(len(tails)), (tails, heads)), (nodes, nodes)).tocsr()


def flags(count: int, raised: Ints) -> Bools:
    return np.bincount(raised, minlength=count) > 0


class Books:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, entries = ledger, ledger.entries
        sites, lots = len(ledger.sites.names), entries.lot.astype(np.int64)
        moved = self.moved = np.flatnonzero(has_both_ends(entries))
        """The entries of shipments whose two ends are known."""
        keys = np.r_[lots * sites + entries.site, lots[moved] * sites + entries.other[moved]]
        keys, stocks = np.unique(keys, return_inverse=True)
        self.count, (self.lot, self.site) = len(keys), np.divmod(keys, sites)
        self.here, self.there = stocks[: len(entries)], stocks[len(entries) :]
        """Each entry's stock, and that at the far end of each of the `moved`."""
        sent = entries.deed[moved] == Deed.SENT
        self.sender, self.receiver = np.where(sent, [self.here[moved], self.there], [self.there, self.here[moved]])
        self.link = np.unique(self.sender * self.count + self.receiver, return_inverse=True)[1]
        self.is_made = flags(self.count, self.here[entries.deed == Deed.MADE])
        self.overlaps = self._overlaps(keys, sites)
        """Two rows: stocks at one site that may be the same goods, in both orders."""
        self._find_sources()
        self._add_up(sent)

    def stocks_of(self, lots: Ints) -> tuple[Ints, Ints]:
        """All the stocks of some lots, and for each the place of its lot among them."""
        firsts, ends = np.searchsorted(self.lot, [lots, lots + 1])
        owners = np.repeat(np.arange(len(lots)), ends - firsts)
        return firsts[owners] + np.arange(len(owners)) - np.searchsorted(owners, owners), owners

    def _overlaps(self, keys: Ints, sites: int) -> Ints:
        lots, others = np.array(self.ledger.overlaps, np.int64).reshape(-1, 2).T
        stocks, owners = self.stocks_of(lots)
        wanted = others[owners] * sites + self.site[stocks]
        found = np.searchsorted(keys, wanted).clip(max=self.count - 1)
        pairs = np.array([stocks, found])[:, keys[found] == wanted]
        return np.hstack([pairs, pairs[::-1]])

    def _find_sources(self) -> None:
        """Stocks that return goods to each other are one loop. A lot begins in each loop that nothing leads into."""
        entries, shipments = self.ledger.entries, graph(self.count, (self.sender, self.receiver))
        loops, loop = connected_components(shipments, connection="strong") if self.count else (0, self.here)
        self.onward: Bools = loop[self.sender] != loop[self.receiver]
        """Whether each of the `moved` is no part of a return."""
        self.first_day, first_out = np.full((2, self.count), UNDATED)
        np.minimum.at(self.first_day, np.r_[self.here, self.there], np.r_[entries.day, entries.day[self.moved]])
        np.minimum.at(first_out, self.sender, entries.day[self.moved])
        unfed = np.flatnonzero(~flags(loops, loop[self.receiver[self.onward]])[loop])
        rank = np.lexsort((first_out[unfed], self.first_day[unfed], ~self.is_made[unfed], self.site[unfed] == UNKNOWN))
        self.sources: Ints = unfed[rank][np.sort(np.unique(loop[unfed[rank]], return_index=True)[1])]
        """One stock of each such loop: its maker, or else the first to ship. Makers, and then the earliest, lead."""
        self.is_broken: Bools = np.bincount(self.lot[self.sources], minlength=len(self.ledger.lots.names)) > 1
        """By lot: whether it begins in several places, so that shipments must be missing."""

    def _add_up(self, sent: Bools) -> None:
        """Each end's own record of a shipment counts. Where it kept none, the other end's does."""
        entries, links = self.ledger.entries, len(self.moved)
        told = np.where(sent, flags(links, self.link[~sent])[self.link], flags(links, self.link[sent])[self.link])
        own, lent = np.flatnonzero(entries.deed != Deed.SEEN), self.moved[~told]
        counted, stock = np.r_[own, lent], np.r_[self.here[own], self.there[~told]]
        comes = np.r_[np.isin(entries.deed[own], (Deed.RECEIVED, Deed.MADE)), sent[~told]]
        quantity, units = entries.quantity[counted], len(self.ledger.units.names)
        known = ~np.isnan(quantity)
        keys, line = np.unique((stock * units + entries.unit[counted])[known], return_inverse=True)
        came, went = np.array([np.bincount(line, (quantity * x)[known], len(keys)) for x in (comes, ~comes)], float)
        self.totals = Totals(*np.divmod(keys, units), came.round(6), went.round(6))

        self.has_left = flags(self.count, stock[~comes])
        self.knows_out = ~flags(self.count, stock[~comes & ~known])
        unmade_source = flags(self.count, self.sources) & ~self.is_made & flags(self.count, self.receiver)
        self.knows_in = flags(self.count, stock[comes]) & ~flags(self.count, stock[comes & ~known]) & ~unmade_source
        """Whether all that came in is on the record, with its quantity."""

    def balances(self) -> Floats:
        """What each stock holds, in its own unit. NaN where the records leave that open, or have several units."""
        stock, _, came, went = self.totals
        is_known = self.knows_in & self.knows_out & (np.bincount(stock, minlength=self.count) == 1)
        return np.where(is_known, np.bincount(stock, (came - went).round(6), self.count), np.nan)
