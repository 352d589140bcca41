"""Asking Ray for CPUs and GPUs. Left to itself, Ray waits for ever for what it can never have."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import ray
from ray.util import placement_group, remove_placement_group

from rt_core import InputError
from rt_league.runtime import stopping
from rt_league.runtime.ray_internals import has_autoscaler, is_infeasible
from rt_league.runtime.ray_session import on_cluster

Bundle: TypeAlias = dict[str, float]
"""What one process needs, on one node."""

PATIENCE = 20
"""Seconds of waiting that need no word."""

_held: list[Bundle] = []
"""What this process has reserved, and so would wait for in vain."""


def bundle(cpus: float, gpus: float = 0) -> Bundle:
    return {"CPU": cpus} | ({"GPU": gpus} if gpus else {})


def wants_gpus(device: str) -> bool:
    """Whether a process that Ray places is to have one. `auto` goes by the nodes that are up."""
    return device == "cuda" or (device == "auto" and ray.cluster_resources().get("GPU", 0) > 0)


def fits(bundles: Sequence[Bundle], nodes: Sequence[Bundle]) -> bool:
    """Largest first. A process without a GPU takes the CPUs that those with one have left."""
    room = [dict(node) for node in nodes]
    for each in sorted(bundles, key=lambda each: (each.get("GPU", 0), each["CPU"]), reverse=True):
        node = next((node for node in room if all(node.get(kind, 0) > x - 1e-6 for kind, x in each.items())), None)
        if node is None:
            return False
        node |= {kind: node[kind] - amount for kind, amount in each.items()}
    return True


def require(bundles: Sequence[Bundle], who: str) -> None:
    """Refuse what fits neither the nodes that are up, nor those that an autoscaler can add."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if fits([*_held, *bundles], nodes):
        return
    where = "the cluster" if on_cluster() else "Ray"
    refusal = f"{who} need {_total(bundles)} at once, and {where} has {_total(nodes)} on {len(nodes)} node(s)"
    if _held:
        refusal += f", of which this command already holds {_total(_held)}"
    if not (on_cluster() and has_autoscaler()):
        raise InputError(refusal)
    with reserve(bundles, who, refusal):
        pass


@contextmanager
def reserve(bundles: Sequence[Bundle], who: str, refusal: str = "") -> Iterator[Any]:
    """Yield a placement group, once it is whole. With a `refusal`, give up if the autoscaler does."""
    group, waited = placement_group(list(bundles)), 0
    try:
        while not group.wait(1):
            stopping.obey()
            if refusal and is_infeasible(group):
                raise InputError(f"{refusal}; its autoscaler cannot add enough")
            if (waited := waited + 1) == PATIENCE:
                logging.getLogger("recalltrace").warning(f"Waiting for {_total(bundles)} for {who}.")
        with holding(bundles):
            yield group
    finally:
        remove_placement_group(group)


@contextmanager
def holding(bundles: Sequence[Bundle]) -> Iterator[None]:
    """Count them as taken, in `require`."""
    _held.extend(bundles)
    try:
        yield
    finally:
        for each in bundles:
            _held.remove(each)


def _total(bundles: Sequence[Bundle]) -> str:
    return " and ".join(f"{sum(each.get(kind, 0) for each in bundles):g} {kind}s" for kind in ("CPU", "GPU"))
