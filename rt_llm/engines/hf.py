"""The `transformers` engine. It runs in this process, and a conversation joins or leaves the batch at any token."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rt_core import InputError
from rt_core.memory import keep_freed_memory
from rt_llm.engines import attention
from rt_llm.engines.attention import KvCache
from rt_llm.engines.base import Chat, Engine, Reply, prompt, read_reply
from rt_llm.model.base_model import Base, attach
from rt_llm.model.lora import Adapter

PASS = 1024
"""Once a pass holds this many tokens, no more prompts join it."""
COLDEST = 1e-5


@dataclass
class _Request:
    chat: Chat
    cache: KvCache
    uniforms: list[float]
    """One for each token that it has room for, so that a sample does not depend on the rest of the batch."""
    sampled: list[int] = field(default_factory=list)

    @property
    def unread(self) -> list[int]:
        return self.chat.trajectory.ids[self.cache.length :]


class LocalEngine(Engine):
    def __init__(self, base: Base) -> None:
        keep_freed_memory()
        self._base = base
        self._adapter: Adapter | None = None
        self._model: Any = base.load(attn_implementation=attention.NAME)
        self._requests: list[_Request] = []
        self._ready: list[Reply] = []
        self._idle: dict[Chat, KvCache] = {}

    def ask(self, chat: Chat) -> None:
        cache = self._idle.pop(chat, None) or KvCache()
        if (room := prompt(self._base, chat)) > 0:
            cache.length = min(cache.length, chat.unchanged)
            uniforms = np.random.default_rng(chat.next_seed).random(room).tolist()
            self._requests.append(_Request(chat, cache, uniforms))
        else:
            self._ready.append(Reply(chat, None))

    def replies(self) -> list[Reply]:
        going_on = [each for each in self._idle.items() if each[0].ending is None]
        self._idle = dict(going_on[-self._base.settings.concurrency :])  # the rest are read again if need be
        while not self._ready:
            self._advance(self._attached())
        ready, self._ready = self._ready, []
        return ready

    def close(self) -> None:
        self._model, self._requests, self._idle = None, [], {}

    def _attached(self) -> list[_Request]:
        """Those of the attached adapter. It is changed only once it has none left."""
        adapters = [each.chat.policy.adapter for each in self._requests]
        if self._adapter not in adapters:
            self._detach()
            self._adapter = adapters[0]
            if self._adapter:
                self._model = attach(self._model, self._adapter, trainable=False)
        return [each for each, adapter in zip(self._requests, adapters, strict=True) if adapter == self._adapter]

    def _detach(self) -> None:
        if self._adapter and self._adapter.variant:  # it may have changed the base for good
            self._model = None
            self._model = self._base.load(attn_implementation=attention.NAME)
        elif self._adapter:
            self._model = self._model.unload()

    @torch.inference_mode()
    def _advance(self, requests: list[_Request]) -> None:
        """One pass, which gives each conversation in it one token."""
        batch, total = [], 0
        for request in requests:
            if request.sampled or total < PASS:
                batch.append(request)
                total += len(request.unread)
        for request, (token, logprob) in zip(batch, _sample(self._logits(batch), batch), strict=True):
            self._extend(request, token, logprob)

    def _extend(self, request: _Request, token: int, logprob: float) -> None:
        request.cache.length = len(request.chat.trajectory.ids)
        request.sampled.append(token)
        request.chat.trajectory.add_sampled([token], [logprob])
        if token in self._base.format.stops or len(request.sampled) == len(request.uniforms):
            self._requests.remove(request)
            self._idle[request.chat] = request.cache
            self._ready.append(Reply(request.chat, read_reply(self._base, request.chat, request.sampled)))

    def _logits(self, batch: list[_Request]) -> Tensor:
        device, spans = self._model.device, [(each.cache, len(each.unread)) for each in batch]
        places = [place for cache, count in spans for place in range(cache.length, cache.length + count)]
        last_places = [end - 1 for end in accumulate(count for _, count in spans)]
        logits: Tensor = self._model(
            input_ids=torch.tensor([[token for each in batch for token in each.unread]], device=device),
            position_ids=torch.tensor([places], device=device),
            logits_to_keep=torch.tensor(last_places, device=device),
            use_cache=False,
            spans=spans,
        ).logits[0]
        if len(batch[0].cache.layers) != self._base.text_config.num_hidden_layers:
            raise InputError(f"{self._base.name} has layers without attention, so it needs llm.engine = 'vllm'")
        return logits.float()


def _sample(logits: Tensor, batch: list[_Request]) -> Iterator[tuple[int, float]]:
    """A token and its log-probability for each row of `logits`."""
    rows = [(max(each.chat.settings.temperature, COLDEST), each.uniforms[len(each.sampled)]) for each in batch]
    temperatures, uniforms = logits.new_tensor(rows, dtype=torch.float64).split(1, dim=1)
    logprobs = (logits / temperatures.float()).log_softmax(1)
    edges = logprobs.exp().cumsum(1, dtype=torch.float64)
    tokens = torch.searchsorted(edges, uniforms * edges[:, -1:], right=True)
    return zip(tokens[:, 0].tolist(), logprobs.gather(1, tokens)[:, 0].tolist(), strict=True)
