"""What each seat has spent in each episode, and whether it has stopped."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rt_core.arrays import Bools, Ints
from rt_core.contract.layout import STOP, Layout, Seat
from rt_core.kernels import kernel


class Ledger(NamedTuple):
    costs: Ints  # [seats, verbs]
    cheapest: Ints  # [seats], the least that a move other than a stop costs
    inquirers: Ints  # the investigators' seats, without an orchestrator's
    budgets: Ints  # [seats]
    left: Ints  # [episodes, seats]
    moves: Ints  # [episodes, seats]
    uses: Ints  # [episodes, seats, verbs]
    stopped: Bools  # [episodes, seats]


def open_ledger(seats: Sequence[Seat], layouts: Sequence[Layout], inquirers: Ints, episodes: int) -> Ledger:
    """`layouts` are by seat."""
    prices = [[verb.cost for verb in layout.verbs] for layout in layouts]
    costs = np.array([row + [0] * (max(map(len, prices)) - len(row)) for row in prices])
    cheapest = np.array([min(row[STOP + 1 :]) for row in prices])
    budgets = np.array([seat.budget for seat in seats])
    left = np.tile(budgets, (episodes, 1))
    stopped = left < cheapest
    stopped[:, inquirers[0]] = False  # even with no budget, it waits for its turn
    uses = np.zeros((episodes, *costs.shape), np.int64)
    return Ledger(costs, cheapest, inquirers, budgets, left, np.zeros_like(left), uses, stopped)


@kernel
def mask_by_cost(costs: Ints, left: Ints, legal: Bools) -> None:
    """Allow the stop verb, and forbid what a seat cannot afford."""
    for i in range(len(left)):
        legal[i, STOP, 0] = True
        for verb in range(legal.shape[1]):
            if costs[verb] > left[i]:
                legal[i, verb] = False


@kernel
def charge(ledger: Ledger, seat: int, rows: Ints, actions: Ints, goes_on: Bools) -> None:
    """Book one action in each of `rows`, and mark those in which some investigator has yet to stop."""
    for i in range(len(rows)):
        row, verb = rows[i], actions[i, 0]
        ledger.uses[row, seat, verb] += 1
        ledger.moves[row, seat] += 1
        ledger.left[row, seat] -= ledger.costs[seat, verb]
        ledger.stopped[row, seat] = (verb == STOP) | (ledger.left[row, seat] < ledger.cheapest[seat])
        goes_on[i] = False
        for inquirer in ledger.inquirers:
            goes_on[i] |= not ledger.stopped[row, inquirer]
