"""The `vllm` engine. It sends and receives token ids, to servers that it starts or to one at a URL."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from weakref import WeakKeyDictionary

from rt_core import InputError, Message
from rt_llm.engines.base import Chat, Engine, EngineError, Reply, Requests, grammar_of, prompt, read_reply
from rt_llm.engines.vllm_client import Choice, ServedModel
from rt_llm.engines.vllm_lora import load_adapter
from rt_llm.engines.vllm_replicas import CONSTRAINING, LOADED, Replica, open_replicas
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter

UNFILTERED = {"top_p": 1.0, "top_k": 0, "min_p": 0.0, "repetition_penalty": 1.0}
"""A server may default to a model's own filters, which would change the distribution that the trainer assumes."""

log = logging.getLogger("recalltrace")


class VllmEngine(Engine):
    """`rank` is that of the adapters to come, or 0 if none will."""

    def __init__(self, base: Base, rank: int) -> None:
        self._base, self._settings = base, base.settings
        self._failed: set[Replica] = set()
        with ExitStack() as stack:
            self._replicas = stack.enter_context(open_replicas(base, rank))
            self._connect()
            self._model = self._served_base()
            self._open = stack.pop_all()

    def ask(self, chat: Chat) -> None:
        """A conversation stays with one replica, which has its prefix cached."""
        if chat.policy.adapter:
            self._load(chat.policy.adapter)
        if chat not in self._homes:
            busy = [home for each, home in self._homes.items() if each.ending is None]
            self._homes[chat] = min(range(len(self._replicas)), key=busy.count)
        replica, room = self._replicas[self._homes[chat]], prompt(self._base, chat)
        self._requests.start(partial(self._complete, replica, room, grammar_of(self._base, chat)), chat)

    def replies(self) -> list[Reply]:
        return self._requests.finished()

    def revive(self) -> bool:
        if self._settings.url:
            return False
        log.warning("vLLM failed. It is being restarted, and its episodes will be played again.")
        self._requests.abandon()
        self._connect()
        return True

    def close(self) -> None:
        if self._settings.url:
            with suppress(EngineError, InputError):
                for name in list(self._loaded):
                    self._unload(name)
        self._requests.abandon()
        self._open.close()

    def _connect(self) -> None:
        """A server that failed a request is restarted even if it says that it is well: it may hang."""
        for replica in self._replicas:
            replica.start(replica in self._failed)
            if self._settings.gpus < 1:  # as it starts, each counts its card's whole fall in free memory as its own
                replica.wait()
        for replica in self._replicas:
            replica.wait()
        self._requests = Requests(self._settings.concurrency)
        self._loaded: list[str] = []
        self._failed = set()
        self._homes: WeakKeyDictionary[Chat, int] = WeakKeyDictionary()

    def _served_base(self) -> str:
        """The name under which the servers know the base."""
        models: list[ServedModel] = [each for each in self._replicas[0].call("models") if not each.parent]
        for model in models:
            if self._base.name in (model.id, model.root):
                if (most := model.max_model_len or 0) < self._base.context:
                    raise InputError(f"the server's context is {most} tokens; set llm.context to at most that")
                return model.id
        served = ", ".join(repr(model.id) for model in models) or "no model"
        raise InputError(f"{self._settings.url} serves {served:.400}, and not {self._base.name}")

    def _load(self, adapter: Adapter) -> None:
        """It takes the place of those that have been unused for longest."""
        if adapter.name in self._loaded:
            self._loaded.remove(adapter.name)
        else:
            busy = {each.policy.adapter.name for each in self._requests.waiting() if each.policy.adapter}
            for name in self._loaded[: 1 - LOADED]:
                if name not in busy:
                    self._unload(name)
            for replica in self._replicas:
                with self._watching(replica):
                    load_adapter(replica, self._base, self._model, adapter)
        self._loaded.append(adapter.name)

    def _unload(self, name: str) -> None:
        self._loaded.remove(name)
        for replica in self._replicas:
            with self._watching(replica):
                replica.call("unload", name)

    def _complete(self, replica: Replica, room: int, grammar: str | None, chat: Chat) -> Message | None:
        if room <= 0:
            return None
        adapter = chat.policy.adapter
        request = UNFILTERED | {
            "model": adapter.name if adapter else self._model,
            "prompt": chat.trajectory.ids,
            "max_tokens": room,
            "temperature": chat.settings.temperature,
            "seed": chat.next_seed,
            "stop_token_ids": sorted(self._base.format.stops),
            "logprobs": 0,
            "return_token_ids": True,
        }
        with self._watching(replica):
            choice: Choice = replica.call(
                "complete", request | ({"structured_outputs": {"grammar": grammar}} if grammar else {})
            )
        if not grammar:
            chat.trajectory.add_sampled(choice.token_ids, choice.logprobs.token_logprobs)
        elif not self._base.grammars.begin(grammar).replay(
            chat.trajectory, choice.token_ids, choice.logprobs.token_logprobs
        ):
            raise InputError(
                f"vLLM did not keep to the masks of llm.constrained. Start it with {' and '.join(CONSTRAINING)}"
            )
        return read_reply(self._base, chat, choice.token_ids)

    @contextmanager
    def _watching(self, replica: Replica) -> Iterator[None]:
        failed = self._failed  # a request that was abandoned at a restart must not mark the new server
        try:
            yield
        except EngineError:
            failed.add(replica)
            raise
