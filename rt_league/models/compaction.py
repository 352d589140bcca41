"""The part of an observation that a network reads: no padding, no idle entity, and no row twice."""

from typing import NamedTuple

import numpy as np

from rt_core import Layout, Observation
from rt_core.arrays import Bools, Floats, Ints
from rt_core.kernels import inner, kernel

LEFT_OUT = -1
HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
LONGEST_CHAIN = 8
"""The most earlier rows that a row is compared with. A copy that is missed is only read twice."""


class Focus(NamedTuple):
    """Rows lie end to end and hold no absolute position, so batches join by concatenation.

    An output is a verb or, after the verbs, a field of the verdict.
    """

    back: Ints  # [rows], how far back the same row stands, or 0; a copy has no entities or links of its own
    entities: Ints  # [rows], how many there are
    link_counts: Ints  # [rows]
    summary: Floats  # [rows, summary]
    offers: Bools  # [rows, choices, outputs], what is legal or eligible, for outputs that take a choice
    masks: Bools  # [entities, outputs], the same, for those that take an entity
    features: Floats  # [entities, features]
    slots: Ints  # [entities], where each stands in the observation
    ports: Ints  # [links, (tail, head)], counted within the row
    damping: Floats  # [links, (tail, head)], one over the root of the port's degree


class _Originals(NamedTuple):
    """A hash table of the rows that are no copies. It is keyed by their summaries, with a chain for each bucket."""

    buckets: Ints  # [rows], each row's
    latest: Ints  # [buckets], the head of each chain
    earlier: Ints  # [rows], the next in the chain
    starts: Ints  # [rows, (entity, link)]

    @classmethod
    def empty(cls, summary: Floats) -> "_Originals":
        rows, columns = summary.shape
        hashes = summary.view(np.uint32) @ np.full(columns, HASH_BASE).cumprod()
        buckets = (hashes >> 32).astype(np.int64) % rows
        return cls(buckets, np.full(rows, LEFT_OUT), np.empty(rows, np.int64), np.empty((rows, 2), np.int64))


def focus_on(seen: Observation, layout: Layout) -> Focus:
    """Its arrays are its own, so it outlasts the turn."""
    rows, slots, outputs = *seen.idle.shape, len(layout.output_is_entity)
    if seen.entities.max() > slots or seen.link_counts.max() > seen.links.shape[1]:
        raise ValueError("a view counts more entities or links than it has room for; `rt check` says where")
    entities, links = seen.entities.sum(), seen.link_counts.sum()
    focus = Focus(
        back=np.empty(rows, np.int64),
        entities=np.empty(rows, np.int64),
        link_counts=np.empty(rows, np.int64),
        summary=seen.summary.copy(),
        offers=np.empty((rows, layout.choices, outputs), np.bool_),
        masks=np.empty((entities, outputs), np.bool_),
        features=np.empty((entities, len(layout.features)), np.float32),
        slots=np.empty(entities, np.int16),
        ports=np.empty((links, 2), np.int32),
        damping=np.empty((links, 2), np.float32),
    )
    numbers, degrees = np.empty(slots, np.int64), np.empty(slots * layout.ports, np.int32)
    if not _copy_rows(seen, focus, _Originals.empty(focus.summary), layout.ports, numbers, degrees):
        raise ValueError("a link names an entity or a kind that does not exist; `rt check` says where")
    entities, links = focus.entities.sum(), focus.link_counts.sum()
    used = {name: getattr(focus, name)[:entities] for name in ("masks", "features", "slots")}
    return focus._replace(**used, ports=focus.ports[:links], damping=focus.damping[:links])


@kernel
def _copy_rows(
    seen: Observation, focus: Focus, originals: _Originals, ports: int, numbers: Ints, degrees: Ints
) -> bool:
    entity, link = 0, 0
    for i in range(len(seen.entities)):
        count = 0
        for slot in range(seen.entities[i]):
            focus.slots[entity + count], numbers[slot] = slot, LEFT_OUT if seen.idle[i, slot] else count
            count += not seen.idle[i, slot]
        for kept in range(entity, entity + count):
            features, shown = focus.features[kept], seen.features[i, focus.slots[kept]]
            for column in range(len(features)):
                features[column] = shown[column]
            _copy_masks(seen, i, focus.slots[kept], focus.masks[kept])
        for choice in range(focus.offers.shape[1]):
            _copy_masks(seen, i, choice, focus.offers[i, choice])
        links, joined = seen.links[i, : seen.link_counts[i]], focus.ports[link:]
        focus.entities[i], focus.link_counts[i] = count, _join_ports(links, numbers[: seen.entities[i]], ports, joined)
        if focus.link_counts[i] < 0:
            return False
        focus.back[i] = _find_original(focus, originals, i, entity, link)
        if focus.back[i]:
            focus.entities[i], focus.link_counts[i] = 0, 0
        _damp(joined[: focus.link_counts[i]], degrees, focus.damping[link:])
        entity, link = entity + focus.entities[i], link + focus.link_counts[i]
    return True


@inner
def _find_original(focus: Focus, originals: _Originals, i: int, entity: int, link: int) -> int:
    """Row `i` begins at `entity` and `link`. If it is no copy, it joins the originals."""
    entities, links, bucket = focus.entities[i], focus.link_counts[i], originals.buckets[i]
    other = originals.latest[bucket]
    for _ in range(LONGEST_CHAIN):
        if other == LEFT_OUT:
            break
        their_entity, their_link = originals.starts[other, 0], originals.starts[other, 1]
        if (
            (focus.entities[other], focus.link_counts[other]) == (entities, links)
            and _repeats(focus.summary, i, other, 1)
            and _repeats(focus.slots, entity, their_entity, entities)
            and _repeats(focus.features, entity, their_entity, entities)
            and _repeats(focus.masks, entity, their_entity, entities)
            and _repeats(focus.ports, link, their_link, links)
            and _repeats(focus.offers, i, other, 1)
        ):
            return int(i - other)
        other = originals.earlier[other]
    originals.earlier[i], originals.latest[bucket] = originals.latest[bucket], i
    originals.starts[i, 0], originals.starts[i, 1] = entity, link
    return 0


@inner
def _repeats(array: Floats | Ints | Bools, start: int, earlier: int, length: int) -> bool:
    ours, theirs, same = array[start : start + length].flat, array[earlier : earlier + length].flat, True
    for i in range(len(ours)):
        same &= ours[i] == theirs[i]
    return same


@inner
def _copy_masks(seen: Observation, i: int, slot: int, masks: Bools) -> None:
    verbs = seen.legal.shape[1]
    for verb in range(verbs):
        masks[verb] = seen.legal[i, verb, slot]
    for field in range(seen.eligible.shape[1]):
        masks[verbs + field] = seen.eligible[i, field, slot]


@inner
def _join_ports(links: Ints, numbers: Ints, ports: int, joined: Ints) -> int:
    """Count the links that are kept. Kernels check no bounds, so a game's stray link gives -1 before it can do harm."""
    count = 0
    for link in range(len(links)):
        sender, receiver, port = links[link, 0], links[link, 1], 2 * links[link, 2]
        if (min(sender, receiver, port) < 0) | (max(sender, receiver) >= len(numbers)) | (port >= ports):
            return -1
        tail, head = numbers[np.uint16(sender)], numbers[np.uint16(receiver)]
        joined[count, 0], joined[count, 1] = tail * ports + port, head * ports + port + 1
        count += (tail != LEFT_OUT) & (head != LEFT_OUT)
    return count


@inner
def _damp(ports: Ints, degrees: Ints, damping: Floats) -> None:
    for link in range(len(ports)):
        degrees[ports[link, 0]], degrees[ports[link, 1]] = 0, 0
    for link in range(len(ports)):
        for end in range(2):
            degrees[ports[link, end]] += 1
    for link in range(len(ports)):
        for end in range(2):
            damping[link, end] = np.float32(1) / np.sqrt(np.float32(degrees[ports[link, end]]))
