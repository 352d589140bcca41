import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rt_league.nash import solve


def test_a_biased_cycle_has_its_textbook_mixture():
    rows, columns, value = solve(np.array([[0, -25, 50], [25, 0, -5], [-50, 5, 0]]))
    assert rows == pytest.approx([1 / 16, 10 / 16, 5 / 16])
    assert columns == pytest.approx(rows)
    assert value == pytest.approx(0)


def test_investigators_maximise_and_adversaries_minimise():
    rows, columns, value = solve(np.array([[0.9, 0.2], [0.8, 0.6], [0.1, 0.1]]))
    assert (rows.tolist(), columns.tolist(), value) == ([0, 1, 0], [0, 1], 0.6)


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=8), elements=st.floats(0, 1, width=16)))
def test_neither_side_gains_by_leaving_its_mixture(payoff):
    rows, columns, value = solve(payoff)
    assert (rows @ payoff).min() == pytest.approx(value, abs=1e-6)
    assert (payoff @ columns).max() == pytest.approx(value, abs=1e-6)
