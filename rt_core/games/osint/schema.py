"""What an OSINT world is made of, and what each side can do in it."""

from enum import IntEnum

PAGE = 5
"""The most results of one lookup."""
MAX_TRAILS, MAX_HOPS, MAX_MEMBERS = 4, 10, 8


class Kind(IntEnum):
    """The first five are nodes."""

    USER = 0
    ALIAS = 1
    ORGANISATION = 2
    LOCATION = 3
    EVENT = 4
    THREAD = 5
    POST = 6


NODE_KINDS = 5


class Relation(IntEnum):
    """Every node has exactly one of each relation that its kind takes. Those of one kind lie side by side."""

    EMPLOYER = 0
    HOME = 1
    CONTACT = 2
    OWNER = 3
    HEAD = 4
    BASE = 5
    FESTIVAL = 6
    HOST = 7
    VENUE = 8
    GUEST = 9


_U, _A, _O, _L, _E = range(NODE_KINDS)
SUBJECTS = (_U, _U, _U, _A, _O, _O, _L, _E, _E, _E)
"""The kind of node that has each relation."""
OBJECTS = (_O, _L, _U, _U, _U, _L, _E, _O, _L, _U)
"""The kind that it names. An alias may stand in for a user."""
FIRST_RELATIONS = tuple(SUBJECTS.index(kind) for kind in range(NODE_KINDS))
RELATIONS = len(Relation)


class Platform(IntEnum):
    MICROBLOG = 0
    FORUM = 1
    PROFILES = 2


PLATFORMS = len(Platform)


class Question(IntEnum):
    ALIAS = 0
    LINK = 1
    EVENT = 2


class Lookup(IntEnum):
    ANSWER = 0
    SEARCH_POSTS = 1
    GET_POST = 2
    GET_USER_POSTS = 3
    GET_MENTIONS = 4
    SEARCH_THREADS = 5
    GET_THREAD = 6
    GET_USER_ACTIVITY = 7
    GET_PROFILE = 8
    SEARCH_PEOPLE = 9
    GET_CONNECTIONS = 10


LOOKUPS = len(Lookup)
_FOR_NODES = (Lookup.SEARCH_POSTS, Lookup.GET_MENTIONS, Lookup.SEARCH_THREADS, Lookup.GET_PROFILE, Lookup.SEARCH_PEOPLE)
_FOR_ACCOUNTS = (*_FOR_NODES, Lookup.GET_USER_POSTS, Lookup.GET_USER_ACTIVITY, Lookup.GET_CONNECTIONS)
TAKES = tuple(
    sum(1 << lookup for lookup in lookups)
    for lookups in (*[_FOR_ACCOUNTS] * 2, *[_FOR_NODES] * 3, [Lookup.GET_THREAD], [Lookup.GET_POST])
)
"""The lookups that each kind takes, as bits."""


class Tactic(IntEnum):
    NONE = 0
    SPLIT = 1
    COLLIDE = 2
    CONTRADICT = 3
    DERAIL = 4
    FALSE_TRAIL = 5


class Role(IntEnum):
    """The reasoner is seat 0, with or without a swarm."""

    REASONER = 0
    EXPLORER = 1
    LINKER = 2
