"""One conversation as the tokens that a trainer learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Trajectory:
    """Exactly what a model read and sampled, over all turns. A transcript that is tokenised again gives other ids."""

    ids: list[int] = field(default_factory=list)
    loss_mask: list[bool] = field(default_factory=list)
    """Whether the policy sampled each."""
    logprobs: list[float] = field(default_factory=list)
    """Under the sampler, at its temperature. What was only read has 0."""

    def add_read(self, ids: Sequence[int]) -> None:
        self.ids += ids
        self.loss_mask += [False] * len(ids)
        self.logprobs += [0.0] * len(ids)

    def add_sampled(self, ids: Sequence[int], logprobs: Sequence[float]) -> None:
        self.ids += ids
        self.loss_mask += [True] * len(ids)
        self.logprobs += logprobs

    def labels(self) -> list[int]:
        """The ids as the targets of a supervised loss. torch's cross-entropy passes over a label of -100."""
        return [token if sampled else -100 for token, sampled in zip(self.ids, self.loss_mask, strict=True)]
