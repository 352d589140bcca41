"""Settings for a process that plays or learns."""

import torch

from rt_core.memory import keep_freed_memory


def prepare_process(threads: int) -> None:
    torch.set_num_threads(threads)
    keep_freed_memory()
