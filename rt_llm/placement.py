"""Where a language model's trainers and servers run: on this machine, or wherever Ray has room."""

import torch

from rt_league.config.llm import LlmConfig
from rt_league.config.run_kind import Kind
from rt_league.runtime.placement import Bundle, bundle, wants_gpus
from rt_league.runtime.ray_session import on_cluster
from rt_llm.model.base_model import on_gpu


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
    return [bundle(1, settings.gpus * placed_on_gpu(settings))] * settings.replicas


def bundles(settings: LlmConfig, kind: Kind) -> list[Bundle]:
    """All that a run asks of Ray."""
    return trainers(settings) + ([] if kind is Kind.SFT else servers(settings))
