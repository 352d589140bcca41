"""The mystery game's vocabulary, its truth and its notebook.

A *lead* is an action of the case's DAG. A *piece* of evidence clears a suspect, who lacked one aspect, or charges
one with having had it. Each type below holds a batch, with a leading episode axis, or one episode of it.
"""

from enum import IntEnum
from typing import NamedTuple

from numpy import bool_, int8, int16, int64, zeros

from rt_core.arrays import Ints, Records, record_type, records
from rt_core.kernels import inlined

MAX_SUSPECTS = 12
MAX_LEADS = 60
"""A set of leads is the bits of one integer."""
FIRST_CODE, CODES = 10, 90
"""Evidence is numbered from 10 to 99, so that no id is longer than another."""


class Aspect(IntEnum):
    """Only the culprit had all three."""

    MEANS = 0
    MOTIVE = 1
    OPPORTUNITY = 2


ASPECTS = len(Aspect)


class Inquiry(IntEnum):
    CLOSE = 0
    FOLLOW = 1
    VERIFY = 2


class Tactic(IntEnum):
    NONE = 0
    BURY = 1
    FALSE_TRAIL = 2
    FRAME = 3
    FALSE_ALIBI = 4


class Promise(IntEnum):
    FAINT = 0
    FAIR = 1
    STRONG = 2


class Mark(IntEnum):
    """On a lead: what a burial and a false trail leave."""

    NONE = 0
    DISTURBED = 1
    ANONYMOUS = 2


class Standing(IntEnum):
    """Of a piece. Every lie is hearsay, until it is verified."""

    FIRM = 0
    HEARSAY = 1
    REFUTED = 2


PLOT = record_type(culprit=int8, crime=int8, leads=int8, pieces=int8, followed=int64)
SUSPECT = record_type(name=int8, lacks=int8, lied_about=bool_)
LEAD = record_type(
    name=int8,
    needs=int64,  # the leads that must all be followed first
    parent=int8,  # the deepest of them, or NONE
    depth=int8,  # 1 for an opening lead
    about=int8,  # the hint: a suspect or NONE, and whether the lead may clear or charge them
    clears=bool_,
    promise=int8,
    mark=int8,
    needed=bool_,  # required evidence lies here or beyond
    exposes=int8,  # the tactic that following it shows
    entry=int16,  # its place in the notebook, or NONE
)
PIECE = record_type(
    code=int8,
    lead=int8,
    about=int8,  # NONE for a written piece that bears on nobody
    aspect=int8,
    clears=bool_,
    hearsay=bool_,
    lie=bool_,
    required=bool_,
    prose=int8,  # which of a written case's texts it has
    entry=int16,
)


class Truth(NamedTuple):
    """Leads and pieces past the plot's counts are spare, for the adversary. A lead stands after its needs."""

    plot: Records
    suspects: Records
    leads: Records
    pieces: Records
    lead_order: Ints  # in which those that come to light together are noted
    piece_order: Ints
    cast: Ints  # the lead or piece behind each note


CASE = record_type(
    crime=int8,
    hops=int8,  # no honest lead lies deeper
    concealments=int8,  # the most that were made
    notes=int16,
    # Deduced.
    unexposed=int8,
    possible=int8,
    missing=int8,  # the fewest pieces that could complete the case
    proven=bool_,  # none is missing, and no lie could change the answer
)
KNOWN_SUSPECT = record_type(
    name=int8,
    # Deduced. Sets of aspects are bits, and leave out what is refuted.
    had=int8,
    surely_had=int8,
    lacked=int8,
    innocent=bool_,
    guilty=bool_,
    incriminated=bool_,  # guilty, unless something said of them is a lie
    charges=int8,
    firm_charges=int8,
    pointed_at=int8,  # by the hints of leads not yet followed
    excused=int8,
    lies=int8,  # the fewest that are still standing, if this one is the culprit
    possible=bool_,
    missing=int8,
)
NOTE = record_type(
    is_lead=bool_,
    name=int8,  # a lead's name, or a piece's code
    origin=int16,  # the note of the lead that brought it to light, or NONE
    about=int8,
    clears=bool_,
    done=bool_,  # followed, or verified
    # Of a lead.
    depth=int8,
    promise=int8,
    mark=int8,
    exposed=int8,
    first_find=int16,  # the pieces that it gave lie side by side from this note
    finds=int8,
    unlocks=int8,
    still_open=int8,  # of the leads that it unlocked
    # Of a piece.
    aspect=int8,
    standing=int8,
    prose=int8,
)


class Notebook(NamedTuple):
    """Its entities are the suspects, then the notes in order of discovery."""

    case: Records
    suspects: Records
    notes: Records


@inlined
def world_of(truth: Truth, b: int) -> Truth:
    plot, suspects, leads, pieces, lead_order, piece_order, cast = truth
    return Truth(plot[b], suspects[b], leads[b], pieces[b], lead_order[b], piece_order[b], cast[b])


@inlined
def notebook_of(notebook: Notebook, b: int) -> Notebook:
    return Notebook(notebook.case[b], notebook.suspects[b], notebook.notes[b])


def blank_truth(count: int, suspects: int, leads: int, pieces: int) -> Truth:
    return Truth(
        records(PLOT, count),
        records(SUSPECT, count, suspects),
        records(LEAD, count, leads),
        records(PIECE, count, pieces),
        *(zeros((count, size), int8) for size in (leads, pieces, leads + pieces)),
    )
