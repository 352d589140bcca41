"""Moving values around a packed graph: along its links, and between entities and their scenes."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rt_core.arrays import Floats, Ints
from rt_core.kernels import kernel
from rt_league.models.batching import Packed

Map: TypeAlias = Callable[[Tensor], Tensor]


def exchange(graph: Packed[Tensor], messages: Tensor) -> Tensor:
    """Send [entities, ports, size] along the links. A port hears the sum, over the root of its degree."""
    send = _send_on_cpu if messages.is_cpu and messages.dtype is torch.float32 else _send
    # Links join ports both ways, so the gradient travels as the messages do.
    forth, back = (partial(send, graph.ports, graph.damping, transposed) for transposed in (False, True))
    return _linear_map(messages.flatten(0, 1), forth, back).view(messages.shape)


def total(graph: Packed[Tensor], values: Tensor) -> Tensor:
    """Sum [entities, size] within each scene."""
    return _linear_map(values, partial(_total, graph), partial(_spread, graph))


def spread(graph: Packed[Tensor], values: Tensor) -> Tensor:
    """Hand each entity its scene's part of [scenes, size]."""
    return _linear_map(values, partial(_spread, graph), partial(_total, graph))


def _total(graph: Packed[Tensor], values: Tensor) -> Tensor:
    return functional.embedding_bag(torch.arange(len(values), device=values.device), values, graph.first, mode="sum")


def _spread(graph: Packed[Tensor], values: Tensor) -> Tensor:
    return values.index_select(0, graph.owners)


def _send(ports: Tensor, damping: Tensor, transposed: bool, messages: Tensor) -> Tensor:
    weights = (damping.flip(1) if transposed else damping).reshape(-1, 1).to(messages.dtype)
    return torch.zeros_like(messages).index_add_(0, ports.flatten(), weights * messages[ports.flip(1).flatten()])


def _send_on_cpu(ports: Tensor, damping: Tensor, transposed: bool, messages: Tensor) -> Tensor:
    """The same as `_send`. On a CPU, torch spends many times longer finding such short rows than adding them."""
    heard = torch.zeros_like(messages)
    _add_messages(ports.numpy().view(np.uint32), damping.numpy(), int(transposed), messages.numpy(), heard.numpy())
    return heard


@kernel
def _add_messages(ports: Ints, damping: Floats, transposed: int, messages: Floats, heard: Floats) -> None:
    for link in range(len(ports)):
        tail, head = ports[link, 0], ports[link, 1]
        to_tail, to_head = damping[link, transposed], damping[link, 1 - transposed]
        for column in range(messages.shape[1]):
            heard[tail, column] += to_tail * messages[head, column]
            heard[head, column] += to_head * messages[tail, column]


class _LinearMap(torch.autograd.Function):
    """A linear map with its transpose given. Autograd would scatter the gradient, at several times the cost."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, apply: Map, transpose: Map) -> Tensor:
        ctx.transpose = transpose
        return apply(values.detach())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transpose(gradients[0].contiguous()), None, None


_differentiably: Callable[[Tensor, Map, Map], Tensor] = _LinearMap.apply


def _linear_map(values: Tensor, apply: Map, transpose: Map) -> Tensor:
    return _differentiably(values, apply, transpose) if values.requires_grad else apply(values)
