"""What a learner learns from: one row for each step, shuffled and packed into minibatches by whoever played."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from rt_league.models.batching import Packed

A = TypeVar("A")
Array: TypeAlias = NDArray[Any]


class Columns(NamedTuple, Generic[A]):
    """Arrays on their way to the learner, and tensors within it."""

    opening: A  # the position of the verb and first argument in the legal list
    actions: A
    options: A  # [rows, later arguments, slots]
    acted: A  # false in an episode's last row, which only teaches the belief
    logp: A
    standing: A  # what the belief would score: the potential of the shaping
    advantages: A
    value_targets: A
    answer: A  # [rows, fields, most], as the eligible lists


@dataclass(frozen=True)
class Minibatch(Generic[A]):
    graph: Packed[A]
    steps: Columns[A]

    def on(self: "Minibatch[Array]", device: torch.device | str) -> "Minibatch[torch.Tensor]":
        """As tensors. They are copies, since arrays in Ray's object store are read-only."""
        tensor = partial(torch.tensor, device=device)
        return Minibatch(Packed._make(map(tensor, self.graph)), Columns._make(map(tensor, self.steps)))


def concatenate(arrays: Sequence[Array]) -> Array:
    """Join along the first axis, padding the others with zeros."""
    edges = np.cumsum([0, *map(len, arrays)])
    whole = np.zeros((edges[-1], *map(max, *(array.shape[1:] for array in (arrays[0], *arrays)))), arrays[0].dtype)
    for array, start, end in zip(arrays, edges, edges[1:], strict=False):
        whole[(slice(start, end), *map(slice, array.shape[1:]))] = array
    return whole


def taken(minibatches: Sequence[Minibatch[Array]], column: str) -> Array:
    """One column over all of the steps at which an action was taken."""
    return np.concatenate([getattr(minibatch.steps, column)[minibatch.steps.acted] for minibatch in minibatches])


def standardised(minibatches: Sequence[Minibatch[Array]]) -> list[Minibatch[Array]]:
    """With advantages of zero mean and unit variance over them all."""
    advantages = taken(minibatches, "advantages")
    mean, spread = (advantages.mean(), advantages.std() + 1e-6) if len(advantages) else (0, 1)
    return [
        Minibatch(each.graph, each.steps._replace(advantages=(each.steps.advantages - mean) / spread))
        for each in minibatches
    ]
