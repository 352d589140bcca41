"""Nature's part: lots are harvested, made and shipped, one is contaminated, and innocent marks are left."""

from typing import NamedTuple

from rt_core.arrays import NONE, Ints, Seeds
from rt_core.dice import below, between, uniform
from rt_core.games.recall import goods
from rt_core.games.recall.conceal import list_cast
from rt_core.games.recall.network import generate_network, hide_routes
from rt_core.games.recall.state import TEST_COST, Kind, Paper, Tactic, Truth, Way, world_of
from rt_core.kernels import inner, kernel

RAW_SPREAD = 4
SMALLEST_HARVEST, HARVEST_RANGE = 600, 30
SMALLEST_SHIPMENT = 20
NOTICE_DRAWS = 4
ATTEMPTS = 12

# By kind of site: the chance that it keeps all of a stock, and the greatest share that it keeps otherwise.
KEEPS_ALL = (0.0, 0.0, 0.25, 0.1, 1.0)
KEEPS_UP_TO = (0.3, 0.3, 0.5, 0.1, 1.0)


class Recipe(NamedTuple):
    """The settings, in the form that kernels read."""

    families: Ints  # empty when the network is given
    tier_starts: tuple[int, ...]
    least_hidden: float
    greatest_hidden: float
    harvests: int
    spread: int
    upstream: float
    relabelling: float
    mixing: float
    noise: float
    budget: int
    concealments: int
    tactics: tuple[bool, ...]


@kernel
def deal_worlds(truth: Truth, recipe: Recipe, seeds: Seeds) -> None:
    for b in range(len(seeds)):
        world, dice = world_of(truth, b), seeds[b : b + 1]
        if len(recipe.families):
            generate_network(world, recipe.tier_starts, recipe.families[below(dice, len(recipe.families))], dice)
        hide_routes(world, recipe.least_hidden, recipe.greatest_hidden, dice)
        world.plot.code_key = below(dice, 2**30)
        # The witness must leave an inspection for each concealment. The last attempt is plain enough to.
        for attempt in range(ATTEMPTS + 1):
            _move_goods(world, recipe, attempt == ATTEMPTS, dice)
            world.plot.slack = recipe.budget - _witness_cost(world, recipe)
            if world.plot.slack >= recipe.concealments:
                break
        _leave_innocent_marks(world, recipe, dice)
        list_cast(world)


@inner
def _move_goods(world: Truth, recipe: Recipe, plain: bool, dice: Seeds) -> None:
    plot = world.plot
    plot.stocks, plot.flows, plot.lots = 0, 0, 0
    for site in world.sites:
        site.first_stock = NONE
    room = len(world.stocks) - recipe.concealments

    site = below(dice, len(world.sites))
    for _ in range(recipe.harvests):
        site = (site + 1) % len(world.sites)
        while world.sites[site].kind != Kind.SUPPLIER:
            site = (site + 1) % len(world.sites)
        harvest = goods.add_stock(world, goods.new_lot(world), site, _harvest_size(dice))
        _distribute(world, harvest, min(harvest + RAW_SPREAD, room), True, dice)
    raw = plot.stocks
    for index in range(raw):
        if _awaits_production(world, index) and plot.stocks < room:
            product = _produce(world, index, raw, dice)
            _distribute(world, product, min(product + recipe.spread, room), False, dice)

    notice = _pick_lot(world, raw, plot.stocks, dice) if plot.stocks > raw else _pick_lot(world, 0, raw, dice)
    if not plain:
        _handle(world, recipe, room, dice)
    plot.notice = notice
    plot.source = _ingredient(world, notice, dice) if not plain and uniform(dice) < recipe.upstream else notice
    goods.contaminate(world, plot.source, 1.0)


@inner
def _harvest_size(dice: Seeds) -> int:
    """Even on a log scale, so that a little bad stock can spoil a much larger lot."""
    return int(SMALLEST_HARVEST * HARVEST_RANGE ** uniform(dice))


@inner
def _distribute(world: Truth, first: int, end: int, raw: bool, dice: Seeds) -> None:
    """Ship a new lot onward, breadth first, until the stocks number `end`. Raw lots stop at a plant."""
    index = first
    while index < world.plot.stocks:
        stock = world.stocks[index]
        site = world.sites[stock.site]
        stays = raw and site.kind == Kind.PLANT
        if site.routes and not stays and (index == first or uniform(dice) >= KEEPS_ALL[site.kind]):
            wanted = 1 + below(dice, 2) if site.kind == Kind.SUPPLIER else 2 + below(dice, 2)
            count = _choose_routes(world, stock.site, first, min(wanted, end - world.plot.stocks), dice)
            leaving = int(stock.on_hand * (1 - between(dice, 0, KEEPS_UP_TO[site.kind])))
            for i in range(count):
                quantity = leaving if i == count - 1 else int(leaving * between(dice, 0.5, 1.5) / (count - i))
                if quantity >= SMALLEST_SHIPMENT:
                    goods.ship(world, index, world.queue[i], quantity)
                    leaving -= quantity
        index += 1


@inner
def _choose_routes(world: Truth, sender: int, first: int, wanted: int, dice: Seeds) -> int:
    """Put up to `wanted` routes in the queue, to sites that the lot has not reached."""
    site, count, open_routes = world.sites[sender], 0, 0
    for route in range(site.first_route, site.first_route + site.routes):
        # The lot being shipped is the newest, so a site that holds it lists it first.
        if world.sites[world.routes[route].receiver].first_stock < first:
            open_routes += 1
            place = count if count < wanted else below(dice, open_routes)
            if place < wanted:
                world.queue[place] = route
                count = max(count, place + 1)
    return count


@inner
def _awaits_production(world: Truth, index: int) -> bool:
    stock = world.stocks[index]
    return bool(world.sites[stock.site].kind == Kind.PLANT and stock.first_out == NONE)


@inner
def _produce(world: Truth, first: int, raw: int, dice: Seeds) -> int:
    """Make a new lot from a raw stock and, if the plant has one, another."""
    site = world.stocks[first].site
    other = world.sites[site].first_stock
    second = NONE
    while other >= 0:
        if first < other < raw and _awaits_production(world, other):
            second = other
        other = world.stocks[other].next_here
    product = goods.add_stock(world, goods.new_lot(world), site, 0)
    for ingredient in (first, second):
        if ingredient != NONE:
            quantity = int(world.stocks[ingredient].on_hand * min(1.0, between(dice, 0.7, 1.3)))
            goods.add_flow(world, ingredient, product, Way.MAKE, quantity, Paper.KEPT)
            world.stocks[product].received += quantity
            world.stocks[product].on_hand += quantity
    return product


@inner
def _pick_lot(world: Truth, start: int, end: int, dice: Seeds) -> int:
    """The first stock of a lot that has reached many sites, and is small beside the lots around it."""
    picked = NONE
    for _ in range(NOTICE_DRAWS):
        index = start + below(dice, end - start)
        while not world.stocks[index].made_here:
            index -= 1
        if picked == NONE or world.stocks[index].received < world.stocks[picked].received:
            picked = index
    return picked


@inner
def _handle(world: Truth, recipe: Recipe, room: int, dice: Seeds) -> None:
    """Honest relabelling and mixing, all on the record."""
    for index in range(world.plot.stocks):
        stock = world.stocks[index]
        if stock.made_here or stock.feeds:
            continue
        roll = uniform(dice)
        if roll < recipe.relabelling and world.plot.stocks < room:
            goods.relabel(world, index, Paper.KEPT)
        elif roll > 1 - recipe.mixing and goods.can_give(stock):
            other = world.sites[stock.site].first_stock
            while other >= 0 and (other == index or not goods.can_take(world.stocks[other])):
                other = world.stocks[other].next_here
            if other != NONE:
                goods.mix(world, index, other, Paper.KEPT)


@inner
def _ingredient(world: Truth, product: int, dice: Seeds) -> int:
    """The harvest behind one of a lot's ingredients, or the lot itself if it has none."""
    index, found = product, 0
    for flow in world.flows[: world.plot.flows]:
        if flow.target == product:
            found += 1
            if below(dice, found) == 0:
                index = flow.source
    while world.stocks[index].arrival != NONE:
        index = world.flows[world.stocks[index].arrival].source
    return index


@inner
def _witness_cost(world: Truth, recipe: Recipe) -> int:
    """A trace of the notice and of each other lot that passes bad stock on, and a test of the source."""
    lots = 1
    world.queue[0] = world.plot.notice
    for index in range(world.plot.stocks):
        stock = world.stocks[index]
        if stock.share > 0 and stock.first_out != NONE:
            counted = False
            for other in world.queue[:lots]:
                counted |= world.stocks[other].lot == stock.lot
            if not counted:
                world.queue[lots] = index
                lots += 1
    return lots + (TEST_COST if recipe.upstream > 0 else 0)


@inner
def _leave_innocent_marks(world: Truth, recipe: Recipe, dice: Seeds) -> None:
    """Each mark falls wherever its tactic could have left the same books."""
    for stock in world.stocks[: world.plot.stocks]:
        kept = stock.on_hand > 0
        tipped = (stock.first_out != NONE) & (world.flows[stock.first_out].way == Way.MIX)
        for tactic, fits, weight in (
            (Tactic.RELABEL, stock.first_out == NONE, 1.0),
            (Tactic.MIX, kept, 2.5),
            (Tactic.DELETE, kept & (world.sites[stock.site].routes > 0), 2.0),
            (Tactic.DECOY, tipped, 3.0),
        ):
            stock.marks[tactic] = fits & recipe.tactics[tactic.value] & (uniform(dice) < weight * recipe.noise)
        if recipe.tactics[Tactic.DELETE.value] and uniform(dice) < 0.6 * recipe.noise:
            goods.tear_log(stock)
