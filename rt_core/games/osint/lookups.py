"""What each lookup returns: a page of the newest things that match, and that the seat has not seen already."""

from rt_core.arrays import NONE, Record
from rt_core.games.osint.schema import PAGE, Lookup, Platform, Relation
from rt_core.games.osint.state import Notebook, Truth
from rt_core.kernels import inner


@inner
def first_post(world: Truth) -> int:
    """Among the things."""
    return len(world.nodes) + len(world.topics)


@inner
def is_social(relation: int) -> bool:
    """A profile lists these among its connections."""
    return relation == Relation.OWNER or relation == Relation.CONTACT


@inner
def has(bits: int, member: int) -> bool:
    return bool(bits >> member & 1)


@inner
def fetch(world: Truth, book: Notebook, step: Record) -> None:
    """Fill in a step's results, from its seat, its lookup and its target."""
    step.count, step.more, matched = 0, False, 0
    entries, posts = world.entries[step.seat], first_post(world)
    if step.lookup == Lookup.GET_POST:
        _offer(world, step, step.target)
    elif step.lookup == Lookup.SEARCH_THREADS:
        for index, topic in enumerate(world.topics):
            if topic.subject == step.target and topic.on_forum:
                matched += 1
                if entries[len(world.nodes) + index] == NONE:
                    _offer(world, step, len(world.nodes) + index)
    else:
        for index in range(world.plot.posts):
            if _matches(world, world.posts[index], step.lookup, step.target):
                matched, entry = matched + 1, entries[posts + index]
                if entry == NONE or (step.lookup != Lookup.SEARCH_POSTS and not book.notes[entry].spent):
                    _offer(world, step, posts + index)
    step.stale = matched > 0 and step.count == 0


@inner
def _matches(world: Truth, post: Record, lookup: int, target: int) -> bool:
    if lookup == Lookup.GET_MENTIONS or lookup == Lookup.SEARCH_PEOPLE:
        platform = Platform.MICROBLOG if lookup == Lookup.GET_MENTIONS else Platform.PROFILES
        return bool(post.object == target and post.platform == platform)
    if lookup == Lookup.SEARCH_POSTS:
        found = post.subject == target and post.platform == Platform.MICROBLOG
    elif lookup == Lookup.GET_USER_POSTS:
        found = post.author == target and post.platform == Platform.MICROBLOG
    elif lookup == Lookup.GET_USER_ACTIVITY:
        found = post.author == target and post.platform == Platform.FORUM
    elif lookup == Lookup.GET_THREAD:
        found = post.topic == target - len(world.nodes) and post.platform == Platform.FORUM
    else:
        listed = is_social(post.relation) == (lookup == Lookup.GET_CONNECTIONS)
        found = post.subject == target and post.platform == Platform.PROFILES and listed
    return bool(found and not post.echo)


@inner
def _offer(world: Truth, step: Record, thing: int) -> None:
    """Keep the page in order of age."""
    place = step.count
    step.more |= place == PAGE
    while place and _age(world, step.results[place - 1]) > _age(world, thing):
        if place < PAGE:
            step.results[place] = step.results[place - 1]
        place -= 1
    if place < PAGE:
        step.results[place] = thing
    step.count = min(step.count + 1, PAGE)


@inner
def _age(world: Truth, thing: int) -> float:
    if thing < first_post(world):
        return float(world.topics[thing - len(world.nodes)].code)
    return float(world.posts[thing - first_post(world)].age)
