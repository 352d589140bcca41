"""Worlds, before and after concealment."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rt_core import Side, make_game
from rt_core.contract.episodes import Episodes
from rt_core.contract.turn import stops
from rt_core.games.recall.adversary_view import Feature
from rt_core.games.recall.levels import LEVELS, RecallSettings
from rt_core.games.recall.sources import LAB_TOLERANCE
from rt_core.games.recall.state import Deleted, Kind, Paper, Tactic, Way
from tests.playing import Witness, concealed, seeds, sides

HARD = make_game("recall", "hard")


def worlds(episodes):
    truth = episodes.state.truth
    for b, plot in enumerate(truth.plot):
        yield plot, truth.stocks[b, : plot.stocks], truth.flows[b, : plot.flows]


def check_books(episodes):
    for plot, stocks, flows in worlds(episodes):
        real = flows[flows.paper != Paper.FORGED]
        came, went = (np.bincount(end, real.quantity, len(stocks)) for end in (real.target, real.source))
        harvested = np.where(came == 0, stocks.received, 0)
        assert np.array_equal(harvested + came - went, stocks.on_hand)
        assert stocks.on_hand.min() >= 0
        assert len(set(zip(stocks.lot, stocks.site, strict=True))) == len(stocks)
        shipped = flows.way == Way.SHIP
        assert np.array_equal(stocks.lot[flows.source] == stocks.lot[flows.target], shipped)
        assert np.array_equal(stocks.site[flows.source] != stocks.site[flows.target], shipped)

        assert nx.is_directed_acyclic_graph(nx.DiGraph(zip(flows.source, flows.target, strict=True)))
        graph = nx.DiGraph(zip(real.source, real.target, strict=True))
        graph.add_node(plot.source)
        assert set(np.flatnonzero(stocks.share)) == nx.descendants(graph, plot.source) | {plot.source}
        assert stocks.share[plot.notice] > 0


def check_witness(episodes):
    """After the witness, what the notebook implies is the truth, stock by stock."""
    episodes.play(sides(episodes.game, Witness(episodes)))
    book = episodes.state.notebook
    for b, (plot, stocks, _) in enumerate(worlds(episodes)):
        bad = stocks[(stocks.share > 0) & (stocks.on_hand > 0)]
        assert bad.shown.all()
        assert np.array_equal(book.stocks.held[b, bad.entry], bad.on_hand)
        known = book.stocks[b, : book.case.stocks[b]]
        assert np.count_nonzero(known.likely * known.held) == len(bad)
        assert book.stocks.likely[b, bad.entry] == pytest.approx(bad.share, abs=LAB_TOLERANCE)
        assert known.site[known.origin.argmax()] == stocks.site[plot.source]


@pytest.mark.parametrize("adversary", ["random", "greedy"])
@pytest.mark.parametrize("level", LEVELS)
def test_quantity_is_conserved_and_every_world_has_its_witness(level, adversary):
    episodes = concealed(make_game("recall", level), 30 if level == "large" else 200, adversary)
    check_books(episodes)
    check_witness(episodes)


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {
            "sites": st.integers(6, 40),
            "spread": st.integers(2, 30),
            "concealments": st.integers(0, 10),
            "families": st.sampled_from(["tiered", "hub", "regional", "mesh", "direct"]).map(lambda name: [name]),
            **{name: st.sampled_from([0, 0.4, 1]) for name in ("upstream", "relabelling", "mixing", "noise")},
        }
    ),
    st.integers(0, 12),
)
def test_that_holds_under_any_settings(changes, spare):
    least = RecallSettings(**changes, budget=200).least_budget
    episodes = concealed(make_game("recall", **changes, budget=least + spare), 20)
    check_books(episodes)
    check_witness(episodes)


def test_it_holds_on_a_users_network_with_loops(tmp_path):
    path = tmp_path / "loops.csv"
    path.write_text("from,to\nA,B\nB,C\nC,A\nC,D\nD,B\nD,D\nC,E\nC,E\nX,Y\nZ,Z\n")
    episodes = concealed(make_game("recall", network=path), 100)
    check_books(episodes)
    check_witness(episodes)


def test_it_holds_where_lots_are_tipped_into_each_other():
    episodes = concealed(make_game("recall", "unseen", mixing=0.6, tactics=["mix"]), 400)
    check_witness(episodes)
    assert np.isfinite(episodes.state.notebook.stocks.origin).all()


def test_hard_is_as_its_level_says():
    state = Episodes(HARD, seeds(500)).state
    hidden = 1 - state.notebook.case.routes / state.truth.plot.routes
    assert hidden.min() >= 0.3 - 1e-9
    assert hidden.max() <= 0.5 + 1e-9
    assert set(state.truth.sites.kind.flat) == set(Kind)
    assert 0.3 < (state.truth.plot.source != state.truth.plot.notice).mean() < 0.5
    assert ((state.truth.stocks.share > 0) & (state.truth.stocks.share < 1)).any()
    assert (state.notebook.case.stocks == 1).all()


def test_unseen_shares_no_generator_or_wording_with_another_level():
    unseen, *others = (make_game("recall", name).settings for name in sorted(LEVELS, key=lambda n: n != "unseen"))
    assert not any(set(unseen.families) & set(other.families) or unseen.wording == other.wording for other in others)


@pytest.mark.parametrize("tactic", list(Tactic)[1:])
def test_each_tactic_leaves_a_mark_that_innocent_stock_bears_too(tactic):
    quiet = concealed(make_game("recall", tactics=[tactic.name.lower()], noise=0), 200).state.truth
    used = quiet.plot.used[:, tactic] > 0
    assert used.mean() > 0.9
    assert np.array_equal((quiet.stocks.marks[..., tactic] | quiet.stocks.torn).any(axis=1), used)
    assert Episodes(HARD, seeds(200)).state.truth.stocks.marks[..., tactic].any(axis=1).mean() > 0.5


def test_a_torn_log_hides_a_mark_until_an_inspection_exposes_both_concealments():
    game = make_game("recall", noise=0, concealments=2)
    episodes = Episodes(game, seeds(50))
    for verb in (Tactic.RELABEL, Tactic.DELETE):
        turn, actions = episodes.next_turn(), stops(50)
        wanted = turn.observation.legal[:, verb] + turn.observation.features[..., Feature.GUILTY]
        roles = wanted.argmax(axis=1)
        actions[:, 0], actions[:, 1], actions[:, 2] = verb, roles, Deleted.LOG * (verb == Tactic.DELETE)
        episodes.advance(turn, actions)
    stocks = episodes.state.truth.stocks
    assert not stocks.marks.any()
    assert (stocks.torn.sum(axis=1) == 1).all()
    check_witness(episodes)
    assert (episodes.state.notebook.case.exposed == [0, 1, 0, 1, 0]).all()


def test_innocent_logs_are_torn_as_often_as_the_noise_says():
    truth = Episodes(HARD, seeds(200)).state.truth
    assert truth.stocks.torn.sum() / truth.plot.stocks.sum() == pytest.approx(0.6 * HARD.settings.noise, abs=0.02)


def test_the_adversary_cannot_spend_more_than_the_level_gives_it():
    outcome = Episodes(HARD, seeds(300)).play(sides(HARD))
    assert outcome.verbs[Side.ADVERSARY][:, 1:].sum(axis=1).max() == HARD.settings.concealments
