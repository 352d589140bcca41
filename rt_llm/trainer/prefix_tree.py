"""Sequences packed into one row as a prefix tree, so that a model reads what they share once.

Each token attends to its own sequence's earlier tokens alone, so outputs and gradients are those of separate passes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, AttentionInterface

from rt_llm.model.chat_template import shared_length

ATTENTION = "recalltrace_tree"
UNFUSED = torch.bfloat16
"""On a CPU the fused kernel is no faster in it than in float32, and plain products take a third of the time."""
BLOCK = 192
"""The queries of one such product. It leaves out the keys that none of them can see."""
MOST_SCORES = 2**23
"""Of one branch in one layer, where they are kept for the backward pass."""


class Branches(NamedTuple):
    """The sequences that add tokens to a row, as attention needs them."""

    paths: Tensor
    """The places of all their tokens, end to end."""
    lengths: list[int]
    added: list[int]
    """How many of each one's last tokens are new. The row is these, end to end."""


@dataclass
class PrefixTree:
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    """Of each token within its sequences."""
    paths: dict[int, list[int]] = field(default_factory=dict)
    """For each sequence, by its number, the places of its tokens in the row."""
    added: dict[int, int] = field(default_factory=dict)

    def add(self, number: int, ids: Sequence[int], shared: list[int]) -> None:
        """`shared` has the places of its first tokens, which the row holds already."""
        new = range(len(shared), len(ids))
        self.paths[number] = [*shared, *range(len(self.ids), len(self.ids) + len(new))]
        self.ids += ids[new.start :]
        self.positions += new
        if new:
            self.added[number] = len(new)

    def branches(self, device: torch.device) -> Branches:
        paths = [self.paths[number] for number in self.added]
        places = torch.tensor([place for path in paths for place in path], device=device)
        return Branches(places, list(map(len, paths)), list(self.added.values()))


def pack(sequences: Sequence[list[int]], most: int) -> Iterator[PrefixTree]:
    """Trees of at most some tokens, or of one sequence. Once sorted, each shares most with the one before it."""
    tree = PrefixTree()
    before: list[int] = []
    path: list[int] = []
    for number in sorted(range(len(sequences)), key=sequences.__getitem__):
        ids = sequences[number]
        shared = path[: shared_length(before, ids)]
        if tree.ids and len(tree.ids) + len(ids) - len(shared) > most:
            yield tree
            tree, shared = PrefixTree(), []
        tree.add(number, ids, shared)
        before, path = ids, tree.paths[number]
    if tree.ids:
        yield tree


def can_read_trees(config: Any) -> bool:
    """Whether tokens meet through plain attention alone. A recurrent layer would mix the branches."""
    text = config.get_text_config()
    model: Any = MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    # A model with attention sinks does not support SDPA, which transformers tells by no public name.
    is_plain = model.is_backend_compatible() and model._supports_sdpa
    layers = set(getattr(text, "layer_types", None) or getattr(text, "layers_block_type", ()))
    is_capped = getattr(text, "attn_logit_softcapping", None)
    return bool(is_plain and layers <= {"full_attention", "sliding_attention"} and not is_capped)


def attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    branches: Branches,
    scaling: float,
    sliding_window: int | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    """`query` is [1, heads, tokens, width]."""
    keys, values = (
        part.index_select(2, branches.paths).repeat_interleave(query.shape[1] // part.shape[1], 1)
        for part in (key, value)
    )
    pieces = query.split(branches.added, 2), keys.split(branches.lengths, 2), values.split(branches.lengths, 2)
    results = [_attend_branch(*piece, scaling, sliding_window) for piece in zip(*pieces, strict=True)]
    return torch.cat([result.transpose(1, 2) for result in results], 1), None


def _attend_branch(query: Tensor, keys: Tensor, values: Tensor, scale: float, window: int | None) -> Tensor:
    """The queries are those of the last tokens."""
    _, heads, added, _ = query.shape
    length = keys.shape[2]
    if query.is_cpu and values.dtype is UNFUSED and heads * added * length <= MOST_SCORES:
        blocks = query[0].split(BLOCK, 1)
        ends = (min(end, length) for end in range(length - added + BLOCK, length + BLOCK, BLOCK))
        seen = zip(blocks, ends, strict=True)
        parts = [_attend_plainly(block, keys[0, :, :end], values[0, :, :end], scale, window) for block, end in seen]
        return torch.cat(parts, 1)[None]
    is_whole = window is None or window >= length
    visible = causal_lower_right(added, length) if is_whole else _visible(added, length, window, query.device)
    return scaled_dot_product_attention(query, keys, values, visible, scale=scale)


def _attend_plainly(query: Tensor, keys: Tensor, values: Tensor, scale: float, window: int | None) -> Tensor:
    visible = _visible(query.shape[1], keys.shape[1], window, query.device)
    bias = values.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
    return torch.baddbmm(bias, query, keys.mT, alpha=scale).softmax(2) @ values


def _visible(added: int, length: int, window: int | None, device: torch.device) -> Tensor:
    causal = torch.ones(added, length, dtype=torch.bool, device=device).tril_(length - added)
    return causal.triu_(length - added - (window or length) + 1)


AttentionInterface.register(ATTENTION, attend)
