"""Nature's deal: a graph, all that is written about it, and a question whose trails meet at the answer.

Nodes of one kind are interchangeable, and are named at random. So the trails simply take the first of each kind.
"""

from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Ints, Record, Seeds, records
from rt_core.dice import below, deal_from, uniform
from rt_core.games.osint.levels import OsintSettings
from rt_core.games.osint.posting import (
    AUTHORS,
    COMMON_ALIASES,
    FAKES,
    add_hop,
    add_post,
    collide,
    honest_author,
    plant,
    point,
    rival_object,
    split,
    surface,
    topic_of,
)
from rt_core.games.osint.schema import (
    NODE_KINDS,
    OBJECTS,
    PAGE,
    PLATFORMS,
    RELATIONS,
    SUBJECTS,
    Kind,
    Platform,
    Question,
    Relation,
    Tactic,
)
from rt_core.games.osint.state import CREW, HOP, NODE, PLOT, POST, STEP, TOPIC, TRAIL, Truth, world_of
from rt_core.kernels import inner, kernel

NAMES = 64
"""Of each kind."""
FIRST_CODE = 1000
OFF_TRAIL = 4
"""Enough that a topic's subject and all the claims on it can differ."""
SELF_TOLD = 0.5
"""The chance that an account posts its own fact."""


class Recipe(NamedTuple):
    questions: Ints
    hops: Ints
    trails: int
    skewed: bool
    alias_density: float
    noise_level: float
    red_herring_rate: float
    hints: float
    snags: int


def recipe_for(settings: OsintSettings) -> Recipe:
    questions = np.array([Question[name.upper()] for name in settings.questions])
    rest = (getattr(settings, name) for name in Recipe._fields[4:])
    return Recipe(questions, np.array(settings.hops), settings.trails, settings.family == "skewed", *rest)


def blank_world(settings: OsintSettings) -> Truth:
    """One episode, with its nodes and topics laid out and room for the rest. Each kind has `OFF_TRAIL` to spare."""
    hops, trails = max(settings.hops), max(settings.trails, 2)
    others, spare = (hops + 2 * trails + 1) // 2 + OFF_TRAIL, hops + settings.snags + settings.concealments
    counts = [hops + trails + OFF_TRAIL, COMMON_ALIASES + AUTHORS + FAKES + spare, others, others, others]
    plot, nodes = records(PLOT, 1), records(NODE, 1, sum(counts))
    plot.first, nodes.kind = np.cumsum([0, *counts]), np.repeat(range(NODE_KINDS), counts)
    plot.alias_density = settings.alias_density
    plot.authors = plot.first[0, Kind.ALIAS] + COMMON_ALIASES
    plot.spare = plot.authors + AUTHORS + FAKES
    nodes.fake[0, plot.spare[0] - FAKES : plot.spare[0]] = True

    subjects, relations = np.nonzero(nodes.kind[0, :, None] == SUBJECTS)
    topics = records(TOPIC, 1, len(subjects))
    topics.subject, topics.relation, nodes.topics = subjects, relations, subjects.searchsorted(range(sum(counts)))
    room = len(subjects) * (2 + 2 * settings.noise_level) + settings.snags + PAGE * settings.concealments
    posts, seats = records(POST, 1, int(room) + 1), 1 + settings.swarm
    things = np.full((1, seats, nodes.size + topics.size + posts.size), NONE, np.int16)
    question = records(HOP, 1, spare), records(TRAIL, 1, trails)
    swarm = records(CREW, 1), records(STEP, 1, max(settings.swarm * settings.stage, 1))
    return Truth(plot, nodes, topics, posts, *question, np.zeros((1, 1), np.uint64), *swarm, things, things)


@kernel
def deal_worlds(truth: Truth, recipe: Recipe, seeds: Seeds, deck: Ints) -> None:
    for b in range(len(seeds)):
        world, dice = world_of(truth, b), seeds[b : b + 1]
        _name(world, recipe, dice, deck)
        _write_facts(world, recipe, dice)
        _write_noise(world, recipe, dice)
        _ask(world, recipe, dice)
        _snag(world, recipe, dice, deck)
        for hop in world.hops[: world.plot.hops]:
            surface(world, world.topics[hop.topic].fact, dice)
        world.dice[0] = dice[0]


@inner
def _name(world: Truth, recipe: Recipe, dice: Seeds, deck: Ints) -> None:
    for kind in range(NODE_KINDS):
        nodes = world.nodes[world.plot.first[kind] : world.plot.first[kind + 1]]
        deal_from(dice, deck, NAMES, len(nodes))
        for i, node in enumerate(nodes):
            node.name, node.spelling, node.haunt = deck[i], below(dice, 2), below(dice, PLATFORMS)
    for i in range(AUTHORS + FAKES):  # half of the fake accounts are new, and the others were taken over
        author = world.nodes[world.plot.authors + i]
        author.new = i % 2 == 0 if author.fake else uniform(dice) < recipe.noise_level
    count = len(world.topics) + len(world.posts)
    deal_from(dice, deck, count, count)
    for i, topic in enumerate(world.topics):
        topic.code, topic.heated = FIRST_CODE + deck[i], uniform(dice) < recipe.noise_level / 2
    for i, post in enumerate(world.posts):
        post.code = FIRST_CODE + deck[len(world.topics) + i]


@inner
def _write_facts(world: Truth, recipe: Recipe, dice: Seeds) -> None:
    for index, topic in enumerate(world.topics):
        subject, kind = world.nodes[topic.subject], OBJECTS[topic.relation]
        first, count = world.plot.first[kind], world.plot.first[kind + 1] - world.plot.first[kind]
        if kind == Kind.USER and topic.relation != Relation.OWNER and uniform(dice) < recipe.alias_density:
            first, count = world.plot.first[Kind.ALIAS.value], COMMON_ALIASES
        named = topic.subject
        while named == topic.subject:  # hubs lie at the back, away from the trails
            named = first + count - 1 - int(count * uniform(dice) ** (3 if recipe.skewed else 1))
        platform = subject.haunt if uniform(dice) < recipe.hints else below(dice, PLATFORMS)
        own = subject.kind <= Kind.ALIAS and not subject.fake and uniform(dice) < SELF_TOLD
        topic.fact = world.plot.posts
        post = add_post(world, index, named, platform, topic.subject if own else honest_author(world, dice), dice)
        post.viral = platform != Platform.PROFILES and uniform(dice) < recipe.noise_level / 2


@inner
def _write_noise(world: Truth, recipe: Recipe, dice: Seeds) -> None:
    for _ in range(int(2 * recipe.noise_level * len(world.topics))):
        author = world.plot.authors + below(dice, AUTHORS + FAKES // 2)
        post = add_post(world, below(dice, len(world.topics)), NONE, below(dice, 2), author, dice)
        post.viral = uniform(dice) < recipe.noise_level / 2
    for index, topic in enumerate(world.topics):
        # A spare alias has none, so that a split adds no more than two lookups to the witness.
        if uniform(dice) < recipe.red_herring_rate and not world.plot.spare <= topic.subject < _past_aliases(world):
            plant(world, index, rival_object(world, index, dice), below(dice, 2), below(dice, 4) == 0, dice)


@inner
def _past_aliases(world: Truth) -> int:
    return int(world.plot.first[Kind.ALIAS.value + 1])


@inner
def _take(world: Truth, kind: int) -> int:
    if kind == Kind.ALIAS:
        world.plot.spare += 1
        return int(world.plot.spare - 1)
    world.plot.used[kind] += 1
    return int(world.plot.first[kind] + world.plot.used[kind] - 1)


@inner
def _ask(world: Truth, recipe: Recipe, dice: Seeds) -> None:
    plot = world.plot
    plot.question, hops = (
        recipe.questions[below(dice, len(recipe.questions))],
        recipe.hops[below(dice, len(recipe.hops))],
    )
    plot.trails, sought = recipe.trails, Kind.USER.value
    if plot.question == Question.LINK:
        plot.trails, sought = 2, OBJECTS[below(dice, RELATIONS)]
    plot.answer = _take(world, sought)
    plot.scapegoat = plot.first[sought + 1] - 1
    longest = below(dice, plot.trails)
    for trail in range(plot.trails):
        place = (trail + longest) % plot.trails
        even, skewed = (hops + place) // plot.trails, 1 if place else hops - plot.trails + 1
        _lay_trail(world, trail, skewed if recipe.skewed else even, dice)


@inner
def _lay_trail(world: Truth, index: int, length: int, dice: Seeds) -> None:
    """Backwards from the answer. The first trail is the one that the question is about."""
    trail, question, node = world.trails[index], world.plot.question, world.plot.answer
    masked = index == 0 and question == Question.ALIAS
    trail.length = 0 if masked else length
    for position in range(length - 1, -1, -1):
        relation = Relation.OWNER.value if masked else _relation_to(world.nodes[node], dice)
        if index == 0 and question == Question.EVENT and node == world.plot.answer:
            relation = Relation.GUEST.value
        trail.relations[position], subject = relation, _take(world, SUBJECTS[relation])
        topic = topic_of(world, subject, relation)
        point(world, topic, node)
        add_hop(world, topic, index, 0 if masked else position + 1)
        node = subject
    trail.anchor = node


@inner
def _relation_to(node: Record, dice: Seeds) -> int:
    while True:
        relation = below(dice, RELATIONS)
        if OBJECTS[relation] == node.kind and relation != Relation.OWNER:
            return relation


@inner
def _snag(world: Truth, recipe: Recipe, dice: Seeds, deck: Ints) -> None:
    """Nature's own aliases and collisions on the trails, while the witness can afford them beside the red herrings."""
    left, count = recipe.snags, world.plot.hops
    deal_from(dice, deck, count, count)
    for index in deck[:count]:
        hop = world.hops[index]
        fact = world.posts[world.topics[hop.topic].fact]
        for rival in world.posts[len(world.topics) : world.plot.posts]:
            if rival.topic == hop.topic and rival.object != NONE and rival.platform == fact.platform == Platform.FORUM:
                rival.object, left = (rival.object, left - 1) if left else (NONE, 0)
        if world.nodes[fact.object].kind == Kind.USER and uniform(dice) < recipe.alias_density and left >= 2:
            split(world, index)
            left -= 2
        if world.nodes[fact.object].kind == Kind.ALIAS and uniform(dice) < recipe.alias_density and left >= 1:
            collide(world, index, dice)
            hop.tactics, left = 1 << Tactic.COLLIDE.value, left - 1
