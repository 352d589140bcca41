from copy import deepcopy

import numpy as np
import pytest
import torch

from rt_core import Side, load_player, make_game
from rt_core.games.recall.view import Summary
from rt_league.models.network import MASKED
from rt_league.models.thresholds import THRESHOLDS, fit_thresholds
from rt_league.ppo.loss import ActionEvaluation, evaluate_actions, ppo_losses
from rt_league.ppo.schedules import Rates
from rt_league.rollout.collector import TRIES, AdvantageConfig
from rt_league.rollout.sample_batch import Columns
from rt_league.rollout.worker import Match, play_match
from tests.networks import same_minibatches, untrained
from tests.playing import seeds
from tests.relay import Relay

RECALL = make_game("recall", "hard")


def batch(game, side, count=32, minibatch=10**6, **advantage_config):
    """Undiscounted, so that a value target is the sum of the rewards that follow."""
    players = [untrained(game, each) for each in Side]
    return play_match(Match(game, *players, seeds(count), AdvantageConfig(side, 1, 1, minibatch, **advantage_config)))


def only(played):
    (minibatch,) = played.minibatches
    return minibatch.graph, minibatch.steps


def scenes_of(graph):
    features = np.split(graph.features, graph.first[1:])
    return [features[scene].tobytes() for scene in graph.scenes]


def openings(played):
    """The steps on which the investigator's budget was still whole."""
    graph, steps = only(played)
    left = graph.summary[graph.scenes, Summary.BUDGET_LEFT]
    return Columns._make(column[(left == left.max()) & steps.acted] for column in steps)


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize("game", [RECALL, Relay.at("hard"), make_game("path")], ids=["recall", "relay", "path"])
def test_the_learner_sees_the_policy_that_played(game, side):
    minibatches = [each.on("cpu") for count in (8, 32) for each in batch(game, side, count, minibatch=20).minibatches]
    assert any((each.steps.logp < -1).any() for each in minibatches)
    for minibatch in minibatches:
        now, steps = evaluate_actions(untrained(game, side).network, minibatch), minibatch.steps
        torch.testing.assert_close(now.logp[steps.acted], steps.logp[steps.acted], atol=3e-3, rtol=0)


def test_minibatches_hold_every_step_once():
    whole, cut = (batch(RECALL, Side.INVESTIGATOR, minibatch=size).minibatches for size in (10**6, 30))
    assert len(cut) > 3
    assert [scene for each in cut for scene in scenes_of(each.graph)] == scenes_of(whole[0].graph)
    assert np.array_equal(np.concatenate([each.steps.logp for each in cut]), whole[0].steps.logp)


def test_a_match_is_a_pure_task():
    assert same_minibatches(batch(RECALL, Side.INVESTIGATOR), batch(RECALL, Side.INVESTIGATOR))


def test_the_investigators_rewards_add_up_to_its_score():
    played = batch(RECALL, Side.INVESTIGATOR)
    first, steps, scores = openings(played), played.minibatches[0].steps, np.sort(played.stats.scores)
    assert np.sort(first.value_targets + first.standing) == pytest.approx(scores, abs=1e-5)
    assert np.sort(steps.standing[~steps.acted]) == pytest.approx(scores, abs=1e-6)


def test_without_shaping_every_step_is_worth_the_final_score():
    played = batch(RECALL, Side.INVESTIGATOR, shaping=False)
    steps = only(played)[1]
    assert np.abs(steps.value_targets[steps.acted, None] - played.stats.scores).min(axis=1).max() < 1e-5
    assert np.ptp(steps.standing[steps.acted]) > 0.01


def test_dense_rewards_add_at_most_their_share_of_the_mean_score():
    plain, dense = (batch(RECALL, Side.INVESTIGATOR, dense=share) for share in (0, 0.25))
    extra = np.abs(openings(dense).value_targets - openings(plain).value_targets)
    assert 0.1 < extra.max() / plain.stats.scores.mean() <= 0.25 + 1e-5
    assert np.array_equal(plain.minibatches[0].graph.features, dense.minibatches[0].graph.features)


def test_the_adversary_is_judged_against_its_other_tries_on_the_same_world():
    played = batch(make_game("recall", concealments=1), Side.ADVERSARY)
    graph, steps = only(played)
    assert len(graph.first) == len(set(scenes_of(graph))) == 32 // TRIES
    tries = played.stats.scores.reshape(-1, TRIES)
    leads = [np.delete(scores, i).mean() - scores[i] for scores in tries for i in range(TRIES)]
    assert np.sort(steps.value_targets) == pytest.approx(np.sort(leads), abs=1e-6)
    assert np.ptp(leads) > 0


def test_the_shuffled_control_moves_rewards_and_answers_and_fits_no_threshold():
    plain, shuffled = (batch(RECALL, Side.INVESTIGATOR, shuffle=flag) for flag in (False, True))
    assert np.array_equal(plain.stats.scores, shuffled.stats.scores)
    assert (plain.threshold_scores is None, shuffled.threshold_scores is None) == (False, True)
    (graph, steps), (real_graph, real) = only(shuffled), only(plain)
    # Most stocks in focus are bad, and the control must not even learn that.
    assert real.answer[:, 0][real_graph.eligible[:, 0] > 0].mean() > 0.5
    assert 0 < steps.answer[:, 0][graph.eligible[:, 0] > 0].mean() < 0.25
    # A verdict names one source, and the real answers say so.
    assert real.answer[:, 2].sum(axis=1).max() == 1 < steps.answer[:, 2].sum(axis=1).max()
    assert not steps.answer[graph.eligible == 0].any()
    assert not real.answer[real_graph.eligible == 0].any()


def test_shuffled_rewards_do_not_pay_for_playing_on():
    plain, shuffled = (openings(batch(RECALL, Side.INVESTIGATOR, shuffle=flag)) for flag in (False, True))
    assert abs(plain.value_targets.mean()) > 0.01
    assert shuffled.value_targets.mean() == pytest.approx(0, abs=1e-6)


def test_a_side_that_never_moves_has_nothing_to_learn_from():
    game = make_game("recall", "easy")
    players = load_player("expert", game), untrained(game, Side.ADVERSARY)
    assert not play_match(Match(game, *players, seeds(8), AdvantageConfig(Side.ADVERSARY, 1, 1))).minibatches


def test_thresholds_are_fitted_to_the_score():
    scores = np.array([-((THRESHOLDS - 0.2) ** 2), np.zeros(len(THRESHOLDS))])
    assert fit_thresholds(scores) == pytest.approx([0.2, 0.5])


PLAIN = Rates(learning_rate=0, entropy=0, clip=0.2, epochs=1, magnet=0, magnet_updates=1, log_barrier=0, weight_decay=0)


def test_ppo_stops_pushing_an_action_past_the_clip():
    logp = torch.tensor([0.1, 0.5, 0.5, 0.1], requires_grad=True)
    zeros = torch.zeros(4)
    steps = Columns(*[zeros] * len(Columns._fields))._replace(
        acted=torch.tensor([True, True, True, False]), advantages=torch.tensor([1.0, 1, -1, 1])
    )
    losses = ppo_losses(ActionEvaluation(logp, zeros, zeros, zeros.sum()), steps, PLAIN)
    losses.total.backward()
    assert losses.clip_fraction == pytest.approx(2 / 3)
    assert logp.grad.tolist() == pytest.approx([-np.exp(0.1) / 3, 0, np.exp(0.5) / 3, 0])


def test_the_magnet_adds_the_exact_kl_of_each_part_of_the_steps_that_acted():
    own, other = torch.tensor([[0.5, 0.5], [0.9, 0.1]]).log(), torch.tensor([[0.25, 0.75], [0.1, 0.9]]).log()
    zeros = torch.zeros(2)
    steps = Columns(*[zeros] * len(Columns._fields))._replace(acted=torch.tensor([True, False]))
    now, magnet = (ActionEvaluation(zeros, zeros, zeros, zeros.sum(), [part, part]) for part in (own, other))
    losses = ppo_losses(now, steps, PLAIN._replace(magnet=3), magnet)
    assert losses.magnet_kl == pytest.approx(np.log(4 / 3))
    assert losses.total == pytest.approx(3 * np.log(4 / 3))


def test_the_log_barrier_lifts_a_dropped_action_and_passes_over_an_illegal_one():
    logits = torch.tensor([[0.0, -30.0, MASKED]], requires_grad=True)
    zeros = torch.zeros(1)
    steps = Columns(*[zeros] * len(Columns._fields))._replace(acted=torch.tensor([True]))
    now = ActionEvaluation(zeros, zeros, zeros, zeros.sum(), [logits.log_softmax(1)])
    barrier = ppo_losses(now, steps, PLAIN._replace(log_barrier=1)).total
    barrier.backward()
    assert barrier.item() == pytest.approx(30)
    assert logits.grad[0].tolist() == pytest.approx([1, -1, 0])


@pytest.mark.parametrize(("shift", "slope"), [(-20, -1), (20, 1)])
def test_a_fraction_is_pulled_back_from_either_side_even_where_the_whole_is_right(shift, slope):
    network = deepcopy(untrained(RECALL, Side.INVESTIGATOR).network)
    layout, bias = network.layout, network.entity_head.bias
    quarantined = len(layout.verbs) + len(layout.fields)
    bias[quarantined] = shift
    bias.requires_grad_()
    minibatch = batch(RECALL, Side.INVESTIGATOR).minibatches[0].on("cpu")
    assert (minibatch.steps.answer[:, 0] == 1).any()
    evaluate_actions(network, minibatch).belief_loss.backward()
    assert bias.grad[quarantined] == pytest.approx(slope, abs=1e-4)


def test_a_learner_whose_early_stops_are_refused_makes_none():
    game = make_game("mystery", "easy")
    free, refused = (batch(game, Side.INVESTIGATOR, refuse_early_stops=each).stats.means() for each in (False, True))
    assert free["early_close"] > 0.5
    assert refused["early_close"] == 0
