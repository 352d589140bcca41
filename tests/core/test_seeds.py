import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rt_core import Purpose, world_seeds
from rt_core.dice import branch, draw, uniforms
from rt_core.seeds import RANGE


@given(st.integers(), st.sampled_from(Purpose))
def test_no_choice_of_seed_leaves_its_purposes_range(seed, purpose):
    assert set((world_seeds(purpose, 50, seed) // RANGE).tolist()) == {purpose}


def test_more_episodes_begin_with_the_same_worlds():
    assert np.array_equal(world_seeds(Purpose.EVALUATION, 100, 3)[:10], world_seeds(Purpose.EVALUATION, 10, 3))


def test_the_dice_are_splitmix64():
    first_output_for_seed_zero = 0xE220A8397B1DCDAF
    assert uniforms(np.zeros(1, np.uint64), 1)[0, 0] == (first_output_for_seed_zero >> 11) / 2**53


def test_neighbouring_seeds_and_keys_give_unrelated_dice():
    worlds = world_seeds(Purpose.TRAINING, 5000, 0)
    first, second = (uniforms(branch(worlds, key), 1)[:, 0] for key in (0, 1))
    assert stats.kstest(first, "uniform").pvalue > 0.01
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.05
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.05


def test_a_draw_never_picks_a_weight_of_zero():
    assert draw(np.array([[0, 1, 1, 0]] * 2), np.array([0, 1 - 2**-53])).tolist() == [1, 2]
