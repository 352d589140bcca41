"""Language models as players: engines, episodes, demonstrations, SFT and GRPO."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rt_llm.libraries import prepare_libraries

prepare_libraries()

if TYPE_CHECKING:
    from rt_llm.data import write_data
    from rt_llm.hub import push
    from rt_llm.training import resume, train_grpo, train_sft

__all__ = ["push", "resume", "train_grpo", "train_sft", "write_data"]

_HOMES = {"push": "hub", "resume": "training", "train_grpo": "training", "train_sft": "training", "write_data": "data"}


def __getattr__(name: str) -> Any:
    """TRL takes seconds to import, and a player does without it."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
