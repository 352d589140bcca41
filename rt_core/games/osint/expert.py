"""The scripted expert: it weighs where each trail has got to, and makes the lookup that is likeliest to add an edge.

At each reach the next fact is one of the claims read, one of the things unread, or on a platform not yet searched.
Trails meet at the answer, so agreement between their ends passes up as odds, and chances then pass down.
"""

from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Record, Records, Seeds, record_type, records
from rt_core.contract.layout import STOP
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.dice import uniform
from rt_core.games.osint.deduce import bears_on, open_ends, voucher
from rt_core.games.osint.lookups import has, is_social
from rt_core.games.osint.schema import LOOKUPS, PLATFORMS, Kind, Lookup, Platform, Relation, Role
from rt_core.games.osint.score import Finding
from rt_core.games.osint.state import REACHES, Notebook, Stand, Standing, notebook_of
from rt_core.games.osint.swarm import open_lookups
from rt_core.games.osint.view import hops_left
from rt_core.kernels import inner, kernel

TIE, SURE = 1e-9, 1e4
TRUST = record_type(
    weight=np.float64,  # of the claim that led here, among its rivals
    plain=np.float64,  # the sum of the weights of all places where the next fact may be
    total=np.float64,  # the same, with each claim's times the fit of what lies past it
    fit=np.float64,
    chance=np.float64,  # that the true trail passes here
)


class Priors(NamedTuple):
    """The expert's constants. `benchmarks/tune_expert.py` searches for them on training seeds."""

    usual: float = 4.0  # the weight of a node's usual platform, against 1 for another
    untold: float = 0.5  # a factor on it, once the account's own posts there have been read
    header: float = 0.83  # factors on its platform's weight: for an unread post,
    marked_header: float = 0.3
    thread: float = 2.4
    heated: float = 0.7
    begun: float = 3.0  # for a thread with more pages,
    new: float = 0.9  # and for a claim that is in doubt
    viral: float = 1.4
    ambiguous: float = 100.0
    confirmed: float = 20.0  # the fit of an end: at a sure answer,
    agreed: float = 6.0  # where another trail ends,
    lonely: float = 0.4  # and where none of those that have ended does
    search: float = 0.5  # the worth of a lookup, times the chance that it finds the fact, against 1 for reading it
    own_posts: float = 0.17
    mentions: float = 0.18  # for each trail without an end
    people: float = 0.083
    verify: float = 3.0  # times the variance of a claim's truth
    verify_ahead: float = 0.5  # added for each hop that lies past it
    verify_answer: float = 2.0  # added while there is no sure answer
    finish: float = 2.0  # until there is, a lookup gains this share, over the hops left on its trail
    stop: float = 0.02
    cut: float = 0.4  # the least chance of an edge in the verdict
    leads_in: float = 0.2  # that of a last edge whose subject has not been reached
    alias_in: float = 0.25


class Expert(Player):
    def __init__(self, priors: Priors = Priors()) -> None:  # noqa: B008
        self._priors = priors

    def act(self, turn: Turn[Notebook]) -> Ints:
        actions, worth = stops(len(turn)), np.zeros((turn.view.slots, LOOKUPS))
        _choose(turn.known, turn.movers.rows, self._priors, turn.dice(), records(TRUST, REACHES), worth, actions)
        actions[turn.movers.left == 0] = STOP
        return actions

    def decide(self, turn: Turn[Notebook]) -> Verdict:
        fields, belief = turn.view.blank_fields(len(turn)), turn.view.blank_fields(len(turn))
        trust = records(TRUST, REACHES)
        _conclude(turn.known, turn.movers.rows, self._priors, turn.dice(), trust, Finding(**fields), Finding(**belief))
        return Verdict(fields, belief)


@kernel
def _choose(
    notebook: Notebook, rows: Ints, priors: Priors, seeds: Seeds, trust: Records, worth: Floats, actions: Ints
) -> None:
    """A member's stop would be for good, so it makes its best lookup however poor."""
    for i in range(len(rows)):
        book = notebook_of(notebook, rows[i])
        case = book.case
        _weigh(book, priors, trust)
        for index in range(case.reaches):
            _value_lookups(book, index, priors, trust, worth)
        best = priors.stop if case.role == Role.REASONER else -1.0
        for entry, note in enumerate(book.notes[: case.notes]):
            lookups = open_lookups(note, case.role, case.trail)
            for lookup in range(1, LOOKUPS):
                if has(lookups, lookup):
                    value = worth[entry, lookup] + TIE * uniform(seeds[i : i + 1])
                    if value > best:
                        best, actions[i, 0], actions[i, 1] = value, lookup, entry
                worth[entry, lookup] = 0


@kernel
def _conclude(
    notebook: Notebook, rows: Ints, priors: Priors, seeds: Seeds, trust: Records, verdict: Finding, belief: Finding
) -> None:
    for i in range(len(rows)):
        book, answers, edges = notebook_of(notebook, rows[i]), belief.answer[i], belief.edges[i]
        _weigh(book, priors, trust)
        for index, reach in enumerate(book.reaches[: book.case.reaches]):
            if reach.stand == Stand.END:
                answers[reach.note] = max(answers[reach.note], trust[index].chance)
            if reach.via != NONE:
                edges[reach.via] = max(edges[reach.via], trust[index].chance)
        best, named = 0.0, NONE
        for entry, note in enumerate(book.notes[: book.case.notes]):
            if note.leads_in:
                edges[entry] = answers[note.object] * _chance_of_last_edge(book, note, priors)
            verdict.edges[i, entry] = edges[entry] > priors.cut
            # With no end found, any node of the kind is a guess, but for those that the question names.
            chance = answers[entry] + TIE * uniform(seeds[i : i + 1])
            if note.kind == book.case.sought and entry >= book.case.trails and chance > best:
                best, named = chance, entry
        if named != NONE:
            verdict.answer[i, named] = 1


@inner
def _chance_of_last_edge(book: Notebook, claim: Record, priors: Priors) -> float:
    alike = 0
    for note in book.notes[: book.case.notes]:
        alike += note.leads_in and note.relation == claim.relation and note.object == claim.object
    share = min(open_ends(book, claim.object, claim.relation) / alike, 1.0)
    return share * min(priors.alias_in if claim.relation == Relation.OWNER else priors.leads_in, 1.0)


@inner
def _weigh(book: Notebook, priors: Priors, trust: Records) -> None:
    reaches = book.reaches[: book.case.reaches]
    for index, reach in enumerate(reaches):
        own = trust[index]
        own.plain = own.total = _unread_weight(book, reach, priors) if reach.stand < Stand.SETTLED else 0.0
    for index in range(len(reaches) - 1, -1, -1):
        reach, own = reaches[index], trust[index]
        own.fit = _fit_of_end(book, reach, priors) if reach.stand == Stand.END else own.total / (own.plain + TIE)
        if reach.parent != NONE:
            own.weight = _weight(book, book.notes[reach.via], priors)
            trust[reach.parent].plain += own.weight
            trust[reach.parent].total += own.weight * own.fit
    for index, reach in enumerate(reaches):
        own = trust[index]
        own.chance = 1.0
        if reach.parent != NONE:
            own.chance = trust[reach.parent].chance * own.weight * own.fit / (trust[reach.parent].total + TIE)


@inner
def _fit_of_end(book: Notebook, end: Record, priors: Priors) -> float:
    if book.case.answer != NONE:
        return priors.confirmed if end.note == book.case.answer else 0.0
    if end.agreed:
        return float(priors.agreed**end.agreed)
    return priors.lonely if book.case.ended & ~(1 << end.trail) else 1.0


@inner
def _usual(node: Record, platform: int, priors: Priors) -> float:
    return priors.usual if node.haunt == platform else 1.0


@inner
def _search_of(reach: Record, platform: int) -> int:
    profile = Lookup.GET_CONNECTIONS.value if is_social(reach.wants) else Lookup.GET_PROFILE.value
    return (Lookup.SEARCH_POSTS.value, Lookup.SEARCH_THREADS.value, profile)[platform]


@inner
def _own_posts(platform: int) -> int:
    return Lookup.GET_USER_POSTS.value if platform == Platform.MICROBLOG else Lookup.GET_USER_ACTIVITY.value


@inner
def _unsearched(book: Notebook, reach: Record, platform: int, priors: Priors) -> float:
    """Later pages of a search hold a trail's fact only in a thread, but a wrong turn may need them."""
    node, search = book.notes[reach.note], _search_of(reach, platform)
    weight = _usual(node, platform, priors) * (
        0.0 if has(node.spent, search) else 0.01 if has(node.made, search) else 1.0
    )
    return weight * priors.untold if platform != Platform.PROFILES and has(node.spent, _own_posts(platform)) else weight


@inner
def _weight(book: Notebook, note: Record, priors: Priors) -> float:
    """Of the chance that a thread, a post or a claim holds the fact."""
    if note.kind == Kind.THREAD:
        factor = priors.begun if note.made else priors.heated if note.relation == NONE else priors.thread
    elif note.object == NONE:
        factor = priors.header if note.standing == Standing.FIRM else priors.marked_header
        factor = SURE if note.author == note.subject else factor
    elif note.standing == Standing.FIRM:
        factor = SURE
    else:
        factor = priors.ambiguous if note.twin != NONE else priors.viral if note.viral else priors.new
    return factor * _usual(book.notes[note.subject], note.platform, priors)


@inner
def _unread_weight(book: Notebook, reach: Record, priors: Priors) -> float:
    total, entry = 0.0, book.notes[reach.note].next
    for platform in range(PLATFORMS):
        total += _unsearched(book, reach, platform, priors)
    while entry != NONE:
        note = book.notes[entry]
        total += _weight(book, note, priors) if bears_on(note, reach) and note.object == NONE else 0.0
        entry = note.next
    return total


@inner
def _value_lookups(book: Notebook, index: int, priors: Priors, trust: Records, worth: Floats) -> None:
    reach, own, unsure = book.reaches[index], trust[index], book.case.answer == NONE
    if reach.via != NONE and book.notes[reach.via].standing == Standing.DOUBTED:
        account, before = voucher(book, book.notes[reach.via]), trust[reach.parent].chance
        stake = priors.verify + priors.verify_ahead * hops_left(book, reach) + priors.verify_answer * unsure
        worth[account, Lookup.GET_PROFILE.value] += stake * own.chance * (1 - own.chance / (before + TIE))
    if reach.stand == Stand.END:
        ends = own.chance * open_ends(book, reach.note, NONE)
        for lookup, factor in (
            (Lookup.GET_MENTIONS.value, priors.mentions),
            (Lookup.SEARCH_PEOPLE.value, priors.people),
        ):
            worth[reach.note, lookup] = max(worth[reach.note, lookup], factor * ends)
    elif reach.stand != Stand.SETTLED:
        scale = own.chance / (own.total + TIE) * (1 + priors.finish * unsure / hops_left(book, reach))
        _value_finds(book, reach, scale, priors, worth)


@inner
def _value_finds(book: Notebook, reach: Record, scale: float, priors: Priors, worth: Floats) -> None:
    node = book.notes[reach.note]
    for platform in range(PLATFORMS):
        value = scale * _unsearched(book, reach, platform, priors)
        worth[reach.note, _search_of(reach, platform)] += value * (
            1 if platform == Platform.PROFILES else priors.search
        )
        if platform != Platform.PROFILES:
            worth[reach.note, _own_posts(platform)] += value * priors.own_posts
    entry = node.next
    while entry != NONE:
        note = book.notes[entry]
        if bears_on(note, reach) and note.object == NONE:
            read = Lookup.GET_THREAD.value if note.kind == Kind.THREAD else Lookup.GET_POST.value
            worth[entry, read] += scale * _weight(book, note, priors)
        entry = note.next
