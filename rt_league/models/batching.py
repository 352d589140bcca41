"""A batch of observations as one graph, made of a scene for each distinct row.

The network gives a table, [outputs, lines]: one masked line, then a line for each choice of each scene, then
one for each entity. What is legal or eligible is listed as places in that table, and padded with place 0.
"""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rt_core import Layout
from rt_core.arrays import Bools, Floats, Ints
from rt_core.kernels import inner, kernel
from rt_league.models.compaction import Focus

A = TypeVar("A")


class Packed(NamedTuple, Generic[A]):
    """Entities are numbered through the batch. Each has a port for either end of each kind of link."""

    features: A  # [entities, features]
    owners: A  # [entities], the scene of each
    first: A  # [scenes], the first entity of each
    slots: A  # [lines], the slot that each stands for
    summary: A  # [scenes, summary]
    ports: A  # [links, (tail, head)]
    damping: A  # [links, (tail, head)], one over the root of the port's degree
    scenes: A  # [rows], the scene of each
    legal: A  # [rows, most], each verb with each first argument, in order
    eligible: A  # [rows, fields, most]

    @property
    def entity_slots(self: "Packed[Any]") -> Any:
        return self.slots[len(self.slots) - len(self.owners) :]


class _Starts(NamedTuple):
    """Where each row's part of a `Focus` begins."""

    entities: Ints
    links: Ints


def outputs_of(layout: Layout) -> int:
    """The table has an output for each verb, then for each field's belief, then for its fraction."""
    return len(layout.verbs) + 2 * len(layout.fields)


def pack(focus: Focus, layout: Layout, rows: Ints | None = None) -> Packed[NDArray[Any]]:
    """All of the rows, or some."""
    starts = _Starts(*(counts.cumsum() - counts for counts in (focus.entities, focus.link_counts)))
    originals = np.arange(len(focus.back)) - focus.back
    chosen, scenes = np.unique(originals if rows is None else originals[rows], return_inverse=True)
    counts, links = focus.entities[chosen], focus.link_counts[chosen].sum()
    entities, room = counts.sum(), max(counts.max(), layout.choices)
    is_whole = rows is None  # the focus's features are then already in order, since a copy has none of its own
    packed = Packed(
        features=focus.features if is_whole else np.empty((entities, len(layout.features)), np.float32),
        owners=np.arange(len(chosen)).repeat(counts),
        first=counts.cumsum() - counts,
        slots=np.zeros(1 + len(chosen) * layout.choices + entities, np.int16),
        summary=focus.summary[chosen],
        ports=np.empty((links, 2), np.int32),
        damping=np.empty((links, 2), np.float32),
        scenes=scenes,
        legal=np.zeros((len(chosen), len(layout.verbs) * room + 1), np.int32),
        eligible=np.zeros((len(chosen), len(layout.fields), room + 1), np.int32),
    )
    legal, eligible = _fill(packed, focus, starts, chosen, layout.output_is_entity, layout.ports, is_whole)
    return packed._replace(legal=packed.legal[scenes, :legal], eligible=packed.eligible[scenes, :, :eligible])


def locate(places: Ints, slots: Ints) -> tuple[Ints, Ints]:
    """The output and the slot behind each place."""
    outputs, lines = np.divmod(places, len(slots))
    return outputs, slots[lines].astype(np.int64)


@kernel
def to_slots(listed: Floats, places: Ints, slots: Ints, output: int, spread: Floats) -> None:
    """Spread the values [rows, most] of one output's places over their slots."""
    for i in range(len(listed)):
        for j in range(places.shape[1]):
            line = places[i, j] - output * len(slots)
            if 0 < line < len(slots) and slots[line] < spread.shape[1]:
                spread[i, slots[line]] = listed[i, j]


@kernel
def to_list(spread: Floats, places: Ints, slots: Ints, output: int, listed: Floats) -> None:
    """The reverse of `to_slots`."""
    for i in range(len(listed)):
        for j in range(places.shape[1]):
            line = places[i, j] - output * len(slots)
            if 0 < line < len(slots) and slots[line] < spread.shape[1]:
                listed[i, j] = spread[i, slots[line]]


@kernel
def _fill(
    packed: Packed[Any], focus: Focus, starts: _Starts, rows: Ints, points: Bools, ports: int, has_features: bool
) -> tuple[int, int]:
    """Return the length of the longest legal list, and of the longest eligible one."""
    choices, verbs, lines = focus.offers.shape[1], len(points) - packed.eligible.shape[1], len(packed.slots)
    link, most_legal, most_eligible = 0, 1, 1
    for scene in range(len(rows)):
        row, first, legal = rows[scene], packed.first[scene], 0
        start, count = starts.entities[row], focus.entities[row]
        choice_line, entity_line = 1 + scene * choices, 1 + len(rows) * choices + first
        for choice in range(choices):
            packed.slots[choice_line + choice] = choice
        for entity in range(count):
            packed.slots[entity_line + entity] = focus.slots[start + entity]
        if not has_features:
            _copy(focus.features[start : start + count], packed.features[first:])
        _copy_links(focus, starts.links[row], focus.link_counts[row], first * ports, packed, link)
        link += focus.link_counts[row]
        for output in range(len(points)):
            masks = focus.masks[start : start + count] if points[output] else focus.offers[row]
            place = output * lines + (entity_line if points[output] else choice_line)
            if output < verbs:
                legal += _list_places(masks, output, place, packed.legal[scene, legal:])
            else:
                listed = _list_places(masks, output, place, packed.eligible[scene, output - verbs])
                most_eligible = max(most_eligible, listed)
        most_legal = max(most_legal, legal)
    return most_legal, most_eligible


@inner
def _copy(source: Floats, target: Floats) -> None:
    for entity in range(len(source)):
        for column in range(source.shape[1]):
            target[entity, column] = source[entity, column]


@inner
def _copy_links(focus: Focus, start: int, count: int, first_port: int, packed: Packed[Any], at: int) -> None:
    for link in range(count):
        for end in range(2):
            packed.ports[at + link, end] = first_port + focus.ports[start + link, end]
            packed.damping[at + link, end] = focus.damping[start + link, end]


@inner
def _list_places(masks: Bools, output: int, first: int, listed: Ints) -> int:
    count = 0
    for line in range(len(masks)):
        listed[count] = first + line
        count += masks[line, output]
    listed[count] = 0
    return count
