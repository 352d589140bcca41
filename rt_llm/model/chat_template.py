"""Conversations as token ids, under a model's own chat template.

A policy that is trained only ever has tokens added: what it sampled stays, and the template gives what follows.
Some templates rewrite earlier turns, mostly to drop their reasoning. An untrained model reads those as rewritten.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any, Protocol

from rt_core import InputError, Message, Tool
from rt_core.protocol.messages import REASONING, Call, split_reasoning
from rt_core.protocol.protocols import NATIVE
from rt_core.protocol.schemas import function_schema
from rt_league.config.llm import LlmConfig
from rt_llm.model.call_formats import ResponseTemplate, read_call, response_templates
from rt_llm.model.chat_json import without_tools
from rt_llm.model.renderer import Renderer, RenderError, Schemas
from rt_llm.trajectory import Trajectory


class _Probe(Tool):
    """PROBEHELP"""

    tool = "probe"
    text: str
    count: int
    names: list[str]


_MARK, _THOUGHT = "PROBEMARK", "PROBETHOUGHT"
_QUESTION, _ANSWER = Message("user", "PROBEQUESTION"), Message("assistant", _MARK)
_CALL, _RESULT = NATIVE.write(_Probe(text=_MARK, count=3, names=["a", "b c"])), Message("tool", "PROBERESULT")
_TOOLS = (function_schema(_Probe),)
_PREFILL = 16
"""The most tokens by which a generation prompt opens reasoning."""


class Format(Protocol):
    """How a model reads a conversation, and how its replies are read. `tools` matter to the native protocol alone."""

    tokenizer: Any
    protocol: str
    """The value of `llm.protocol` that it serves, which is never `auto`."""
    stops: set[int]

    def tell(self, trajectory: Trajectory, messages: Sequence[Message], tools: Schemas = ()) -> None:
        """Add the messages that follow the model's last, and the generation prompt."""

    def rewritten(self, messages: Sequence[Message], tools: Schemas = ()) -> list[int] | None:
        """The whole prompt, if the template would not give it by adding to the last one."""

    def read(self, ids: Sequence[int], prompt: Sequence[int] = (), tools: Schemas = ()) -> Message:
        """The reply that was sampled after a prompt."""

    def reply_ids(self, message: Message, after_result: bool = False) -> list[int]:
        """What the model must sample, end token and all, to give the template's rendering of its newest message."""

    def demonstration(self, messages: Sequence[Message], tools: Schemas = ()) -> Trajectory:
        """The ids that play would give, had the model said these things."""


class ChatFormat(Format):
    """`ends` are the end tokens of the generation config. A template that cannot be played is refused here."""

    def __init__(self, tokenizer: Any, settings: LlmConfig | None = None, ends: Collection[int] = ()) -> None:
        self.tokenizer, self._settings = tokenizer, settings or LlmConfig()
        self._template = Renderer(tokenizer, bool(self._settings.thinking))
        self.stops = {*ends, tokenizer.eos_token_id} - {None}
        self._find_turn_end()
        self._find_frame()
        self._calls = self._find_call_format() if self._settings.protocol in ("auto", "native") else None
        self.protocol = "native" if self._calls else self._settings.protocol.replace("auto", "plain")
        if self.protocol == "native" and not self._calls:
            raise self._refusal("has no tools, or writes calls in an unknown format; set llm.protocol=plain")
        self._require_system()
        self._require_reasoning_apart()

    def tell(self, trajectory: Trajectory, messages: Sequence[Message], tools: Schemas = ()) -> None:
        messages = self._as_given(messages)
        said = [place for place, message in enumerate(messages) if message.role == "assistant"]
        if not said:
            return trajectory.add_read(self._template.ids(messages, self._offered(tools)))
        end, *rest = self._continuation(messages[said[-1]], messages[said[-1] + 1 :])
        last = trajectory.ids[-1]
        is_closed = last == end or (last in self.stops and end == self._turn_end and self._turns_end_themselves)
        return trajectory.add_read(rest if is_closed else [end, *rest])

    def rewritten(self, messages: Sequence[Message], tools: Schemas = ()) -> list[int] | None:
        if self.rewrites_history:
            with suppress(RenderError):  # a template may refuse what a model wrote, which is then left as sampled
                return self._template.ids(self._as_given(messages), self._offered(tools))
        return None

    def read(self, ids: Sequence[int], prompt: Sequence[int] = (), tools: Schemas = ()) -> Message:
        has_ended = ids[-1] in self.stops
        text = self._template.decode(ids[:-1] if has_ended else ids)
        reasoning, answer, _ = split_reasoning(self._open_reasoning(prompt) + text)
        if self._calls and has_ended:
            template, end = self._calls
            if message := read_call(self.tokenizer, template, answer + end, tools):
                words = message.content.removesuffix(end).strip()
                is_markup = not self._template.special.isdisjoint(self._template.encode(words))
                return replace(message, content="" if is_markup else words, reasoning=reasoning)
        if self._header and (self._header in answer or not has_ended):  # all before its answer's header is reasoning
            before, _, answer = answer.rpartition(self._header) if self._header in answer else (answer, "", "")
            reasoning = reasoning or before.strip()
        return Message("assistant", answer.removeprefix(self._indent).removesuffix(self._footer), reasoning=reasoning)

    def demonstration(self, messages: Sequence[Message], tools: Schemas = ()) -> Trajectory:
        trajectory, messages = Trajectory(), self._as_given(messages)
        for place, message in enumerate(messages):
            if message.role == "assistant":
                self.tell(trajectory, messages[:place], tools)
                reasoning = message.reasoning if self._settings.thinking else ""
                ids = self.reply_ids(replace(message, reasoning=reasoning), messages[place - 1].role == "tool")
                add_reply(trajectory, ids, message.taught)
        return trajectory

    @cached_property
    def rewrites_history(self) -> bool:
        """Whether some prompt fails to begin with the last prompt and the reply to it."""
        turns = [(_CALL, _RESULT), (_ANSWER, _QUESTION)] if self._calls else [(_ANSWER, _QUESTION)]
        for reasoning in ("", _THOUGHT):
            messages, trajectory = self._as_given([_QUESTION]), Trajectory()
            self.tell(trajectory, messages, _TOOLS)
            for reply, told in turns * 2:
                said = replace(reply, reasoning=reasoning)
                trajectory.add_read(self.reply_ids(said, messages[-1].role == "tool"))
                self.tell(trajectory, messages := [*messages, said, told], _TOOLS)
            if trajectory.ids != self._template.ids(messages, self._offered(_TOOLS)):
                return True
        return False

    def _as_given(self, messages: Sequence[Message]) -> list[Message]:
        system = self._settings.system
        opening = [Message("system", system)] if system and messages[0].role != "system" else []
        return opening + (list(messages) if self._calls else without_tools(messages))

    def _offered(self, tools: Schemas) -> Schemas:
        return tools if self._calls else ()

    def _continuation(self, said: Message, told: Sequence[Message]) -> list[int]:
        """From the token that ends a reply. A stand-in takes the reply's place, since the template might refuse it."""
        calls = tuple(Call(call.name, {"text": _MARK}, call.id) for call in said.calls)
        ids = self._template.ids([_QUESTION, Message("assistant", "", calls) if calls else _ANSWER, *told])
        after = self._after_mark(ids)
        for place, token in enumerate(after):
            if token in self.stops or token == self._turn_end:
                return after[place:]
        raise RenderError(f"the chat template of {self._template.name} has no token that ends this turn")

    def _after_mark(self, ids: list[int]) -> list[int]:
        """From the first special token that follows the mark."""
        places = (place for place, token in enumerate(ids) if token in self._template.special or token in self.stops)
        return next((ids[place:] for place in places if _MARK in self._template.decode(ids[:place])), [])

    def reply_ids(self, message: Message, after_result: bool = False) -> list[int]:
        ids = self._rendered_reply(message, after_result)
        for place, token in enumerate(ids):
            if token in self.stops:
                return ids[: place + 1]
        # GLM's turn ends with the token that opens the next.
        end = self._continuation(message, [_RESULT if message.calls else _QUESTION])[0]
        return [*ids[: -1 if ids[-1:] == [end] else None], end if end in self.stops else self.tokenizer.eos_token_id]

    def _rendered_reply(self, message: Message, after_result: bool = False) -> list[int]:
        template, before = self._template, [_QUESTION, _CALL, _RESULT] if after_result else [_QUESTION]
        prompt, whole = template.ids(before), template.ids([*before, message], asking=False)
        shared = shared_length(prompt, whole)
        if shared == len(prompt):
            return whole[shared:]
        prefill, text = template.decode(prompt[shared:]), template.decode(whole[shared:])
        if text.startswith(prefill):
            return template.encode(text.removeprefix(prefill))
        # The generation prompt opens or skips the reasoning in a way that a finished turn does not show.
        answer = split_reasoning(self._open_reasoning(prompt[:shared]) + text).answer
        opener = self._open_reasoning(prompt)
        return template.encode(f"{message.reasoning}\n{REASONING[opener]}\n\n{answer}" if opener else answer)

    def _open_reasoning(self, prompt: Sequence[int]) -> str:
        """The opener with which a prompt ends, if it does."""
        ending = self._template.decode(prompt[-_PREFILL:]).rstrip()
        return next((opener for opener in REASONING if ending.endswith(opener)), "")

    def _find_turn_end(self) -> None:
        ids = self._template.ids([_QUESTION, _ANSWER, _QUESTION])
        if not all(message.content in self._template.decode(ids) for message in (_QUESTION, _ANSWER)):
            raise self._refusal("leaves out a message that is plain text")
        after = self._after_mark(ids)
        between = takewhile(lambda end: _QUESTION.content not in self._template.decode(after[:end]), range(len(after)))
        joint = [after[place] for place in between]
        if not joint:
            raise self._refusal("has no token that ends a turn")
        self._turn_end = next((token for token in joint if token in self.stops), joint[0])
        self._turns_end_themselves = bool(self._after_mark(self._template.ids([_QUESTION, _ANSWER], asking=False)))

    def _find_frame(self) -> None:
        """A model that writes its messages' headers itself may write several in a turn, so their end is no stop."""
        ids = self._rendered_reply(_ANSWER)
        header = split_reasoning(self._template.decode(ids).partition(_MARK)[0]).answer
        markup = [token for token in self._template.encode(header) if token in self._template.special]
        self._header = header.strip() if markup else ""
        self._indent = header if header.isspace() else ""
        if not set(markup) & set(self._template.ids([_QUESTION], asking=False)):
            self.stops.add(self._turn_end)
        self._footer = self._template.decode(self.reply_ids(_ANSWER)[:-1]).partition(_MARK)[2]

    def _find_call_format(self) -> tuple[ResponseTemplate, str] | None:
        """The description that reads the template's own call back, and the token that ends such a call."""
        try:
            shown = self._template.decode(self._template.ids([_QUESTION, _CALL, _RESULT], _TOOLS))
            if not all(word in shown for word in (str(_Probe.__doc__), _MARK, _RESULT.content)):
                return None
            *ids, last = self.reply_ids(_CALL)
        except RenderError:
            return None
        end = self._template.decode([last])
        answer = split_reasoning(self._template.decode(ids)).answer + end
        for template in response_templates(self.tokenizer):
            if (message := read_call(self.tokenizer, template, answer, _TOOLS)) and message.calls == _CALL.calls:
                return template, end
        return None

    def _require_system(self) -> None:
        probe = [Message("system", _MARK), _QUESTION]
        if self._settings.system and _MARK not in self._template.decode(self._template.ids(probe)):
            raise self._refusal("has no place for llm.system")

    def _require_reasoning_apart(self) -> None:
        reply = self.read(self.reply_ids(replace(_ANSWER, reasoning=_THOUGHT)), self._template.ids([_QUESTION]))
        if _THOUGHT in reply.content:
            raise self._refusal("marks reasoning in an unknown way, so a call drafted there would be played")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"the chat template of {self._template.name} {cause}")


def add_reply(trajectory: Trajectory, ids: Sequence[int], taught: bool) -> None:
    if taught:
        trajectory.add_sampled(ids, [0.0] * len(ids))
    else:
        trajectory.add_read(ids)


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """Of their common prefix."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
