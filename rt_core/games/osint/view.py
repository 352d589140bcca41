"""The investigator's tensor view. Its entities are the notes: nodes, threads and posts."""

from enum import IntEnum

from rt_core.arrays import NONE, Floats, Record
from rt_core.contract.layout import Argument, Field, Form, Layout, Verb, names
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.osint.deduce import open_ends, voucher
from rt_core.games.osint.lookups import has, is_social
from rt_core.games.osint.schema import LOOKUPS, NODE_KINDS, Kind, Lookup, Platform, Relation, Role
from rt_core.games.osint.state import Notebook, Stand, Standing, notebook_of
from rt_core.games.osint.swarm import open_lookups
from rt_core.kernels import inner, kernel

ANSWER, EDGES = range(2)
MANY = 8
"""Counts are shown as shares of this."""


class Feature(IntEnum):
    NODE = 0
    ACCOUNT = 1
    THREAD = 2
    UNREAD = 3
    CLAIM = 4
    RECENT = 5
    # Of the reach that it bears on.
    ON_TRAIL = 6
    SURE = 7
    DOUBTS = 8
    HOPS_LEFT = 9
    AGREED = 10
    TRAIL_ENDED = 11
    TRAIL_DONE = 12
    BLANK = 13
    WAITING = 14
    DOUBTED = 15
    SETTLED = 16
    END = 17
    # Of a node: where its next fact may be, and where that has been looked for.
    USUAL_MICROBLOG = 18
    USUAL_FORUM = 19
    USUAL_PROFILE = 20
    SOCIAL = 21
    TRIED_MICROBLOG = 22
    TRIED_FORUM = 23
    TRIED_PROFILE = 24
    TRIED_OWN_POSTS = 25
    TRIED_ACTIVITY = 26
    THE_ANSWER = 27
    OPEN_ENDS = 28
    VOUCHES = 29
    # Of a thread or a post, and of the account that would vouch for it.
    USUAL_PLACE = 30
    SELF_TOLD = 31
    NEW = 32
    VIRAL = 33
    AMBIGUOUS = 34
    HEATED = 35
    BEGUN = 36
    FIRM = 37
    REFUTED = 38
    LEADS_IN = 39
    LEADS_TO_AGREEMENT = 40
    OWNER = 41


class Summary(IntEnum):
    LEFT = 0
    OPEN_TRAILS = 1
    HAS_END = 2
    HAS_ANSWER = 3


class Link(IntEnum):
    ABOUT = 0
    NAMES = 1
    VOUCHES = 2


class InvestigatorView(View[Notebook]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(Verb("answer"), *(Verb(name, 1, (Argument("target"),)) for name in names(Lookup)[1:])),
        fields=(Field("answer", Form.ONE), Field("edges", Form.SUBSET)),
    )

    def __init__(self, notes: int) -> None:
        super().__init__(notes, len(Link) * notes)

    def observe(self, known: Notebook, movers: Movers, seen: Observation) -> None:
        _observe(known, movers, seen)


@kernel
def _observe(notebook: Notebook, movers: Movers, seen: Observation) -> None:
    for i in range(len(movers.rows)):
        book, features = notebook_of(notebook, movers.rows[i]), seen.features[i]
        case = book.case
        seen.entities[i] = case.notes
        for slot, note in enumerate(book.notes[: case.notes]):
            lookups = open_lookups(note, case.role, case.trail)
            for lookup in range(1, LOOKUPS):
                seen.legal[i, lookup, slot] = has(lookups, lookup)
            seen.eligible[i, ANSWER, slot], seen.eligible[i, EDGES, slot] = (
                note.kind == case.sought,
                note.object != NONE,
            )
            seen.idle[i, slot] = _is_idle(book, note)
            features[slot, Feature.RECENT.value] = note.stamp == case.moves
            if note.kind < NODE_KINDS:
                _describe_node(book, slot, features[slot])
            else:
                _describe_post(book, slot, seen, i)
        for reach in book.reaches[: case.reaches]:
            if reach.via != NONE and reach.agreed:
                features[reach.via, Feature.LEADS_TO_AGREEMENT.value] = 1
        _summarise(case, movers, i, seen.summary[i])


@inner
def _is_idle(book: Notebook, note: Record) -> bool:
    """Off the trails, or a node on one whose next edge is settled."""
    if note.work or note.vouches or note.leads_in:
        return False
    return bool(note.reach == NONE or (note.kind < NODE_KINDS and book.reaches[note.reach].stand == Stand.SETTLED))


@inner
def hops_left(book: Notebook, reach: Record) -> int:
    return int(book.trails[reach.trail].length - reach.position + (reach.wants == Relation.OWNER))


@inner
def _describe_reach(book: Notebook, reach: Record, row: Floats) -> None:
    row[Feature.ON_TRAIL.value], row[Feature.SURE.value] = 1, reach.doubts == 0
    row[Feature.DOUBTS.value], row[Feature.HOPS_LEFT.value] = reach.doubts / 2, hops_left(book, reach) / 3
    row[Feature.AGREED.value], row[Feature.BLANK.value + reach.stand] = min(reach.agreed, 2) / 2, 1
    row[Feature.TRAIL_ENDED.value] = has(book.case.ended, reach.trail)
    row[Feature.TRAIL_DONE.value] = has(book.case.done, reach.trail)
    if reach.stand < Stand.SETTLED:
        node, social = book.notes[reach.note], is_social(reach.wants)
        row[Feature.USUAL_MICROBLOG.value + node.haunt], row[Feature.SOCIAL.value] = 1, social
        row[Feature.TRIED_MICROBLOG.value] = has(node.made, Lookup.SEARCH_POSTS)
        row[Feature.TRIED_FORUM.value] = has(node.made, Lookup.SEARCH_THREADS)
        row[Feature.TRIED_PROFILE.value] = has(
            node.made, Lookup.GET_CONNECTIONS.value if social else Lookup.GET_PROFILE.value
        )
        row[Feature.TRIED_OWN_POSTS.value] = has(node.made, Lookup.GET_USER_POSTS)
        row[Feature.TRIED_ACTIVITY.value] = has(node.made, Lookup.GET_USER_ACTIVITY)


@inner
def _describe_node(book: Notebook, slot: int, row: Floats) -> None:
    node = book.notes[slot]
    row[Feature.NODE.value], row[Feature.ACCOUNT.value] = 1, node.kind <= Kind.ALIAS
    row[Feature.NEW.value], row[Feature.REFUTED.value], row[Feature.VOUCHES.value] = node.new, node.fake, node.vouches
    if node.reach != NONE:
        _describe_reach(book, book.reaches[node.reach], row)
        row[Feature.THE_ANSWER.value], row[Feature.OPEN_ENDS.value] = (
            slot == book.case.answer,
            open_ends(book, slot, NONE) / 2,
        )


@inner
def _describe_post(book: Notebook, slot: int, seen: Observation, i: int) -> None:
    note, row = book.notes[slot], seen.features[i, slot]
    row[Feature.THREAD.value], row[Feature.UNREAD.value] = note.kind == Kind.THREAD, not note.spent
    row[Feature.CLAIM.value], row[Feature.BEGUN.value] = note.object != NONE, note.made != note.spent
    row[Feature.USUAL_PLACE.value] = note.platform == book.notes[note.subject].haunt
    row[Feature.SELF_TOLD.value] = note.author == note.subject or note.platform == Platform.PROFILES
    row[Feature.NEW.value] = note.author != NONE and book.notes[note.author].new
    row[Feature.VIRAL.value], row[Feature.AMBIGUOUS.value] = note.viral, note.twin != NONE
    row[Feature.HEATED.value], row[Feature.OWNER.value] = note.relation == NONE, note.relation == Relation.OWNER
    row[Feature.FIRM.value], row[Feature.REFUTED.value] = (
        note.standing == Standing.FIRM,
        note.standing == Standing.REFUTED,
    )
    row[Feature.LEADS_IN.value] = note.leads_in
    if note.reach != NONE:
        _describe_reach(book, book.reaches[note.reach], row)
    add_link(seen, i, slot, note.subject, Link.ABOUT)
    if note.object != NONE:
        add_link(seen, i, slot, note.object, Link.NAMES)
        if note.standing == Standing.DOUBTED:
            add_link(seen, i, voucher(book, note), slot, Link.VOUCHES)


@inner
def _summarise(case: Record, movers: Movers, i: int, summary: Floats) -> None:
    """A member's budget says little of the swarm's, so it is shown a middling one."""
    summary[Summary.LEFT.value] = min(movers.left[i] / MANY, 3.0) if case.role == Role.REASONER else 1.5
    for trail in range(case.trails):
        summary[Summary.OPEN_TRAILS.value] += (not has(case.done, trail)) / 3
    summary[Summary.HAS_END.value], summary[Summary.HAS_ANSWER.value] = case.ended != 0, case.answer != NONE
