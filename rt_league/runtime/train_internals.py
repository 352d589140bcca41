"""Uses of private names of Ray Train's and RLlib's. They stand apart from `ray_internals`, as they import torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import torch
from ray.train.torch.config import TorchConfig
from ray.train.torch.config import _TorchBackend as TorchBackend

__all__ = ["TorchBackend", "rllib_device", "rllib_process_group"]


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
