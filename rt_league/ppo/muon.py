"""Muon: momentum whose update to each matrix is made nearly orthogonal, by Newton-Schulz iteration.

`torch.optim.Muon` iterates on one matrix at a time in bfloat16, which most CPUs emulate. For networks this
small, that would cost a sixth of each gradient step. Zero padding changes no result, so here all iterate at once.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
ITERATIONS, QUINTIC = 5, (3.4445, -4.7750, 2.0315)
ADAM_RMS = 0.2
"""Updates are scaled to the size of Adam's, so that one learning rate serves both."""


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], lr: float = 1e-3, weight_decay: float = 0.0) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        matrices = [matrix for matrix in group["params"] if matrix.grad is not None]
        sides = (max(pick(matrix.shape) for matrix in matrices) for pick in (min, max))
        stack = matrices[0].new_zeros(len(matrices), *sides)
        for matrix, padded in zip(matrices, stack, strict=True):
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            momentum = self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
            _within(padded, matrix).copy_(matrix.grad.lerp(momentum, MOMENTUM))
        for matrix, padded in zip(matrices, _orthogonalise(stack), strict=True):
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(_within(padded, matrix), alpha=group["lr"] * ADAM_RMS * max(matrix.shape) ** 0.5)


def _within(padded: Tensor, matrix: Tensor) -> Tensor:
    """A matrix's place in its padded one, which is never taller than it is wide."""
    rows, columns = matrix.shape
    return (padded if rows <= columns else padded.T)[:rows, :columns]


def _orthogonalise(stack: Tensor) -> Tensor:
    a, b, c = QUINTIC
    stack = stack / stack.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = stack @ stack.mT
        stack = torch.baddbmm(stack, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), stack, beta=a)
    return stack
