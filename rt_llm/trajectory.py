"""One conversation as the tokens that a trainer learns from."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rt_core.arrays import Bools, Ints


@dataclass(frozen=True)
class TokenMask:
    """The tokens that a grammar allowed at one place. It is kept compressed, since a vocabulary is large."""

    packed: bytes

    @classmethod
    def of(cls, bits: bytes) -> "TokenMask":
        """From a bit for each token, the lowest first."""
        return cls(zlib.compress(bits, 1))

    def allowed(self, vocabulary: int) -> Bools:
        bits = np.frombuffer(zlib.decompress(self.packed), np.uint8)
        return np.unpackbits(bits, count=vocabulary, bitorder="little").view(np.bool_)


def candidates(masks: Sequence[TokenMask | None], vocabulary: int) -> tuple[Ints, Bools]:
    """The tokens that any of some masks allows, and which of them each does: [masks, tokens]. None allows all.

    A grammar mostly allows few, and only their logits need be looked at.
    """
    rows = {mask: row for row, mask in enumerate(dict.fromkeys(masks))}
    allowed = np.stack([mask.allowed(vocabulary) if mask else np.ones(vocabulary, np.bool_) for mask in rows])
    tokens = np.flatnonzero(allowed.any(axis=0))
    return tokens, allowed.take(tokens, axis=1)[[rows[mask] for mask in masks]]


@dataclass
class Trajectory:
    """Exactly what a model read and sampled, over all turns. A transcript that is tokenised again gives other ids."""

    ids: list[int] = field(default_factory=list)
    loss_mask: list[bool] = field(default_factory=list)
    """Whether the policy sampled each."""
    logprobs: list[float] = field(default_factory=list)
    """Under the sampler, at its temperature and within its mask. What was not sampled has 0."""
    masks: dict[int, TokenMask] = field(default_factory=dict)
    """By place, for the tokens that were sampled under a grammar."""
    forced: int = 0
    """How many tokens a grammar left no choice in."""

    def add_read(self, ids: Sequence[int]) -> None:
        self.ids += ids
        self.loss_mask += [False] * len(ids)
        self.logprobs += [0.0] * len(ids)

    def add_forced(self, ids: Sequence[int]) -> None:
        self.add_read(ids)
        self.forced += len(ids)

    def add_sampled(self, ids: Sequence[int], logprobs: Sequence[float]) -> None:
        self.ids += ids
        self.loss_mask += [True] * len(ids)
        self.logprobs += logprobs

    def add_chosen(self, token: int, logprob: float, mask: TokenMask | None) -> None:
        """A token that was sampled among those of a mask, or among all."""
        if mask:
            self.masks[len(self.ids)] = mask
        self.add_sampled([token], [logprob])

    def sampled_places(self) -> list[int]:
        return [place for place, sampled in enumerate(self.loss_mask) if sampled]
