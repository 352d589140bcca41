"""A batch of observations as one graph, with the padding taken out."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from rt_core import Observation

Map: TypeAlias = Callable[[Tensor], Tensor]


class Seen(NamedTuple):
    """An `Observation`, as tensors. Features are stored in half precision."""

    features: Tensor
    entities: Tensor
    links: Tensor
    link_counts: Tensor
    summary: Tensor
    legal: Tensor
    eligible: Tensor

    @classmethod
    def of(cls, observation: Observation) -> "Seen":
        """A copy. Players round features just as the learner's columns do, so both see one policy."""
        features, *rest = map(torch.from_numpy, observation)
        return cls(features.half(), *(tensor.clone() for tensor in rest))


class Graph:
    """Entities are numbered through the whole batch. Each has a port for either end of each kind of link."""

    def __init__(self, seen: Seen, link_kinds: int) -> None:
        self.rows, self.slots = seen.features.shape[:2]
        counts = seen.entities.long()
        self.first = counts.cumsum(0) - counts
        self.row, self.padded = _unpad(counts, self.slots)
        self.features = seen.features.flatten(0, 1).index_select(0, self.padded).float()

        self.ports = 2 * link_kinds
        link_row, present = _unpad(seen.link_counts.long(), seen.links.shape[1])
        sender, receiver, kind = seen.links.flatten(0, 1).index_select(0, present).int().unbind(1)
        base = self.first.int().index_select(0, link_row) * self.ports + 2 * kind
        tail, head = base + sender * self.ports, base + receiver * self.ports + 1
        listeners, order = torch.cat([tail, head]).sort(stable=True)
        self._speakers = torch.cat([head, tail]).index_select(0, order)
        degree = torch.bincount(listeners, minlength=len(self.row) * self.ports)
        damping, ends = degree.float().rsqrt(), (listeners, self._speakers)
        self._offsets = (degree.cumsum(0) - degree).int()
        self._weights = [damping.index_select(0, end) for end in ends]

    def exchange(self, messages: Tensor) -> Tensor:
        """Send [entities, ports * size] along the links. A port hears the sum, over the root of its degree."""
        # Links join ports both ways, so the gradient travels as the messages do.
        send, send_back = (partial(_sum_bags, self._speakers, self._offsets, weights) for weights in self._weights)
        return _linear_map(messages.view(len(self._offsets), -1), send, send_back).view(messages.shape)

    def total(self, values: Tensor) -> Tensor:
        """Sum [entities, size] within each row."""
        return _linear_map(values, self._total, self._spread)

    def spread(self, values: Tensor) -> Tensor:
        """Hand each entity its row of [rows, size]."""
        return _linear_map(values, self._spread, self._total)

    def pad(self, values: Tensor) -> Tensor:
        """[entities, size] to [rows, slots, size]."""
        padded = values.new_zeros(self.rows * self.slots, values.shape[1]).index_copy(0, self.padded, values)
        return padded.view(self.rows, self.slots, -1)

    def _total(self, values: Tensor) -> Tensor:
        return _sum_bags(torch.arange(len(values), device=values.device), self.first, None, values)

    def _spread(self, values: Tensor) -> Tensor:
        return values.index_select(0, self.row)


class _LinearMap(torch.autograd.Function):
    """A linear map with its transpose given. Autograd would scatter the gradient, at several times the cost."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, apply: Map, transpose: Map) -> Tensor:
        ctx.transpose = transpose
        return apply(values.detach())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transpose(gradients[0].contiguous()), None, None


_linear_map: Callable[[Tensor, Map, Map], Tensor] = _LinearMap.apply


def _sum_bags(members: Tensor, offsets: Tensor, weights: Tensor | None, values: Tensor) -> Tensor:
    return functional.embedding_bag(members, values, offsets, mode="sum", per_sample_weights=weights)


def _unpad(counts: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """For the first `counts` items in each row of a padded array: their row, and their flat position."""
    row = torch.repeat_interleave(counts)
    gaps = torch.arange(len(counts), device=counts.device) * width - (counts.cumsum(0) - counts)
    return row, torch.arange(len(row), device=counts.device) + gaps.index_select(0, row)
