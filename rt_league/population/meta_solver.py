"""Equilibria of the payoff table A, in which the row player maximises.

The value v solves  max v  subject to  p'A >= v,  sum p = 1,  p >= 0.  Many mixtures may reach it. The one of
greatest entropy is unique, and a player's *Nash average* is its payoff against the other side's (Balduzzi and
others, "Re-evaluating evaluation", 2018). Entropy alone would let a clone draw weight to its original where
equilibria are many, so clones are merged first, and share their weight.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import LinearConstraint, linprog, minimize
from scipy.special import entr

from rt_core.arrays import Floats, Ints

TINY = 1e-7
REACH = 1e4
"""One over the least weight that the search for the widest support looks for."""


class Equilibrium(NamedTuple):
    rows: Floats
    columns: Floats
    value: float


def solve(payoff: Floats) -> Equilibrium:
    """The equilibrium of maximum entropy."""
    distinct, row_of, column_of = merge_clones(payoff)
    scaled = (distinct - distinct.min()) / (np.ptp(distinct) or 1)
    games = (scaled, 1 - scaled.T)
    widest = [_widen(game, maximin(game)) for game in games]
    rows, columns = (_flatten(*each) for each in zip(games, widest, reversed(widest), strict=True))
    rows, columns = (rows / np.bincount(row_of))[row_of], (columns / np.bincount(column_of))[column_of]
    return Equilibrium(rows, columns, float(rows @ payoff @ columns))


def merge_clones(payoff: Floats) -> tuple[Floats, Ints, Ints]:
    """The table without repeated rows or columns, and the place in it of each row and each column."""
    distinct, row_of = np.unique(payoff, axis=0, return_inverse=True)
    distinct, column_of = np.unique(distinct, axis=1, return_inverse=True)
    return distinct.astype(float), row_of, column_of


def maximin(payoff: Floats) -> Floats:
    """Some mixture of rows that guarantees the value."""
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
    return _normalise(solution.x[:rows])


def _widen(payoff: Floats, optimal: Floats) -> Floats:
    """An optimal mixture that uses every row that any does:  max sum t,  t <= min(x, 1),  x'(A - v) >= 0."""
    (rows, columns), margins = payoff.shape, payoff - (optimal @ payoff).min()
    solution = linprog(
        c=np.r_[np.zeros(rows), -np.ones(rows)],
        A_ub=np.block([[-margins.T, np.zeros((columns, rows))], [-np.eye(rows), np.eye(rows)]]),
        b_ub=np.zeros(columns + rows),
        bounds=[(0, REACH)] * rows + [(0, 1)] * rows,
    )
    # Rounding can leave only x = 0, and the optimum is then as good as unique.
    return optimal if solution.x is None or solution.x[:rows].sum() < 0.5 else _normalise(solution.x[:rows])


def _flatten(payoff: Floats, widest: Floats, reply: Floats) -> Floats:
    """Move to the greatest entropy. Every optimum scores the same against each column that `reply` uses."""
    used, value = widest > 0, (widest @ payoff).min()
    start, binding, loose = widest[used], payoff[used][:, reply > 0], payoff[used][:, reply == 0]
    freedom = null_space(np.c_[binding, np.ones(len(start))].T, rcond=TINY)
    if not freedom.size:
        return widest
    limits, floors = np.c_[loose, np.eye(len(start))], np.r_[np.full(loose.shape[1], value), np.zeros(len(start))]

    def negative_entropy(step: Floats) -> tuple[float, Floats]:
        mixture = np.maximum(start + freedom @ step, TINY**2)
        return -float(entr(mixture).sum()), freedom.T @ np.log(mixture)

    best = minimize(
        negative_entropy,
        np.zeros(freedom.shape[1]),
        jac=True,
        method="SLSQP",
        constraints=LinearConstraint(limits.T @ freedom, floors - start @ limits),
        options={"ftol": 1e-14, "maxiter": 500},
    )
    mixture = np.zeros(len(widest))
    mixture[used] = start + freedom @ best.x
    return _normalise(mixture)


def _normalise(weights: Floats) -> Floats:
    kept: Floats = np.where(weights > TINY * weights.sum(), weights, 0)
    kept /= kept.sum()
    return kept
