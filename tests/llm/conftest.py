import pytest

from rt_league.config.run_kind import Kind
from tests.language import train


@pytest.fixture(scope="session")
def sft(tmp_path_factory):
    """`llm-smoke` after SFT."""
    return train(tmp_path_factory.mktemp("llm") / "sft run", Kind.SFT)


@pytest.fixture(scope="session")
def both(tmp_path_factory):
    """The same, for a solver and a generator at once."""
    return train(tmp_path_factory.mktemp("llm") / "both", Kind.SFT, llm_role="both", sft_epochs=1)


@pytest.fixture(scope="session")
def tiny(sft):
    """The folder of its base."""
    return str(sft.folder / "base")
