"""What a learner learns from: one row for each step."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

A = TypeVar("A")


class Columns(NamedTuple, Generic[A]):
    """Arrays on their way to the learner, and tensors within it. The first seven are a `Seen`."""

    features: A
    entities: A
    links: A
    link_counts: A
    summary: A
    legal: A
    eligible: A
    actions: A
    options: A  # [rows, later arguments, slots]
    acted: A  # false in an episode's last row, which only teaches the belief
    logp: A
    standing: A  # what the belief would score
    advantages: A
    value_targets: A
    answer: A  # [rows, fields, slots]


def join(parts: Sequence[Columns[NDArray[Any]]], order: NDArray[Any] | None = None) -> Columns[NDArray[Any]]:
    """All the rows, padded with zeros to the widest part. Row `i` goes to place `order[i]`, if given."""
    edges = np.cumsum([0, *(len(part.acted) for part in parts)])
    joined = []
    for arrays in zip(*parts, strict=True):
        whole = np.zeros((edges[-1], *np.max([array.shape for array in arrays], axis=0)[1:]), arrays[0].dtype)
        for array, start, end in zip(arrays, edges, edges[1:], strict=False):
            rows = slice(start, end) if order is None else order[start:end]
            whole[(rows, *map(slice, array.shape[1:]))] = array
        joined.append(whole)
    return Columns._make(joined)
