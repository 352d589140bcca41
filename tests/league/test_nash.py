import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.special import entr

from rt_league.population.elo import ratings
from rt_league.population.meta_solver import maximin, solve

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=8)
TABLES = arrays(float, SHAPES, elements=st.floats(0, 1, width=16)) | arrays(float, SHAPES, elements=st.integers(0, 1))


def antisymmetric(size, wins):
    """A symmetric zero-sum game, from what each winner takes from each loser."""
    payoff = np.zeros((size, size))
    for (winner, loser), stake in wins.items():
        payoff[winner, loser], payoff[loser, winner] = stake, -stake
    return payoff


ROCK, PAPER, SCISSORS, FOURTH = range(4)
CYCLE = {(PAPER, ROCK): 1, (SCISSORS, PAPER): 1, (ROCK, SCISSORS): 1}
TEXTBOOK = {
    "rock, paper, scissors": (CYCLE, [1 / 3] * 3, [0] * 3),
    # Each move's weight is in proportion to the stake between the other two.
    "unequal stakes": (
        {(PAPER, ROCK): 25, (SCISSORS, PAPER): 5, (ROCK, SCISSORS): 50},
        [5 / 80, 50 / 80, 25 / 80],
        [0] * 3,
    ),
    "a fourth move that always draws": (CYCLE, [1 / 4] * 4, [0] * 4),
    "a second pair of scissors": (
        CYCLE | {(FOURTH, PAPER): 1, (ROCK, FOURTH): 1},
        [1 / 3, 1 / 3, 1 / 6, 1 / 6],
        [0] * 4,
    ),
    "a strict ranking": ({(1, 0): 1, (2, 0): 1, (2, 1): 1}, [0, 0, 1], [-1, -1, 0]),
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_textbook_game_has_its_known_mixture_and_nash_averages(name):
    wins, mixture, averages = TEXTBOOK[name]
    payoff = antisymmetric(len(mixture), wins)
    rows, columns, value = solve(payoff)
    assert rows == pytest.approx(mixture, abs=1e-6)
    assert columns == pytest.approx(mixture, abs=1e-6)
    assert value == pytest.approx(0, abs=1e-6)
    assert payoff @ columns == pytest.approx(averages, abs=1e-6)


def test_of_many_equilibria_it_takes_the_one_of_greatest_entropy():
    # The optima are (a, a, 1 - 2a) with a <= 0.2: the third column stops the way to the even mixture.
    payoff = np.array([[1, 0, 0.2], [0, 1, 0.2], [0.5, 0.5, 0.7]])
    assert solve(payoff).rows == pytest.approx([0.2, 0.2, 0.6], abs=1e-6)
    assert solve(payoff[:, :2]).rows == pytest.approx([1 / 3] * 3, abs=1e-6)


def test_investigators_maximise_and_adversaries_minimise():
    rows, columns, value = solve(np.array([[0.9, 0.2], [0.8, 0.6], [0.1, 0.1]]))
    assert (rows.tolist(), columns.tolist(), value) == ([0, 1, 0], [0, 1], 0.6)


@settings(max_examples=200)
@given(TABLES)
def test_neither_side_gains_by_leaving_its_mixture(payoff):
    rows, columns, value = solve(payoff)
    assert [(rows @ payoff).min(), (payoff @ columns).max()] == pytest.approx([value] * 2, abs=1e-5)


def test_that_holds_on_large_tables_full_of_ties():
    rng = np.random.default_rng(0)
    for _ in range(30):
        payoff = 1.0 * (rng.random((33, rng.integers(5, 30))) < 0.5)
        rows, columns, value = solve(payoff)
        assert [(rows @ payoff).min(), (payoff @ columns).max()] == pytest.approx([value] * 2, abs=1e-5)
        distinct = np.unique(payoff, axis=0)
        assert entr(solve(distinct).rows).sum() >= entr(maximin(distinct)).sum() - 1e-6


@given(TABLES, st.integers(0, 7), st.integers(1, 3))
def test_clones_move_neither_the_nash_averages_nor_elo(payoff, row, copies):
    cloned = np.r_[payoff, payoff[[row % len(payoff)] * copies]]
    before, after = solve(payoff), solve(cloned)
    assert after.columns == pytest.approx(before.columns)
    assert after.rows @ cloned == pytest.approx(before.rows @ payoff)
    assert ratings(cloned)[0][: len(payoff)] == pytest.approx(ratings(payoff)[0])


def test_elo_recovers_the_ratings_that_made_a_table():
    investigators, adversaries = np.array([-100, 50, 400]), np.array([0, 200])
    fitted = ratings(1 / (1 + 10 ** ((adversaries - investigators[:, None]) / 400)))
    assert [*fitted[0], *fitted[1]] == pytest.approx([*investigators, *adversaries], abs=0.1)
