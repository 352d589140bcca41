"""A batch of observations as one graph, with the padding taken out.

The network gives a table, [outputs, lines]: one masked line, then a line for each choice of each row, then one
for each entity. What is legal or eligible is listed as places in that table, and padded with place 0.
"""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rt_core import Layout, Observation
from rt_core.arrays import Bools, Floats, Ints
from rt_core.kernels import kernel

A = TypeVar("A")


class Packed(NamedTuple, Generic[A]):
    """Entities are numbered through the batch. Each has a port for either end of each kind of link."""

    features: A  # [entities, features]
    owners: A  # [entities], the row of each
    first: A  # [rows], the first entity of each
    summary: A  # [rows, summary]
    ports: A  # [links, (tail, head)]
    damping: A  # [links, (tail, head)], one over the root of the port's degree
    legal: A  # [rows, most], each verb with each first argument, in order
    eligible: A  # [rows, fields, most]


def outputs_of(layout: Layout) -> int:
    """The table has an output for each verb, then for each field's belief, then for its fraction."""
    return len(layout.verbs) + 2 * len(layout.fields)


def pointers(layout: Layout) -> Bools:
    """Whether each verb's first argument, and then each field, is an entity rather than a choice."""
    verbs = [bool(verb.arguments) and not verb.arguments[0].choices for verb in layout.verbs]
    return np.array(verbs + [not field.choices for field in layout.fields])


def pack(seen: Observation, layout: Layout) -> Packed[NDArray[Any]]:
    features = np.empty((seen.entities.sum(), seen.features.shape[2]), np.float32)
    _copy_entities(seen.features, seen.entities, features)
    return _around(features, seen, layout, np.arange(len(seen.entities)))


def repack(features: NDArray[Any], seen: Observation, layout: Layout, rows: Ints) -> Packed[NDArray[Any]]:
    """Some rows of an observation whose features are packed already. Its own are not read."""
    counts = seen.entities[rows]
    shifts = seen.entities.cumsum()[rows] - counts.cumsum()
    return _around(features.take(np.arange(counts.sum()) + shifts.repeat(counts), axis=0), seen, layout, rows)


def opening_of(packed: Packed[NDArray[Any]], layout: Layout, picked: Ints) -> tuple[Ints, Ints]:
    """The verb and first argument that stand at position `picked` of each row's legal list."""
    rows = np.arange(len(picked))
    verbs, lines = np.divmod(packed.legal[rows, picked], 1 + len(rows) * layout.choices + len(packed.owners))
    starts = np.where(pointers(layout)[verbs], len(rows) * layout.choices + packed.first, rows * layout.choices)
    return verbs, lines - 1 - starts


def _around(features: NDArray[Any], seen: Observation, layout: Layout, rows: Ints) -> Packed[NDArray[Any]]:
    counts, links, verbs = seen.entities[rows], seen.link_counts[rows].sum(), len(layout.verbs)
    first, owners = counts.cumsum() - counts, np.arange(len(rows)).repeat(counts)
    ports, damping = np.empty((links, 2), np.uint32), np.empty((links, 2), np.float32)
    degrees = np.zeros((len(owners), 2 * max(len(layout.links), 1)), np.uint16)
    if not _join_ports(seen, rows, first, degrees.shape[1], degrees.ravel(), ports, damping):
        raise ValueError("a link names an entity or a kind that does not exist; `rt check` says where")

    # The first line of each row's choices, and of its entities.
    choices = len(rows) * layout.choices
    lines = 1 + np.stack([np.arange(0, choices, layout.choices), choices + first], axis=1)
    outputs = np.arange(verbs + len(layout.fields)) * (1 + choices + len(owners))
    starts = outputs + lines[:, pointers(layout).astype(int)]
    legal = np.zeros((len(rows), 1, verbs * seen.legal.shape[2] + 1), np.int32)
    eligible = np.zeros((len(rows), len(layout.fields), seen.legal.shape[2] + 1), np.int32)
    legal = legal[:, 0, : _list_places(seen.legal, rows, starts[:, :verbs], legal)]
    eligible = eligible[..., : _list_places(seen.eligible, rows, starts[:, verbs:], eligible)]
    return Packed(
        features, owners, first, seen.summary[rows], ports.view(np.int32), damping, legal.copy(), eligible.copy()
    )


@kernel
def to_slots(listed: Floats, eligible: Bools, slots: Floats) -> None:
    """Spread one field's values [rows, most] over its eligible slots."""
    for i in range(len(listed)):
        count = 0
        for slot in range(min(eligible.shape[1], slots.shape[1])):
            slots[i, slot] = listed[i, min(count, listed.shape[1] - 1)] * eligible[i, slot]
            count += eligible[i, slot]


@kernel
def to_list(slots: Floats, eligible: Bools, listed: Floats) -> None:
    """The reverse of `to_slots`."""
    for i in range(len(listed)):
        count = 0
        for slot in range(min(eligible.shape[1], slots.shape[1])):
            if eligible[i, slot]:
                listed[i, count] = slots[i, slot]
                count += 1


@kernel
def _copy_entities(padded: Floats, counts: Ints, features: Floats) -> None:
    entity = 0
    for i in range(len(counts)):
        for slot in range(counts[i]):
            for column in range(features.shape[1]):
                features[entity, column] = padded[i, slot, column]
            entity += 1


@kernel
def _join_ports(
    seen: Observation, rows: Ints, first: Ints, each: int, degrees: Ints, ports: Ints, damping: Floats
) -> bool:
    """Kernels check no bounds, so a game's stray link is refused here, before it can write outside an array."""
    link = 0
    for i in range(len(rows)):
        for j in range(seen.link_counts[rows[i]]):
            for end in range(2):
                entity, port = seen.links[rows[i], j, end], 2 * seen.links[rows[i], j, 2] + end
                if not (0 <= entity < seen.entities[rows[i]] and 0 <= port < each):
                    return False
                ports[link, end] = (first[i] + entity) * each + port
                degrees[ports[link, end]] += 1
            link += 1
    for link in range(len(ports)):
        for end in range(2):
            damping[link, end] = np.float32(1) / np.sqrt(np.float32(degrees[ports[link, end]]))
    return True


@kernel
def _list_places(masks: Bools, rows: Ints, starts: Ints, places: Ints) -> int:
    """Give each mask of a row its own list or, if there is room for one only, share it. Return the longest."""
    most = 1
    for i in range(len(rows)):
        count = 0
        for k in range(masks.shape[1]):
            listed = places[i, k % places.shape[1]]
            count *= places.shape[1] == 1
            for slot in range(masks.shape[2]):
                listed[count] = starts[i, k] + slot
                count += masks[rows[i], k, slot]
            listed[count] = 0
            most = max(most, count)
    return most
