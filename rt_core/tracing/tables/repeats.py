"""Rows that stand in two files or sheets, as where a month's export is given with the year's."""

from collections import Counter

import numpy as np

from rt_core.arrays import NONE, Bools, Ints, Records
from rt_core.tracing.entries import UNDATED, Deed
from rt_core.tracing.ledger import Ledger

MOST_NOTES = 10


def count_repeats_once(ledger: Ledger) -> None:
    """A dated row counts as often as the one sheet that has it most often. A note tells of undated ones too."""
    tables = [number for number, source in enumerate(ledger.sources) if source.item == "row"]
    if len(tables) < 2:
        return
    own = np.flatnonzero(np.isin(ledger.entries.source, tables))
    rows = ledger.entries[own]
    content = _contents(rows)
    content = _numbered(content, _occurrence(_numbered(content, rows.source)))
    firsts = np.unique(content, return_index=True)[1][content]
    is_repeat, is_dated = firsts != np.arange(len(rows)), rows.day != UNDATED
    ledger.entries.quantity[own[is_repeat & is_dated]] = 0

    told = np.column_stack([rows.source[firsts], rows.source, is_dated])[is_repeat & ~_is_output(rows)]
    counts = Counter(map(tuple, told.tolist()))
    for (first, second, dated), count in counts.most_common(MOST_NOTES):
        both = f"{ledger.sources[first].name} and {ledger.sources[second].name}"
        how = "counted once" if dated else "counted in each, for want of a date"
        ledger.notes.append(f"{count:,} {'row stands' if count == 1 else 'rows stand'} in both {both}: {how}")
    if len(counts) > MOST_NOTES:
        ledger.notes.append(f"{len(counts) - MOST_NOTES:,} more pairs of files or sheets share rows in this way")


def _is_output(rows: Records) -> Bools:
    """The second entry of a transformation's row."""
    follows: Bools = (np.diff(rows.place, prepend=NONE) == 0) & (np.diff(rows.source, prepend=NONE) == 0)
    return follows


def _contents(rows: Records) -> Ints:
    """Equal for entries that say the same. An ingredient's says what it went into.

    References tell equal entries apart only where each of them has one.
    """
    is_work = np.isin(rows.deed, (Deed.USED, Deed.MADE)) & (rows.other != NONE)
    is_making = is_work & (rows.deed == Deed.MADE)
    output = np.full(rows.other.max(initial=0) + 1, NONE)
    np.maximum.at(output, rows.other[is_making], rows.lot[is_making])
    other = np.where(is_work, output[rows.other], rows.other)
    quantity = np.unique(rows.quantity, return_inverse=True)[1]
    content = _numbered(rows.lot.astype(np.int64) * len(Deed) + rows.deed, rows.site)
    for field in (other + 1, quantity * (rows.unit.max(initial=0) + 1) + rows.unit, rows.day):
        content = _numbered(content, field)
    all_have_one = np.bincount(content, rows.reference == 0)[content] == 0
    return _numbered(content, rows.reference * all_have_one)


def _numbered(one: Ints, other: Ints) -> Ints:
    """A number for each distinct pair."""
    return np.unique(one * (int(other.max(initial=0)) + 1) + other, return_inverse=True)[1]


def _occurrence(values: Ints) -> Ints:
    """How many equal values come before each."""
    order = np.argsort(values, kind="stable")
    before = np.empty_like(values)
    before[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return before
