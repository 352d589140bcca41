from pathlib import Path

import pytest

from tests.tiers import QUICK, SLOW


@pytest.mark.parametrize("entry", QUICK + SLOW)
def test_an_entry_of_the_tiers_names_a_test_that_exists(entry):
    """Otherwise a rename would move a test to the other tier unseen."""
    name, _, test = entry.partition("::")
    path = Path(__file__).parent / name
    assert path.exists()
    assert not test or f"def {test}" in path.read_text()
