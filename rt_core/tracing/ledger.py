"""All that was read: the entries, the names behind their numbers, and what became of each row and event."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from rt_core.arrays import NONE, Records
from rt_core.errors import InputError
from rt_core.tracing.codes.namesakes import sort_out
from rt_core.tracing.codes.register import Lots, Register
from rt_core.tracing.codes.spelling import MAY_BE_SEVERAL, key_of, parts_of
from rt_core.tracing.entries import ENTRY, UNKNOWN, UNKNOWN_SITE, Deed, has_both_ends

MOST_ENTRIES = 2_200_000


@dataclass
class Source:
    """A file or a sheet. `counts` says what became of each of its rows or events."""

    name: str
    item: str
    counts: dict[str, int] = field(default_factory=lambda: defaultdict(int))

    def at(self, place: int) -> str:
        return f"{self.name}, {self.item} {place}"


class Ledger:
    entries: Records
    """Once it is closed."""

    def __init__(self) -> None:
        self.lots, self.sites, self.units = Lots(), Register(UNKNOWN_SITE), Register("")
        self.sources: list[Source] = []
        self.titles: dict[str, str] = {}
        """Sites' names from master data, by key."""
        self.groups: dict[str, set[int]] = defaultdict(set)
        """The lots that a container has held, the items of a batch, or the lots of one code, by its key."""
        self.containers: set[str] = set()
        """The keys of the groups that are containers."""
        self.overlaps: list[tuple[int, int]] = []
        """Pairs of lots that may be the same goods where they meet, such as an item and its batch."""
        self.lists: dict[int, list[int]] = {}
        """Lots whose code is a list of codes, with those of them that also stand alone."""
        self.unread: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        """By a source's name and why some of it was not understood: where each text first stands, by its key."""
        self.notes: list[str] = []
        self._transformations = 0
        self._blocks: list[Records] = [np.recarray(0, ENTRY)]
        self._branches: dict[int, set[int]] = defaultdict(set)

    def room(self) -> int:
        return MOST_ENTRIES - sum(map(len, self._blocks))

    def too_long(self, where: str) -> InputError:
        return InputError(f"{where}: the records hold more than {MOST_ENTRIES:,} entries, which is the limit")

    def add(self, block: Records) -> None:
        self._blocks.append(block)

    def new_transformations(self, count: int) -> int:
        """Reserve their numbers, and return the first."""
        self._transformations += count
        return self._transformations - count

    def pass_over(self, texts: Iterable[str], source: Source, place: int, why: str) -> None:
        """Keep what a row or event says, so that a trace can tell whether it names a lot on the trail."""
        where = source.at(place)
        for text in texts:
            self.unread[source.name, why].setdefault(key_of(text), where)

    def branch(self, name: str, address: str) -> int:
        """A business's name is enough for a site, unless it turns out to have several addresses."""
        self._branches[self.sites[name]].add(site := self.sites[f"{name}, {address}"])
        return site

    def lots_of(self, key: str) -> list[int]:
        """The lot with a key, and then those of its group."""
        own = [self.lots.numbers[key]] if key in self.lots.numbers else []
        return own + sorted(self.groups.get(key, set()) - set(own))

    def close(self) -> None:
        self.entries = np.concatenate(self._blocks).view(np.recarray)
        self._blocks = []
        self._join_branches()
        self._join_namesakes()
        self._find_lists()

    def _join_branches(self) -> None:
        entries, merged = self.entries, np.arange(len(self.sites.names))
        for business, (branch, *others) in self._branches.items():
            merged[branch] = branch if others else business
        moved = has_both_ends(entries)
        entries.site, entries.other[moved] = merged[entries.site], merged[entries.other[moved]]
        stayed = moved & (entries.other == entries.site)
        entries.deed[stayed], entries.other[stayed] = Deed.SEEN, NONE

    def _join_namesakes(self) -> None:
        lots, entries = self.lots, self.entries
        if not (lots.origins or lots.batches):
            return
        merged, overlaps, by_code = sort_out(lots, entries)
        entries.lot = merged[entries.lot]
        entries.container = np.where(entries.container == NONE, NONE, merged[entries.container])
        lots.numbers = dict(zip(lots.numbers, merged.tolist(), strict=True))
        self.groups = defaultdict(set, {key: set(merged[list(own)].tolist()) for key, own in self.groups.items()})
        for code, own in by_code.items():
            self.groups[code] |= own
        for key, items in lots.batches.items():
            self.groups[key] |= set(merged[list(items)].tolist())
            overlaps += [(item, lots.numbers[key]) for item in items if key in lots.numbers]
        pairs = merged[np.array(overlaps, int).reshape(-1, 2)].tolist()
        self.overlaps = [(one, other) for one, other in pairs if one != other]

    def _find_lists(self) -> None:
        lots, listed = self.lots, {}
        for code, lot in zip(lots.codes, lots.numbers.values(), strict=True):
            if MAY_BE_SEVERAL.search(code) and code[0] != "/" and "://" not in code and (parts := parts_of(code)):
                listed[lot] = parts
        self.lists = {lot: [each for part in parts for each in self.lots_of(part)] for lot, parts in listed.items()}
        for lot, parts in listed.items():
            for part in parts:
                self.groups[part].add(lot)

    def routes(self) -> list[tuple[str, str]]:
        """Each pair of sites that anything was shipped between, by name. A site on no route leads to itself."""
        entries, names = self.entries, self.site_names()
        far = np.where(has_both_ends(entries), entries.other, entries.site)
        ends = np.where(entries.deed == Deed.RECEIVED, [far, entries.site], [entries.site, far]).astype(np.int64)
        pairs = [divmod(key, len(names)) for key in np.unique(ends[0] * len(names) + ends[1]).tolist()]
        linked = {site for pair in pairs if pair[0] != pair[1] and UNKNOWN not in pair for site in pair}
        return sorted((names[a], names[b]) for a, b in pairs if UNKNOWN not in (a, b) and (a != b or a not in linked))

    def site_names(self) -> list[str]:
        """Each site's name from master data, with its id if another has the same."""
        ids, bearers = self.sites.names, defaultdict(list)
        if not self.titles:
            return ids
        for key, site in self.sites.numbers.items():
            bearers[self.titles.get(key, ids[site])].append(site)
        names = list(ids)
        for title, sites in bearers.items():
            for site in sites:
                names[site] = title if len(sites) == 1 or title == ids[site] else f"{title} ({ids[site]})"
        return names
