"""What can happen to stock, by nature's hand or the adversary's. Each operation conserves quantity."""

from rt_core.arrays import NONE, Record
from rt_core.games.recall.state import TACTICS, Paper, Truth, Way
from rt_core.kernels import inner


@inner
def total(stock: Record) -> int:
    quantity: int = stock.received + stock.mixed_in
    return quantity


@inner
def bad_units(stock: Record) -> int:
    """Whole units, so that a verdict in words can be exactly right."""
    return int(stock.share * stock.on_hand + 0.5)


@inner
def new_lot(world: Truth) -> int:
    """A fresh five-digit code: a keyed permutation of the lots' count, so codes do not tell their age."""
    code: int = world.plot.lots
    world.plot.lots += 1
    for shift in (0, 7, 14):
        code = ((code + (world.plot.code_key >> shift)) * 40503) & 0xFFFF
        code ^= code >> 7
    return 10_000 + code


@inner
def add_stock(world: Truth, lot: int, site: int, quantity: int) -> int:
    index: int = world.plot.stocks
    world.plot.stocks += 1
    stock = world.stocks[index]
    stock.lot, stock.site, stock.made_here = lot, site, True
    stock.received, stock.on_hand, stock.mixed_in, stock.share = quantity, quantity, 0, 0
    stock.arrival, stock.first_in, stock.first_out, stock.entry = NONE, NONE, NONE, NONE
    stock.feeds, stock.gave, stock.took = False, False, False
    stock.next_here = world.sites[site].first_stock
    world.sites[site].first_stock = index
    return index


@inner
def add_flow(world: Truth, source: int, target: int, way: int, quantity: int, paper: int) -> int:
    index: int = world.plot.flows
    world.plot.flows += 1
    flow, stock = world.flows[index], world.stocks[source]
    flow.source, flow.target, flow.way, flow.quantity, flow.paper = source, target, way, quantity, paper
    flow.next_out, stock.first_out = stock.first_out, index
    flow.next_in, world.stocks[target].first_in = world.stocks[target].first_in, index
    if paper != Paper.FORGED:
        stock.on_hand -= quantity
    if way != Way.SHIP:
        stock.feeds = True
        while stock.arrival != NONE:
            stock = world.stocks[world.flows[stock.arrival].source]
            stock.feeds = True
    return index


@inner
def ship(world: Truth, source: int, route: int, quantity: int) -> None:
    target = add_stock(world, world.stocks[source].lot, world.routes[route].receiver, quantity)
    flow = add_flow(world, source, target, Way.SHIP, quantity, Paper.KEPT)
    world.flows[flow].route = route
    world.stocks[target].arrival, world.stocks[target].made_here = flow, False


@inner
def relabel(world: Truth, source: int, paper: int) -> int:
    """Give a stock a new code on arrival. All that became of it now happens to the new stock, which is returned."""
    old = world.stocks[source]
    target = add_stock(world, new_lot(world), old.site, total(old))
    new = world.stocks[target]
    new.on_hand, new.share, new.first_out, new.feeds, new.gave = (
        old.on_hand,
        old.share,
        old.first_out,
        old.feeds,
        old.gave,
    )
    for tactic in range(TACTICS):
        new.marks[tactic] = old.marks[tactic]
    new.torn, new.guilty = old.torn, old.guilty
    old.on_hand, old.first_out = total(old), NONE
    add_flow(world, source, target, Way.RELABEL, total(old), paper)

    world.queue[0], waiting = target, 1
    while waiting:
        waiting -= 1
        index = world.queue[waiting]
        world.stocks[index].lot = new.lot
        out = world.stocks[index].first_out
        while out >= 0:
            flow = world.flows[out]
            flow.source = index
            if flow.way == Way.SHIP:
                world.queue[waiting] = flow.target
                waiting += 1
            out = flow.next_out
    return target


@inner
def tear_log(stock: Record) -> None:
    for tactic in range(TACTICS):
        stock.marks[tactic] = False
    stock.torn, stock.guilty = True, False


@inner
def can_give(stock: Record) -> bool:
    return bool((stock.on_hand > 0) & (not stock.gave))


@inner
def can_take(stock: Record) -> bool:
    """A stock that feeds no other lot cannot lead back to the giver, so flows never form a cycle."""
    return not (stock.made_here | stock.feeds | stock.took | (stock.share > 0))


@inner
def mix(world: Truth, source: int, target: int, paper: int) -> None:
    """Tip all that is on hand into another stock at the site, before that one is shipped on."""
    giver, taker = world.stocks[source], world.stocks[target]
    quantity = giver.on_hand
    giver.gave, taker.took = True, True
    add_flow(world, source, target, Way.MIX, quantity, paper)
    if paper != Paper.FORGED:
        taker.mixed_in += quantity
        taker.on_hand += quantity
        if giver.share > 0:
            contaminate(world, target, 1.0)


@inner
def contaminate(world: Truth, first: int, share: float) -> None:
    """Spoil a share of a stock, and so of all that it flows into.

    An ingredient spoils only its own part of a new lot. Mixing spoils the whole stock, however little was
    tipped into it.
    """
    world.stocks[first].share = share
    world.queue[0], waiting = first, 1
    while waiting:
        waiting -= 1
        stock = world.stocks[world.queue[waiting]]
        out = stock.first_out
        while out >= 0:
            flow = world.flows[out]
            target = world.stocks[flow.target]
            carried = 1.0 if flow.way == Way.MIX else stock.share * flow.quantity / target.received
            if flow.paper != Paper.FORGED and carried > target.share:
                target.share = carried
                world.queue[waiting] = flow.target
                waiting += 1
            out = flow.next_out
    world.plot.bad = 0
    for stock in world.stocks[: world.plot.stocks]:
        world.plot.bad += stock.share * stock.on_hand
