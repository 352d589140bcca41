"""GRPO's loss (Shao and others, 2024), as a pure function. `docs/algorithms.md` lists its departures."""

from typing import NamedTuple

import torch
from torch import Tensor

from rt_league.config.llm import GrpoConfig


class Tokens(NamedTuple):
    """What is known of some sampled tokens before a gradient step. All but the first are log-probabilities."""

    advantages: Tensor
    sampler: Tensor
    old: Tensor | None
    """Under the weights that the update began with. None while those are still the weights."""
    reference: Tensor | None
    """Under the adapter that the run began with. None without a KL penalty."""


def grpo_loss(logprobs: Tensor, tokens: Tokens, config: GrpoConfig) -> tuple[Tensor, dict[str, Tensor]]:
    """Each token's loss, and figures that describe it."""
    old = logprobs.detach() if tokens.old is None else tokens.old
    ratio = (logprobs - old).exp()
    unclipped = ratio * tokens.advantages
    clipped = ratio.clamp(1 - config.clip, 1 + config.clip) * tokens.advantages
    importance = (old - tokens.sampler).exp().clamp(max=config.correction)
    losses = -importance * torch.minimum(unclipped, clipped)
    figures = {"clip_fraction": (clipped < unclipped).float(), "sampler_gap": (old - tokens.sampler).abs()}
    if tokens.reference is not None:
        log_ratio = tokens.reference - logprobs
        figures["kl"] = ratio * (log_ratio.exp() - log_ratio - 1)
        losses = losses + config.kl * figures["kl"]
    return losses, figures
