"""Three engines behind one interface: `vllm`, `transformers`, and any OpenAI-compatible API."""

from typing import TYPE_CHECKING

from rt_llm.engines.engine import Engine, EngineError

if TYPE_CHECKING:
    from rt_llm.base import Base

__all__ = ["Engine", "EngineError", "open_engine", "require_engine"]


def require_engine(base: "Base") -> None:
    if base.settings.engine == "vllm" and not base.settings.url:
        from rt_llm.engines.server import find_vllm

        find_vllm()


def open_engine(base: "Base", rank: int) -> Engine:
    """`rank` is that of the adapters that will be swapped in, or 0."""
    if base.settings.engine == "vllm":
        from rt_llm.engines.vllm import VllmEngine

        return VllmEngine(base, rank)
    from rt_llm.engines.local import LocalEngine

    return LocalEngine(base)
