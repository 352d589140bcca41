"""Events, entered into the ledger in order of time.

What happens to a container happens to what is in it then. A shipment that names no destination has gone to
wherever its goods are next seen.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from math import isnan, nan
from operator import attrgetter

import numpy as np

from rt_core.arrays import NONE
from rt_core.tracing.codes import gs1
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.entries import ENTRY, UNKNOWN, Deed
from rt_core.tracing.epcis.events import End, Event, Thing
from rt_core.tracing.epcis.history import Filed
from rt_core.tracing.epcis.steps import ENDING, KNOWN, PASSING, RECEIVING, SENDING, VOIDING
from rt_core.tracing.epcis.transit import Entry, Goods, Transit
from rt_core.tracing.ledger import Ledger


def enter_events(ledger: Ledger, events: Sequence[Filed]) -> None:
    _place_read_points([filed.event for filed in events])
    movements = _Movements(ledger, {filed.event.biz_step for filed in events})
    for filed in sorted(events, key=_turn):
        movements.enter(filed)
    movements.close()


def _place_read_points(events: Sequence[Event]) -> None:
    """A read point with a GLN's extension, such as a dock door, is part of a site, unless some event makes it one."""
    named = {event.biz_location.id.strip() for event in events}
    named |= {end.id for event in events for end in (*event.source_list, *event.destination_list)}
    sites: dict[str, dict[str, str]] = defaultdict(dict)
    for name in sorted(named):
        if identifier := gs1.parse(name):
            sites[identifier.primary][identifier.key] = name
    for event in events:
        door = gs1.parse(name := event.read_point.id.strip())
        if door and door.extension and door.key not in (known := sites[door.primary]):
            event.read_point.id = next(iter(known.values())) if len(known) == 1 else gs1.without_extension(name)


def _turn(filed: Filed) -> tuple[datetime, int]:
    """At one instant: making and packing, then moving, then unpacking."""
    event = filed.event
    if event.type == "AggregationEvent":
        return event.event_time, 5 if event.action == "DELETE" else 1
    moving = 4 if event.type == "TransactionEvent" else 3 if event.biz_step in (*RECEIVING, VOIDING) else 2
    return event.event_time, moving * (event.action != "ADD" or event.type != "ObjectEvent")


def _end(ends: Iterable[End], *types: str) -> str:
    return next((end.id for kind in types for end in ends if end.type == kind), "")


class _Movements:
    def __init__(self, ledger: Ledger, steps: set[str]) -> None:
        self._ledger, self._room = ledger, ledger.room()
        self._entries: list[Entry] = []
        self._packed: dict[int, dict[tuple[int, int], tuple[float, datetime]]] = defaultdict(dict)
        """The quantity of each lot and unit in each container, and when it was put in."""
        self._transit = Transit(steps)
        self._held: dict[int, set[int]] = defaultdict(set)
        """The lots that each site has been seen with."""
        self._moves: dict[tuple[object, ...], str] = {}
        self._processes: dict[str, int] = {}

    def enter(self, filed: Filed) -> None:
        event, lots = filed.event, self._ledger.lots
        goods, parent = self._goods(event.things), [Goods(lots[event.parent], 1, 0)] if event.parent.strip() else []
        if event.type == "TransformationEvent":
            process = self._ledger.new_transformations(1)
            process = self._processes.setdefault(event.transformation, process) if event.transformation else process
            self._stay(filed, Deed.USED, self._with_contents(goods), process)
            self._make(filed, event.outputs, process)
        elif event.type == "AggregationEvent" and parent:
            if event.action != "DELETE":
                self._pack(event, parent[0].lot, goods)
                self._move(filed, self._with_contents(parent))
            else:
                self._move(filed, self._with_contents([*parent, *goods] if goods else parent))
                self._unpack(event, parent[0].lot, goods)
        elif (
            event.type == "ObjectEvent"
            and event.action == "ADD"
            and event.biz_step not in (*SENDING, *RECEIVING, VOIDING)
        ):
            self._make(filed, event.things, NONE)
        elif event.biz_step in ENDING:
            self._stay(filed, Deed.USED, self._with_contents(goods))
        elif event.type == "ObjectEvent" and event.action == "DELETE" and event.biz_step != VOIDING:
            self._stay(filed, Deed.USED, goods)  # a container may end while its goods go on
        else:
            self._move(filed, self._with_contents(parent + goods))
        if len(self._entries) > self._room:
            raise self._ledger.too_long(self._ledger.sources[filed.source].at(filed.place))

    def close(self) -> None:
        for entry in self._entries:
            if entry.other == NONE and entry.party:
                entry.other = self._ledger.sites[entry.party]
        fields = attrgetter(*(ENTRY.names or ())[:-2])  # then the reference, and whether the quantity is blank
        rows = [(*fields(entry), 0, isnan(entry.quantity)) for entry in self._entries]
        self._ledger.add(np.array(rows, ENTRY).view(np.recarray))

    def _goods(self, things: Iterable[Thing]) -> list[Goods]:
        lots, units = self._ledger.lots, self._ledger.units
        return [
            Goods(lots[name], nan if quantity is None else quantity, units[unit]) for name, quantity, unit in things
        ]

    def _with_contents(self, goods: Sequence[Goods]) -> list[Goods]:
        """What an event lists beside its own container counts once."""
        whole, listed, opened = list(goods), {each.lot for each in goods}, set[int]()
        for each in whole:
            if each.lot in self._packed and each.lot not in opened:
                opened.add(each.lot)
                outermost = each.lot if each.container == NONE else each.container
                inside = self._packed[each.lot].items()
                whole += [Goods(lot, x, unit, outermost) for (lot, unit), (x, _) in inside if lot not in listed]
        return whole

    def _pack(self, event: Event, container: int, goods: Iterable[Goods]) -> None:
        inside, code = self._packed[container], self._ledger.lots.codes[container]
        self._ledger.containers.add(code)
        for lot, quantity, unit, _ in goods:
            adds = event.action == "ADD" and "/21/" not in self._ledger.lots.codes[lot]  # an item is only one
            before = inside[lot, unit][0] if adds and (lot, unit) in inside else 0
            inside[lot, unit] = before + quantity, event.event_time
            self._ledger.groups[code].add(lot)

    def _unpack(self, event: Event, container: int, goods: Sequence[Goods]) -> None:
        """Without children, it empties the container of all but what goes in at the same instant."""
        inside = self._packed[container]
        if not goods:
            self._packed[container] = {key: each for key, each in inside.items() if each[1] == event.event_time}
        for lot, quantity, unit, _ in goods:
            before, time = inside.pop((lot, unit), (0, event.event_time))
            if before > quantity:
                inside[lot, unit] = before - quantity, time

    def _make(self, filed: Filed, things: Sequence[Thing], process: int) -> None:
        self._stay(filed, Deed.MADE, goods := self._goods(things), process)
        for each in goods:
            self._ledger.lots.add_to_batch(each.lot, filed.event.batch)

    def _stay(self, filed: Filed, deed: Deed, goods: Iterable[Goods], process: int = NONE) -> None:
        site = self._site(filed.event.site)
        for each in goods:
            if deed is not Deed.MADE and site != UNKNOWN and each.lot not in self._held[site]:
                self._transit.arrive(each, site)
            self._write(filed, deed, each, site, process)

    def _move(self, filed: Filed, goods: Sequence[Goods]) -> None:
        event = filed.event
        sender, receiver = _end(event.source_list, "location"), _end(event.destination_list, "location")
        if event.biz_step == VOIDING:
            return self._void(filed, self._once(event, goods), self._site(sender or event.site), receiver)
        if event.action == "DELETE" and event.type == "TransactionEvent":
            return self._stay(filed, Deed.SEEN, goods)
        ends = {key_of(sender), key_of(receiver)}
        is_passing = event.biz_step in PASSING and key_of(event.site) not in {"", *ends}
        if event.biz_step in RECEIVING and not (is_passing and receiver):
            return self._receive(filed, self._once(event, goods), self._site(receiver or event.site), sender)
        if (event.biz_step in SENDING and not (is_passing and sender)) or (receiver and not event.biz_step):
            here = event.read_point.id if key_of(event.site) == key_of(receiver) else event.site
            return self._send(filed, self._once(event, goods), self._site(sender or here), receiver)
        if event.biz_step not in KNOWN and event.type != "AggregationEvent":
            self._doubt(filed, goods, f"its step, {event.biz_step[:80]!r}, is not GS1's, so it moves nothing")
        # Another step of a journey may name both ends, but the goods leave and arrive only once.
        self._stay(filed, Deed.SEEN, goods)
        for site in map(self._site, filter(None, (sender, receiver))):
            for each in goods:
                self._write(filed, Deed.SEEN, each, site, NONE)
        return None

    def _once(self, event: Event, goods: Iterable[Goods]) -> Iterator[Goods]:
        """One move may be told by events of several types, at one instant."""
        for each in goods:
            move = event.event_time, event.biz_step, key_of(event.site), each.lot, str(each.quantity)
            if self._moves.setdefault(move, event.type) == event.type:
                yield each

    def _send(self, filed: Filed, goods: Iterable[Goods], site: int, receiver: str) -> None:
        event, far = filed.event, self._site(receiver) if receiver else NONE
        for each in goods:
            if entry := self._transit.told_before(event.biz_step, each, site, far):
                self._write(filed, Deed.SEEN, each, site, NONE)
                if entry.other != NONE or far == NONE:
                    continue
                entry.deed, entry.party, entry.is_over = Deed.SEEN, "", True  # this event says more: where it goes
            entry = self._write(filed, Deed.SENT, each, site, far)
            entry.party = _end(event.destination_list, "possessing_party", "owning_party")
            self._transit.send(entry, event.papers)
            self._transit.tell(event.biz_step, each, entry)

    def _receive(self, filed: Filed, goods: Iterable[Goods], site: int, sender: str) -> None:
        event, far = filed.event, self._site(sender) if sender else NONE
        for each in goods:
            if entry := self._transit.told_before(event.biz_step, each, site, far):
                self._write(filed, Deed.SEEN, each, site, NONE)
                entry.quantity = entry.quantity if isnan(each.quantity) else each.quantity
                entry.other = entry.other if far == NONE else far
                continue
            sent_by = self._transit.arrive(each, site, far)
            entry = self._write(filed, Deed.RECEIVED, each, site, far if sender else sent_by)
            entry.party = _end(event.source_list, "possessing_party", "owning_party")
            self._transit.tell(event.biz_step, each, entry)

    def _void(self, filed: Filed, goods: Iterable[Goods], site: int, receiver: str) -> None:
        far = self._site(receiver) if receiver else NONE
        for each in goods:
            if not self._transit.void(each, site, far, filed.event.papers):
                self._doubt(filed, [each], "it fits no single shipment under way, so it voids none")
            self._write(filed, Deed.SEEN, each, site, NONE)

    def _doubt(self, filed: Filed, goods: Iterable[Goods], why: str) -> None:
        names = (self._ledger.lots.names[each.lot] for each in goods)
        self._ledger.pass_over(names, self._ledger.sources[filed.source], filed.place, why)

    def _site(self, name: str) -> int:
        return self._ledger.sites[name] if name.strip() else UNKNOWN

    def _write(self, filed: Filed, deed: Deed, goods: Goods, site: int, other: int) -> Entry:
        lot, quantity, unit, container = goods
        self._held[site].add(lot)
        day = filed.event.event_time.toordinal()
        self._entries.append(Entry(deed, lot, site, other, quantity, unit, day, filed.source, filed.place, container))
        return self._entries[-1]
