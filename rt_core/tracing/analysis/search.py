"""The search for everything downstream of a lot, or upstream of it.

Whatever a transformation uses reaches all that it makes, at that site, and all that is shipped on from there. So mixing
into a lot that came from elsewhere leaves its earlier stops alone. But where a lot's own shipments do not join up, all
of it is reached. Dates rule nothing out: a recall must err towards holding too much.
"""

import numpy as np
from rapidfuzz import process, utils
from scipy.sparse.csgraph import breadth_first_order

from rt_core.arrays import NONE, Ints
from rt_core.errors import InputError
from rt_core.tracing.analysis.books import Books, graph
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.entries import Deed
from rt_core.tracing.ledger import Ledger

SUGGESTIONS = 3


def find_lots(ledger: Ledger, name: str) -> Ints:
    """The lots that a name stands for: its own, those of its code or batch, and all that it has contained."""
    key = key_of(name)
    found = ledger.lots_of(key) or [lot for lot in ledger.lots.labels if key_of(ledger.lots.names[lot]) == key]
    seen = set(found)
    for lot in found:  # containers within containers
        if ledger.lots.codes[lot] in ledger.containers:
            found += sorted(inner := ledger.groups[ledger.lots.codes[lot]] - seen)
            seen |= inner
    if found:
        return np.array(found)
    if not ledger.lots.names:
        raise InputError(f"unknown lot {name!r}: the records hold no lot at all")
    for (_, why), places in ledger.unread.items():
        if where := places.get(key):
            raise InputError(f"the lot {name[:200]!r} stands only in {where}, which is not read: {why}")
    near = process.extract(name[:200], ledger.lots.names, processor=utils.default_process, limit=SUGGESTIONS)
    nearest = ", ".join(dict.fromkeys(repr(each[0]) for each in near))
    raise InputError(f"unknown lot {name[:200]!r}; the nearest codes are {nearest}")


class Search:
    """A graph with a node for each stock, each whole lot and each transformation, and one to begin at."""

    def __init__(self, books: Books, back: bool) -> None:
        entries, stocks = books.ledger.entries, np.arange(books.count)
        whole, first_process = books.count + books.lot, books.count + len(books.is_broken)
        (used, users), (made, makers) = (
            (books.here[part], first_process + entries.other[part])
            for part in ((entries.deed == deed) & (entries.other != NONE) for deed in (Deed.USED, Deed.MADE))
        )
        if back:  # of a whole lot, only where it begins and where something was mixed into it
            heads, broken = np.r_[books.sources, made], books.is_broken[books.lot]
            edges = [(books.receiver, books.sender), (made, makers), (users, used)]
            edges += [(stocks[broken], whole[broken]), (whole[heads], heads)]
        else:
            broken = books.is_broken[books.lot[made]]
            edges = [(books.sender, books.receiver), (used, users), (makers, made)]
            edges += [(makers[broken], whole[made[broken]]), (whole, stocks)]
        edges.append((books.overlaps[0], books.overlaps[1]))
        self._edges = edges + _listed(books, *((users, used) if back else (makers, made)))
        self._count = books.count
        self._begin = int(max(first_process, users.max(initial=0), makers.max(initial=0))) + 1

    def reach(self, lots: Ints, stocks: Ints | None = None) -> Ints:
        """The stocks that are reached from some whole lots and single stocks, the nearest first."""
        starts = self._count + lots if stocks is None else np.r_[self._count + lots, stocks]
        links = graph(self._begin + 1, *self._edges, (np.full(len(starts), self._begin), starts))
        order = breadth_first_order(links, self._begin, return_predecessors=False)
        return order[order < self._count].astype(np.int64)


def _listed(books: Books, processes: Ints, stocks: Ints) -> list[tuple[Ints, Ints]]:
    """A lot reaches each list of codes that it stands in. A transformation that reaches a list reaches its lots."""
    lists = books.ledger.lists
    pairs = np.array([(whole, part) for whole, parts in lists.items() for part in parts], np.int64).reshape(-1, 2)
    own, owners = books.stocks_of(pairs[:, 1])
    is_list = np.isin(books.lot[stocks], pairs[:, 0])
    ends = zip(processes[is_list].tolist(), books.lot[stocks[is_list]].tolist(), strict=True)
    worked = np.array([(node, part) for node, whole in ends for part in lists[whole]], np.int64).reshape(-1, 2)
    return [(own, books.count + pairs[owners, 0]), (worked[:, 0], books.count + worked[:, 1])]
