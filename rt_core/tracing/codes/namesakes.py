"""Which records of one code are of one lot. A lot is a code of one product or source, where the records say which."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from networkx.utils import UnionFind

from rt_core.arrays import Bools, Ints, Records
from rt_core.tracing.codes import gs1
from rt_core.tracing.codes.register import Lots, Origin, preference
from rt_core.tracing.entries import Deed, has_both_ends

MOST_CANDIDATES = 20
"""A lot that could be any of more than these is tied to none, and is left to be named as their lookalike."""


class Namesakes(NamedTuple):
    lot: Ints
    """The lot that each number stands for."""
    overlaps: list[tuple[int, int]]
    """Pairs of lots that may be the same goods where they meet."""
    by_code: dict[str, set[int]]
    """The lots of each code that some record gives with a product or a source."""


def are_distinct(one: Origin, other: Origin) -> bool:
    """Two businesses may describe a product or name a source differently, so one such difference proves nothing."""
    if one.gs1_key and other.gs1_key:
        return one.gs1_key.partition("/10/")[0] != other.gs1_key.partition("/10/")[0]
    return all(mine and theirs and mine != theirs for mine, theirs in zip(one[1:], other[1:], strict=True))


def sort_out(lots: Lots, entries: Records) -> Namesakes:
    """Join the numbers that are one lot, and give lots that share a code names that tell them apart."""
    numbers: dict[str, list[int]] = defaultdict(list)
    for number in lots.origins:
        numbers[lots.codes[number]].append(number)
    same: UnionFind[int] = UnionFind()
    overlaps: list[tuple[int, int]] = []
    for code, own in numbers.items():
        own += [lots.numbers[code]] if code in lots.numbers else []
        for vague, fitting in _fits(lots, own):
            if len(fitting) == 1:
                same.union(vague, *fitting)
            else:
                overlaps += [(vague, each) for each in fitting]

    code_of = np.full(len(lots.names), -1)
    for place, own in enumerate(numbers.values()):
        if len(own) > 1:
            code_of[own] = place
    disputed = code_of[entries.lot] >= 0
    for lot, fitting in _loose_ends(lots, _heads(lots, same), code_of, _routes(entries, disputed)):
        if len(fitting) == 1:
            same.union(lot, *fitting)
    merged = _heads(lots, same)
    for lot, fitting in _loose_ends(lots, merged, code_of, _stops(entries, disputed)):
        overlaps += [(lot, each) for each in fitting if len(fitting) <= MOST_CANDIDATES]

    for members in same.to_sets():
        lots.names[merged[min(members)]] = min((lots.names[lot] for lot in members), key=_name_rank)
    heads = merged.tolist()
    by_code = {code: {heads[lot] for lot in own} for code, own in numbers.items()}
    for lot in (lot for own in by_code.values() if len(own) > 1 for lot in own):
        if lot in lots.labels and not gs1.parse(lots.names[lot]):
            lots.names[lot] += f" ({lots.labels[lot]})"
    return Namesakes(merged, overlaps, by_code)


def _heads(lots: Lots, same: "UnionFind[int]") -> Ints:
    """The lot that each number stands for."""
    heads = np.arange(len(lots.names))
    for members in same.to_sets():
        heads[list(members)] = min(members, key=lambda lot: _rank(lots, lot))
    return heads


def _rank(lots: Lots, lot: int) -> tuple[object, ...]:
    """The lot of which most is said comes first."""
    origin = lots.origins.get(lot, Origin())
    return not origin.gs1_key, origin.count(""), origin


def _name_rank(name: str) -> tuple[object, ...]:
    return not gs1.parse(name), *preference(name)


def _fits(lots: Lots, own: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Each lot of one code, with the better described ones that it does not contradict."""
    if len({tuple(map(bool, lots.origins.get(lot, ()))) for lot in own}) == 1:
        return  # all say as much, so each contradicts the others
    index: dict[tuple[int, ...], dict[frozenset[tuple[int, str]], list[int]]] = defaultdict(lambda: defaultdict(list))
    for lot in sorted(own, key=lambda lot: _rank(lots, lot)):
        said = {field: value for field, value in enumerate(lots.origins.get(lot, ())) if value}
        fitting = [
            each
            for fields, known in index.items()
            for each in known.get(frozenset((field, said[field]) for field in fields if field in said), ())
        ]
        if fitting:
            yield lot, fitting
            continue
        for size in range(len(said) + 1):
            for some in combinations(said.items(), size):
                index[tuple(said)][frozenset(some)].append(lot)


class _Ends(NamedTuple):
    """Places that records name, each with its lot and with whether the lot is brought there or taken from there."""

    place: Ints
    lot: Ints
    is_brought: Bools


def _routes(entries: Records, chosen: Bools) -> _Ends:
    """The sender's record of a shipment brings its lot to the route, and the receiver's takes it."""
    moved = chosen & has_both_ends(entries)
    is_sent, here, there = entries.deed[moved] == Deed.SENT, entries.site[moved], entries.other[moved]
    senders, receivers = np.where(is_sent, [here, there], [there, here]).astype(np.int64)
    return _Ends(senders * (receivers.max(initial=0) + 1) + receivers, entries.lot[moved], is_sent)


def _stops(entries: Records, chosen: Bools) -> _Ends:
    moved = chosen & has_both_ends(entries)
    is_brought = np.r_[np.isin(entries.deed[chosen], (Deed.RECEIVED, Deed.MADE)), entries.deed[moved] == Deed.SENT]
    sites = np.r_[entries.site[chosen], entries.other[moved]].astype(np.int64)
    return _Ends(sites, np.r_[entries.lot[chosen], entries.lot[moved]], is_brought)


def _loose_ends(lots: Lots, heads: Ints, code_of: Ints, ends: _Ends) -> Iterator[tuple[int, list[int]]]:
    """Each lot that is taken from a place that nothing brings it to, with its namesakes that are brought there."""
    if ends.is_brought.all():
        return
    count = len(heads)
    groups = np.unique(ends.place * count + code_of[ends.lot], return_inverse=True)[1]
    keys, index = np.unique(groups * count + heads[ends.lot], return_inverse=True)
    is_brought = np.bincount(index, ends.is_brought) > 0
    brought, loose = keys[is_brought], keys[~is_brought]
    firsts, lasts = np.searchsorted(brought // count, [loose // count, loose // count + 1])
    for lot, first, last in np.column_stack([loose % count, firsts, lasts])[firsts < lasts].tolist():
        origin = lots.origins.get(lot, Origin())
        others = (brought[first:last] % count).tolist()
        yield lot, [other for other in others if _may_be(origin, lots.origins.get(other, Origin()))]


def _may_be(one: Origin, other: Origin) -> bool:
    return not (one.gs1_key and other.gs1_key) and not are_distinct(one, other)
