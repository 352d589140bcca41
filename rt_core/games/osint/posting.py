"""Writing into a world. Nature and the adversary use the same means, so they leave the same marks."""

from rt_core.arrays import NONE, Record, Seeds
from rt_core.dice import below, uniform
from rt_core.games.osint.schema import FIRST_RELATIONS, OBJECTS, PAGE, Kind, Platform, Relation
from rt_core.games.osint.state import Truth
from rt_core.kernels import inner

COMMON_ALIASES = 6
"""Those that claims off the trails use."""
AUTHORS, FAKES = 12, 8
"""The aliases that write of others: honest ones, and then fake ones, of which every other one is new."""


@inner
def topic_of(world: Truth, node: int, relation: int) -> int:
    return int(world.nodes[node].topics + relation - FIRST_RELATIONS[world.nodes[node].kind])


@inner
def honest_author(world: Truth, dice: Seeds) -> int:
    return int(world.plot.authors + below(dice, AUTHORS))


@inner
def add_post(world: Truth, index: int, named: int, platform: int, author: int, dice: Seeds) -> Record:
    post, topic = world.posts[world.plot.posts], world.topics[index]
    post.topic, post.subject, post.relation, post.object = index, topic.subject, topic.relation, named
    post.platform, post.author = platform, NONE if platform == Platform.PROFILES else author
    post.twin, post.supports, post.age = NONE, NONE, uniform(dice)
    topic.on_forum |= platform == Platform.FORUM
    world.plot.posts += 1
    return post


@inner
def plant(world: Truth, topic: int, named: int, platform: int, viral: bool, dice: Seeds) -> None:
    """A false claim. It comes from a new account, or else it is viral and from one that was taken over."""
    alias = world.plot.first[Kind.ALIAS.value] + below(dice, COMMON_ALIASES)
    # It names a user by an alias as often as a fact does, but never so that aliases could own each other.
    may_hide = world.nodes[named].kind == Kind.USER and not _is_common(world, world.topics[topic].subject)
    if may_hide and uniform(dice) < world.plot.alias_density and not is_claimed(world, topic, alias):
        point(world, topic_of(world, alias, Relation.OWNER), named)
        named = alias
    author = subject = world.topics[topic].subject
    while author == subject:  # what an account says of itself is true
        author = world.plot.authors + AUTHORS + 2 * below(dice, FAKES // 2) + viral
    add_post(world, topic, named, platform, author, dice).viral = viral


@inner
def _is_common(world: Truth, node: int) -> bool:
    return bool(0 <= node - world.plot.first[Kind.ALIAS.value] < COMMON_ALIASES)


@inner
def _off_trail(world: Truth, kind: int, dice: Seeds) -> int:
    first = world.plot.first[kind] + world.plot.used[kind]
    return int(first + below(dice, world.plot.first[kind + 1] - first))


@inner
def is_claimed(world: Truth, topic: int, named: int) -> bool:
    found = world.topics[topic].subject == named or world.posts[world.topics[topic].fact].object == named
    for post in world.posts[len(world.topics) : world.plot.posts]:
        found |= post.topic == topic and post.object == named
    return bool(found)


@inner
def rival_object(world: Truth, topic: int, dice: Seeds) -> int:
    """A node off the trails that no post on the topic names yet."""
    while True:
        named = _off_trail(world, OBJECTS[world.topics[topic].relation], dice)
        if not is_claimed(world, topic, named):
            return named


@inner
def point(world: Truth, topic: int, named: int) -> None:
    """Make a topic's fact name a node. A false claim that named it is left as chatter."""
    for post in world.posts[len(world.topics) : world.plot.posts]:
        if post.topic == topic and post.object == named:
            post.object = NONE
    world.posts[world.topics[topic].fact].object = named


@inner
def add_hop(world: Truth, topic: int, trail: int, position: int) -> None:
    hop = world.hops[world.plot.hops]
    hop.topic, hop.trail, hop.position = topic, trail, position
    world.posts[world.topics[topic].fact].supports = trail
    world.plot.hops += 1


@inner
def split(world: Truth, index: int) -> None:
    """A hop's user is named by a spare alias, whose owner is one more hop."""
    hop, alias = world.hops[index], world.plot.spare
    fact, owner = world.posts[world.topics[hop.topic].fact], topic_of(world, alias, Relation.OWNER)
    world.plot.spare += 1
    point(world, owner, fact.object)
    add_hop(world, owner, hop.trail, hop.position)
    fact.object = alias


@inner
def collide(world: Truth, index: int, dice: Seeds) -> None:
    """An impostor takes the handle of a hop's alias, so the post has two readings. Either may be the true one."""
    topic, impostor = world.topics[world.hops[index].topic], world.plot.spare
    first, fact = topic.fact, world.posts[topic.fact]
    real, fake = world.nodes[fact.object], world.nodes[impostor]
    fake.name, fake.spelling, fake.fake = real.name, 1 - real.spelling, True
    world.plot.spare += 1
    echo = add_post(world, fact.topic, impostor, fact.platform, fact.author, dice)
    echo.echo, echo.viral, echo.code, echo.age = True, fact.viral, fact.code, fact.age
    fact.twin, echo.twin = world.plot.posts - 1, first
    if below(dice, 2):
        fact.echo, echo.echo = True, False


@inner
def surface(world: Truth, index: int, dice: Seeds) -> None:
    """Draw a post's age again until it is on the first page of its subject's posts, or of its thread.

    The page of chatter that derails a thread has negative ages, and is not counted.
    """
    fact = world.posts[index]
    while True:
        ahead = 0
        for post in world.posts[: world.plot.posts]:
            if post.subject == fact.subject and post.platform == fact.platform and not post.echo:
                ahead += 0 <= post.age < fact.age and (post.topic == fact.topic or fact.platform == Platform.MICROBLOG)
        if ahead < PAGE:
            return
        fact.age *= uniform(dice)
        if fact.twin != NONE:
            world.posts[fact.twin].age = fact.age
