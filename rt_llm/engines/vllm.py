"""The `vllm` engine. It keeps servers up, those that it starts or one at a URL, with the adapters that are in play."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack, suppress

from rt_core import InputError
from rt_llm.engines.base import Chat, Engine, EngineError, Reply
from rt_llm.engines.vllm_client import ServedModel
from rt_llm.engines.vllm_lora import load_adapter
from rt_llm.engines.vllm_replicas import LOADED, Replica, open_replicas
from rt_llm.engines.vllm_sampler import VllmSampler
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter

log = logging.getLogger("recalltrace")


class VllmEngine(Engine):
    """`rank` is that of the adapters to come, or 0 if none will."""

    def __init__(self, base: Base, rank: int) -> None:
        self.base, self._settings = base, base.settings
        with ExitStack() as stack:
            self.replicas = stack.enter_context(open_replicas(base, rank))
            self._connect(failed=set())
            self._open = stack.pop_all()

    def ask(self, chat: Chat) -> None:
        self._sampler.ask(chat, self.serve(chat.policy.adapter))

    def replies(self) -> list[Reply]:
        return self._sampler.replies()

    def serve(self, adapter: Adapter | None) -> str:
        """Load it, in place of those that have been unused for longest, and give the servers' name for it."""
        if adapter is None:
            return self._model
        if adapter.name in self._loaded:
            self._loaded.remove(adapter.name)
        else:
            busy = {each.policy.adapter.name for each in self._sampler.waiting() if each.policy.adapter}
            for name in self._loaded[: 1 - LOADED]:
                if name not in busy:
                    self._unload(name)
            for replica in self.replicas:
                with self._sampler.watching(replica):
                    load_adapter(replica, self.base, self._model, adapter)
        self._loaded.append(adapter.name)
        return adapter.name

    def blame(self, numbers: Iterable[int]) -> None:
        """These replicas failed another process's requests."""
        self._sampler.failed.update(self.replicas[number] for number in numbers)

    def revive(self) -> bool:
        if self._settings.url:
            return False
        log.warning("vLLM failed. It is being restarted, and its episodes will be played again.")
        self._sampler.close()
        self._connect(self._sampler.failed.copy())
        return True

    def close(self) -> None:
        if self._settings.url:
            with suppress(EngineError, InputError):
                for name in list(self._loaded):
                    self._unload(name)
        self._sampler.close()
        self._open.close()

    def _connect(self, failed: set[Replica]) -> None:
        """A server that failed a request is restarted even if it says that it is well: it may hang."""
        for replica in self.replicas:
            replica.start(replica in failed)
            if self._settings.gpus < 1:  # as it starts, each counts its card's whole fall in free memory as its own
                replica.wait()
        for replica in self.replicas:
            replica.wait()
        self._model = self._served_base()
        self._sampler = VllmSampler(self.base, self.replicas, self._model, self._settings.concurrency)
        self._loaded: list[str] = []

    def _served_base(self) -> str:
        """The name under which the servers know the base."""
        models: list[ServedModel] = [each for each in self.replicas[0].call("models") if not each.parent]
        for model in models:
            if self.base.name in (model.id, model.root):
                if (most := model.max_model_len or 0) < self.base.context:
                    raise InputError(f"the server's context is {most} tokens; set llm.context to at most that")
                return model.id
        served = ", ".join(repr(model.id) for model in models) or "no model"
        raise InputError(f"{self._settings.url} serves {served:.400}, and not {self.base.name}")

    def _unload(self, name: str) -> None:
        self._loaded.remove(name)
        for replica in self.replicas:
            with self._sampler.watching(replica):
                replica.call("unload", name)
