"""The investigator learns only what it has asked for."""

import numpy as np
import pytest
from scipy import stats

from rt_core import Side, load_player, make_game
from rt_core.contract.episodes import Episodes
from rt_core.contract.turn import stops
from rt_core.games.recall.state import Inquiry, Paper, Way
from tests.playing import concealed, same_arrays, seeds

GAME = make_game("recall", "hard")
TEXT = GAME.texts[Side.INVESTIGATOR]


def ask(episodes, verb, entities):
    turn = episodes.next_turn()
    actions = stops(len(turn))
    actions[:, 0], actions[:, 1] = verb, entities
    episodes.advance(turn, actions)


def all_that_is_seen(episodes):
    words = [TEXT.brief(episodes.state.notebook, row) for row in range(10)]
    return [*(array.copy() for array in episodes.last_turn().observation), words]


def test_the_opening_is_the_same_whatever_the_adversary_did():
    plain = all_that_is_seen(Episodes(GAME, seeds(100)))
    assert same_arrays(plain, all_that_is_seen(concealed(GAME, 100, "random")))
    assert same_arrays(plain, all_that_is_seen(concealed(GAME, 100, "greedy")))


def test_changing_what_a_trace_does_not_touch_changes_nothing_that_is_seen():
    plain, altered = concealed(GAME, 100), concealed(GAME, 100)
    ask(plain, Inquiry.TRACE, GAME.settings.sites)
    truth, shown = altered.state.truth, plain.state.truth
    truth.stocks.share, truth.stocks.on_hand, truth.plot.source = 0.123, 77, 0
    truth.plot.used, truth.sites.tampered = 0, False
    truth.stocks.received[~shown.stocks.shown] += 1
    truth.stocks.marks[~shown.stocks.shown] ^= 1
    truth.flows.quantity[~shown.flows.shown] += 1
    assert (truth.flows.paper[shown.flows.shown] == Paper.FORGED).any()
    truth.flows.paper[truth.flows.paper == Paper.FORGED] = Paper.KEPT
    ask(altered, Inquiry.TRACE, GAME.settings.sites)
    assert same_arrays(all_that_is_seen(plain), all_that_is_seen(altered))


def test_a_trace_lists_its_finds_by_what_can_be_seen_of_them():
    episodes = concealed(GAME, 100)
    ask(episodes, Inquiry.TRACE, GAME.settings.sites)
    book = episodes.state.notebook
    for case, stocks, flows in zip(book.case, book.stocks, book.flows, strict=True):
        found = [(stock.site, stock.lot) for stock in stocks[1 : case.stocks]]
        links = [(flow.source, flow.target) for flow in flows[: case.flows]]
        assert (found, links) == (sorted(found), sorted(links))


def test_codes_and_site_numbers_do_not_tell_the_truth():
    truth = concealed(GAME, 2000).state.truth
    rows = np.arange(2000)
    assert stats.chisquare(np.bincount(truth.stocks.site[rows, truth.plot.source])).pvalue > 0.01
    row, flow = np.nonzero((truth.flows.way == Way.RELABEL) & (truth.flows.paper == Paper.MISSING))
    old, new = (truth.stocks.lot[row, end[row, flow]] for end in (truth.flows.source, truth.flows.target))
    assert (new > old).mean() == pytest.approx(0.5, abs=0.05)


def test_dense_rewards_reach_no_observation():
    plain, paid = concealed(GAME, 20), concealed(GAME, 20)
    paid.points += 5
    for episodes in (plain, paid):
        turn = episodes.next_turn()
        episodes.advance(turn, load_player("expert", GAME).act(turn))
    assert same_arrays(all_that_is_seen(plain), all_that_is_seen(paid))
