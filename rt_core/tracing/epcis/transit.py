"""Shipments, from the event that sends them to the one that receives or voids them. Each lookup is in constant time."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

from rt_core.arrays import NONE
from rt_core.tracing.entries import Deed
from rt_core.tracing.epcis.steps import RECEIVING, SENDING, VOIDING


class Goods(NamedTuple):
    lot: int
    quantity: float
    unit: int
    container: int = NONE


@dataclass(slots=True, eq=False)
class Entry:
    deed: Deed
    lot: int
    site: int
    other: int
    quantity: float
    unit: int
    day: int
    source: int
    place: int
    container: int
    party: str = ""
    """Who stands for the far end, if no site turns up."""
    is_over: bool = False
    """The shipment has arrived, or was voided."""


class _Queues:
    """Entries in order of time, by a key and then by a site."""

    def __init__(self) -> None:
        self._queues: dict[Hashable, OrderedDict[int, deque[Entry]]] = defaultdict(OrderedDict)

    def add(self, key: Hashable, site: int, entry: Entry) -> None:
        self._queues[key].setdefault(site, deque()).append(entry)

    def at(self, key: Hashable, site: int) -> deque[Entry]:
        return self._queues[key].get(site, deque()) if key in self._queues else deque()

    def open_at(self, key: Hashable, site: int) -> Entry | None:
        """The oldest that is not over."""
        waiting = self.at(key, site)
        while waiting and waiting[0].is_over:
            waiting.popleft()
        return waiting[0] if waiting else None

    def open_sites(self, key: Hashable, most: int) -> list[int]:
        """The first sites that have an entry that is not over."""
        found, spent = list[int](), list[int]()
        for site in self._queues.get(key, ()):
            (found if self.open_at(key, site) else spent).append(site)
            if len(found) == most:
                break
        for site in spent:
            del self._queues[key][site]
        return found


class Transit:
    def __init__(self, steps: Collection[str]) -> None:
        """`steps` are all that the events have, so that nothing is kept for a step that never comes."""
        self._steps = steps
        self._under_way, self._voidable = _Queues(), _Queues()
        self._untold: dict[Hashable, deque[Entry]] = defaultdict(deque)
        """Moves, by each other step that may tell of them again."""
        self._retold: set[tuple[Entry, str]] = set()

    def send(self, entry: Entry, papers: Iterable[str]) -> None:
        keys = _keys(Goods(entry.lot, entry.quantity, entry.unit, entry.container), entry.other)
        for key in keys[1:] if entry.other == NONE else keys[:1]:
            self._under_way.add(key, entry.site, entry)
        if VOIDING in self._steps:
            for clue in (*papers, str(entry.quantity), None):
                self._voidable.add((entry.lot, entry.site, clue), entry.other, entry)

    def arrive(self, goods: Goods, site: int, sender: int = NONE) -> int:
        """End the shipment that best fits goods that are now at a site, and return its sender, or NONE."""
        for key in _keys(goods, site):
            for origin in self._under_way.open_sites(key, 2) if sender == NONE else [sender]:
                if origin != site and (sent := self._under_way.open_at(key, origin)):
                    sent.is_over, sent.other = True, site
                    return origin
        return NONE

    def void(self, goods: Goods, site: int, receiver: int, papers: list[str]) -> bool:
        """Take back a shipment that has not arrived. False if none fits, or if those that fit go to several sites."""
        for clue in (*papers, str(goods.quantity), None):
            key = goods.lot, site, clue
            ends = self._voidable.open_sites(key, 2)
            if receiver != NONE:
                ends = [end for end in (receiver, NONE) if self._voidable.open_at(key, end)][:1]
            if len(ends) == 1:
                return self._take_back(goods, key, ends[0])
        return False

    def _take_back(self, goods: Goods, key: Hashable, end: int) -> bool:
        left = goods.quantity
        while sent := self._voidable.open_at(key, end):
            if sent.unit != goods.unit and not isnan(left):
                return False
            if sent.quantity > left:
                sent.quantity -= left
                break
            left -= sent.quantity
            sent.deed, sent.other, sent.party, sent.is_over = Deed.SEEN, NONE, "", True
            if not left > 0:
                break
        return True

    def told_before(self, step: str, goods: Goods, site: int, far: int) -> Entry | None:
        """The entry of this move under another step, as where goods are first `arriving` and then `accepting`."""
        for end in (far, NONE) if far != NONE else (None,):
            waiting = self._untold.get((*_move(step, goods, site), end), deque())
            while waiting:
                entry = waiting.popleft()
                if not entry.is_over and (entry, step) not in self._retold:
                    self._retold.add((entry, step))
                    return entry
        return None

    def tell(self, step: str, goods: Goods, entry: Entry) -> None:
        for other in SENDING if step in SENDING else RECEIVING if step else ():
            if other not in (step, "arriving") and other in self._steps:  # goods that arrive are a new load
                for end in (entry.other, None):  # None stands for any
                    self._untold[*_move(other, goods, entry.site), end].append(entry)


def _move(step: str, goods: Goods, site: int) -> tuple[Hashable, ...]:
    """Less may be accepted than arrived, but two loads that leave are one only if they are equal."""
    return step, goods.lot, site, goods.unit, str(goods.quantity) if step in SENDING else ""


def _keys(goods: Goods, site: int) -> list[Hashable]:
    """From the surest fit to the loosest: bound for this site, or for none with the same load, or the same lot."""
    return [(goods.lot, site), (goods.lot, goods.container, str(goods.quantity)), (goods.lot,)]
