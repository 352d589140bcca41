"""What each seat has spent in each episode, and whether it has stopped."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rt_core.arrays import Bools, Ints
from rt_core.contract.layout import STOP, Layout, Seat
from rt_core.kernels import kernel


class Spending(NamedTuple):
    costs: Ints  # [seats, verbs]
    cheapest: Ints  # [seats], the least that a move other than a stop costs
    investigators: Ints  # the investigators' seats, without an orchestrator's
    budgets: Ints  # [seats]
    left: Ints  # [episodes, seats]
    moves: Ints  # [episodes, seats]
    uses: Ints  # [episodes, seats, verbs]
    stopped: Bools  # [episodes, seats]

    def take(self, rows: Ints) -> "Spending":
        """A copy that has only these episodes."""
        by_episode = ("left", "moves", "uses", "stopped")
        return self._replace(**{name: getattr(self, name).take(rows, axis=0) for name in by_episode})


def start_spending(seats: Sequence[Seat], layouts: Sequence[Layout], investigators: Ints, episodes: int) -> Spending:
    """The record of a batch in which nothing has been spent. `layouts` has one for each seat."""
    prices = [[verb.cost for verb in layout.verbs] for layout in layouts]
    costs = np.array([row + [0] * (max(map(len, prices)) - len(row)) for row in prices])
    cheapest = np.array([min(row[STOP + 1 :]) for row in prices])
    budgets = np.array([seat.budget for seat in seats])
    left = np.tile(budgets, (episodes, 1))
    stopped = left < cheapest
    stopped[:, investigators[0]] = False  # even with no budget, it waits for its turn
    uses = np.zeros((episodes, *costs.shape), np.int64)
    return Spending(costs, cheapest, investigators, budgets, left, np.zeros_like(left), uses, stopped)


@kernel
def mask_by_cost(costs: Ints, left: Ints, legal: Bools) -> None:
    """Allow the stop verb, and forbid what a seat cannot afford."""
    for i in range(len(left)):
        legal[i, STOP, 0] = True
        for verb in range(legal.shape[1]):
            if costs[verb] > left[i]:
                legal[i, verb] = False


@kernel
def charge(spending: Spending, seat: int, rows: Ints, actions: Ints, goes_on: Bools) -> None:
    """Charge for one action in each of `rows`, and mark those in which some investigator has yet to stop."""
    for i in range(len(rows)):
        row, verb = rows[i], actions[i, 0]
        spending.uses[row, seat, verb] += 1
        spending.moves[row, seat] += 1
        spending.left[row, seat] -= spending.costs[seat, verb]
        spending.stopped[row, seat] = (verb == STOP) | (spending.left[row, seat] < spending.cheapest[seat])
        goes_on[i] = False
        for investigator in spending.investigators:
            goes_on[i] |= not spending.stopped[row, investigator]
