"""The `transformers` engine. It runs in this process, and a conversation joins or leaves the batch at any token."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rt_core import InputError
from rt_core.memory import keep_freed_memory
from rt_llm.engines import attention
from rt_llm.engines.attention import KvCache
from rt_llm.engines.base import Chat, Engine, Reply, grammar_of, prompt, read_reply
from rt_llm.engines.prefix_cache import PrefixCache
from rt_llm.model.base_model import Base, attach
from rt_llm.model.grammar import Constraint
from rt_llm.model.lora import Adapter
from rt_llm.trajectory import TokenMask, candidates

PASS = 1024
"""Once a pass holds this many tokens, no more prompts join it."""
COLDEST = 1e-5


@dataclass(eq=False)
class _Request:
    chat: Chat
    start: int
    """Where the reply begins among the conversation's tokens."""
    uniforms: list[float]
    """One for each token that it has room for, so that a sample does not depend on the rest of the batch."""
    constraint: Constraint | None
    mask: TokenMask | None = None
    """For its next token."""
    has_read_prompt: bool = False

    @property
    def reply(self) -> list[int]:
        return self.chat.trajectory.ids[self.start :]


class LocalEngine(Engine):
    def __init__(self, base: Base) -> None:
        keep_freed_memory()
        self._base = base
        self._adapter: Adapter | None = None
        self._model: Any = base.load(attn_implementation=attention.NAME)
        self._requests: list[_Request] = []
        self._ready: list[Reply] = []
        self._idle: list[Chat] = []
        """Those that are between turns, the latest last."""
        self._prefixes = PrefixCache()
        self._is_new_batch = True

    def begin_batch(self) -> None:
        if not self._requests:
            self._idle, self._prefixes, self._is_new_batch = [], PrefixCache(), True

    def ask(self, chat: Chat) -> None:
        going_on = [each for each in self._idle if each is not chat and not each.ending]
        self._idle = going_on[-self._base.settings.concurrency :]
        if (room := prompt(self._base, chat)) <= 0:
            return self._ready.append(Reply(chat, None))
        uniforms = np.random.default_rng(chat.next_seed).random(room).tolist()
        constraint = self._base.grammars.begin(grammar) if (grammar := grammar_of(self._base, chat)) else None
        self._requests.append(request := _Request(chat, len(chat.trajectory.ids), uniforms, constraint))
        return self._go_to_next_choice(request)

    def replies(self) -> list[Reply]:
        while not self._ready:
            self._evict()
            self._advance(self._attached())
        ready, self._ready = self._ready, []
        return ready

    def close(self) -> None:
        self._model, self._requests, self._idle, self._prefixes = None, [], [], PrefixCache()

    def _evict(self) -> None:
        """What is evicted is read again if need be."""
        going_on = [*(each.chat for each in self._requests), *self._idle]
        if self._prefixes.caches > len(going_on) + self._base.settings.concurrency // 2:
            self._prefixes = self._prefixes.keeping((chat.policy.adapter, chat.trajectory.ids) for chat in going_on)

    def _attached(self) -> list[_Request]:
        """Those of the attached adapter. It is changed only once it has none left."""
        adapters = [each.chat.policy.adapter for each in self._requests]
        may_stay = adapters[:1] if self._is_new_batch else adapters
        self._is_new_batch = False
        if self._adapter not in may_stay:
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
        """One pass, which gives each conversation in it one token. Those that are equal so far are read as one."""
        equal: dict[tuple[int, ...], list[_Request]] = defaultdict(list)
        for request in requests:
            equal[tuple(request.chat.trajectory.ids)].append(request)
        unread: dict[KvCache, tuple[int, ...]] = {}
        rows: dict[_Request, int] = {}
        for ids, twins in equal.items():
            has_room = twins[0].has_read_prompt or sum(map(len, unread.values())) < PASS
            if has_room and (cache := self._prefixes.claim(self._adapter, ids)):
                rows |= dict.fromkeys(twins, len(unread))
                unread[cache] = ids[cache.length :]
        logits = self._logits(unread)
        self._prefixes.commit()
        for request, (token, logprob) in zip(rows, _sample(logits, rows), strict=True):
            request.has_read_prompt = True
            request.chat.trajectory.add_chosen(token, logprob, request.mask)
            if request.constraint:
                request.constraint.accept(token)
            self._go_to_next_choice(request)

    def _go_to_next_choice(self, request: _Request) -> None:
        """Or to the reply's end. A forced token needs no pass of its own, and is read in the next one."""
        while not self._has_ended(request):
            if not request.constraint:
                return
            if isinstance(following := request.constraint.next(), TokenMask):
                request.mask = following
                return
            request.constraint.accept(following)
            request.chat.trajectory.add_forced([following])
        self._requests.remove(request)
        self._idle.append(request.chat)
        self._ready.append(Reply(request.chat, read_reply(self._base, request.chat, request.reply)))

    def _has_ended(self, request: _Request) -> bool:
        reply = request.reply
        return bool(reply) and (reply[-1] in self._base.format.stops or len(reply) == len(request.uniforms))

    def _logits(self, unread: dict[KvCache, tuple[int, ...]]) -> Tensor:
        """After each cache's last unread token."""
        device, spans = self._model.device, [(cache, len(ids)) for cache, ids in unread.items()]
        places = [place for cache, count in spans for place in range(cache.length, cache.length + count)]
        last_places = [end - 1 for end in accumulate(count for _, count in spans)]
        logits: Tensor = self._model(
            input_ids=torch.tensor([[token for ids in unread.values() for token in ids]], device=device),
            position_ids=torch.tensor([places], device=device),
            logits_to_keep=torch.tensor(last_places, device=device),
            use_cache=False,
            spans=spans,
        ).logits[0]
        if len(spans[0][0].layers) != self._base.text_config.num_hidden_layers:
            raise InputError(f"{self._base.name} has layers without attention, so it needs llm.engine = 'vllm'")
        return logits


def _sample(logits: Tensor, rows: dict[_Request, int]) -> Iterator[tuple[int, float]]:
    """A token and its log-probability for each request, from its row of `logits` and within its mask."""
    draws = [(max(each.chat.settings.temperature, COLDEST), each.uniforms[len(each.reply)]) for each in rows]
    temperatures, uniforms = logits.new_tensor(draws, dtype=torch.float64).split(1, dim=1)
    masks = [each.mask for each in rows]
    tokens, allowed = (torch.from_numpy(array).to(logits.device) for array in candidates(masks, logits.shape[1]))
    scaled = logits.index_select(1, tokens)[list(rows.values())].float() / temperatures.float()
    logprobs = scaled.masked_fill(~allowed, -torch.inf).log_softmax(1)
    edges = logprobs.exp().cumsum(1, dtype=torch.float64)
    chosen = torch.searchsorted(edges, uniforms * edges[:, -1:], right=True)
    return zip(tokens[chosen[:, 0]].tolist(), logprobs.gather(1, chosen)[:, 0].tolist(), strict=True)
