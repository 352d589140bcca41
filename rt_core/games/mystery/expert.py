"""The scripted expert: it weighs the suspects, and follows the lead that is likeliest to be needed.

A lead is needed only if the one that unlocked it was, so odds pass up the tree of discovery and chances pass down.
A lead's own odds come from its promise, its mark, and whether what it hints at is still wanted. The expert
verifies hearsay when that may be worth a turn, and closes once the case is proven.
"""

from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Record, Records, Seeds, record_type, records
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.dice import uniform
from rt_core.games.mystery.score import Accusation
from rt_core.games.mystery.state import ASPECTS, Inquiry, Mark, Notebook, Promise, Standing, Tactic, notebook_of
from rt_core.kernels import inner, kernel

TIE, SURE = 1e-9, 1e6
TRUST = record_type(
    odds=np.float64,  # that a lead is needed if its origin is, by all that was seen of it and past it
    beyond=np.float64,  # the product of 1 + odds, over the leads that it unlocked
    chance=np.float64,
)


class Priors(NamedTuple):
    """The expert's constants. `benchmarks/tune_expert.py` searches for them on training seeds."""

    charge: float = 45.0  # factors on a suspect's odds: for each firm charge,
    rumour: float = 24.0  # for each that may be a lie,
    alibi: float = 0.28  # for an alibi that would have to be false,
    frame: float = 1.5  # for each other suspect who would have to be framed,
    pointed_at: float = 0.93  # and for each open lead that hints at them
    excused: float = 0.5
    opening: float = 1.6  # the odds that an opening lead is needed
    wrong_hint: float = 0.05  # those of a later one, whatever it hints
    clearing: float = 14.0  # added if it hints at a clearing that is wanted
    charging: float = 4.3  # added for each charge that is wanted
    strong: float = 14.0  # factors on a lead's odds
    faint: float = 0.2
    rival: float = 1.5  # for each other open lead with the same hint
    echo: float = 0.93  # if it repeats the hint of an empty origin
    deeper: float = 0.9
    hoax: float = 0.08  # the odds that a lead which looks like a false trail's first is that, and not needed
    hoax_after: float = 8.0  # the same for its second
    buried: float = 1.0  # added for a disturbed lead after an empty one
    buried_beside: float = 0.02  # the same, after one that gave evidence
    empty: float = 0.5  # factors on a followed lead's odds: if it gave nothing,
    joined: float = 0.2  # though a needed lead may wait for it unseen;
    charged: float = 0.17  # times the odds of the suspect whom it charged,
    planted: float = 0.16  # though hearsay may have been planted there;
    unlocked: float = 0.84  # and for each lead that it unlocked
    opens: float = 0.019  # a lead's worth grows by this share for each hop that may lie past it
    verify_alibi: float = 0.0024  # times the chance that it is false
    verify_charge: float = 0.005


class Expert(Player):
    def __init__(self, priors: Priors = Priors()) -> None:  # noqa: B008
        self._priors = priors

    def act(self, turn: Turn[Notebook]) -> Ints:
        actions, chances = stops(len(turn)), np.zeros(turn.known.suspects.shape[1])
        trust = records(TRUST, turn.known.notes.shape[1])
        _choose(turn.known, turn.movers.rows, self._priors, turn.dice(), chances, trust, actions)
        return actions

    def decide(self, turn: Turn[Notebook]) -> Verdict:
        fields, belief = turn.view.blank_fields(len(turn)), turn.view.blank_fields(len(turn))
        _accuse(turn.known, turn.movers.rows, self._priors, turn.dice(), Accusation(**fields), Accusation(**belief))
        return Verdict(fields, belief)


@kernel
def _choose(
    notebook: Notebook, rows: Ints, priors: Priors, seeds: Seeds, chances: Floats, trust: Records, actions: Ints
) -> None:
    for i in range(len(rows)):
        book, dice, best = notebook_of(notebook, rows[i]), seeds[i : i + 1], 0.0
        if book.case.proven:
            continue
        _weigh_suspects(book, priors, chances)
        _weigh_leads(book, priors, chances, trust)
        for entry, note in enumerate(book.notes[: book.case.notes]):
            if note.is_lead and not note.done:
                verb, worth = (
                    Inquiry.FOLLOW.value,
                    trust[entry].chance * (1 + priors.opens * max(book.case.hops - note.depth, 0)),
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
        book, chances, accused, best = notebook_of(notebook, rows[i]), belief.culprit[i], 0, -1.0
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
def _weigh_leads(book: Notebook, priors: Priors, chances: Floats, trust: Records) -> None:
    notes = book.notes[: book.case.notes]
    for each in trust:
        each.beyond = 1
    for entry in range(len(notes) - 1, -1, -1):
        lead, own = notes[entry], trust[entry]
        if lead.is_lead:
            own.odds = _by_looks(book, lead, priors, chances)
            if lead.done:
                own.odds = min(own.odds * _by_result(book, lead, own.beyond, priors, chances), SURE)
            if lead.origin != NONE:
                trust[lead.origin].beyond *= 1 + own.odds
    for entry, lead in enumerate(notes):
        own = trust[entry]
        own.chance = own.odds / (1 + own.odds)
        if lead.is_lead and lead.origin != NONE:
            origin = trust[lead.origin]
            own.chance *= origin.chance
            if not notes[lead.origin].finds:  # an empty lead is needed only for what lies past it
                own.chance *= (origin.beyond + TIE) / (origin.beyond - 1 + priors.joined)


@inner
def _by_looks(book: Notebook, lead: Record, priors: Priors, chances: Floats) -> float:
    odds: float = (priors.faint, 1.0, priors.strong)[lead.promise]
    if lead.origin == NONE or lead.about == NONE or lead.finds:
        return odds * priors.opening
    origin, suspect, chance = book.notes[lead.origin], book.suspects[lead.about], chances[lead.about]
    if lead.clears:
        wanted = priors.clearing * (1 - chance) * (suspect.lacked == 0) * priors.rival ** max(suspect.excused - 1, 0)
    else:
        short = ASPECTS - suspect.charges
        wanted = priors.charging * chance * short * priors.rival ** max(suspect.pointed_at - short, 0)
    odds *= (priors.wrong_hint + wanted) * priors.deeper**lead.depth * (lead.depth <= book.case.hops)
    echoes = not origin.finds and origin.about == lead.about and origin.clears == lead.clears
    odds *= priors.echo if echoes else 1.0
    if book.case.unexposed and lead.promise == Promise.STRONG:
        second = echoes and origin.mark == Mark.ANONYMOUS and origin.promise == Promise.STRONG and origin.unlocks == 1
        odds /= 1 + odds * (priors.hoax_after if second else priors.hoax * (lead.mark == Mark.ANONYMOUS))
    if book.case.unexposed and lead.mark == Mark.DISTURBED:
        odds += (priors.buried_beside if origin.finds else priors.buried) + SURE * (lead.depth > book.case.hops)
    return float(odds)


@inner
def _by_result(book: Notebook, lead: Record, beyond: float, priors: Priors, chances: Floats) -> float:
    """A factor on the odds of a lead that was followed."""
    if lead.exposed != Tactic.NONE:
        return SURE if lead.exposed == Tactic.BURY else 0.0
    factor = 0.0 if lead.finds else priors.empty * (beyond - 1 + priors.joined)
    for piece in book.notes[lead.first_find : lead.first_find + lead.finds]:
        if piece.clears or piece.standing == Standing.REFUTED:
            return SURE
        chance = 0.0 if piece.about == NONE else chances[piece.about]
        doubted = piece.standing == Standing.HEARSAY and book.case.unexposed > 0
        factor += beyond * (priors.charged * chance / (1 - chance + TIE) + priors.planted * doubted + TIE)
    return float(factor * priors.unlocked**lead.unlocks)


@inner
def _doubt(book: Notebook, piece: Record, priors: Priors, chances: Floats) -> float:
    """The worth of verifying. Once no piece is missing, nothing else is left to do."""
    if piece.about == NONE:
        return 0.0
    chance, only_doubt = chances[piece.about], book.case.missing == 0
    if piece.clears:
        return float(chance * (priors.verify_alibi + only_doubt))
    return float(chance * (1 - chance) * (priors.verify_charge + only_doubt))
