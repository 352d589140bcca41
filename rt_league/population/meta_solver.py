"""Meta-solvers, which make each side's champion out of the payoff table A, in which the row player maximises.

The default is an equilibrium. Its value v solves  max v  subject to  p'A >= v,  sum p = 1,  p >= 0.
Many mixtures may reach it. The one of greatest entropy is unique, and a player's *Nash average* is its payoff
against the other side's (Balduzzi and others, "Re-evaluating evaluation", 2018). Entropy alone would let a clone
draw weight to its original where equilibria are many, so clones are merged first, and share their weight.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import LinearConstraint, linprog, minimize
from scipy.special import entr

from rt_core import InputError, plugins
from rt_core.arrays import Floats, Ints
from rt_league.runs.state import Member

TINY = 1e-7
REACH = 1e4
"""One over the least weight that the search for the widest support looks for."""


class Equilibrium(NamedTuple):
    rows: Floats
    columns: Floats
    value: float


MetaSolver: TypeAlias = Callable[[Floats, Sequence[Member], Sequence[Member]], tuple[Floats, Floats]]
"""Weighs the investigators and the adversaries, which are the table's rows and columns."""


def nash(payoff: Floats, investigators: Sequence[Member], adversaries: Sequence[Member]) -> tuple[Floats, Floats]:
    return solve(payoff)[:2]


def uniform(payoff: Floats, investigators: Sequence[Member], adversaries: Sequence[Member]) -> tuple[Floats, Floats]:
    """Under PSRO, this is fictitious play."""
    return np.ones(len(investigators)), np.ones(len(adversaries))


def latest(payoff: Floats, investigators: Sequence[Member], adversaries: Sequence[Member]) -> tuple[Floats, Floats]:
    """The newest snapshots, for a method whose last iterate converges. A side that has none is weighed evenly."""
    rows, columns = map(_rounds, (investigators, adversaries))
    return 1.0 * (rows == rows.max()), 1.0 * (columns == columns.max())


def recent(payoff: Floats, investigators: Sequence[Member], adversaries: Sequence[Member]) -> tuple[Floats, Floats]:
    """The snapshots of the last third of the rounds, evenly. Their mixture averages out cycles and noise."""
    rows, columns = map(_rounds, (investigators, adversaries))
    return 1.0 * (rows >= rows.max() * 2 / 3), 1.0 * (columns >= columns.max() * 2 / 3)


SOLVERS: dict[str, MetaSolver] = {"nash": nash, "uniform": uniform, "latest": latest, "recent": recent}


def champions(name: str, payoff: Floats, investigators: Sequence[Member], adversaries: Sequence[Member]) -> Equilibrium:
    """By the meta-solver of that name. The value is what the two score against each other."""
    solver: MetaSolver = plugins.choose(name, SOLVERS)
    weights, who = solver(payoff.copy(), list(investigators), list(adversaries)), f"the meta-solver {name}"
    if not isinstance(weights, tuple | list) or len(weights) != 2:
        raise InputError(f"{who} must give a pair: the investigators' weights, and the adversaries'")
    rows, columns = (as_shares(own, count, who) for own, count in zip(weights, payoff.shape, strict=True))
    return Equilibrium(rows, columns, float(rows @ payoff @ columns))


def as_shares(weights: Any, count: int, who: str) -> Floats:
    """Weights that a plug-in may have given, scaled to add up to 1. Those that do already are kept to the bit."""
    shares = np.asarray(weights, float)
    if shares.shape != (count,) or not (np.isfinite(shares).all() and shares.min() >= 0 and shares.any()):
        raise InputError(f"{who} must give {count} finite weights, none negative and not all 0, and gave {weights}")
    return shares if abs(shares.sum() - 1) < 1e-13 else shares / shares.sum()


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


def _rounds(members: Sequence[Member]) -> Ints:
    """When each was frozen, and 0 for all but the snapshots that stand for their side."""
    return np.array([member.round * member.role.leads for member in members])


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
