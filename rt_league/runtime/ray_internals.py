"""Uses of Ray's private names, each for something that its public API lacks. Ray's minor version is pinned."""

import logging
import sys
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray._private import ray_constants, services
from ray.autoscaler.v2.utils import is_autoscaler_v2
from ray.core.generated import autoscaler_pb2
from ray.experimental.internal_kv import internal_kv_get_gcs_client


def init_on_loopback(scratch: Path, **options: Any) -> None:
    """Start a Ray that listens on 127.0.0.1 alone, keeps its files in `scratch`, and has a process group of its own.

    A SIGTERM to our group, as from `timeout`, would otherwise end Ray, and Ray would end us before the checkpoint.
    Only Linux ends Ray with us when it has left the group.
    """
    launcher: Any = services
    before = ray_constants.ENABLE_RAY_CLUSTER, launcher.ConsolePopen
    ray_constants.ENABLE_RAY_CLUSTER = False  # its environment variable was read at import
    launcher.ConsolePopen = partial(launcher.ConsolePopen, process_group=0 if sys.platform == "linux" else None)
    try:
        ray.init("local", _temp_dir=str(scratch), _node_ip_address="127.0.0.1", **options)
    finally:
        ray_constants.ENABLE_RAY_CLUSTER, launcher.ConsolePopen = before


def has_autoscaler() -> bool:
    """One that can say what it will never provide."""
    return is_autoscaler_v2()


def is_infeasible(placement_group: Any) -> bool:
    """Whether the autoscaler has given up on it. Ray itself would leave it pending for ever."""
    messages: Any = autoscaler_pb2
    status = messages.GetClusterStatusReply.FromString(internal_kv_get_gcs_client().get_cluster_status())
    requests = status.autoscaling_state.infeasible_gang_resource_requests
    return any(placement_group.id.hex() in request.details for request in requests)


def quieten_rllib() -> None:
    """We report a learner's death once, and building any RLModule warns of a deprecated call inside RLlib itself."""
    for name in ("ray.rllib.utils.actor_manager", "ray.train._internal.backend_executor"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    logging.getLogger("ray._common.deprecation").addFilter(lambda record: "RLModuleConfig" not in record.getMessage())
