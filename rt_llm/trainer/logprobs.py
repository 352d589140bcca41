"""The log-probabilities of sampled tokens under the distribution that they were sampled from."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from rt_llm.trainer.prefix_tree import PrefixTree
from rt_llm.trajectory import TokenMask, candidates

CHUNK = 2**23
"""The most logits that are held in float32 at once."""


class Target(NamedTuple):
    """A sampled token in a packed row."""

    place: int
    """That of the token before it, whose logits it was sampled from."""
    token: int
    mask: TokenMask | None


class Scored(NamedTuple):
    """By target."""

    logprobs: Tensor
    entropies: Tensor
    """Of the distribution that it was drawn from."""
    is_likeliest: Tensor


def target_logprobs(
    model: Callable[..., Any], tree: PrefixTree, targets: Sequence[Target], temperature: float, device: torch.device
) -> Scored:
    """Logits are computed for targets alone."""
    distributions = dict.fromkeys((target.place, target.mask) for target in targets)
    row_of = {distribution: row for row, distribution in enumerate(distributions)}
    places, masks = zip(*distributions, strict=True)
    logits = model(
        input_ids=torch.tensor([tree.ids], device=device),
        logits_to_keep=torch.tensor(places, device=device),
        use_cache=False,
    ).logits[0]

    rows = torch.tensor([row_of[target.place, target.mask] for target in targets], device=device)
    tokens = torch.tensor([target.token for target in targets], device=device)
    columns, allowed = (torch.from_numpy(array).to(device) for array in candidates(masks, logits.shape[1]))
    if len(columns) < logits.shape[1]:
        logits, tokens = logits[:, columns], torch.searchsorted(columns, tokens)

    size = max(CHUNK // logits.shape[1], 1)
    chunks = [
        checkpoint(_normalise, *chunk, temperature, use_reentrant=False)
        for chunk in zip(logits.split(size), allowed.split(size), strict=True)
    ]
    normalisers, entropies, likeliest = (torch.cat(parts)[rows] for parts in zip(*chunks, strict=True))
    return Scored(logits[rows, tokens].float() / temperature - normalisers, entropies, likeliest == tokens)


def _normalise(logits: Tensor, allowed: Tensor, temperature: float) -> tuple[Tensor, Tensor, Tensor]:
    """The log of each row's partition function. Then, with no gradient, its entropy and its likeliest column."""
    scaled = (logits.float() / temperature).masked_fill(~allowed, -torch.inf)
    normalisers = scaled.logsumexp(1)
    with torch.no_grad():
        return normalisers, torch.special.entr(scaled.softmax(1)).sum(1), scaled.argmax(1)
