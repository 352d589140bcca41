"""Which cells of the payoff table deserve more episodes, and which member is least missed."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from rt_core.arrays import Floats, Ints
from rt_league.population.meta_solver import Equilibrium, maximin, merge_clones


def worth_of_more(payoff: Floats, variance: Floats, episodes: Ints, solved: Equilibrium, more: int) -> Floats:
    """How far `more` episodes in each cell would cut the variance of the table's value.

    A cell moves the value by the product of its two members' weights. A member outside the champion counts
    by the chance that only noise keeps it out.
    """
    errors = variance / episodes
    rows = _stake(solved.rows, payoff @ solved.columns - solved.value, errors @ solved.columns**2)
    columns = _stake(solved.columns, solved.value - solved.rows @ payoff, solved.rows**2 @ errors)
    worth: Floats = np.outer(rows, columns) ** 2 * (errors - variance / (episodes + more))
    return worth


def _stake(weights: Floats, leads: Floats, variances: Floats) -> Floats:
    stakes: Floats = np.maximum(weights, ndtr(leads / np.sqrt(2 * variances + 1e-12)))
    return stakes


def least_missed(rewards: Floats, solved: Equilibrium, candidates: Sequence[int], is_nash: bool = True) -> int:
    """The row to retire: a clone, or else the weakest outside the support, or else the one that costs least value.

    Only Nash averaging passes a clone's weight to its original. Under another solver, a clone in the support is missed.
    """
    row_of = merge_clones(rewards)[1]
    spare = [row for row in candidates if is_nash or not solved.rows[row]]
    if clones := [row for row in spare if (row_of == row_of[row]).sum() > 1]:
        return clones[-1]
    if outsiders := [row for row in candidates if not solved.rows[row]]:
        return min(outsiders, key=lambda row: float(rewards[row] @ solved.columns))

    def value_without(row: int) -> tuple[float, float]:
        rest = np.delete(rewards, row, axis=0)
        return round(float((maximin(rest) @ rest).min()), 9), -solved.rows[row]

    return max(candidates, key=value_without)
