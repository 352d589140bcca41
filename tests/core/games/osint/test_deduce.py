"""Notebooks that are written by hand, with no world behind them."""

import numpy as np

from rt_core import Side, load_player, make_game
from rt_core.arrays import NONE
from rt_core.contract.episodes import standalone_turn
from rt_core.contract.view import Movers
from rt_core.games.osint.deduce import deduce_all
from rt_core.games.osint.schema import Kind, Lookup, Relation
from rt_core.games.osint.state import Standing

GAME = make_game("osint")
FIRM, OTHER_FIRM, ANA, BEN, NEWCOMER = range(5)


def notebook(*claims):
    """Who heads both firms? Each claim is a firm, its head, and whether the newcomer wrote it."""
    book = GAME.blank_notebook(1)
    notes, trails = book.notes[0], book.trails[0]
    book.case.trails, book.case.notes = 2, 5 + len(claims)
    trails.anchor[:2], trails.length[:2], trails.relations[:2, 0] = (FIRM, OTHER_FIRM), 1, Relation.HEAD
    notes.next = notes.subject = notes.object = notes.author = notes.twin = NONE
    notes.kind[:5], notes.new[NEWCOMER] = (Kind.ORGANISATION, Kind.ORGANISATION, Kind.USER, Kind.USER, Kind.ALIAS), True
    for entry, (firm, head, doubtful) in enumerate(claims, 5):
        note = notes[entry]
        note.kind, note.subject, note.relation, note.object = Kind.POST, firm, Relation.HEAD, head
        note.made = note.spent = 1 << Lookup.GET_POST
        note.author, note.next, notes[firm].next = NEWCOMER if doubtful else NONE, notes[firm].next, entry
    deduce_all(book)
    return book


def standings(book):
    return book.notes[0, 5 : book.case[0].notes].standing.tolist()


def turn(book):
    return standalone_turn(
        Side.INVESTIGATOR, GAME.views[Side.INVESTIGATOR], book, Movers(np.arange(1), 0, 9, np.array([9]))
    )


def test_a_firm_claim_refutes_its_rival():
    book = notebook((FIRM, BEN, True), (FIRM, ANA, False))
    assert (standings(book), book.case[0].answer) == ([Standing.REFUTED, Standing.FIRM], ANA)


def test_a_claim_that_leads_away_from_a_sure_answer_is_refuted():
    assert standings(notebook((FIRM, ANA, False), (OTHER_FIRM, BEN, True))) == [Standing.FIRM, Standing.REFUTED]
    assert standings(notebook((FIRM, ANA, False), (OTHER_FIRM, ANA, True))) == [Standing.FIRM, Standing.DOUBTED]


def test_the_expert_names_the_end_on_which_doubtful_trails_agree():
    book = notebook((FIRM, BEN, True), (FIRM, ANA, True), (OTHER_FIRM, ANA, True))
    verdict = load_player("expert", GAME).decide(turn(book)).fields
    assert book.case[0].answer == NONE
    assert [np.flatnonzero(named).tolist() for named in verdict.values()] == [[ANA], [6, 7]]
