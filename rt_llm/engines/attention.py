"""Attention for many conversations that lie end to end in one row, each with keys and values of its own.

Padded batches would make every conversation as long as the longest, and none could join or leave in mid-batch.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from rt_core import InputError

NAME = "recalltrace"
GROWTH = 512
"""Tokens by which a cache grows."""


class KvCache:
    """The keys and values of the tokens that a model has read in one conversation."""

    def __init__(self) -> None:
        self.length = 0
        self.layers: dict[int, Tensor] = {}  # [(keys, values), heads, room, width]

    def copy(self, length: int) -> "KvCache":
        """Of its first tokens."""
        copied = KvCache()
        for layer, held in self.layers.items():
            copied.extend(layer, held[:, :, :length])
        copied.length = length
        return copied

    def extend(self, layer: int, new: Tensor) -> Tensor:
        held, end = self.layers.get(layer), self.length + new.shape[2]
        if held is None or held.shape[2] < end:
            grown = self.layers[layer] = new.new_empty(*new.shape[:2], end + GROWTH, new.shape[3])
            if held is not None:
                grown[:, :, : self.length] = held[:, :, : self.length]
            held = grown
        held[:, :, self.length : end] = new
        return held[:, None, :, :end]


def attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    spans: Sequence[tuple[KvCache, int]],
    scaling: float,
    sliding_window: int | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    """`query` is [1, heads, tokens, width], and `spans` says how many of the tokens are each conversation's."""
    if others.get("softcap") or others.get("s_aux") is not None:
        raise InputError("the transformers engine has only plain attention, and this model needs llm.engine = 'vllm'")
    counts, shared, results = [count for _, count in spans], key.shape[1], []
    pieces = zip(spans, query.split(counts, 2), torch.cat([key, value]).split(counts, 2), strict=True)
    for (cache, count), asking, new in pieces:
        keys, values = cache.extend(module.layer_idx, new)
        # Heads that share their keys stand in for tokens, so that the keys are read once.
        grouped, visible = asking.reshape(1, shared, -1, asking.shape[3]), None
        if count > 1 or sliding_window is not None:
            visible = torch.ones(count, keys.shape[2], dtype=torch.bool, device=key.device).tril_(cache.length)
            if sliding_window is not None:
                visible.triu_(cache.length - sliding_window + 1)
            visible = visible.repeat(query.shape[1] // shared, 1)
        heads = scaled_dot_product_attention(grouped, keys, values, visible, scale=scaling)
        results.append(heads.reshape(asking.shape).transpose(1, 2).reshape(1, count, -1))
    return torch.cat(results, 1).unflatten(2, (query.shape[1], -1)), None


AttentionInterface.register(NAME, attend)
