"""What follows from a notebook by logic alone.

Only the culprit had all three aspects, and only the culprit is given a false alibi. So a suspect can be the culprit
only if the lies that this takes are no more than the concealments that are still unexposed.
"""

from rt_core.arrays import NONE, Record
from rt_core.games.mystery.state import ASPECTS, Notebook, Standing, Tactic, notebook_of
from rt_core.kernels import inner, kernel


@kernel
def deduce_all(notebook: Notebook) -> None:
    for b in range(len(notebook.case)):
        deduce(notebook_of(notebook, b))


@inner
def deduce(book: Notebook) -> None:
    case = book.case
    _gather(book)
    guilty = incriminated = uncleared = 0
    for each in book.suspects:
        each.guilty |= each.firm_charges == ASPECTS or each.surely_had & each.lacked != 0
        each.incriminated = each.charges == ASPECTS or each.had & each.lacked != 0
        guilty, incriminated = guilty + each.guilty, incriminated + each.incriminated
        uncleared += not each.lacked
    case.possible, case.missing = 0, len(book.suspects) - 1 + ASPECTS
    for each in book.suspects:
        each.lies = (each.lacked != 0) + incriminated - each.incriminated
        each.possible = not each.innocent and guilty == each.guilty and each.lies <= case.unexposed
        each.missing = uncleared - (not each.lacked) + ASPECTS - each.charges
        if each.possible:
            case.possible, case.missing = case.possible + 1, min(case.missing, each.missing)
    case.proven = case.possible == 1 and case.missing == 0


@inner
def _gather(book: Notebook) -> None:
    for each in book.suspects:
        each.had = each.surely_had = each.lacked = each.charges = each.firm_charges = 0
        each.pointed_at = each.excused = 0
        each.innocent = each.guilty = False
    book.case.unexposed = book.case.concealments
    for note in book.notes[: book.case.notes]:
        book.case.unexposed -= note.exposed != Tactic.NONE or note.standing == Standing.REFUTED
        if note.about != NONE:
            _weigh(book.suspects[note.about], note)


@inner
def _weigh(suspect: Record, note: Record) -> None:
    aspect, firm = 1 << note.aspect, note.standing == Standing.FIRM
    if note.is_lead:
        suspect.excused += note.clears and not note.done
        suspect.pointed_at += not (note.clears or note.done)
    elif note.standing == Standing.REFUTED:
        suspect.guilty |= note.clears
        suspect.innocent |= not note.clears
    elif note.clears:
        suspect.lacked, suspect.innocent = aspect, suspect.innocent or firm
    else:
        suspect.had, suspect.surely_had = suspect.had | aspect, suspect.surely_had | aspect * firm
        suspect.charges, suspect.firm_charges = suspect.charges + 1, suspect.firm_charges + firm
