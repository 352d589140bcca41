"""Sampling from vLLM servers that are already up. It sends and receives token ids."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from weakref import WeakKeyDictionary

from rt_core import InputError, Message
from rt_llm.engines.base import Chat, Engine, EngineError, Reply, Requests, grammar_of, prompt, read_reply
from rt_llm.engines.vllm_client import Choice
from rt_llm.engines.vllm_replicas import CONSTRAINING, Replica
from rt_llm.model.base_model import Base

UNFILTERED = {"top_p": 1.0, "top_k": 0, "min_p": 0.0, "repetition_penalty": 1.0}
"""A server may default to a model's own filters, which would change the distribution that the trainer assumes."""


class VllmSampler(Engine):
    """It starts no server and loads no adapter, so several can share the same replicas."""

    def __init__(self, base: Base, replicas: Sequence[Replica], model: str, concurrency: int) -> None:
        """`model` is the servers' name for what `ask` samples from."""
        self._base, self._replicas, self._model = base, replicas, model
        self._requests = Requests(concurrency)
        self._homes: WeakKeyDictionary[Chat, int] = WeakKeyDictionary()
        self.failed: set[Replica] = set()

    def ask(self, chat: Chat, model: str | None = None) -> None:
        """A conversation stays with one replica, which has its prefix cached."""
        if chat not in self._homes:
            busy = [home for each, home in self._homes.items() if each.ending is None]
            self._homes[chat] = min(range(len(self._replicas)), key=busy.count)
        replica, room = self._replicas[self._homes[chat]], prompt(self._base, chat)
        grammar = grammar_of(self._base, chat)
        self._requests.start(partial(self._complete, replica, model or self._model, room, grammar), chat)

    def replies(self) -> list[Reply]:
        return self._requests.finished()

    def waiting(self) -> list[Chat]:
        return self._requests.waiting()

    def close(self) -> None:
        self._requests.abandon()

    @contextmanager
    def watching(self, replica: Replica) -> Iterator[None]:
        try:
            yield
        except EngineError:
            self.failed.add(replica)
            raise

    def _complete(self, replica: Replica, model: str, room: int, grammar: str | None, chat: Chat) -> Message | None:
        if room <= 0:
            return None
        request = UNFILTERED | {
            "model": model,
            "prompt": chat.trajectory.ids,
            "max_tokens": room,
            "temperature": chat.settings.temperature,
            "seed": chat.next_seed,
            "stop_token_ids": sorted(self._base.format.stops),
            "logprobs": 0,
            "return_token_ids": True,
        }
        with self.watching(replica):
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
