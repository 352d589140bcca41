"""The `transformers` engine. It runs in this process, and a conversation joins or leaves the batch at any token."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rt_core import InputError
from rt_core.memory import keep_freed_memory
from rt_llm.adapter import Adapter
from rt_llm.base import Base, attach
from rt_llm.conversation import Conversation
from rt_llm.engines import attention
from rt_llm.engines.attention import Memory
from rt_llm.engines.engine import Engine, Reply, prompt

PASS = 1024
"""Once a pass holds this many tokens, no more prompts join it."""
COLDEST = 1e-5


@dataclass
class _Request:
    conversation: Conversation
    memory: Memory
    room: int
    dice: np.random.Generator
    said: list[int] = field(default_factory=list)

    @property
    def unread(self) -> list[int]:
        return self.conversation.tokens.ids[self.memory.length :]


class LocalEngine(Engine):
    def __init__(self, base: Base) -> None:
        keep_freed_memory()
        self._base, self._adapter = base, ""
        self._model: Any = base.load(attn_implementation=attention.NAME)
        self._requests: list[_Request] = []
        self._ready: list[Reply] = []
        self._resting: dict[Conversation, Memory] = {}

    def ask(self, conversation: Conversation) -> None:
        memory = self._resting.pop(conversation, None) or Memory()
        if (room := prompt(self._base, conversation)) > 0:
            self._requests.append(_Request(conversation, memory, room, np.random.default_rng(conversation.seed)))
        else:
            self._ready.append(Reply(conversation, None))

    def replies(self) -> list[Reply]:
        going_on = [each for each in self._resting.items() if each[0].ending is None]
        self._resting = dict(going_on[-self._base.settings.concurrency :])  # the rest are read again if need be
        while not self._ready:
            self._advance()
        ready, self._ready = self._ready, []
        return ready

    def swap(self, adapter: Adapter) -> None:
        if adapter.name != self._adapter:
            self._model = attach(self._model.unload() if self._adapter else self._model, adapter, trainable=False)
            self._adapter, self._resting = adapter.name, {}

    def close(self) -> None:
        self._model, self._requests, self._resting = None, [], {}

    @torch.inference_mode()
    def _advance(self) -> None:
        """One pass, which gives each conversation in it one token."""
        batch, total = [], 0
        for request in self._requests:
            if request.said or total < PASS:
                batch.append(request)
                total += len(request.unread)
        for request, token, logprob in zip(batch, *_sample(self._logits(batch), batch), strict=True):
            request.said.append(token)
            request.conversation.tokens.say([token], [logprob])
            if token in self._base.format.stops or len(request.said) == request.room:
                self._requests.remove(request)
                self._resting[request.conversation] = request.memory
                self._ready.append(Reply(request.conversation, self._base.format.decode(request.said)))

    def _logits(self, batch: list[_Request]) -> Tensor:
        device, spans = self._model.device, [(each.memory, len(each.unread)) for each in batch]
        places = [place for memory, count in spans for place in range(memory.length, memory.length + count)]
        logits: Tensor = self._model(
            input_ids=torch.tensor([[token for each in batch for token in each.unread]], device=device),
            position_ids=torch.tensor([places], device=device),
            logits_to_keep=torch.tensor([count for _, count in spans], device=device).cumsum(0) - 1,
            use_cache=False,
            spans=spans,
        ).logits[0]
        if len(batch[0].memory.layers) != self._base.config.num_hidden_layers:
            raise InputError(f"{self._base.name} has layers without attention, so it needs llm.engine = 'vllm'")
        for memory, count in spans:
            memory.length += count
        return logits.float()


def _sample(logits: Tensor, batch: list[_Request]) -> tuple[list[int], list[float]]:
    """Each token takes one roll of its conversation's own dice, so it does not depend on the rest of the batch."""
    temperatures = logits.new_tensor([[max(each.conversation.settings.temperature, COLDEST)] for each in batch])
    logprobs = (logits / temperatures).log_softmax(1)
    edges = logprobs.exp().cumsum(1, dtype=torch.float64)
    rolls = edges.new_tensor([[each.dice.random()] for each in batch]) * edges[:, -1:]
    tokens = torch.searchsorted(edges, rolls, right=True)
    return tokens[:, 0].tolist(), logprobs.gather(1, tokens)[:, 0].tolist()
