"""Generators of supply networks.

Sites are ranked by tier. Every family shares a backbone, in which each tier's sites divide the next
tier among them; the family decides where the extra routes go.
"""

from enum import IntEnum

from rt_core.arrays import Seeds
from rt_core.dice import below, between, uniform
from rt_core.games.recall.state import KINDS, Kind, Truth
from rt_core.kernels import inner

ROUTES_PER_SITE = 4
"""Room for the backbone and three extra routes from each sender."""


class Family(IntEnum):
    TIERED = 0  # to anywhere in the next tier
    HUB = 1  # mostly to a few hubs
    REGIONAL = 2  # to near neighbours
    MESH = 3  # also sideways and back, so there are loops
    DIRECT = 4  # also past the next tier


def tier_starts(sites: int) -> tuple[int, ...]:
    """The rank at which each kind of site begins, and then the number of sites."""
    starts = [0]
    for share in (0.2, 0.15, 0.15, 0.1):
        starts.append(starts[-1] + max(1, round(share * sites)))
    return (*starts, sites)


@inner
def generate_network(world: Truth, starts: tuple[int, ...], family: int, dice: Seeds) -> None:
    sites = world.sites
    for rank in range(len(sites)):
        # Shuffled ids keep a site's number from hinting at its hidden routes.
        other = below(dice, rank + 1)
        sites[rank].ranked = sites[other].ranked
        sites[other].ranked = rank
    for kind in range(KINDS):
        for rank in range(starts[kind], starts[kind + 1]):
            sites[sites[rank].ranked].kind = kind
            sites[sites[rank].ranked].first_route = rank  # until the loop below reaches it
    for sender in range(len(sites)):
        rank = sites[sender].first_route
        sites[sender].first_route = world.plot.routes
        _connect(world, sender, rank, starts, family, dice)


@inner
def _connect(world: Truth, sender: int, rank: int, starts: tuple[int, ...], family: int, dice: Seeds) -> None:
    kind = world.sites[sender].kind
    if kind == Kind.RETAILER:
        return
    place, peers = rank - starts[kind], starts[kind + 1] - starts[kind]
    low, high = starts[kind + 1], starts[kind + 2]
    # Warehouses serve the crossdocks and half of the retailers; crossdocks serve the other half.
    middle = (starts[Kind.RETAILER + 0] + starts[KINDS]) // 2
    first = middle if kind == Kind.CROSSDOCK else low
    count = (middle if kind == Kind.WAREHOUSE else high) - first
    begin = first + place * count // peers
    for receiver in range(begin, max(begin + 1, first + (place + 1) * count // peers)):
        _add_route(world, sender, world.sites[receiver].ranked)

    if kind == Kind.WAREHOUSE:
        high = starts[KINDS]
    for _ in range(2 + below(dice, 2)):
        receiver = low + below(dice, high - low)
        if family == Family.HUB:
            receiver = low + int(uniform(dice) ** 2 * (high - low))
        elif family == Family.REGIONAL:
            receiver = min(max(begin + int(between(dice, 0, 7)) - 2, low), high - 1)
        elif family == Family.MESH and uniform(dice) < 0.35:
            receiver = starts[Kind.PLANT + 0] + below(dice, starts[Kind.RETAILER + 0] - starts[Kind.PLANT + 0])
        elif family == Family.DIRECT and uniform(dice) < 0.5:
            receiver = low + below(dice, starts[KINDS] - low)
        _add_route(world, sender, world.sites[receiver].ranked)


@inner
def _add_route(world: Truth, sender: int, receiver: int) -> None:
    site, routes = world.sites[sender], world.routes
    if receiver == sender:
        return
    for route in routes[site.first_route : world.plot.routes]:
        if route.receiver == receiver:
            return
    at = world.plot.routes
    while at > site.first_route and routes[at - 1].receiver > receiver:
        routes[at] = routes[at - 1]
        at -= 1
    routes[at].sender, routes[at].receiver = sender, receiver
    site.routes += 1
    world.plot.routes += 1


@inner
def hide_routes(world: Truth, least: float, greatest: float, dice: Seeds) -> None:
    count = world.plot.routes
    most = int(greatest * count + 1e-9)
    fewest = min(most, count - int((1 - least) * count + 1e-9))
    left = fewest + below(dice, most - fewest + 1)
    for i in range(count):
        if below(dice, count - i) < left:
            world.routes[i].hidden = True
            left -= 1
