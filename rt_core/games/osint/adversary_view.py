"""The adversary's tensor view. Its entities are the hops."""

from enum import IntEnum

from rt_core.arrays import NONE, Bools, Floats, Ints, Record
from rt_core.contract.layout import Argument, Layout, Verb, names
from rt_core.contract.state import State
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.osint.conceal import is_open
from rt_core.games.osint.schema import Kind, Platform, Tactic
from rt_core.games.osint.state import Notebook, Truth, world_of
from rt_core.games.osint.view import MANY
from rt_core.kernels import inner, kernel

PLACES = names(Platform)[: Platform.PROFILES]
"""Where a false claim can be planted."""


class Feature(IntEnum):
    FIRST = 0
    LAST = 1
    HOPS_AFTER = 2
    TRAIL_HOPS = 3
    SHORTEST_TRAIL = 4
    FROM_ACCOUNT = 5
    TO_ALIAS = 6
    # Where the fact is, and where an investigator would look first.
    MICROBLOG = 7
    FORUM = 8
    PROFILES = 9
    USUAL_MICROBLOG = 10
    USUAL_FORUM = 11
    USUAL_PROFILES = 12
    USUAL_PLACE = 13
    SELF_TOLD = 14
    MARKED = 15
    HEATED = 16
    CHATTER = 17
    RIVALS = 18
    # What has been done here.
    SPLIT = 19
    COLLIDE = 20
    CONTRADICT = 21
    DERAIL = 22
    FALSE_TRAIL = 23


class Summary(IntEnum):
    LEFT = 0
    HOPS = 1
    TRAILS = 2


class Link(IntEnum):
    LEADS_TO = 0


_HOP, _PLACE = Argument("hop"), Argument("platform", PLACES)


class AdversaryView(View[State[Truth, Notebook]]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(
            Verb("stop"),
            Verb("split", 2, (_HOP,)),
            Verb("collide", 1, (_HOP,)),
            Verb("contradict", 1, (_HOP, _PLACE)),
            Verb("derail", 1, (_HOP,)),
            Verb("false_trail", 2, (_HOP, _PLACE)),
        ),
    )

    def __init__(self, hops: int, tactics: tuple[bool, ...]) -> None:
        """`tactics` says which are open, by `Tactic`."""
        super().__init__(hops, hops)
        self._tactics = tactics

    def observe(self, known: State[Truth, Notebook], movers: Movers, seen: Observation) -> None:
        _observe(known.truth, movers, self._tactics, seen)

    def narrow(
        self, known: State[Truth, Notebook], movers: Movers, actions: Ints, position: int, options: Bools
    ) -> None:
        options[:, : len(PLACES)] = True


@kernel
def _observe(truth: Truth, movers: Movers, tactics: tuple[bool, ...], seen: Observation) -> None:
    for i in range(len(movers.rows)):
        world, summary = world_of(truth, movers.rows[i]), seen.summary[i]
        hops = world.hops[: world.plot.hops]
        seen.entities[i], summary[Summary.LEFT.value] = len(hops), movers.left[i] / movers.budget
        summary[Summary.HOPS.value], summary[Summary.TRAILS.value] = len(hops) / MANY, world.plot.trails / 3
        shortest = len(hops)
        for trail in range(world.plot.trails):
            shortest = min(shortest, _count_on(world, trail))
        for slot, hop in enumerate(hops):
            row, after = seen.features[i, slot], _next_hop(world, slot)
            _describe(world, hop, row)
            row[Feature.TRAIL_HOPS.value] = _count_on(world, hop.trail) / 3
            row[Feature.SHORTEST_TRAIL.value] = _count_on(world, hop.trail) == shortest
            if after != NONE:
                add_link(seen, i, slot, after, Link.LEADS_TO)
            while after != NONE:
                row[Feature.HOPS_AFTER.value] += 1 / 3
                after = _next_hop(world, after)
            for tactic in range(1, len(tactics)):
                row[Feature.SPLIT.value + tactic - Tactic.SPLIT.value] = hop.tactics >> tactic & 1
                seen.legal[i, tactic, slot] = tactics[tactic] and is_open(world, slot, tactic)


@inner
def _count_on(world: Truth, trail: int) -> int:
    count = 0
    for hop in world.hops[: world.plot.hops]:
        count += hop.trail == trail
    return count


@inner
def _next_hop(world: Truth, index: int) -> int:
    node = world.posts[world.topics[world.hops[index].topic].fact].object
    for other in range(world.plot.hops):
        if world.topics[world.hops[other].topic].subject == node:
            return other
    return NONE


@inner
def _describe(world: Truth, hop: Record, row: Floats) -> None:
    topic = world.topics[hop.topic]
    fact, subject = world.posts[topic.fact], world.nodes[topic.subject]
    row[Feature.FIRST.value] = topic.subject == world.trails[hop.trail].anchor
    row[Feature.LAST.value] = fact.object == world.plot.answer
    row[Feature.FROM_ACCOUNT.value] = subject.kind <= Kind.ALIAS
    row[Feature.TO_ALIAS.value] = world.nodes[fact.object].kind == Kind.ALIAS
    row[Feature.MICROBLOG.value + fact.platform] = row[Feature.USUAL_MICROBLOG.value + subject.haunt] = 1
    row[Feature.USUAL_PLACE.value], row[Feature.SELF_TOLD.value] = (
        fact.platform == subject.haunt,
        fact.author == fact.subject,
    )
    row[Feature.MARKED.value] = fact.viral or (fact.author != NONE and world.nodes[fact.author].new)
    row[Feature.HEATED.value] = topic.heated
    for post in world.posts[len(world.topics) : world.plot.posts]:
        if post.topic == hop.topic:
            row[Feature.CHATTER.value if post.object == NONE else Feature.RIVALS.value] += 1 / 3
