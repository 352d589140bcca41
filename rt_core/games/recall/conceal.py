"""The adversary's rules: which concealments are open to it, and what each does.

Every concealment leaves a mark on a stock, or a torn log in its place, and lengthens the witness by
at most `toll`. One whose toll the investigator's budget could not bear is illegal, so a concealed world
stays solvable.
"""

from rt_core.arrays import NONE, Ints, Record
from rt_core.games.recall import goods
from rt_core.games.recall.state import Deleted, Paper, Tactic, Truth, Way, world_of
from rt_core.kernels import inner, kernel


@inner
def toll(stock: Record) -> int:
    """An inspection to find the stock again and, if anything flows on from it, a trace."""
    return 1 + int(stock.first_out != NONE)


@inner
def may_take(world: Truth, tactic: int, stock: Record) -> bool:
    return bool(((tactic == Tactic.DECOY) | (toll(stock) <= world.plot.slack)) & goods.can_take(stock))


@inner
def list_cast(world: Truth) -> None:
    """List the adversary's entities, and note at each site what bad stock could be tipped into."""
    for site in world.sites:
        site.affected, site.has_taker, site.largest_taker = False, False, 0
    for stock in world.stocks[: world.plot.stocks]:
        world.sites[stock.site].affected |= (stock.share > 0) & goods.can_give(stock)
    count = 0
    for index in range(world.plot.stocks):
        stock = world.stocks[index]
        wanted = (stock.share > 0) | (world.sites[stock.site].affected & goods.can_take(stock))
        world.cast[count], stock.role = index, count if wanted else NONE
        count += wanted
    world.plot.cast = count
    for index in world.cast[:count]:
        stock = world.stocks[index]
        site = world.sites[stock.site]
        site.has_taker |= goods.can_take(stock)
        site.largest_taker = max(site.largest_taker, stock.received * may_take(world, Tactic.MIX, stock))


@inner
def may_conceal(world: Truth, tactic: int, stock: Record) -> bool:
    """Whether a tactic can be played on a bad stock."""
    site, slack = world.sites[stock.site], world.plot.slack
    if tactic == Tactic.RELABEL:
        relabelled = (stock.first_out != NONE) & (world.flows[stock.first_out].way == Way.RELABEL)
        return bool((not relabelled) & (toll(stock) <= slack))
    if tactic == Tactic.DELETE:
        return bool(stock.guilty | may_delete_shipment(world, stock))
    taker = site.has_taker if tactic == Tactic.DECOY else site.largest_taker > 0
    return bool(goods.can_give(stock) & taker & (slack >= 1))


@inner
def may_delete_shipment(world: Truth, stock: Record) -> bool:
    arrival = world.flows[stock.arrival]
    recorded = (stock.arrival != NONE) & (arrival.paper == Paper.KEPT)
    return bool(recorded & (world.stocks[arrival.source].share > 0) & (toll(stock) <= world.plot.slack))


@kernel
def conceal(truth: Truth, rows: Ints, actions: Ints) -> None:
    for i in range(len(rows)):
        world = world_of(truth, rows[i])
        tactic, index = actions[i, 0], world.cast[actions[i, 1]]
        world.plot.used[tactic] += 1
        if tactic == Tactic.DELETE and actions[i, 2] == Deleted.LOG:
            goods.tear_log(world.stocks[index])
        else:
            _hide(world, tactic, index, world.cast[actions[i, 2]])
            list_cast(world)


@inner
def _hide(world: Truth, tactic: int, index: int, taker: int) -> None:
    marked = stock = world.stocks[index]
    if tactic == Tactic.RELABEL:
        world.plot.slack -= toll(stock)
        goods.relabel(world, index, Paper.MISSING)
        stock.marks[Tactic.DECOY] = False  # its late entry has gone with its flows to the new code
    elif tactic == Tactic.MIX:
        world.plot.slack -= toll(world.stocks[taker])
        goods.mix(world, index, taker, Paper.MISSING)
    elif tactic == Tactic.DELETE:
        world.plot.slack -= toll(stock)
        world.flows[stock.arrival].paper = Paper.MISSING
        marked = world.stocks[world.flows[stock.arrival].source]
    else:
        world.plot.slack -= 1
        goods.mix(world, index, taker, Paper.FORGED)
    marked.marks[tactic], marked.guilty = True, True
    world.sites[stock.site].tampered = True
