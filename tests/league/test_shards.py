"""Learning where the play is."""

import numpy as np
import pytest

from rt_core import Side, load_player
from rt_league.config.root import Config
from rt_league.ppo.policy_trainer import PolicyTrainer
from rt_league.ppo.schedules import advantage_config, rates
from rt_league.rollout import actor_count
from rt_league.rollout.worker import Match
from tests.playing import seeds
from tests.relay import Relay

SIDE = Side.INVESTIGATOR
GAME = Relay.at("hard")
CONFIG = Config().changed({"learner.minibatch": 100_000, "investigator.magnet": 0.5})
RATES = rates(CONFIG, SIDE, 0)


def new_trainer():
    return PolicyTrainer(GAME, {SIDE: SIDE}, CONFIG)


def match_of(trainer, seed):
    adversary = load_player("random", GAME, Side.ADVERSARY)
    return Match(GAME, trainer.player(SIDE), adversary, seeds(32, seed), advantage_config(CONFIG, SIDE, 0))


def shard_of(trainer, seed, update=0):
    return trainer.shards(SIDE, [match_of(trainer, seed)], RATES, update)[0]


def test_one_shard_learns_exactly_what_rllibs_learner_group_does():
    sharded, central = new_trainer(), new_trainer()
    for update in range(3):
        ours = sharded.merge(SIDE, [shard_of(sharded, update, update).run()], RATES, update)
        theirs = central.update(SIDE, [match_of(central, update).run()], RATES, update)
        assert ours == theirs
    assert sharded.save().keys() == central.save().keys()
    assert all(np.array_equal(array, central.save()[name]) for name, array in sharded.save().items())


def test_shards_send_back_no_steps_and_their_states_are_averaged():
    trainer = new_trainer()
    first, second = (shard_of(trainer, seed).run() for seed in range(2))
    trainer.merge(SIDE, [first, second], RATES, 0)
    assert not first.batch.minibatches
    assert not np.array_equal(first.state.weights["embed.weight"], second.state.weights["embed.weight"])
    for name, array in trainer.player(SIDE).weights.items():
        assert np.array_equal(array, (first.state.weights[name] + second.state.weights[name]) / 2)
    moment = "muon/0/momentum"
    assert np.array_equal(
        trainer.save()[f"{SIDE}_{moment}"], (first.state.moments[moment] + second.state.moments[moment]) / 2
    )


def test_weight_decay_shrinks_the_hidden_matrices_alone():
    def learned(decay):
        trainer = new_trainer()
        (shard,) = trainer.shards(SIDE, [match_of(trainer, 0)], RATES._replace(epochs=1, weight_decay=decay), 0)
        return shard.run().state.weights

    first, plain, decayed = new_trainer().player(SIDE).weights, learned(0), learned(0.5)
    shrunk = plain["embed.weight"] - decayed["embed.weight"]
    assert shrunk == pytest.approx(0.5 * RATES.learning_rate * first["embed.weight"], abs=1e-6)
    assert all(np.array_equal(plain[name], decayed[name]) for name in ("embed.bias", "entity_head.weight"))


def test_a_worker_keeps_nothing_from_one_shard_for_the_next():
    trainer = new_trainer()
    shard = shard_of(trainer, 0)
    before = shard.run()
    trainer.merge(SIDE, [before], RATES, 0)
    shard_of(trainer, 1, 1).run()
    assert all(np.array_equal(array, before.state.weights[name]) for name, array in shard.run().state.weights.items())


@pytest.mark.parametrize(
    ("changes", "cores", "address", "actors"),
    [
        ({}, 1, None, 0),
        ({}, 4, None, 4),
        ({}, 64, None, 8),
        ({"investigator.batches": 30}, 64, None, 32),
        ({"investigator.batches": 30}, 2, "head:6379", 32),
        ({"learner.count": 2}, 6, None, 4),
        ({"rollout.actors": 5}, 2, None, 5),
    ],
)
def test_a_run_takes_the_cores_that_it_is_given_and_can_use(monkeypatch, changes, cores, address, actors):
    monkeypatch.setattr(actor_count, "cpu_count", lambda: cores)
    assert actor_count.count_actors(Config().changed(changes), address) == actors
