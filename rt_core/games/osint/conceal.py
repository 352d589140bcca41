"""The adversary's moves. Each is made at a hop, and adds no more lookups to the witness than it costs."""

from rt_core.arrays import NONE, Ints, Seeds
from rt_core.dice import uniform
from rt_core.games.osint.posting import (
    add_post,
    collide,
    honest_author,
    is_claimed,
    plant,
    point,
    rival_object,
    split,
    surface,
    topic_of,
)
from rt_core.games.osint.schema import PAGE, Kind, Platform, Tactic
from rt_core.games.osint.state import Truth, world_of
from rt_core.kernels import inner, kernel


@inner
def is_open(world: Truth, index: int, tactic: int) -> bool:
    """A hop takes each tactic once."""
    hop = world.hops[index]
    fact = world.posts[world.topics[hop.topic].fact]
    kind = world.nodes[fact.object].kind
    fits = (False, kind == Kind.USER, kind == Kind.ALIAS, True, fact.platform == Platform.FORUM, True)
    return bool(fits[tactic] and not hop.tactics >> tactic & 1)


@kernel
def conceal(truth: Truth, rows: Ints, actions: Ints) -> None:
    for i in range(len(rows)):
        world, tactic, index, platform = world_of(truth, rows[i]), actions[i, 0], actions[i, 1], actions[i, 2]
        hop, dice = world.hops[index], world.dice
        hop.tactics |= 1 << tactic
        if tactic == Tactic.SPLIT:
            split(world, index)
        elif tactic == Tactic.COLLIDE:
            collide(world, index, dice)
        elif tactic == Tactic.CONTRADICT:
            plant(world, hop.topic, rival_object(world, hop.topic, dice), platform, False, dice)
        elif tactic == Tactic.DERAIL:
            _derail(world, hop.topic, dice)
        else:
            _lay_false_trail(world, index, platform, dice)
        for each in world.hops[: world.plot.hops]:
            surface(world, world.topics[each.topic].fact, dice)


@inner
def _derail(world: Truth, index: int, dice: Seeds) -> None:
    """The thread's title no longer tells its topic, and a page of chatter comes before the fact."""
    topic = world.topics[index]
    topic.heated = True
    for _ in range(PAGE):
        add_post(world, index, NONE, Platform.FORUM, honest_author(world, dice), dice).age = uniform(dice) - 1


@inner
def _lay_false_trail(world: Truth, index: int, platform: int, dice: Seeds) -> None:
    """One false claim, from which true ones lead on to the scapegoat. So two false trails agree with each other."""
    hop = world.hops[index]
    trail, scapegoat = world.trails[hop.trail], world.plot.scapegoat
    at_end = hop.position == trail.length and not is_claimed(world, hop.topic, scapegoat)
    node = scapegoat if at_end else rival_object(world, hop.topic, dice)
    plant(world, hop.topic, node, platform, True, dice)
    for position in range(hop.position, trail.length):
        topic = topic_of(world, node, trail.relations[position])
        node = scapegoat if position == trail.length - 1 and node != scapegoat else rival_object(world, topic, dice)
        point(world, topic, node)
