"""Torch process groups that stay on loopback when all their workers share a node.

Ray Train's own meet at a TCP store, which listens on every interface and asks for no password.
"""

import os
import uuid
from datetime import timedelta
from pathlib import Path
from typing import Any

import ray
from ray.train.torch import TorchConfig
from torch import distributed

from rt_league.runtime.sockets import LOOPBACK_COLLECTIVES
from rt_league.runtime.train_internals import TorchBackend


class LoopbackBackend(TorchBackend):
    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        if len(set(worker_group.execute(_node))) > 1:
            super().on_start(worker_group, backend_config)
            return
        backend = "nccl" if worker_group.get_resources_per_worker().get("GPU") else "gloo"
        group = f"process-group-{uuid.uuid4().hex}", len(worker_group), backend, backend_config.timeout_s
        ray.get([worker_group.execute_single_async(rank, _join, rank, *group) for rank in range(len(worker_group))])


class LoopbackTorchConfig(TorchConfig):
    @property
    def backend_cls(self) -> type[LoopbackBackend]:
        return LoopbackBackend


class LearnerBackend(LoopbackBackend):
    share_cuda_visible_devices = False  # as in RLlib's own: a learner sees its GPU alone


class LearnerTorchConfig(TorchConfig):
    @property
    def backend_cls(self) -> type[LoopbackBackend]:
        return LearnerBackend


def _node() -> str:
    return ray.get_runtime_context().get_node_id()


def _join(rank: int, name: str, size: int, backend: str, timeout: int) -> None:
    os.environ.update(LOOPBACK_COLLECTIVES)
    os.environ.setdefault("TORCH_NCCL_ASYNC_ERROR_HANDLING", "1")  # a collective with a dead worker fails
    path = Path(ray.get_runtime_context().get_temp_dir(), name)
    store = distributed.FileStore(str(path), size)  # type: ignore[attr-defined]
    distributed.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=timedelta(seconds=timeout))
