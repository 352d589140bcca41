"""The investigator's tensor view of its notebook."""

from enum import IntEnum

from rt_core.arrays import NONE, Floats, Record
from rt_core.contract.layout import Argument, Field, Form, Layout, Verb, names
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.mystery.state import ASPECTS, Inquiry, Mark, Notebook, Promise, Standing, notebook_of
from rt_core.kernels import inner, kernel

MANY = 8
"""Counts are given as shares of this."""


class Feature(IntEnum):
    SUSPECT = 0
    OPEN_LEAD = 1
    EVIDENCE = 2
    # Of a suspect, or of the one whom a note concerns.
    POSSIBLE = 3
    SHARE = 4  # one over the count of possible suspects, for each of them
    CLEARED = 5
    CHARGES = 6
    FIRM_CHARGES = 7
    LIES = 8
    POINTED_AT = 9
    EXCUSED = 10
    # Of a note.
    CLEARS = 11
    CHARGES_SUSPECT = 12
    CLEARING_WANTED = 13
    CHARGE_WANTED = 14
    HEARSAY = 15
    # Of a lead.
    STRONG = 16
    FAINT = 17
    DISTURBED = 18
    ANONYMOUS = 19
    OPENING = 20
    DEPTH = 21
    TOO_DEEP = 22
    # Of the lead that brought a note to light.
    AFTER_NOTHING = 23
    AFTER_CLEARING = 24
    AFTER_CHARGE = 25  # against a suspect who is still possible
    AFTER_STRONG = 26
    AFTER_FAINT = 27
    AFTER_ANONYMOUS = 28
    SIBLINGS = 29


class Summary(IntEnum):
    LEFT = 0
    MISSING = 1
    SPARE_TURNS = 2
    POSSIBLE = 3
    UNEXPOSED = 4
    PROVEN = 5


class Link(IntEnum):
    CONCERNS = 0
    BROUGHT = 1


CULPRIT, CITATIONS = range(2)


class InvestigatorView(View[Notebook]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(Verb("close"), Verb("follow", 1, (Argument("lead"),)), Verb("verify", 1, (Argument("evidence"),))),
        fields=(Field("culprit", Form.ONE), Field("citations", Form.SUBSET)),
    )

    def __init__(self, suspects: int, notes: int) -> None:
        """The last slot never holds an entity. A citation of what was never seen is put there."""
        super().__init__(suspects + notes + 1, len(Link) * notes)

    def observe(self, known: Notebook, movers: Movers, seen: Observation) -> None:
        _observe(known, movers, seen)


@kernel
def _observe(notebook: Notebook, movers: Movers, seen: Observation) -> None:
    for i in range(len(movers.rows)):
        book, features = notebook_of(notebook, movers.rows[i]), seen.features[i]
        first = len(book.suspects)
        seen.entities[i] = first + book.case.notes
        for slot, suspect in enumerate(book.suspects):
            features[slot, Feature.SUSPECT.value], seen.eligible[i, CULPRIT, slot] = 1, True
            _describe_suspect(book, suspect, features[slot])
        for entry, note in enumerate(book.notes[: book.case.notes]):
            slot = first + entry
            _describe_note(book, note, features[slot])
            seen.legal[i, Inquiry.FOLLOW.value, slot] = note.is_lead and not note.done
            seen.legal[i, Inquiry.VERIFY.value, slot] = note.standing == Standing.HEARSAY
            seen.eligible[i, CITATIONS, slot] = not note.is_lead
            seen.idle[i, slot] = note.is_lead and note.done and not note.still_open
            if note.about != NONE and not (note.is_lead and note.done):
                add_link(seen, i, slot, note.about, Link.CONCERNS)
            if note.origin != NONE:
                add_link(seen, i, first + note.origin, slot, Link.BROUGHT)
                _describe_origin(book, note, features[first + note.origin], features[slot])
        _summarise(book.case, movers.left[i], seen.summary[i])


@inner
def _describe_suspect(book: Notebook, suspect: Record, row: Floats) -> None:
    row[Feature.POSSIBLE.value] = suspect.possible
    row[Feature.SHARE.value] = suspect.possible / max(book.case.possible, 1)
    row[Feature.CLEARED.value] = suspect.lacked != 0
    row[Feature.CHARGES.value] = suspect.charges / ASPECTS
    row[Feature.FIRM_CHARGES.value] = suspect.firm_charges / ASPECTS
    row[Feature.LIES.value] = suspect.possible * suspect.lies / 2
    row[Feature.POINTED_AT.value] = suspect.pointed_at / ASPECTS
    row[Feature.EXCUSED.value] = suspect.excused / ASPECTS


@inner
def _describe_note(book: Notebook, note: Record, row: Floats) -> None:
    is_open = note.is_lead and not note.done
    row[Feature.OPEN_LEAD.value], row[Feature.EVIDENCE.value] = is_open, not note.is_lead
    row[Feature.HEARSAY.value] = note.standing == Standing.HEARSAY
    if note.about != NONE and note.standing != Standing.REFUTED:
        suspect = book.suspects[note.about]
        _describe_suspect(book, suspect, row)
        row[Feature.CLEARS.value], row[Feature.CHARGES_SUSPECT.value] = note.clears, not note.clears
        if is_open and note.clears:
            row[Feature.CLEARING_WANTED.value] = (suspect.lacked == 0) * (1 - row[Feature.SHARE.value])
        elif is_open:
            row[Feature.CHARGE_WANTED.value] = suspect.possible and suspect.charges < ASPECTS
    if note.is_lead:
        row[Feature.STRONG.value] = note.promise == Promise.STRONG
        row[Feature.FAINT.value] = note.promise == Promise.FAINT
        row[Feature.DISTURBED.value] = note.mark == Mark.DISTURBED
        row[Feature.ANONYMOUS.value] = note.mark == Mark.ANONYMOUS
        row[Feature.OPENING.value] = note.origin == NONE
        row[Feature.DEPTH.value] = note.depth / book.case.hops
        row[Feature.TOO_DEEP.value] = note.depth > book.case.hops


@inner
def _describe_origin(book: Notebook, note: Record, origins: Floats, row: Floats) -> None:
    origin = book.notes[note.origin]
    row[Feature.AFTER_NOTHING.value] = origin.finds == 0
    row[Feature.AFTER_STRONG.value] = origins[Feature.STRONG.value]
    row[Feature.AFTER_FAINT.value] = origins[Feature.FAINT.value]
    row[Feature.AFTER_ANONYMOUS.value] = origins[Feature.ANONYMOUS.value]
    row[Feature.SIBLINGS.value] = origin.unlocks / MANY
    for find in book.notes[origin.first_find : origin.first_find + origin.finds * note.is_lead]:
        if find.clears:
            row[Feature.AFTER_CLEARING.value] = 1
        elif find.about != NONE and book.suspects[find.about].possible:
            row[Feature.AFTER_CHARGE.value] = 1


@inner
def _summarise(case: Record, left: int, summary: Floats) -> None:
    summary[Summary.LEFT.value] = min(left / MANY, 3.0)
    summary[Summary.MISSING.value] = case.missing / MANY
    summary[Summary.SPARE_TURNS.value] = min((left - case.missing) / MANY, 2.0)
    summary[Summary.POSSIBLE.value] = case.possible / MANY
    summary[Summary.UNEXPOSED.value] = case.unexposed / MANY
    summary[Summary.PROVEN.value] = case.proven
