"""The adversary's rules: which concealments are open to it, and what each does.

Every concealment leaves a mark on a stock, and lengthens the witness by at most `toll`. One whose
toll the investigator's budget could not bear is illegal, so a concealed world stays solvable.
"""

from rt_core.arrays import Ints
from rt_core.games.recall import goods
from rt_core.games.recall.state import NONE, Paper, Tactic, Truth, Way, world_of
from rt_core.kernels import inner, kernel


@inner
def toll(world: Truth, index: int) -> int:
    """An inspection to find the stock again and, if anything flows on from it, a trace."""
    return 1 if world.stocks[index].first_out == NONE else 2


@inner
def may_take(world: Truth, tactic: int, source: int, target: int) -> bool:
    affordable = tactic == Tactic.DECOY or toll(world, target) <= world.plot.slack
    return affordable and goods.can_take(world.stocks[target], world.stocks[source])


@inner
def may_conceal(world: Truth, tactic: int, index: int) -> bool:
    """Whether a tactic can be played on a stock. To delete is to delete the shipment that brought it."""
    stock = world.stocks[index]
    if stock.share == 0 or world.plot.slack < 1:
        return False
    if tactic == Tactic.RELABEL:
        relabelled = stock.first_out != NONE and world.flows[stock.first_out].way == Way.RELABEL
        return not relabelled and toll(world, index) <= world.plot.slack
    if tactic == Tactic.DELETE:
        if stock.arrival == NONE or toll(world, index) > world.plot.slack:
            return False
        arrival = world.flows[stock.arrival]
        return bool(arrival.paper == Paper.KEPT and world.stocks[arrival.source].share > 0)
    if not goods.can_give(stock):
        return False
    other = world.sites[stock.site].first_stock
    while other != NONE and not may_take(world, tactic, index, other):
        other = world.stocks[other].next_here
    return bool(other != NONE)


@kernel
def conceal(truth: Truth, rows: Ints, actions: Ints) -> None:
    for i in range(len(rows)):
        world = world_of(truth, rows[i])
        tactic, index, other = actions[i, 0], actions[i, 1], actions[i, 2]
        marked = stock = world.stocks[index]
        if tactic == Tactic.RELABEL:
            world.plot.slack -= toll(world, index)
            goods.relabel(world, index, Paper.MISSING)
            stock.marks[Tactic.DECOY] = False  # its late entry has gone with its flows to the new code
        elif tactic == Tactic.MIX:
            world.plot.slack -= toll(world, other)
            goods.mix(world, index, other, Paper.MISSING)
        elif tactic == Tactic.DELETE:
            world.plot.slack -= toll(world, index)
            world.flows[stock.arrival].paper = Paper.MISSING
            marked = world.stocks[world.flows[stock.arrival].source]
        else:
            world.plot.slack -= 1
            goods.mix(world, index, other, Paper.FORGED)
        marked.marks[tactic] = True
        world.sites[stock.site].tampered = True
        world.plot.used[tactic] += 1
