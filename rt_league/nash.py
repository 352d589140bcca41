"""Equilibria of the payoff table.

The row player maximises: its mixture p solves  max v  subject to  p' A >= v,  sum p = 1,  p >= 0.
The column player's mixture is the same programme on -A'.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from rt_core.arrays import Floats


class Equilibrium(NamedTuple):
    rows: Floats
    columns: Floats
    value: float


def solve(payoff: Floats) -> Equilibrium:
    rows, columns = _maximin(payoff), _maximin(-payoff.T)
    return Equilibrium(rows, columns, float(rows @ payoff @ columns))


def _maximin(payoff: Floats) -> Floats:
    rows, columns = payoff.shape
    solution = linprog(
        c=np.r_[np.zeros(rows), -1],
        A_ub=np.c_[-payoff.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=np.r_[np.ones(rows), 0][None],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    if solution.x is None:
        raise ArithmeticError(f"the payoff table has no solution: {solution.message}")
    mixture: Floats = np.where(solution.x[:rows] > 1e-9, solution.x[:rows], 0)
    mixture /= mixture.sum()
    return mixture
