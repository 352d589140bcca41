import numpy as np
import pytest
import torch

from rt_core import Side, load_player, make_game
from rt_league.columns import Columns, join
from rt_league.loss import Judgement, judge, ppo_losses
from rt_league.rollout import THRESHOLDS, TRIES, Lesson, Match, fit_thresholds, play_match
from tests.networks import untrained
from tests.playing import same_arrays, seeds
from tests.relay import Relay

RECALL = make_game("recall", "hard")


def batch(game, side, count=32, **lesson):
    """Undiscounted, so that a value target is the sum of the rewards that follow."""
    players = [untrained(game, each) for each in Side]
    return play_match(game, Match(*players, seeds(count), Lesson(side, discount=1, gae_lambda=1, **lesson)))


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize("game", [RECALL, Relay.at("hard")], ids=["recall", "relay"])
def test_the_learner_sees_the_policy_that_played(game, side):
    parts = [batch(game, side, count).columns for count in (8, 32)]
    rows = sum(len(part.acted) for part in parts)
    steps = Columns._make(map(torch.from_numpy, join(parts, np.random.default_rng(0).permutation(rows))))
    now = judge(untrained(game, side).network, steps)
    assert (steps.logp[steps.acted] < -1).any()
    torch.testing.assert_close(now.logp[steps.acted], steps.logp[steps.acted], atol=1e-4, rtol=0)


def test_a_match_is_a_pure_task():
    assert same_arrays(batch(RECALL, Side.INVESTIGATOR).columns, batch(RECALL, Side.INVESTIGATOR).columns)


def test_the_investigators_rewards_add_up_to_its_score():
    played = batch(RECALL, Side.INVESTIGATOR)
    steps, scores = played.columns, played.tally.scores
    assert steps.value_targets[:32] + steps.standing[:32] == pytest.approx(scores, abs=1e-5)
    assert steps.standing[~steps.acted] == pytest.approx(scores, abs=1e-6)


def test_dense_rewards_add_at_most_their_share_of_the_mean_score():
    plain, dense = (batch(RECALL, Side.INVESTIGATOR, dense=share) for share in (0, 0.25))
    extra = np.abs(dense.columns.value_targets - plain.columns.value_targets)[:32]
    assert 0.1 < extra.max() / plain.tally.scores.mean() <= 0.25 + 1e-5
    assert np.array_equal(plain.columns.features, dense.columns.features)


def test_the_adversary_is_judged_against_its_other_tries_on_the_same_world():
    played = batch(RECALL, Side.ADVERSARY)
    openings = played.columns.features[:32].reshape(-1, TRIES, *played.columns.features.shape[1:])
    assert (openings == openings[:, :1]).all()
    scores = played.tally.scores
    assert played.columns.value_targets[0] == pytest.approx(scores[1:TRIES].mean() - scores[0], abs=1e-6)
    assert len(set(scores[:TRIES])) > 1


def test_the_shuffled_control_moves_rewards_and_answers_and_nothing_else():
    plain, shuffled = (batch(RECALL, Side.INVESTIGATOR, shuffle=flag).columns for flag in (False, True))
    moved = [name for name, a, b in zip(Columns._fields, plain, shuffled, strict=True) if not np.array_equal(a, b)]
    assert (
        {"advantages", "value_targets", "answer"} <= set(moved) <= {"advantages", "value_targets", "answer", "standing"}
    )
    assert shuffled.answer.sum(dtype=float) == pytest.approx(plain.answer.sum(dtype=float))


def test_shuffled_rewards_do_not_pay_for_playing_on():
    plain, shuffled = (batch(RECALL, Side.INVESTIGATOR, shuffle=flag).columns for flag in (False, True))
    assert plain.value_targets[:32].mean() > 0.02
    assert shuffled.value_targets[:32].mean() == pytest.approx(0, abs=1e-6)


def test_a_side_that_never_moves_has_no_columns():
    game = make_game("recall", "easy")
    match = Match(load_player("expert", game), untrained(game, Side.ADVERSARY), seeds(8), Lesson(Side.ADVERSARY, 1, 1))
    assert play_match(game, match).columns is None


def test_thresholds_are_fitted_to_the_score():
    scores = np.array([-((THRESHOLDS - 0.2) ** 2), np.zeros(len(THRESHOLDS))])
    assert fit_thresholds(scores) == pytest.approx([0.2, 0.5])


def test_ppo_stops_pushing_an_action_past_the_clip():
    logp = torch.tensor([0.1, 0.5, 0.5, 0.1], requires_grad=True)
    zeros = torch.zeros(4)
    steps = Columns(*[zeros] * len(Columns._fields))._replace(
        acted=torch.tensor([True, True, True, False]), advantages=torch.tensor([1.0, 1, -1, 1])
    )
    ppo_losses(Judgement(logp, zeros, zeros, zeros.sum()), steps, clip=0.2, entropy_bonus=0).total.backward()
    assert logp.grad.tolist() == pytest.approx([-np.exp(0.1) / 3, 0, np.exp(0.5) / 3, 0])
