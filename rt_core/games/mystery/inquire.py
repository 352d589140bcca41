"""The investigator's moves: what each copies from the truth into the notebook."""

from enum import IntEnum

from rt_core.arrays import NONE, Floats, Ints, Record
from rt_core.games.mystery.deduce import deduce
from rt_core.games.mystery.state import Inquiry, Notebook, Standing, Tactic, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel


class Term(IntEnum):
    """Dense rewards: 1 for each needed lead that is followed, and for each concealment that is exposed."""

    LEAD = 0
    EXPOSURE = 1


@kernel
def open_cases(truth: Truth, notebook: Notebook) -> None:
    for b in range(len(truth.plot)):
        world, book = world_of(truth, b), notebook_of(notebook, b)
        book.case.crime = world.plot.crime
        for i, suspect in enumerate(world.suspects):
            book.suspects[i].name = suspect.name
        _unlock(world, book, NONE)
        deduce(book)


@kernel
def inquire(truth: Truth, notebook: Notebook, rows: Ints, actions: Ints, points: Floats) -> None:
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        entry = actions[i, 1] - len(book.suspects)
        note, behind = book.notes[entry], world.cast[entry]
        note.done = True
        if actions[i, 0] == Inquiry.FOLLOW:
            _follow(world, book, entry)
            points[rows[i], Term.LEAD.value] += world.leads[behind].needed
        else:
            note.standing = Standing.REFUTED.value if world.pieces[behind].lie else Standing.FIRM.value
        points[rows[i], Term.EXPOSURE.value] += note.exposed != Tactic.NONE or note.standing == Standing.REFUTED
        deduce(book)


@inner
def _follow(world: Truth, book: Notebook, entry: int) -> None:
    followed, index = book.notes[entry], world.cast[entry]
    followed.exposed, followed.first_find = world.leads[index].exposes, book.case.notes
    world.plot.followed |= 1 << index
    for each in world.piece_order:
        piece = world.pieces[each]
        if each < world.plot.pieces and piece.lead == index:
            piece.entry, note = book.case.notes, _add_note(world, book, each, entry)
            note.name, note.about, note.clears = piece.code, piece.about, piece.clears
            note.aspect, note.prose = piece.aspect, piece.prose
            note.standing = Standing.HEARSAY.value if piece.hearsay else Standing.FIRM.value
            followed.finds += 1
    if followed.origin != NONE:
        book.notes[followed.origin].still_open -= 1
    followed.unlocks = followed.still_open = _unlock(world, book, entry)


@inner
def _unlock(world: Truth, book: Notebook, origin: int) -> int:
    """A lead's depth is noted from the lead that unlocked it, since the investigator sees no other need."""
    count = 0
    for each in world.lead_order:
        lead = world.leads[each]
        if each < world.plot.leads and lead.entry == NONE and not lead.needs & ~world.plot.followed:
            lead.entry, note = book.case.notes, _add_note(world, book, each, origin)
            note.is_lead, note.name, note.about, note.clears = True, lead.name, lead.about, lead.clears
            note.promise, note.mark = lead.promise, lead.mark
            note.depth = 1 if origin == NONE else book.notes[origin].depth + 1
            count += 1
    return count


@inner
def _add_note(world: Truth, book: Notebook, behind: int, origin: int) -> Record:
    entry = book.case.notes
    world.cast[entry], book.notes[entry].origin, book.case.notes = behind, origin, entry + 1
    return book.notes[entry]
