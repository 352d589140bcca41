"""Lots and sites whose names are so like those on a trail that only a person can tell whether they are the same."""

import re
from calendar import month_abbr
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from rt_core.arrays import Bools, Ints
from rt_core.tracing.analysis.books import Books, flags
from rt_core.tracing.analysis.search import Search
from rt_core.tracing.codes.namesakes import are_distinct
from rt_core.tracing.codes.register import Origin
from rt_core.tracing.codes.spelling import PLACEHOLDERS, skeletons
from rt_core.tracing.entries import UNKNOWN

MOST_SEARCHES = 20
"""Each lookalike takes a search. Past these, they share one, and what they lead to is told with the last."""
MOST_ROUNDS = 20
"""What a lookalike leads to may have lookalikes of its own."""
SIMILAR = 80
"""Percent, at which two descriptions may be of one product."""
_SEPARATOR = re.compile(r"[\W_]+")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/](\d\d?)")
_GS1_KEY = re.compile(r"/\d+/0*(\d+(/254/.*)?)")


class Lookalike(NamedTuple):
    name: str
    like: str
    """The lot or site on the trail that it may be."""
    sites: list[str]
    """Those of its stocks."""
    detail: str
    stocks: Ints
    """The numbers of its own, and of those that it leads to off the trail."""


def find_lookalikes(books: Books, reached: Ints, back: bool) -> list[Lookalike]:
    sites, is_reached = books.ledger.site_names(), flags(books.count, reached)
    lookalikes, told, search = list[Lookalike](), set[int](), None
    for _ in range(MOST_ROUNDS):
        if not (found := list(_candidates(books, is_reached, told))):
            break
        search, before = search or Search(books, back), is_reached.copy()
        alone = max(MOST_SEARCHES - len(lookalikes), 0)
        for place, each in enumerate(found):
            stocks = each.stocks
            if place < alone or place == len(found) - 1:
                seeds = stocks if place < alone else np.concatenate([other.stocks for other in found[alone:]])
                further = search.reach(np.array([], np.int64), seeds[~before[seeds]])
                stocks = np.r_[stocks, np.setdiff1d(further[~before[further]], seeds)]
            is_reached[stocks] = True
            names = sorted(sites[site] for site in set(books.site[stocks].tolist()) - {UNKNOWN})
            lookalikes.append(each._replace(sites=names, stocks=stocks))
        if (is_reached == before).all():
            break
    return lookalikes


def _candidates(books: Books, is_reached: Bools, told: set[int]) -> Iterator[Lookalike]:
    """With only their own stocks so far. `told` has the sites that were named before."""
    lots, has_lot = books.ledger.lots.names, flags(len(books.ledger.lots.names), books.lot[is_reached])
    for lot, (like, why) in sorted(_lots(books, has_lot, is_reached).items()):
        stocks = np.arange(*np.searchsorted(books.lot, [lot, lot + 1]))
        yield Lookalike(lots[lot], lots[like], [], f"{lots[lot]!r} {why} {lots[like]!r}", stocks)

    own = np.flatnonzero(has_lot[books.lot])
    if pairs := _sites(books, own, is_reached):
        own, sites = own[np.argsort(books.site[own], kind="stable")], books.ledger.site_names()
        spans = np.searchsorted(books.site[own], np.array(list(pairs.items()))[..., None] + [0, 1])
        for (site, like), both in zip(pairs.items(), spans, strict=True):
            stocks = np.concatenate([own[first:end] for first, end in both])
            if site not in told or not is_reached[stocks].all():
                told.update((site, like))
                detail = f"{sites[site]!r} may be the same site as {sites[like]!r}"
                yield Lookalike(sites[site], sites[like], [], detail, stocks)


def _lots(books: Books, has_lot: Bools, is_reached: Bools) -> dict[int, tuple[int, str]]:
    """Each lot off the trail that may be one on it, with that one and the words that join them."""
    ledger, codes = books.ledger, books.ledger.lots.codes
    traced = np.flatnonzero(has_lot).tolist()
    others = np.flatnonzero(flags(len(codes), books.lot) & ~has_lot).tolist()
    found: dict[int, tuple[int, str]] = {}
    if not others:
        return found
    descriptions = _Descriptions(books)
    for forms in skeletons([_without_remark(_digits(codes[lot])) for lot in traced + others]):
        alike = defaultdict(list)
        for lot, form in zip(traced, forms, strict=False):
            alike[form].append(lot)
        for lot, form in zip(others, forms[len(traced) :], strict=True):
            for like in (like for like in alike.get(form, ()) if form and descriptions.may_be_one(lot, like)):
                found.setdefault(lot, (like, "may be the same lot as"))

    by_code = {codes[lot]: lot for lot in traced if _is_telling(codes[lot])}
    within = {end: lot for lot in traced for end in _ends(codes[lot]) if _is_telling(end)}
    dates = {date: lot for lot in traced for date in _as_dates(codes[lot])}
    at_site = dict(zip(books.site[is_reached].tolist(), books.lot[is_reached].tolist(), strict=True))
    for lot in others:
        if codes[lot] in PLACEHOLDERS:
            for site in at_site.keys() & set(books.site[books.lot == lot].tolist()):
                found.setdefault(lot, (at_site[site], "is no lot code, and may stand for"))
        elif codes[lot] in dates:
            found.setdefault(lot, (dates[codes[lot]], "may be the date that a spreadsheet made of"))
        elif codes[lot] in within:
            found.setdefault(lot, (within[codes[lot]], "stands in the code of"))
        else:
            for like in (by_code[end] for end in _ends(codes[lot]) if end in by_code):
                found.setdefault(lot, (like, "has in its code"))
    for pair in ledger.overlaps:
        for lot, like in (pair, pair[::-1]):
            if has_lot[like] and not has_lot[lot]:
                found.setdefault(lot, (like, "may be the same goods as"))
    return found


def _sites(books: Books, stocks: Ints, is_reached: Bools) -> dict[int, int]:
    """Among the sites that have a traced lot: each that looks like one on the trail, with that one."""
    keys = list(books.ledger.sites.numbers)
    on_trail = flags(len(keys), books.site[is_reached])
    sites = np.flatnonzero(flags(len(keys), books.site[stocks]))
    ordered = sites[np.argsort(~on_trail[sites], kind="stable")].tolist()
    found: dict[int, int] = {}
    for forms in skeletons([_digits(keys[site]) for site in ordered]):
        if len(set(forms)) < len(forms):
            firsts: dict[str, int] = {}
            for site, form in zip(ordered, forms, strict=True):
                if (first := firsts.setdefault(form, site)) != site and on_trail[first] and form:
                    found.setdefault(site, first)
    return found


class _Descriptions:
    """Tells apart the lots that their records describe differently."""

    def __init__(self, books: Books) -> None:
        self._ledger = books.ledger

    @cached_property
    def _sources(self) -> dict[int, set[int]]:
        """By lot."""
        entries, count, sources = self._ledger.entries, len(self._ledger.sources), defaultdict(set)
        for pair in set((entries.lot.astype(np.int64) * count + entries.source).tolist()):
            sources[pair // count].add(pair % count)
        return sources

    def may_be_one(self, lot: int, other: int) -> bool:
        """One sheet's unlike descriptions are of two products. Two sheets may each have their own words for one."""
        mine, theirs = (self._ledger.lots.origins.get(each, Origin()) for each in (lot, other))
        if are_distinct(mine, theirs):
            return False
        unlike = any(
            a and b and fuzz.token_set_ratio(a, b) < SIMILAR for a, b in zip(mine[1:], theirs[1:], strict=True)
        )
        return not (unlike and self._sources[lot] & self._sources[other])


def _digits(key: str) -> str:
    """A GS1 key is like its bare number."""
    return found[1] if key.startswith("/") and (found := _GS1_KEY.fullmatch(key)) else key


def _without_remark(code: str) -> str:
    return code.partition(" (")[0] if code.endswith(")") else code


def _as_dates(code: str) -> Iterator[str]:
    """How a spreadsheet may save it in a CSV file, as it saves `3-2` as `02-mar`."""
    if found := _DAY_AND_MONTH.fullmatch(code):
        for month, other in permutations(map(int, found.groups())):
            if 1 <= month <= 12:
                name = month_abbr[month].lower()
                yield from (f"{other}-{name}", f"{other:02}-{name}", f"{name}-{other:02}")


def _is_telling(code: str) -> bool:
    """A word or a short number stands in other codes by chance."""
    return len(code) > 3 if code.isdecimal() else any(map(str.isdecimal, code))


def _ends(code: str) -> Iterator[str]:
    """What stands before and after each separator, as `l1` does in `l1 (rework)`."""
    for separator in () if code.isalnum() or code.startswith("/") else _SEPARATOR.finditer(code):
        yield code[: separator.start()]
        yield code[separator.end() :].rstrip(")]")
