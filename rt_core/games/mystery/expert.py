"""The scripted expert: it weighs the suspects, and follows the lead that is likeliest to be needed.

A lead is needed only if the one that unlocked it was. Its own odds come from its promise, its mark, and whether
what it hints at is still wanted. It verifies hearsay when that may be worth a turn, and closes once the case is proven.
"""

from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Record, Seeds
from rt_core.dice import uniform
from rt_core.games.mystery.score import Accusation
from rt_core.games.mystery.state import ASPECTS, Inquiry, Mark, Notebook, Standing, Tactic, book_of
from rt_core.kernels import inner, kernel
from rt_core.turn import Player, Turn, Verdict, stops

TIE = 1e-9


class Priors(NamedTuple):
    """The expert's constants. `benchmarks/tune_expert.py` searches for them on training seeds."""

    charge: float = 22.0  # factors on a suspect's odds: for each firm charge,
    rumour: float = 17.0  # for each that may be a lie,
    alibi: float = 0.4  # for an alibi that would have to be false,
    frame: float = 1.1  # for each other suspect who would have to be framed,
    pointed_at: float = 0.93  # and for each open lead that hints at them
    excused: float = 0.5
    opening: float = 0.6  # the odds that an opening lead is needed
    wrong_hint: float = 0.06  # those of a later one, whatever it hints
    clearing: float = 9.3  # added if it hints at a clearing that is wanted
    charging: float = 6.0  # added for each charge that is wanted
    strong: float = 10.0  # factors on a lead's odds
    faint: float = 0.14
    anonymous: float = 0.57
    deeper: float = 0.8
    sibling: float = 0.9
    buried: float = 1.1  # added for a disturbed lead after an empty one
    buried_beside: float = 0.0048  # the same, after one that gave evidence
    empty: float = 2.1  # a factor on a followed lead's odds, if it gave nothing
    emptied: float = 2.9  # the same, if it also unlocked a disturbed lead
    planted: float = 0.6  # the chance that a lead is needed, if it gave a charge that may be a lie
    opens: float = 0.07  # a lead's worth grows by this share for each hop that may lie past it
    verify_alibi: float = 0.029  # times the chance that it is false
    verify_charge: float = 0.015


class Expert(Player):
    def __init__(self, priors: Priors = Priors()) -> None:  # noqa: B008
        self._priors = priors

    def act(self, turn: Turn[Notebook]) -> Ints:
        actions, chances, trust = stops(len(turn)), *(np.zeros(each.shape[1]) for each in turn.known[1:])
        _choose(turn.known, turn.movers.rows, self._priors, turn.dice(), chances, trust, actions)
        return actions

    def decide(self, turn: Turn[Notebook]) -> Verdict:
        fields, belief = turn.view.blank_fields(len(turn)), turn.view.blank_fields(len(turn))
        _accuse(turn.known, turn.movers.rows, self._priors, turn.dice(), Accusation(**fields), Accusation(**belief))
        return Verdict(fields, belief)


@kernel
def _choose(
    notebook: Notebook, rows: Ints, priors: Priors, seeds: Seeds, chances: Floats, trust: Floats, actions: Ints
) -> None:
    for i in range(len(rows)):
        book, dice, best = book_of(notebook, rows[i]), seeds[i : i + 1], 0.0
        if book.case.proven:
            continue
        _weigh_suspects(book, priors, chances)
        _weigh_leads(book, priors, chances, trust)
        for entry, note in enumerate(book.notes[: book.case.notes]):
            if note.is_lead and not note.done:
                verb, worth = (
                    Inquiry.FOLLOW.value,
                    trust[entry] * (1 + priors.opens * max(book.case.hops - note.depth, 0)),
                )
            elif note.standing == Standing.HEARSAY:
                verb, worth = Inquiry.VERIFY.value, _doubt(book, note, priors, chances)
            else:
                continue
            worth += TIE * uniform(dice)
            if worth > best:
                best, actions[i, 0], actions[i, 1] = worth, verb, len(book.suspects) + entry


@kernel
def _accuse(
    notebook: Notebook, rows: Ints, priors: Priors, seeds: Seeds, verdict: Accusation, belief: Accusation
) -> None:
    for i in range(len(rows)):
        book, chances, accused, best = book_of(notebook, rows[i]), belief.culprit[i], 0, -1.0
        _weigh_suspects(book, priors, chances)
        for suspect in range(len(book.suspects)):
            chance = chances[suspect] + TIE * uniform(seeds[i : i + 1])
            if chance > best:
                accused, best = suspect, chance
        verdict.culprit[i, accused] = 1
        for entry, note in enumerate(book.notes[: book.case.notes]):
            if not note.is_lead and note.about != NONE and note.standing != Standing.REFUTED:
                slot = len(book.suspects) + entry
                verdict.citations[i, slot] = note.clears != (note.about == accused)
                belief.citations[i, slot] = 1 - chances[note.about] if note.clears else chances[note.about]


@inner
def _weigh_suspects(book: Notebook, priors: Priors, chances: Floats) -> None:
    total = 0.0
    for index, each in enumerate(book.suspects):
        rumours, alibi = (each.charges - each.firm_charges) * (book.case.unexposed > 0), each.lacked != 0
        odds = each.possible * priors.charge ** (each.charges - rumours) * priors.rumour**rumours
        odds *= (priors.alibi if alibi else 1.0) * priors.frame ** (each.lies - alibi)
        chances[index] = odds * priors.pointed_at**each.pointed_at * priors.excused**each.excused
        total += chances[index]
    for index in range(len(book.suspects)):
        chances[index] /= total


@inner
def _weigh_leads(book: Notebook, priors: Priors, chances: Floats, trust: Floats) -> None:
    """The chance that each lead is needed. What is found vouches for every lead on the way to it."""
    notes = book.notes[: book.case.notes]
    trust[:] = 0
    for entry in range(len(notes) - 1, -1, -1):
        note = notes[entry]
        if not note.is_lead and note.about != NONE:
            trust[entry] = 1.0 if note.clears or note.standing == Standing.REFUTED else chances[note.about]
            if note.standing == Standing.HEARSAY and book.case.unexposed:
                trust[entry] = max(trust[entry], min(priors.planted, 1.0))
        elif note.exposed != Tactic.NONE:
            trust[entry] = note.exposed == Tactic.BURY
        if note.origin != NONE:
            trust[note.origin] = max(trust[note.origin], trust[entry])
    for entry, note in enumerate(notes):
        if note.is_lead and not note.finds:
            odds = _odds(book, note, priors, chances) * (_emptiness(book, note, priors) if note.done else 1.0)
            before = 1.0 if note.origin == NONE else trust[note.origin]
            trust[entry] = max(trust[entry], before * odds / (1 + odds))


@inner
def _odds(book: Notebook, lead: Record, priors: Priors, chances: Floats) -> float:
    """That a lead is needed, if its origin is."""
    odds: float = (priors.faint, 1.0, priors.strong)[lead.promise]
    if lead.origin == NONE:
        return odds * priors.opening
    origin, wanted = book.notes[lead.origin], 0.0
    if lead.about == NONE:
        wanted = priors.opening
    elif lead.clears:
        wanted = priors.clearing * (1 - chances[lead.about]) * (book.suspects[lead.about].lacked == 0)
    else:
        wanted = priors.charging * chances[lead.about] * (ASPECTS - book.suspects[lead.about].charges)
    odds *= (priors.wrong_hint + wanted) * priors.deeper**lead.depth * priors.sibling**origin.unlocks
    odds *= lead.depth <= book.case.hops
    if book.case.unexposed and lead.mark == Mark.ANONYMOUS:
        odds *= priors.anonymous
    if book.case.unexposed and lead.mark == Mark.DISTURBED:
        odds += priors.buried_beside if origin.finds else priors.buried
        odds += lead.depth > book.case.hops
    return float(odds)


@inner
def _emptiness(book: Notebook, lead: Record, priors: Priors) -> float:
    for unlocked in book.notes[lead.first_find : lead.first_find + lead.unlocks]:
        if book.case.unexposed and unlocked.mark == Mark.DISTURBED:
            return priors.emptied
    return priors.empty


@inner
def _doubt(book: Notebook, piece: Record, priors: Priors, chances: Floats) -> float:
    """The worth of verifying. Once no piece is missing, nothing else is left to do."""
    if piece.about == NONE:
        return 0.0
    chance, only_doubt = chances[piece.about], book.case.missing == 0
    if piece.clears:
        return float(chance * (priors.verify_alibi + only_doubt))
    return float(chance * (1 - chance) * (priors.verify_charge + only_doubt))
