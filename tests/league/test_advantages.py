"""Rewards, advantages and PPO's diagnostics, against values worked by hand."""

from itertools import combinations

import numpy as np
import pytest

from rt_league.rollout.advantages import best_of, explained_variance, gae, leave_one_out, shaped_rewards

# The first episode moves three times. The second sits out the middle step, and the third ends after one.
ACTED = np.array([[True, True, True], [True, False, False], [True, True, False]])
REWARDS = np.array([[1.0, 1, 2], [0, 0, 0], [2, -1, 0]])
VALUES = np.array([[0.5, 0, 0.5], [1, 9, 9], [0.4, 2, 9]])


def test_gae_at_the_default_discount_and_lambda():
    """The first episode's TD errors are 1 + 0.9 - 0.5, 0.36 - 1 and 2 - 0.4. Each step weighs the next by 0.45."""
    first = [1.4 + 0.45 * (-0.64 + 0.45 * 1.6), -0.64 + 0.45 * 1.6, 1.6]
    second = [2.8 + 0.45 * -3, 0, -3]
    assert pytest.approx(np.array([first, second, [1.5, 0, 0]])) == gae(REWARDS, VALUES, ACTED, 0.9, 0.5).T


@pytest.mark.parametrize(
    ("discount", "gae_lambda", "expected"),
    [
        (0.5, 0, [1, -0.8, 1.6]),  # the TD errors
        (0.5, 1, [1, 0, 1.6]),  # the discounted returns 1.5, 1 and 2, less the values
        (0, 0.5, [0.5, -1, 1.6]),  # the rewards less the values
    ],
)
def test_gae_at_its_limits(discount, gae_lambda, expected):
    assert gae(REWARDS, VALUES, ACTED, discount, gae_lambda)[:, 0] == pytest.approx(expected)


def test_a_shaped_reward_is_the_change_in_potential_up_to_the_final_reward():
    potentials = np.array([[0.1, 0.2, 0.3], [0.4, 9, 9], [0.3, 0.6, 9]])
    rewards = shaped_rewards(potentials, np.array([1, 0.5, 0]), ACTED)
    assert pytest.approx(np.array([[0.3, -0.1, 0.7], [0.4, 0, -0.1], [-0.3, 0, 0]])) == rewards.T


def test_the_leave_one_out_baseline_is_the_mean_of_the_other_tries():
    assert leave_one_out(np.array([[1, 0, 0.5], [2, 2, 2]])).tolist() == [[0.75, -0.75, 0], [0, 0, 0]]


@pytest.mark.parametrize(("values", "expected"), [([0, 2], 1), ([0.5, 1.5], 0.75), ([7, 7], 0), ([2, 0], -3)])
def test_explained_variance(values, expected):
    assert explained_variance(np.array(values), np.array([0, 2])) == expected


def test_best_of_k_pays_each_try_what_it_adds_to_the_best_of_the_others():
    rewards = np.array([0.2, 0.9, 0.2, 0.5, 0.0])
    added = [
        np.mean([max(own - max(others), 0) for others in combinations(np.delete(rewards, i), 2)])
        for i, own in enumerate(rewards)
    ]
    assert best_of(rewards[None], 3)[0] == pytest.approx(added - np.mean(added))
