"""Where the records along a trail are broken for certain, and where they are only worth a look."""

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Bools
from rt_core.tracing.analysis.books import Books, flags
from rt_core.tracing.analysis.trail import Trail
from rt_core.tracing.entries import UNDATED, UNKNOWN, Deed
from rt_core.tracing.units import format_quantity

TOLERANCE = 1e-9
_SEVERAL = "its cell seems to list several lots, so all of its quantity is counted"


class Fault(StrEnum):
    OVERDRAWN = auto()
    MISMATCH = auto()
    FROM_NOWHERE = auto()
    TRAIL_STOPS = auto()
    NO_QUANTITY = auto()
    SEVERAL_LOTS = auto()


class Gap(NamedTuple):
    kind: Fault
    lot: str
    site: str
    detail: str
    stock: int
    """Its number in the books."""
    certain: bool
    """The records contradict each other or leave something out. Any other gap may well be innocent."""


def find_gaps(trail: Trail) -> list[Gap]:
    """The certain ones first, and then by kind and name."""
    books, gaps = trail.books, []
    reached, lots = flags(books.count, trail.reached), books.ledger.lots.names
    unbrought, unmade = _beginnings(books)
    finders = (
        (Fault.OVERDRAWN, True, _overdrawn(books, reached)),
        (Fault.MISMATCH, True, _mismatched(trail, reached)),
        (Fault.FROM_NOWHERE, True, _each(unbrought & reached, "the lot is here, but no record brings it")),
        (Fault.TRAIL_STOPS, True, _lost(books, reached)),
        (Fault.NO_QUANTITY, True, _unmeasured(books, reached)),
        (Fault.SEVERAL_LOTS, False, _each(np.isin(books.lot, list(books.ledger.lists)) & reached, _SEVERAL)),
        (Fault.FROM_NOWHERE, False, _unexplained(books, reached, unmade)),
        (Fault.TRAIL_STOPS, False, _kept(books, reached)),
    )
    for kind, certain, found in finders:
        own = (Gap(kind, lots[books.lot[x]], trail.site_names[books.site[x]], why, x, certain) for x, why in found)
        # Goods that went to an unknown site are lost wherever they left from.
        gaps += sorted(
            gap for gap in own if books.site[gap.stock] != UNKNOWN or (certain and kind is Fault.TRAIL_STOPS)
        )
    return gaps


def _each(stocks: Bools, detail: str) -> Iterator[tuple[int, str]]:
    return ((stock, detail) for stock in np.flatnonzero(stocks).tolist())


def _overdrawn(books: Books, reached: Bools) -> Iterator[tuple[int, str]]:
    """Only where all that came in is of one unit."""
    stock, unit, came, went = books.totals
    alike = np.bincount(stock[came > 0], minlength=books.count)[stock] == (came > 0)
    for line in np.flatnonzero(reached[stock] & books.knows_in[stock] & alike & (went > came * (1 + TOLERANCE))):
        out, in_ = (format_quantity(each[line], books.ledger.units.names[unit[line]]) for each in (went, came))
        yield int(stock[line]), f"{out} went out, but only {in_} came in"


def _mismatched(trail: Trail, reached: Bools) -> Iterator[tuple[int, str]]:
    books, moved = trail.books, trail.books.ledger.entries[trail.books.moved]
    keys = books.link * len(books.ledger.units.names) + moved.unit
    _, firsts, line = np.unique(keys, return_index=True, return_inverse=True)
    sent, received = (np.bincount(line, moved.quantity * (moved.deed == deed), len(firsts)) for deed in tuple(Deed)[:2])
    is_measured = ~flags(len(moved), books.link[np.isnan(moved.quantity)])[books.link[firsts]]
    differ = (sent > 0) & (received > 0) & (np.abs(sent - received) > TOLERANCE * sent)
    differ &= is_measured & reached[books.receiver[firsts]]
    for first, *both in zip(firsts[differ], sent[differ], received[differ], strict=True):
        out, in_ = (format_quantity(each, books.ledger.units.names[moved.unit[first]]) for each in both)
        sender = trail.site_names[books.site[books.sender[first]]]
        yield int(books.receiver[first]), f"{sender} sent {out}, and {in_} arrived"


def _beginnings(books: Books) -> tuple[Bools, Bools]:
    """The stocks where a lot begins with no record of its making: where it has begun elsewhere too, and where not."""
    sources = books.sources
    is_first = flags(books.count, sources[np.unique(books.lot[sources], return_index=True)[1]])
    unmade = flags(books.count, sources) & ~books.is_made & ~flags(books.count, books.overlaps[0])
    unmade &= ~np.isin(books.lot, list(books.ledger.lists))
    return unmade & ~is_first, unmade & is_first


def _unexplained(books: Books, reached: Bools, unmade: Bools) -> Iterator[tuple[int, str]]:
    """A lot must begin somewhere, so its first source is doubted only at a site that takes in other goods."""
    sites = len(books.ledger.sites.names)
    unexplained = unmade & flags(sites, books.site[books.receiver[books.onward]])[books.site]
    yield from _each(unexplained & reached, "the lot begins here, with no record of its making")

    # Such a lot may be the traced goods under a new code, where those are not all accounted for.
    totals = books.totals
    spent = books.knows_in & books.knows_out & ~flags(books.count, totals.stock[totals.came > totals.went])
    waiting, since = np.flatnonzero(reached & ~spent & flags(books.count, books.receiver)), np.full(sites, UNDATED + 1)
    np.minimum.at(since, books.site[waiting], books.first_day[waiting])
    detail = "a lot that is not on the trail begins here after traced goods came, with no record of its making"
    yield from _each(unexplained & ~reached & (books.first_day >= since[books.site]), detail)


def _lost(books: Books, reached: Bools) -> Iterator[tuple[int, str]]:
    entries = books.ledger.entries
    lost = flags(books.count, books.here[(entries.deed == Deed.SENT) & (entries.other == NONE)])
    yield from _each(lost & reached, "the lot was shipped out, and no record says where to")
    used = (entries.deed == Deed.USED) & (entries.other != NONE)
    used[used] = ~np.isin(entries.other[used], entries.other[entries.deed == Deed.MADE])
    yield from _each(flags(books.count, books.here[used]) & reached, "the lot was used, and no record says in what")


def _unmeasured(books: Books, reached: Bools) -> Iterator[tuple[int, str]]:
    """Told where the goods went, since that site's holding is what it leaves open."""
    entries, stocks = books.ledger.entries, books.here.copy()
    stocks[books.moved] = books.receiver
    blank = np.flatnonzero(entries.left_blank & np.isnan(entries.quantity) & (entries.deed != Deed.SEEN))
    blank = blank[reached[stocks[blank]]]
    own, firsts, counts = np.unique(stocks[blank], return_index=True, return_counts=True)
    for stock, entry, count in zip(own.tolist(), entries[blank[firsts]], counts.tolist(), strict=True):
        more = f", nor in {count - 1:,} more" * (count > 1)
        yield stock, f"no quantity is given in {books.ledger.sources[entry.source].at(entry.place)}{more}"


def _kept(books: Books, reached: Bools) -> Iterator[tuple[int, str]]:
    """A trail may end at a site that passes nothing on."""
    passes_on = flags(len(books.ledger.sites.names), books.site[books.sender[books.onward]])
    has_left = books.has_left | flags(books.count, books.overlaps[0, books.has_left[books.overlaps[1]]])
    detail = "none of the lot was shipped out, though this site ships other goods"
    return _each(reached & ~has_left & passes_on[books.site], detail)
