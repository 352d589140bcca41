"""Learning through RLlib raises the score, and does so only on real rewards."""

import numpy as np
import pytest

from rt_core import Purpose, Side, load_player, make_game, play, world_seeds
from rt_league.config.league import ExploitConfig
from rt_league.config.root import Config
from rt_league.evaluation.exploitability import exploit
from rt_league.evaluation.scoring import evaluate
from rt_league.ppo.policy_trainer import PolicyTrainer
from rt_league.ppo.schedules import advantage_config, rates
from rt_league.rollout.sample_batch import taken
from rt_league.rollout.worker import Match, play_match
from tests.playing import seeds
from tests.relay import Relay

SIDE = Side.INVESTIGATOR


def config_with(epochs=1, **changes):
    return Config().changed({"investigator.epochs": epochs} | {f"learner.{k}": value for k, value in changes.items()})


def learner_for(game):
    return PolicyTrainer(game, dict.fromkeys((SIDE.value, "bystander"), SIDE), Config())


def learn(game, learner, updates, config=Config()):  # noqa: B008
    """In one shard, or else through the group of learners."""
    adversary = load_player("random", game, Side.ADVERSARY)
    for update in updates:
        match = Match(
            game, learner.player(SIDE), adversary, seeds(128, update), advantage_config(config, SIDE, update / 60)
        )
        own = rates(config, SIDE, update / 60)
        if config.learner.sharded:
            learner.merge(SIDE, [learner.shards(SIDE, [match], own, update)[0].run()], own, update)
        else:
            learner.update(SIDE, [play_match(match)], own, update)
    return play(game, learner.player(SIDE), adversary, world_seeds(Purpose.TABLE, 1000, 0)).score.mean()


@pytest.mark.parametrize(
    ("game", "sharded"), [(make_game("recall", "medium"), True), (Relay.at("hard"), False)], ids=["recall", "relay"]
)
def test_a_network_learns_to_beat_random_inquiries_unless_its_rewards_are_shuffled(game, sharded, monkeypatch):
    """The control's belief still learns from the true answers, so the gap between the two is PPO's alone."""
    monkeypatch.setattr("rt_league.rollout.collector._shuffle", lambda *arguments: None)
    random = evaluate(game, load_player("random", game), load_player("random", game, Side.ADVERSARY)).score.mean
    configs = (config_with(shuffle=flag, sharded=sharded) for flag in (False, True))
    trained, control = (learn(game, learner_for(game), range(60), config) for config in configs)
    assert trained > random + 0.08
    assert control > random / 2
    assert trained > control + 0.3


def test_shuffled_answers_do_not_teach_that_most_stock_in_focus_is_bad():
    game = make_game("recall", "hard")
    untrained, control = (learn(game, learner_for(game), range(n), config_with(shuffle=True)) for n in (0, 3))
    assert control < untrained + 0.05


def test_a_fresh_adversary_learns_to_hurt_the_expert():
    game = make_game("recall", "hard")
    expert = load_player("expert", game)
    before = evaluate(game, expert, load_player("random", game, Side.ADVERSARY)).score
    attacks = exploit(game, expert, ExploitConfig(updates=40, budget=4, replays=2)).attacks
    (after,) = (each.score for each in attacks if each.name == "learned")
    assert after.high < before.low - 0.02


def test_learning_does_not_change_a_frozen_player():
    game = Relay.at("hard")
    learner = learner_for(game)
    frozen = learner.player(SIDE)
    before = {name: array.copy() for name, array in frozen.weights.items()}
    learn(game, learner, range(1))
    assert all(np.array_equal(frozen.weights[name], array) for name, array in before.items())
    assert not np.array_equal(learner.player(SIDE).weights["embed.weight"], before["embed.weight"])


@pytest.mark.parametrize("sharded", [True, False])
def test_a_restored_learner_goes_on_exactly_as_the_saved_one(sharded):
    game = make_game("recall", "medium")
    saved, restored = learner_for(game), learner_for(game)
    learn(game, saved, range(2), config_with(epochs=2, sharded=sharded))
    saved.refit_thresholds()
    restored.load(saved.save())
    for learner in (saved, restored):
        learn(game, learner, range(2, 4), config_with(sharded=sharded))
    ours, theirs = saved.save(), restored.save()
    assert ours.keys() == theirs.keys()
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_an_averaged_policy_has_the_running_average_of_the_weights():
    game = Relay.at("hard")
    learner, history = learner_for(game), []
    for update in range(3):
        learn(game, learner, [update])
        learner.average(SIDE, 1 / (1 + update))
        history.append(learner.player(SIDE).weights["embed.weight"])
    assert learner.averaged_policy(SIDE).weights["embed.weight"] == pytest.approx(np.mean(history, axis=0), abs=1e-6)
    assert not np.array_equal(history[-1], learner.averaged_policy(SIDE).weights["embed.weight"])


def test_an_update_reports_its_learning_rate_and_how_well_the_critic_did():
    game, config = Relay.at("hard"), Config()
    learner = learner_for(game)
    adversary = load_player("random", game, Side.ADVERSARY)
    batch = play_match(Match(game, learner.player(SIDE), adversary, seeds(64), advantage_config(config, SIDE, 0)))
    targets, errors = (taken(batch.minibatches, column) for column in ("value_targets", "advantages"))
    metrics = learner.update(SIDE, [batch], rates(config, SIDE, 1), 0)
    assert metrics["learning_rate"] == pytest.approx(0.1 * config.investigator.learning_rate)
    assert metrics["explained_variance"] == pytest.approx(1 - errors.var() / targets.var(), abs=1e-5)


def test_learning_changes_no_other_network():
    game = Relay.at("hard")
    learner = learner_for(game)
    before = learner.player("bystander").weights
    learn(game, learner, range(2))
    assert all(np.array_equal(array, before[name]) for name, array in learner.player("bystander").weights.items())


def test_a_reset_forgets_the_weights_and_the_optimisers_momentum():
    game = Relay.at("hard")
    used, new = learner_for(game), learner_for(game)
    learn(game, used, range(2))
    used.reset(SIDE, new.player(SIDE), 1)
    for learner in (used, new):
        learn(game, learner, range(2))
    assert all(np.array_equal(array, new.save()[name]) for name, array in used.save().items())


def test_a_learned_exploiter_comes_near_the_exact_one():
    game = make_game("path")
    player = load_player("random", game)
    exact, found = (exploit(game, player, ExploitConfig(updates=60, budget=4, exact=flag)) for flag in (True, False))
    (learned,) = (each.score for each in found.attacks if each.name == "learned")
    assert learned.mean == pytest.approx(exact.score.mean, abs=0.03)
    assert evaluate(game, player, load_player("random", game, Side.ADVERSARY)).score.mean > exact.score.mean + 0.05


def test_dense_rewards_anneal_to_nothing():
    assert [advantage_config(config_with(dense=0.2), SIDE, progress).dense for progress in (0, 0.5, 1, 9)] == [
        0.2,
        0.1,
        0,
        0,
    ]
