"""Elo ratings: the best fit of  score = 1 / (1 + 10^((adversary - investigator) / 400))  to the payoff table.

Elo cannot describe a cycle, so it stands beside the Nash ranking and decides nothing.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from rt_core.arrays import Floats
from rt_league.population.meta_solver import merge_clones

SCALE = 400 / np.log(10)
RIDGE = 1e-6
"""Keeps the rating of a player that always wins finite."""


def ratings(payoff: Floats) -> tuple[Floats, Floats]:
    """Of the rows and of the columns, with the first column at 0. Clones count once."""
    scores, row_of, column_of = merge_clones(payoff)

    def log_loss(strengths: Floats) -> tuple[float, Floats]:
        lead = strengths[: len(scores), None] - strengths[len(scores) :]
        errors = expit(lead) - scores
        loss = (np.logaddexp(0, lead) - scores * lead).sum() + RIDGE * strengths @ strengths
        return float(loss), np.r_[errors.sum(axis=1), -errors.sum(axis=0)] + 2 * RIDGE * strengths

    fitted = SCALE * minimize(log_loss, np.zeros(sum(scores.shape)), jac=True, method="L-BFGS-B", tol=1e-12).x
    rows, columns = fitted[: len(scores)][row_of], fitted[len(scores) :][column_of]
    return rows - columns[0], columns - columns[0]
