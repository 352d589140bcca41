"""Which records of one code are of one lot. A lot is a code of one product or source, where the records say which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from networkx.utils import UnionFind

from rt_core.arrays import NONE, Ints, Records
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
        for vague, fitting in _fits(lots, own) if len(own) > 1 else ():
            if len(fitting) == 1:
                same.union(vague, *fitting)
            else:
                overlaps += [(vague, each) for each in fitting]

    disputed = [number for own in numbers.values() if len(own) > 1 for number in own]
    ends = entries[np.isin(entries.lot, disputed)][["deed", "lot", "site", "other"]]
    is_whole = has_both_ends(ends)
    for lot, fitting in _loose_ends(lots, same, _both_ends(ends[is_whole])):
        if len(fitting) == 1:
            same.union(lot, *fitting)
    for lot, fitting in _loose_ends(lots, same, _stops(ends)):
        overlaps += [(lot, each) for each in fitting if len(fitting) <= MOST_CANDIDATES]

    merged = np.arange(len(lots.names))
    for members in same.to_sets():
        merged[list(members)] = head = min(members, key=lambda lot: _rank(lots, lot))
        lots.names[head] = min((lots.names[lot] for lot in members), key=_name_rank)
    by_code = {code: set(merged[own].tolist()) for code, own in numbers.items()}
    for lot in (lot for own in by_code.values() if len(own) > 1 for lot in own):
        if lot in lots.labels and not gs1.parse(lots.names[lot]):
            lots.names[lot] += f" ({lots.labels[lot]})"
    return Namesakes(merged, overlaps, by_code)


def _rank(lots: Lots, lot: int) -> tuple[object, ...]:
    """The lot of which most is said comes first."""
    origin = lots.origins.get(lot, Origin())
    return not origin.gs1_key, origin.count(""), origin


def _name_rank(name: str) -> tuple[object, ...]:
    return not gs1.parse(name), *preference(name)


def _fits(lots: Lots, own: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Each lot of one code, with the better described ones that it does not contradict."""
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


_End = tuple[object, int, bool]
"""A place, a lot, and whether the lot is brought there or taken from there."""


def _both_ends(shipments: Records) -> Iterator[_End]:
    for deed, lot, site, other in set(shipments.tolist()):
        yield ((site, other), lot, True) if deed == Deed.SENT else ((other, site), lot, False)


def _stops(entries: Records) -> Iterator[_End]:
    for deed, lot, site, other in set(entries.tolist()):
        yield site, lot, deed in (Deed.RECEIVED, Deed.MADE)
        if deed <= Deed.RECEIVED and other != NONE:
            yield other, lot, deed == Deed.SENT


def _loose_ends(lots: Lots, same: "UnionFind[int]", ends: Iterable[_End]) -> list[tuple[int, list[int]]]:
    """Each lot that is taken from a place that nothing brings it to, with its namesakes that are brought there."""
    places: dict[tuple[object, str], tuple[dict[int, int], dict[int, int]]] = defaultdict(lambda: ({}, {}))
    for place, lot, is_brought in ends:
        places[place, lots.codes[lot]][is_brought][same[lot]] = lot
    loose = []
    for taken, brought in places.values():
        for lot in (taken[head] for head in taken.keys() - brought.keys()):
            origin = lots.origins.get(lot, Origin())
            fitting = [each for each in brought.values() if _may_be(origin, lots.origins.get(each, Origin()))]
            loose += [(lot, fitting)] if fitting else []
    return loose


def _may_be(one: Origin, other: Origin) -> bool:
    return not (one.gs1_key and other.gs1_key) and not are_distinct(one, other)
