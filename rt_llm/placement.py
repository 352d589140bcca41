"""Where a language model's trainers and servers run: on this machine, or wherever a cluster has room."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rt_core import InputError
from rt_league.config.llm import LlmConfig
from rt_league.config.run_kind import Kind
from rt_league.runtime.placement import Bundle, bundle, wants_gpus
from rt_league.runtime.ray_session import on_cluster
from rt_llm.model.base_model import on_gpu

_taken: list[tuple[int, float]] = []
"""Each GPU of this machine that a server of ours is using, with the server's share of it."""


def placed_on_gpu(settings: LlmConfig) -> bool:
    """Of a process that Ray places. A cluster's head node, where the driver runs, seldom has a GPU of its own."""
    return wants_gpus(settings.device) if on_cluster() else on_gpu(settings)


def trainers(settings: LlmConfig) -> list[Bundle]:
    """None, if the driver trains. A trainer that is to have a GPU leaves a head node that has none."""
    gpu = placed_on_gpu(settings)
    return [bundle(1, gpu * 1)] * (settings.workers or int(gpu and not torch.cuda.is_available()))


def servers(settings: LlmConfig) -> list[Bundle]:
    if settings.engine != "vllm" or settings.url:
        return []
    return [bundle(1, settings.gpus * placed_on_gpu(settings))] * replica_count(settings)


def actor_count(settings: LlmConfig, kind: Kind) -> int:
    return settings.actors if settings.engine == "vllm" and kind is not Kind.SFT else 0


def bundles(settings: LlmConfig, kind: Kind) -> list[Bundle]:
    """All that a run needs beside its driver. It goes on with one actor if there is no room for more."""
    actor = [bundle(1)] * bool(actor_count(settings, kind))
    return trainers(settings) + ([] if kind is Kind.SFT else servers(settings)) + actor


def replica_count(settings: LlmConfig) -> int:
    """`auto` fills the GPUs of this machine that the trainer leaves. A cluster's may be meant for others."""
    if settings.replicas != "auto":
        return settings.replicas
    if on_cluster() or not on_gpu(settings):
        return 1
    left = torch.cuda.device_count() - max(settings.workers, 1)
    return max(left // max(int(settings.gpus), 1), 1)


@contextmanager
def local_gpus(settings: LlmConfig) -> Iterator[list[list[str]]]:
    """Each replica's CUDA_VISIBLE_DEVICES on this machine.

    Trainers have the first GPUs, so servers take the last that have room. Once none has, as when a second model
    plays, they share the least used.
    """
    count = replica_count(settings)
    if not on_gpu(settings):
        yield [[]] * count
        return
    found = torch.cuda.device_count()
    if (needed := settings.workers + count * settings.gpus) > found:
        raise InputError(f"llm.workers, llm.replicas and llm.gpus ask for {needed:g} GPUs, and torch finds {found}")
    share, width = min(settings.gpus, 1), max(int(settings.gpus), 1)

    def excess(gpu: int) -> float:
        return max(round(sum(used for number, used in _taken if number == gpu) + share - 1, 6), 0)

    places = []
    for _ in range(count):
        places.append(sorted(range(settings.workers, found), key=lambda gpu: (excess(gpu), -gpu))[:width])
        _taken.extend((gpu, share) for gpu in places[-1])
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = visible.split(",") if visible else list(map(str, range(found)))
    try:
        yield [[names[gpu].strip() for gpu in sorted(place)] for place in places]
    finally:
        for place in places:
            for gpu in place:
                _taken.remove((gpu, share))
