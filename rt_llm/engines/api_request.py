"""The body of a request to an OpenAI-compatible chat API, and which of its fields an error blames."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from rt_core import Message, Tool
from rt_core.protocol.protocols import PLAIN
from rt_core.protocol.schemas import function_schema
from rt_league.config.llm import LlmConfig
from rt_llm.model.chat_json import as_json, without_tools

ECHOED = ("reasoning_content", "reasoning_details")
"""Some services need these fields of their own calls sent back, and others refuse them."""
_TOOL_WORDS = "tools|tool_choice|tool choice|tool use|tool calling|function calling"


def chat_request(
    messages: Sequence[Message], tools: Sequence[type[Tool]], settings: LlmConfig, seed: int, left_out: Collection[str]
) -> dict[str, Any]:
    """Where the service takes no `tools`, the first message lists them, as in the plain protocol."""
    if tools and "tools" in left_out:
        opening = Message("user", f"{messages[0].content}\n{PLAIN.instructions(tools)}")
        messages, tools = [opening, *without_tools(messages[1:])], ()
    limit = "max_tokens" if "max_completion_tokens" in left_out else "max_completion_tokens"
    fields: dict[str, Any] = {"temperature": settings.temperature, limit: settings.longest_reply, "seed": seed}
    if tools:
        fields |= {"tools": list(map(function_schema, tools)), "parallel_tool_calls": False}
    if settings.thinking is not None:
        fields["reasoning_effort"] = "medium" if settings.thinking else "none"
        fields["chat_template_kwargs"] = {"enable_thinking": settings.thinking}
    system = [Message("system", settings.system)] if settings.system else []
    sent = _history(system + _refusals_in_words(messages), left_out)
    return {"messages": sent} | {name: value for name, value in fields.items() if name not in left_out}


def refused_field(request: dict[str, Any], error: Any) -> str | None:
    """The optional field that an error's body gives as its `param`, or else names first."""
    echoed = [name for name in ECHOED if any(name in message for message in request["messages"])]
    optional = [*(name for name in request if name != "messages"), *echoed]
    if isinstance(error, dict) and error.get("param") in optional:
        return str(error["param"])
    patterns = {name: _TOOL_WORDS if name == "tools" else name for name in optional}
    found = {name: re.search(rf"\b(?:{words})\b", str(error), re.IGNORECASE) for name, words in patterns.items()}
    places = {name: match.start() for name, match in found.items() if match}
    return min(places, key=places.__getitem__, default=None)


def _refusals_in_words(messages: Sequence[Message]) -> list[Message]:
    """A service checks the calls in the history that it is sent, and may refuse all of it for one bad call."""
    history: list[Message] = []
    for message in messages:
        history.append(message)
        if message.is_error:
            history[-2:] = without_tools(history[-2:])
    return history


def _history(messages: Sequence[Message], left_out: Collection[str]) -> list[dict[str, Any]]:
    entries = as_json(messages)
    for entry, message in zip(entries, messages, strict=True):
        entry.pop("reasoning_content", None)
        entry.pop("name", None)
        source = message.source or {}
        for call, given in zip(entry.get("tool_calls", []), source.get("tool_calls") or [{}], strict=False):
            call["function"]["arguments"] = json.dumps(call["function"]["arguments"], ensure_ascii=False)
            call |= (
                {"extra_content": given["extra_content"]} if given.get("extra_content") else {}
            )  # Gemini's signature
            entry |= {name: source[name] for name in ECHOED if source.get(name) and name not in left_out}
            entry["content"] = message.content or None
    return entries
