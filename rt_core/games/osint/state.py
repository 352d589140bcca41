"""The OSINT game's truth and notebook.

A *topic* is one relation of one node, such as a user's employer. A *post* is anything written on a topic, on any
platform. It makes a *claim*, which is an edge, or it is chatter. A *trail* is the chain of edges from a node of the
question to the answer. Each type below holds a batch, with a leading episode axis, or one episode of it.
"""

from enum import IntEnum
from typing import NamedTuple

from numpy import bool_, float32, int8, int16, uint8

from rt_core.arrays import Ints, Records, Seeds, record_type
from rt_core.games.osint.schema import MAX_HOPS, NODE_KINDS, PAGE
from rt_core.kernels import inlined

RECENT = 4
"""The lookups of its own that a seat is reminded of."""
REACHES = 48
"""The most that are worked out. The nearest to the question come first."""

PLOT = record_type(
    question=int8,
    trails=int8,
    answer=int16,
    scapegoat=int16,  # where every false trail ends
    posts=int16,
    hops=int8,
    first=(int16, NODE_KINDS + 1),  # each kind's nodes lie side by side
    used=(int16, NODE_KINDS),  # how many at the front of each kind are on a trail
    authors=int16,  # the first of the aliases that write of others; the fake ones follow, and then the spare ones
    spare=int16,  # the next spare alias
    alias_density=float32,
)
NODE = record_type(
    kind=int8,
    name=int16,
    spelling=int8,  # two aliases that collide differ in this alone
    haunt=int8,  # the platform that most often has its facts
    new=bool_,
    fake=bool_,
    topics=int16,  # the first of its own
)
TOPIC = record_type(
    subject=int16,
    relation=int8,
    fact=int16,  # the post that tells the truth
    code=int16,  # of its thread, which exists if it has a post on the forum
    heated=bool_,
    on_forum=bool_,
)
POST = record_type(
    topic=int16,
    subject=int16,
    relation=int8,
    object=int16,  # NONE for chatter
    platform=int8,
    author=int16,  # NONE on a profile
    viral=bool_,
    twin=int16,  # where a handle is ambiguous, the other reading of the same post
    echo=bool_,  # the reading that lists leave out
    supports=int8,  # the trail that it is an edge of, or NONE
    code=int16,
    age=float32,  # results come newest first
)
HOP = record_type(topic=int16, trail=int8, position=int8, tactics=uint8)
"""A supporting edge. `position` counts the relations of its trail that are behind one who has crossed it."""
TRAIL = record_type(anchor=int16, length=int8, relations=(int8, MAX_HOPS))
"""`relations` are those that the question names. The owner of each alias on the way is asked for besides."""
STEP = record_type(seat=int8, lookup=int8, target=int16, count=int8, results=(int16, PAGE), more=bool_, stale=bool_)
"""A lookup and what it returned, as things of the world."""
CREW = record_type(
    plan=uint8,  # the subtasks that the orchestrator has just given out, as bits
    is_working=bool_,  # a stage is under way
    steps=int8,  # of the stage so far
    fresh=int16,  # the members' lookups that repeated nothing
    spawned=int16,
    finished=int16,
    breadth=int8,
    stages=int16,
    critical=int16,
)


class Truth(NamedTuple):
    """Its *things* are numbered through: the nodes, the topics' threads, and then the posts."""

    plot: Records
    nodes: Records
    topics: Records
    posts: Records
    hops: Records
    trails: Records
    dice: Seeds  # [1], for what a concealment leaves to chance
    crew: Records
    stage: Records  # the steps of the stage so far
    entries: Ints  # [seats, things], where each seat has noted each thing, or NONE
    cast: Ints  # [seats, notes], the thing behind each note


class Standing(IntEnum):
    """Of a claim on a trail."""

    DOUBTED = 0
    FIRM = 1
    REFUTED = 2


class Stand(IntEnum):
    """Of a reach: what is known of the topic that comes next."""

    BLANK = 0
    WAITING = 1  # a post or a thread on it is unread
    DOUBTED = 2
    SETTLED = 3
    END = 4


CASE = record_type(
    question=int8,
    sought=int8,  # the kind of the answer
    trails=int8,
    notes=int16,
    moves=int16,  # this seat's own lookups
    recent=(int16, (RECENT, 2)),  # the latest of them and their notes, round and round
    role=int8,
    trail=int8,  # that of a member's subtask
    stage_moves=int8,
    members=int8,  # those that can still work, when the orchestrator is to move
    # Deduced.
    reaches=int8,
    answer=int16,  # the end of a trail on which nothing is in doubt, or NONE
    ended=uint8,  # the trails that have an end, as bits
    done=uint8,  # those that end at that answer
)
NOTE = record_type(
    kind=int8,
    name=int16,  # or a code
    made=int16,  # the lookups that were made on it, as bits
    spent=int16,  # those that have no more to give
    stamp=int16,  # the seat's count of moves when this last changed
    shared=bool_,  # another seat made that change
    next=int16,  # a node's first thread or post, and from there its others
    # Of a node.
    spelling=int8,
    haunt=int8,  # NONE until the question or a claim points to it
    new=bool_,
    fake=bool_,  # known once its profile is read
    # Of a thread or a post.
    subject=int16,
    relation=int8,  # NONE for a heated thread that is unread
    object=int16,  # NONE for chatter, and for what is unread
    platform=int8,
    author=int16,
    viral=bool_,
    twin=int16,
    # Deduced.
    belied=bool_,  # it leads away from the answer
    standing=int8,
    reach=int8,  # the first that it bears on, or NONE
    leads_in=bool_,  # it could be the last edge of a trail that is not done
    vouches=bool_,  # its profile would settle a doubt
    work=uint8,  # the subtasks that may look it up, as bits
)
REACH = record_type(
    note=int16,
    trail=int8,
    position=int8,
    parent=int8,
    via=int16,  # the claim that led here, or NONE
    doubts=int8,
    wants=int8,  # the relation that comes next, or NONE
    stand=int8,
    agreed=int8,  # the most other trails that end where this may
)
"""A node that a trail may pass through, by the claims that have been read."""


class Notebook(NamedTuple):
    """Its entities are its notes, in order of discovery. In a swarm, each seat's rows follow those of the last."""

    case: Records
    trails: Records
    notes: Records
    reaches: Records


@inlined
def world_of(truth: Truth, b: int) -> Truth:
    plot, nodes, topics, posts, hops, trails, dice, crew, stage, entries, cast = truth
    return Truth(
        plot[b], nodes[b], topics[b], posts[b], hops[b], trails[b], dice[b], crew[b], stage[b], entries[b], cast[b]
    )


@inlined
def notebook_of(notebook: Notebook, b: int) -> Notebook:
    return Notebook(notebook.case[b], notebook.trails[b], notebook.notes[b], notebook.reaches[b])
