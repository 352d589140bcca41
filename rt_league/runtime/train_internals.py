"""Uses of private names of Ray Train's and RLlib's. They stand apart from `ray_internals`, as they import torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from ray.train._internal.worker_group import WorkerGroup as RllibWorkerGroup
from ray.train.torch.config import TorchConfig, _set_torch_distributed_env_vars
from ray.train.torch.config import _TorchBackend as TorchBackend

__all__ = ["TorchBackend", "rllib_device", "rllib_process_group", "set_rank_variables"]


def set_rank_variables(worker_group: Any) -> None:
    """RANK and the like, which accelerate reads. RLlib's workers have no context to give them yet, and need none."""
    if not isinstance(worker_group, RllibWorkerGroup):
        worker_group.execute(_set_torch_distributed_env_vars)


@contextmanager
def rllib_process_group(config: TorchConfig) -> Iterator[None]:
    """RLlib has no setting for how its learners meet."""
    with patch("ray.rllib.core.learner.learner_group._get_backend_config", lambda learner_class: config):
        yield


@contextmanager
def rllib_device() -> Iterator[None]:
    """A learner's GPU is the first that it sees. RLlib would ask Ray, and so start one that listens everywhere."""

    def device(config: object, gpus: float) -> torch.device:
        return torch.device("cuda:0" if gpus else "cpu")

    with patch("ray.rllib.core.learner.torch.torch_learner.get_device", device):
        yield
