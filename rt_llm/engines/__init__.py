"""Three engines behind one interface: `vllm`, `transformers`, and any OpenAI-compatible API."""

from typing import TYPE_CHECKING

from rt_league.runtime.job import job_address
from rt_llm.engines.base import Chat, Engine, EngineError, SamplingPolicy

if TYPE_CHECKING:
    from rt_llm.model.base_model import Base

__all__ = ["Chat", "Engine", "EngineError", "SamplingPolicy", "open_engine", "require_engine"]


def require_engine(base: "Base") -> None:
    """On a cluster, vLLM and its GPUs are other nodes' to have."""
    from rt_league.runtime.ray_session import on_cluster
    from rt_llm.engines.vllm_server import find_vllm
    from rt_llm.model.base_model import on_gpu

    if base.settings.engine != "vllm":
        on_gpu(base.settings)
    elif not (base.settings.url or on_cluster() or job_address()):
        on_gpu(base.settings)
        find_vllm()


def open_engine(base: "Base", rank: int) -> Engine:
    """`rank` is that of the adapters that will be swapped in, or 0."""
    if base.settings.engine == "vllm":
        from rt_llm.engines.vllm import VllmEngine

        return VllmEngine(base, rank)
    from rt_llm.engines.hf import LocalEngine

    return LocalEngine(base)
