"""Messages in OpenAI's JSON, which APIs, chat templates and files of demonstrations all use."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, model_validator

from rt_core import Message
from rt_core.contract.tools import ARGUMENT_KEYS
from rt_core.protocol.messages import Call, split_reasoning


class _Part(BaseModel):
    type: Literal["text", "input_text", "output_text", "refusal", "thinking", "reasoning"]
    text: "str | list[_Part]" = Field("", validation_alias=AliasChoices("text", "refusal", "thinking", "reasoning"))


class _Function(BaseModel):
    name: str
    arguments: Any = Field(None, validation_alias=AliasChoices(*ARGUMENT_KEYS))


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function

    @model_validator(mode="before")
    @classmethod
    def _may_be_flat(cls, given: Any) -> Any:
        is_flat = isinstance(given, dict) and "function" not in given
        return {"id": given.get("id"), "function": given} if is_flat else given

    def call(self) -> Call:
        arguments = self.function.arguments or {}
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):  # the player is told, when the call is checked
                arguments = json.loads(arguments)
        return Call(self.function.name, arguments, self.id or "")


class JsonMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = Field(None, validation_alias=AliasChoices("reasoning_content", "reasoning", "thinking"))
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None
    tool_call_id: str | None = None
    weight: Literal[0, 1] | None = None

    def message(self) -> Message:
        parts = self.content if isinstance(self.content, list) else [_Part(type="text", text=self.content or "")]
        thoughts = [part for part in parts if part.type in ("thinking", "reasoning")]
        content = _joined([part for part in parts if part not in thoughts]) or self.refusal or ""
        if self.role != "assistant":
            role: Any = {"developer": "system", "function": "tool"}.get(self.role, self.role)
            return Message(role, content)
        inline, answer, _ = split_reasoning(content)
        calls = self.tool_calls or ([_ToolCall(function=self.function_call)] if self.function_call else [])
        reasoning = self.reasoning or _joined(thoughts) or inline
        return Message("assistant", answer, tuple(call.call() for call in calls), reasoning, self.weight != 0)


def _joined(parts: Sequence[_Part]) -> str:
    return "".join(part.text if isinstance(part.text, str) else _joined(part.text) for part in parts)


def as_json(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """As chat templates take them, with arguments as objects. A result names the call that it answers."""
    written: list[dict[str, Any]] = []
    unanswered: list[Call] = []
    for place, message in enumerate(messages):
        entry: dict[str, Any] = {"role": message.role, "content": message.content}
        if message.reasoning:
            entry["reasoning_content"] = message.reasoning
        if message.calls:
            # Mistral takes only ids of nine letters and digits.
            unanswered = [call._replace(id=call.id or f"c{place:05}{n:03}") for n, call in enumerate(message.calls)]
            entry["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in unanswered
            ]
        if message.role == "tool" and unanswered:
            answered = unanswered.pop(0)
            entry |= {"name": answered.name, "tool_call_id": answered.id}
        if not message.taught:
            entry["weight"] = 0
        written.append(entry)
    return written


def without_tools(messages: Sequence[Message]) -> list[Message]:
    """For a model that is not given tools: calls stand between tags, and their results come from the user."""
    plain: list[Message] = []
    for message in messages:
        if message.calls:
            content = Message("assistant", message.content, message.calls).in_words().content
            plain.append(Message("assistant", content, (), message.reasoning, message.taught))
        elif message.role == "tool" and plain and plain[-1].role == "user":
            plain[-1] = Message("user", f"{plain[-1].content}\n{message.content}")
        else:
            plain.append(Message("user", message.content) if message.role == "tool" else message)
    return plain
