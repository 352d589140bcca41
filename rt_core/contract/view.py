"""The tensor view: entity features, links and masks."""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rt_core.arrays import Bools, Floats, Ints
from rt_core.contract.layout import Layout
from rt_core.kernels import inner, kernel

K = TypeVar("K")


class Movers(NamedTuple):
    """The episodes of a batch in which one seat is to move, and what that seat has left to spend."""

    rows: Ints
    seat: int  # counted within its side
    budget: int
    left: Ints

    def select(self, index: Ints) -> "Movers":
        return Movers(self.rows[index], self.seat, self.budget, self.left[index])


class Observation(NamedTuple):
    """What the movers see, one row each. Slots past a row's counts are zero.

    A slot is an entity or, for an argument or field with choices, a choice.
    """

    features: Floats  # [rows, slots, features]
    entities: Ints  # [rows], how many there are
    links: Ints  # [rows, links, (sender, receiver, kind)], directed
    link_counts: Ints  # [rows]
    summary: Floats  # [rows, summary], about the episode as a whole
    legal: Bools  # [rows, verbs, slots], for a verb's first argument; slot 0 for a verb that has none
    eligible: Bools  # [rows, fields, slots], what each field of the verdict may name
    idle: Bools  # [rows, slots], entities that have no bearing on the case so far; our networks pass over them

    def window(self, rows: int, slots: int, links: int) -> "Observation":
        """A view of the first rows, slots and links."""
        return Observation(
            self.features[:rows, :slots],
            self.entities[:rows],
            self.links[:rows, :links],
            self.link_counts[:rows],
            self.summary[:rows],
            self.legal[:rows, :, :slots],
            self.eligible[:rows, :, :slots],
            self.idle[:rows, :slots],
        )

    def select(self, index: Ints) -> "Observation":
        return Observation._make(array[index] for array in self)


@inner
def add_link(seen: Observation, i: int, sender: int, receiver: int, kind: int) -> None:
    link = seen.links[i, seen.link_counts[i]]
    link[0], link[1], link[2] = sender, receiver, kind
    seen.link_counts[i] += 1


def erase(seen: Observation, rows: int) -> None:
    """Zero what was written in the first rows. Most features and links are padding, and are zero already."""
    for padded, counts in ((seen.features, seen.entities), (seen.links, seen.link_counts)):
        _zero_fronts(padded.reshape(len(padded), padded[0].size), counts[:rows], padded.shape[2])
    for array in (seen.entities, seen.link_counts, seen.summary, seen.legal, seen.eligible, seen.idle):
        array[:rows].fill(0)


@kernel
def _zero_fronts(rows: Floats | Ints, counts: Ints, size: int) -> None:
    for i in range(len(counts)):
        for j in range(counts[i] * size):
            rows[i, j] = 0


class View(ABC, Generic[K]):
    """One side's tensor view of what it knows, `K`: the notebook, or for the adversary the whole state."""

    layout: Layout

    def __init__(self, entities: int, links: int) -> None:
        """`entities` and `links` are the most that an episode can have."""
        self.slots = max(entities, self.layout.choices)
        self.links = links

    @abstractmethod
    def observe(self, known: K, movers: Movers, seen: Observation) -> None:
        """Write row `i` of the zeroed `seen` for episode `movers.rows[i]`.

        The episode loop itself allows the stop verb, and forbids what the seat cannot afford.
        """

    def narrow(self, known: K, movers: Movers, actions: Ints, position: int, options: Bools) -> None:
        """Mark in `options` [rows, slots] what argument `position` (1 or 2) may be, given the earlier ones.

        Only rows whose verb has such an argument are passed. A legal start must have a legal end.
        """
        raise NotImplementedError(f"{type(self).__name__} has verbs with several arguments, but no `narrow`")

    def blank(self, rows: int) -> Observation:
        layout = self.layout
        return Observation(
            features=np.zeros((rows, self.slots, len(layout.features)), np.float32),
            entities=np.zeros(rows, np.int32),
            links=np.zeros((rows, self.links, 3), np.int16),
            link_counts=np.zeros(rows, np.int32),
            summary=np.zeros((rows, len(layout.summary)), np.float32),
            legal=np.zeros((rows, len(layout.verbs), self.slots), np.bool_),
            eligible=np.zeros((rows, len(layout.fields), self.slots), np.bool_),
            idle=np.zeros((rows, self.slots), np.bool_),
        )

    def blank_fields(self, rows: int) -> dict[str, Floats]:
        """A zeroed array for each field of the verdict."""
        return {
            field.name: np.zeros((rows, len(field.choices) or self.slots), np.float32) for field in self.layout.fields
        }
