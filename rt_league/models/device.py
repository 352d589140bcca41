"""Settings for a process that plays or learns."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch

from rt_core.memory import keep_freed_memory

playing_device: ContextVar[str] = ContextVar("playing_device", default="cpu")
"""Where networks read observations."""


def prepare_process(threads: int) -> None:
    torch.set_num_threads(threads)
    keep_freed_memory()


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums round differently over several threads, and a network must play alike in any process."""
    if (threads := torch.get_num_threads()) > 1:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if threads > 1:
            torch.set_num_threads(threads)
