"""GRPO's advantages, as a pure function."""

import torch
from torch import Tensor


def group_advantages(rewards: list[float], group: int) -> Tensor:
    """Each reward less the mean of its group, which shares one world and one opponent. Groups lie end to end.

    As in Dr. GRPO, it is not divided by the group's spread, or near-equal rewards would teach as much as unequal ones.
    """
    groups = torch.tensor(rewards, dtype=torch.float32).view(-1, group)
    return (groups - groups.mean(dim=1, keepdim=True)).flatten()
