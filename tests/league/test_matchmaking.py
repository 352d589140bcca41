from collections import Counter

import numpy as np
import pytest

from rt_core import Side, make_game
from rt_league.config.league import LeagueConfig
from rt_league.config.roles import Role, Trainee, trainees
from rt_league.config.root import Config
from rt_league.population.matchmaking import epsilon_mix, opponent_weights, opponents
from rt_league.run_setup import create_run
from rt_league.runs.state import Member, Standings

INVESTIGATOR, ADVERSARY = Side
STANDINGS = Standings(
    investigators=[Member(id=f"i{n}", role="main", round=n, origin="investigator", weight=2 - n) for n in (1, 2)],
    adversaries=[
        Member(id="random", role="script"),
        *(Member(id=f"a{n}", role="main", round=n, origin="adversary", weight=n / 3) for n in (1, 2)),
    ],
    payoff=[[0.5, 0.5, 0.4], [0.9, 0.6, 0.7]],
)


def mean_shares(scheme, side, role=Role.MAIN):
    config = Config().changed({"league.scheme": scheme, "investigator.latest": 0.4, "adversary.latest": 0.7})
    rng, total = np.random.default_rng(0), Counter()
    for _ in range(500):
        drawn = opponents(config, STANDINGS, Trainee(side, role, 1), rng)
        total.update(drawn.members | {"live": drawn.live})
    return {name: share / 500 for name, share in total.items() if share}


def test_a_main_plays_the_latest_and_most_often_the_hardest_of_the_past():
    shares = mean_shares("league", INVESTIGATOR)
    assert shares["live"] == pytest.approx(0.4)
    assert shares["a1"] > shares["a2"] > shares["random"] > 0
    shares = mean_shares("league", ADVERSARY)
    assert shares["live"] == pytest.approx(0.7)
    assert shares["i2"] > shares["i1"] > 0
    assert sum(shares.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("changes", "share"),
    [
        ({}, 1),
        ({"investigator.main_exploiters": 1}, 1),
        ({"investigator.latest": 0.7}, 0.7),
        ({"league.search": 0}, 0.4),
        ({"game.name": "openspiel:kuhn_poker"}, 0.4),
        ({"adversary.main_exploiters": 1}, 0.4),
        ({"adversary.league_exploiters": 1}, 0.4),
        ({"league.adversaries": ["greedy"]}, 0.4),
        ({"league.matchmaking": "uniform"}, 0.4),
    ],
)
def test_past_adversaries_are_played_unless_a_search_stands_in_for_them(tmp_path, changes, share):
    config = Config().changed(changes)
    assert opponents(config, STANDINGS, Trainee(INVESTIGATOR, Role.MAIN, 1), np.random.default_rng(0)).live == share
    assert create_run(tmp_path, config).config.investigator.latest == share


def test_a_main_exploiter_plays_the_mains_and_a_league_exploiter_whoever_its_champion_finds_hardest():
    assert mean_shares("league", INVESTIGATOR, Role.MAIN_EXPLOITER) == {"live": 1}
    shares = mean_shares("league", INVESTIGATOR, Role.LEAGUE_EXPLOITER)
    assert (max(shares, key=shares.get), set(shares)) == ("a2", {"random", "a1", "a2"})


def test_psro_plays_the_champion_selfplay_the_latest_and_fixed_the_random_adversary():
    assert mean_shares("psro", INVESTIGATOR, Role.RESPONSE) == pytest.approx({"a1": 1 / 3, "a2": 2 / 3})
    assert mean_shares("selfplay", ADVERSARY) == {"live": 1}
    assert mean_shares("fixed", INVESTIGATOR) == {"random": 1}


def test_every_scheme_plays_equally_many_batches():
    roles = {"investigator.mains": 2, "investigator.league_exploiters": 1, "adversary.main_exploiters": 2}
    everyone = [
        trainees(Config().changed(roles | {"league.scheme": s})) for s in ("league", "psro", "selfplay", "fixed")
    ]
    assert len({sum(each.batches for each in scheme) for scheme in everyone}) == 1
    assert [each.snapshot(7) for each in everyone[0]] == ["i7", "i7-2", "il7", "a7", "ax7", "ax7-2"]


def test_opponent_weights_do_not_depend_on_the_games_scale():
    scores = np.array([0.1, 0.5, 0.9])
    assert opponent_weights(0.9 + scores / 100) == pytest.approx(opponent_weights(scores))
    assert opponent_weights(np.full(4, 0.7)) == pytest.approx([0.25] * 4)


def test_only_a_learned_adversary_trembles_and_only_for_the_main_investigators_sake():
    trembling = {
        (scheme, side, role)
        for scheme in ("league", "fixed")
        for side in Side
        for role in Role
        if epsilon_mix(LeagueConfig(scheme=scheme), make_game("recall"), Trainee(side, role, 1))
    }
    assert trembling == {("league", INVESTIGATOR, Role.MAIN)}


@pytest.mark.parametrize(
    ("game", "sparring", "expected"),
    [
        ("recall", 0.3, {"UniformPlayer": 0.1, "Devious": 0.3}),
        ("recall", 0, {"UniformPlayer": 0.1}),
        ("path", 0.3, {"UniformPlayer": 0.1}),
    ],
)
def test_a_sparring_partner_makes_its_share_of_the_moves_where_the_game_has_one(game, sparring, expected):
    others = epsilon_mix(
        LeagueConfig(tremble=0.1, sparring=sparring), make_game(game), Trainee(INVESTIGATOR, Role.MAIN, 1)
    )
    assert {type(other).__name__: chance for other, chance in others} == expected
