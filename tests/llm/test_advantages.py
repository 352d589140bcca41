import pytest

from rt_llm.trainer.advantages import Step, group_advantages, turn_advantages


def steps(*states):
    return [Step(state.rstrip("!"), not state.endswith("!")) for state in states]


def test_an_advantage_is_the_reward_less_the_mean_of_its_group_and_is_not_scaled():
    assert group_advantages([1, 0, 0, 0]) == [0.75, -0.25, -0.25, -0.25]


def test_equal_rewards_have_no_advantage_though_their_mean_is_rounded():
    assert group_advantages([0.1] * 3) == [0, 0, 0]
    assert group_advantages([0.1 + 0.2, 0.3]) == [0, 0]


def test_a_turn_is_also_compared_with_the_episodes_that_reached_its_state():
    episodes = [steps("start", "left"), steps("start", "left"), steps("start", "right"), steps("start", "far")]
    assert turn_advantages([1, 0, 1, 1], episodes, 0) == [[0.5, 0.75], [-1.5, -1.25], [0.5, 0.25], [0.5, 0.25]]


def test_an_episode_counts_once_in_a_state_however_often_it_is_there():
    assert turn_advantages([1, 0], [steps("start", "start", "start"), steps("start")], 0) == [[1, 1, 1], [-1]]


def test_an_invalid_call_pays_for_itself_and_takes_no_credit_for_a_good_episode():
    good, bad = turn_advantages([1, 0], [steps("start!", "start"), steps("start!", "start")], 0.1)
    assert good == pytest.approx([-0.1, 1])
    assert bad == pytest.approx([-1.1, -1])
