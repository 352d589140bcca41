"""The scripts, and notebooks that have no world behind them."""

import numpy as np
import pytest

from rt_core import Movers, Side, load_player, make_game
from rt_core.arrays import NONE
from rt_core.contract.episodes import Episodes, standalone_turn
from rt_core.games.recall.deduce import deduce_all
from rt_core.games.recall.state import Inquiry, Kind, Tactic, Way
from tests.playing import concealed, seeds, sides

GAME = make_game("recall", "hard")
SITES = GAME.settings.sites
EXPERT = load_player("expert", GAME)
PLANT, SHOP, OTHER_SHOP = 0, 1, 2


def from_facts(stocks, flows, copies=1):
    """`stocks` are (lot, site, received) and `flows` are (source, target, way, quantity). All are traced."""
    book = GAME.blank_notebook(copies)
    book.sites.kind, book.case.stocks, book.case.flows = Kind.RETAILER, len(stocks), len(flows)
    book.sites.kind[:, PLANT] = Kind.PLANT
    known, moved = book.stocks[:, : len(stocks)], book.flows[:, : len(flows)]
    known.lot, known.site, known.received = np.transpose(stocks)
    known.counted, known.tested, known.traced, known.made_here = NONE, NONE, True, known.site == PLANT
    moved.source, moved.target, moved.way, moved.quantity = np.transpose(flows)
    return book


def turn_on(book):
    deduce_all(book)
    count = len(book.case)
    return standalone_turn(
        Side.INVESTIGATOR, GAME.views[Side.INVESTIGATOR], book, Movers(np.arange(count), 0, 9, np.full(count, 9))
    )


def blend():
    stocks = [(1, PLANT, 100), (2, PLANT, 70), (3, PLANT, 30), (1, SHOP, 100)]
    return from_facts(stocks, [(1, 0, Way.MAKE, 70), (2, 0, Way.MAKE, 30), (0, 3, Way.SHIP, 100)])


def test_a_notebook_of_facts_alone_has_an_observation_a_text_and_an_expert():
    turn = turn_on(blend())
    assert turn.observation.entities.tolist() == [SITES + 4]
    assert "L2 at plant-1: 70 made, 0 on the books\n  70 made into L1" in GAME.texts[turn.side].brief(turn.known, 0)
    assert EXPERT.act(turn)[0, :2].tolist() == [Inquiry.TEST, SITES]


@pytest.mark.parametrize(("result", "source"), [(1.0, 0), (0.7, 1), (0.3, 2)])
def test_one_test_of_a_blend_names_the_bad_ingredient(result, source):
    book = blend()
    book.stocks.tested[0, 0] = result
    verdict = EXPERT.decide(turn_on(book))
    assert book.stocks.origin[0, source] > 0.98
    assert verdict.fields["quarantine"][0, SITES + 3] == pytest.approx(result)


def test_a_loop_of_rework_does_not_hang_the_deduction():
    book = from_facts([(1, PLANT, 50), (2, PLANT, 50)], [(0, 1, Way.RELABEL, 50), (1, 0, Way.MIX, 10)])
    assert turn_on(book).known.stocks.suspicion[0, :2].tolist() == [1, 1]


def test_the_expert_breaks_ties_at_random():
    stocks = [(1, PLANT, 100), (1, SHOP, 50), (1, OTHER_SHOP, 50)]
    book = from_facts(stocks, [(0, 1, Way.SHIP, 50), (0, 2, Way.SHIP, 50)], copies=400)
    book.stocks.marks[:, 1:3, Tactic.MIX], book.sites.inspected[:, PLANT] = True, True
    actions = EXPERT.act(turn_on(book))
    assert set(actions[:, 0]) == {Inquiry.INSPECT}
    assert np.bincount(actions[:, 1]) / 400 == pytest.approx([0, 0.5, 0.5], abs=0.07)


def test_the_game_is_worth_playing():
    outcomes = {name: Episodes(GAME, seeds(1000)).play(sides(GAME, name)) for name in ("blind", "random", "expert")}
    blind, random, expert = (outcome.score.mean() for outcome in outcomes.values())
    assert blind + 0.15 < random < expert - 0.15
    assert outcomes["expert"].metrics["f1"].mean() < 0.97


def test_the_greedy_adversary_takes_more_off_the_record_than_the_random_one():
    def recall_by_the_records(adversary):
        return concealed(GAME, 500, adversary).play(sides(GAME, "random")).metrics["recall"].mean()

    assert recall_by_the_records("greedy") < recall_by_the_records("random") - 0.05


def test_the_devious_adversary_covers_its_tracks_and_hurts_the_expert_more_than_the_random_one():
    def met(adversary):
        episodes = concealed(GAME, 500, adversary)
        torn = episodes.state.truth.stocks.torn.sum(axis=1).mean()
        return torn, episodes.play(sides(GAME)).score.mean()

    (torn, score), (by_chance, usual) = met("devious"), met("random")
    assert torn > by_chance + 0.5
    assert score < usual - 0.03


@pytest.mark.parametrize("adversary", ["random", "greedy", "devious"])
def test_half_the_entities_are_idle_and_the_expert_has_no_use_for_them(adversary):
    episodes, idle, entities = concealed(GAME, 300, adversary), 0, 0
    while (turn := episodes.next_turn()) is not None:
        actions, seen = EXPERT.act(turn), turn.observation
        assert not seen.idle[np.arange(len(turn)), actions[:, 1]][actions[:, 0] != Inquiry.FINALIZE].any()
        idle, entities = idle + seen.idle.sum(), entities + seen.entities.sum()
        episodes.advance(turn, actions)
    assert 0.4 < idle / entities < 0.7
    turn = episodes.last_turn()
    held = EXPERT.decide(turn).fields["quarantine"][:, : turn.observation.idle.shape[1]]
    assert not held[turn.observation.idle].any()
