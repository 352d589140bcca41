"""A batch of observations as one graph, with the padding taken out."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from rt_core import Observation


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
        base = self.first.int()[link_row] * self.ports + 2 * kind
        tail, head = base + sender * self.ports, base + receiver * self.ports + 1
        listeners, order = torch.cat([tail, head]).sort(stable=True)
        self._speakers = torch.cat([head, tail])[order]
        degree = torch.bincount(listeners, minlength=len(self.row) * self.ports)
        self._offsets = (degree.cumsum(0) - degree).int()
        self._damping = degree.clamp(min=1).float().rsqrt()[:, None]

    def exchange(self, messages: Tensor) -> Tensor:
        """Send [entities, ports * size] along the links. A port hears the sum, over the root of its degree."""
        ports = messages.view(len(self._offsets), -1)
        heard: Tensor = _Exchange.apply(ports, self._speakers, self._offsets)  # type: ignore[no-untyped-call]
        return (heard * self._damping).view(messages.shape)

    def total(self, values: Tensor) -> Tensor:
        """Sum [entities, size] within each row."""
        return values.new_zeros(self.rows, values.shape[1]).index_add(0, self.row, values)

    def pad(self, values: Tensor) -> Tensor:
        """[entities, size] to [rows, slots, size]."""
        padded = values.new_zeros(self.rows * self.slots, values.shape[1]).index_copy(0, self.padded, values)
        return padded.view(self.rows, self.slots, -1)


class _Exchange(torch.autograd.Function):
    """Links join ports both ways, so the gradient travels as the messages do.

    That is one fused gather and sum in each direction, where autograd would copy a row for every link.
    """

    @staticmethod
    def forward(ctx: Any, messages: Tensor, speakers: Tensor, offsets: Tensor) -> Tensor:
        ctx.save_for_backward(speakers, offsets)
        return functional.embedding_bag(speakers, messages.detach(), offsets, mode="sum")

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        speakers, offsets = ctx.saved_tensors
        return functional.embedding_bag(speakers, gradients[0].contiguous(), offsets, mode="sum"), None, None


def _unpad(counts: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """For the first `counts` items in each row of a padded array: their row, and their flat position."""
    row = torch.repeat_interleave(counts)
    gaps = torch.arange(len(counts), device=counts.device) * width - (counts.cumsum(0) - counts)
    return row, torch.arange(len(row), device=counts.device) + gaps[row]
