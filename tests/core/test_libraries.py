"""The games of OpenSpiel and PettingZoo."""

import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import ParallelEnv

from rt_core import InputError, Mixture, Player, Side, load_player, make_game, play, stops
from rt_core.checks import CHECKS, run_checks
from rt_core.contract.episodes import Episodes
from rt_core.outside.openspiel import SpielGame
from rt_core.outside.plain import game_of
from tests.playing import seeds, sides


class Always(Player):
    def __init__(self, action):
        self.action = action

    def act(self, turn):
        return stops(len(turn)) + np.array([1, self.action, 0, 0])

    def chances(self, turn):
        chances = np.zeros(turn.observation.legal.shape)
        chances[:, 1, self.action] = 1
        return chances


@pytest.mark.parametrize(("name", "known"), [("kuhn_poker", 0.9167), ("leduc_poker", 4.7472)])
def test_the_uniform_policy_has_its_published_nash_conv(name, known):
    game = make_game(f"openspiel:{name}")
    investigator, adversary = (load_player("random", game, side) for side in Side)
    response = game.best_response(investigator)
    assert (game.best_score_against(adversary) - response.score) * game.utility_range == pytest.approx(known, abs=1e-4)
    played = play(game, investigator, response.adversary, seeds(40_000)).score.mean()
    assert played == pytest.approx(response.score, abs=0.005)


def test_a_mixture_becomes_the_policy_that_plays_as_it_does():
    game = make_game("openspiel:kuhn_poker")
    table = game.policy_table(Mixture([Always(0), Always(1)], [1, 3]), Side.INVESTIGATOR)
    assert table["2"] == {0: 0.25, 1: 0.75}
    assert table["2pb"] == {0: 1, 1: 0}  # only the member that passes comes here


def test_the_tree_plays_as_openspiels_own_states_do():
    tree = make_game("openspiel:leduc_poker")
    stepped = game_of(tree.name, tree.rules, 1, None, SpielGame).at("hard")
    sights = []
    for game in (tree, stepped):
        episodes, seen = Episodes(game, seeds(3000)), set()

        def watch(turn, actions, episodes=episodes, seen=seen):
            seen.update(map(bytes, np.hstack([turn.observation.summary, turn.observation.legal[:, 1]])))
            episodes.advance(turn, actions)

        sights.append((seen, episodes.play(sides(game, "random"), watch).metrics["utility"]))
    (own, utility), (theirs, their_utility) = sights
    assert len(own & theirs) > 0.8 * len(own | theirs)
    assert (utility.mean(), utility.std()) == pytest.approx((their_utility.mean(), their_utility.std()), abs=0.3)


@pytest.mark.parametrize("name", ["kuhn_poker", "liars_dice_ir(dice_sides=2)", "connect_four(rows=4,columns=4)"])
def test_an_openspiel_game_passes_the_checks(name):
    checks = {check: CHECKS[check] for check in ("levels", "views_agree", "score_range")}
    assert [each for each in run_checks(make_game(f"openspiel:{name}"), checks) if not each.ok] == []


@pytest.mark.parametrize("name", ["chess", "liars_dice_ir"])
def test_a_game_that_is_large_or_forgets_has_no_exact_response(name):
    game = make_game(f"openspiel:{name}")
    assert game.best_response(load_player("random", game)) is None


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("openspiel:kuhn", "did you mean|choose from"),
        ("openspiel:kuhn_poker(players=3)", "3 players"),
        ("openspiel:kuhn_poker(jokers=1)", "cannot load"),
        ("openspiel:goofspiel", "turn_based_simultaneous_game"),
        ("openspiel:sheriff", "not zero-sum"),
        ("pettingzoo:classic/no_such_v1", "cannot make"),
    ],
)
def test_a_game_that_does_not_fit_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        make_game(name)


class Pennies(ParallelEnv):
    """The first agent wins 2 for a match, and may not play its last action."""

    metadata, render_mode, possible_agents = {"name": "pennies"}, None, ["even", "odd"]

    def observation_space(self, agent):
        return spaces.Discrete(2)

    def action_space(self, agent):
        return spaces.Discrete(3 if agent == "even" else 2)

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        return dict.fromkeys(self.agents, 0), {"even": {"action_mask": np.array([1, 1, 0])}, "odd": {}}

    def step(self, actions):
        won, agents, self.agents = 2 if actions["even"] == actions["odd"] else -2, self.agents, []
        ends = (dict.fromkeys(agents, each) for each in (True, False))
        return dict.fromkeys(agents, 1), {"even": won, "odd": -won}, *ends, {agent: {} for agent in agents}


def test_a_pettingzoo_environment_is_scored_by_its_returns_and_keeps_its_masks():
    game = make_game(f"{__file__}:Pennies", max_return=2)
    assert [play(game, Always(0), Always(odd), seeds(1)).score[0] for odd in (0, 1)] == [1, 0]
    assert Episodes(game, seeds(1)).next_turn().observation.legal[0, 1].tolist() == [True, True, False]
    with pytest.raises(InputError, match=r"earned 2; set game\.max_return"):
        play(make_game(f"{__file__}:Pennies"), Always(0), Always(0), seeds(1))
