from collections import Counter

import numpy as np
import pytest

from rt_core import Side
from rt_league.config import LeagueConfig
from rt_league.matchmaking import LATEST, opponent_weights, opponents, tremble
from rt_league.standings import Member, Standings

STANDINGS = Standings(
    investigators=[Member(id=name, role="main") for name in ("i1", "i2")],
    adversaries=[Member(id="random", role="script"), *(Member(id=name, role="main") for name in ("a1", "a2"))],
    payoff=[[0.5, 0.5, 0.4], [0.9, 0.6, 0.7]],
)


def mean_shares(scheme, side):
    rng, total = np.random.default_rng(0), Counter()
    for _ in range(500):
        total.update(opponents(LeagueConfig(scheme=scheme, latest=0.4), STANDINGS, side, rng))
    return {name: share / 500 for name, share in total.items()}


def test_the_league_plays_the_latest_and_most_often_the_hardest_of_the_past():
    shares = mean_shares("league", Side.INVESTIGATOR)
    assert shares[LATEST] == pytest.approx(0.4)
    assert shares["a1"] > shares["a2"] > shares["random"] > 0
    shares = mean_shares("league", Side.ADVERSARY)
    assert shares["i2"] > shares["i1"] > 0
    assert sum(shares.values()) == pytest.approx(1)


def test_selfplay_plays_the_latest_alone_and_fixed_the_random_adversary():
    assert mean_shares("selfplay", Side.ADVERSARY) == {LATEST: 1}
    assert mean_shares("fixed", Side.INVESTIGATOR) == {"random": 1}


def test_opponent_weights_do_not_depend_on_the_games_scale():
    scores = np.array([0.1, 0.5, 0.9])
    assert opponent_weights(0.9 + scores / 100) == pytest.approx(opponent_weights(scores))
    assert opponent_weights(np.full(4, 0.7)) == pytest.approx([0.25] * 4)


def test_only_a_learned_adversary_trembles_and_only_for_the_investigators_sake():
    config = LeagueConfig(tremble=0.3)
    assert [tremble(config, side) for side in Side] == [0.3, 0]
    assert tremble(LeagueConfig(scheme="fixed"), Side.INVESTIGATOR) == 0
