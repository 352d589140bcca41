"""What a learner learns from: one row for each step, shuffled and packed into minibatches by whoever played."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from rt_league.packing import Packed

A = TypeVar("A")
Array: TypeAlias = NDArray[Any]


class Columns(NamedTuple, Generic[A]):
    """Arrays on their way to the learner, and tensors within it."""

    opening: A  # the position of the verb and first argument in the legal list
    actions: A
    options: A  # [rows, later arguments, slots]
    acted: A  # false in an episode's last row, which only teaches the belief
    logp: A
    standing: A  # what the belief would score
    advantages: A
    value_targets: A
    answer: A  # [rows, fields, most], as the eligible lists


class Minibatch(NamedTuple, Generic[A]):
    graph: Packed[A]
    steps: Columns[A]


NAMES = (*Packed._fields, *Columns._fields)


def concatenate(arrays: Sequence[Array]) -> Array:
    """Join along the first axis, padding the others with zeros."""
    edges = np.cumsum([0, *map(len, arrays)])
    whole = np.zeros((edges[-1], *map(max, *(array.shape[1:] for array in (arrays[0], *arrays)))), arrays[0].dtype)
    for array, start, end in zip(arrays, edges, edges[1:], strict=False):
        whole[(slice(start, end), *map(slice, array.shape[1:]))] = array
    return whole


def stack(minibatches: Sequence[Minibatch[Array]]) -> dict[str, Array]:
    """RLlib cuts a batch by rows, and a packed graph has none. So each of its rows holds a whole minibatch."""
    parts = [(*graph, *steps) for graph, steps in minibatches]
    stacked = {name: concatenate([part[i][None] for part in parts]) for i, name in enumerate(NAMES)}
    return stacked | {"lengths": np.array([list(map(len, part)) for part in parts])}


def unstack(row: Mapping[str, Any]) -> Minibatch[Any]:
    """The minibatch in a batch of one row."""
    parts = [row[name][0, :length] for name, length in zip(NAMES, row["lengths"][0].tolist(), strict=True)]
    return Minibatch(Packed._make(parts[: len(Packed._fields)]), Columns._make(parts[len(Packed._fields) :]))
