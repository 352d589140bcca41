"""Learning through RLlib raises the score, and does so only on real rewards."""

import numpy as np
import pytest

from rt_core import Purpose, Side, load_player, make_game, play, world_seeds
from rt_league.arena import Arena
from rt_league.config import Config, ExploitConfig
from rt_league.evaluation import evaluate
from rt_league.exploit import exploit
from rt_league.learner import Learner
from rt_league.rollout import Match, play_match
from tests.playing import seeds
from tests.relay import Relay

SIDE = Side.INVESTIGATOR


def learner_for(game, epochs=1, **changes):
    config = Config().changed(
        {"investigator.epochs": epochs} | {f"learner.{key}": value for key, value in changes.items()}
    )
    return Learner({SIDE: game.views[SIDE].layout}, config, "test")


def learn(game, learner, updates):
    adversary = load_player("random", game, Side.ADVERSARY)
    for update in updates:
        match = Match(learner.player(SIDE), adversary, seeds(128, update), learner.lesson(SIDE, update))
        learner.update(SIDE, [play_match(game, match)], update)
    return play(game, learner.player(SIDE), adversary, world_seeds(Purpose.TABLE, 1000, 0)).score.mean()


@pytest.mark.parametrize("game", [make_game("recall", "medium"), Relay.at("hard")], ids=["recall", "relay"])
def test_a_network_learns_to_beat_random_inquiries_unless_its_rewards_are_shuffled(game):
    random = evaluate(game, load_player("random", game), load_player("random", game, Side.ADVERSARY)).score.mean
    trained, control = (
        learn(game, learner_for(game, shuffle=flag, anneal_updates=60), range(60)) for flag in (False, True)
    )
    assert trained > random + 0.08
    assert control < random - 0.1


def test_a_fresh_adversary_learns_to_hurt_the_expert():
    game = make_game("recall", "hard")
    expert = load_player("expert", game)
    before = evaluate(game, expert, load_player("random", game, Side.ADVERSARY)).score
    after = exploit(Arena(game), expert, ExploitConfig(updates=30, episodes=2000)).score
    assert after.high < before.low - 0.02


def test_learning_does_not_change_a_frozen_player():
    game = Relay.at("hard")
    learner = learner_for(game)
    frozen = learner.player(SIDE)
    before = {name: array.copy() for name, array in frozen.weights.items()}
    learn(game, learner, range(1))
    assert all(np.array_equal(frozen.weights[name], array) for name, array in before.items())
    assert not np.array_equal(learner.player(SIDE).weights["embed.weight"], before["embed.weight"])


def test_a_restored_learner_goes_on_exactly_as_the_saved_one():
    game = make_game("recall", "medium")
    saved, restored = learner_for(game, epochs=2), learner_for(game, epochs=2)
    learn(game, saved, range(2))
    saved.refit_thresholds()
    restored.load(saved.save())
    for learner in (saved, restored):
        learn(game, learner, range(2, 4))
    ours, theirs = saved.save(), restored.save()
    assert ours.keys() == theirs.keys()
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_dense_rewards_anneal_to_nothing():
    learner = learner_for(Relay.at("hard"), dense=0.2, anneal_updates=10)
    assert [learner.lesson(SIDE, update).dense for update in (0, 5, 10, 99)] == [0.2, 0.1, 0, 0]
