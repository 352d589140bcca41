"""Calls in each model's own format. transformers parses them, by a description that the tokenizer or TRL has."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rt_core import Message
from rt_core.contract.tools import split_call
from rt_core.protocol.messages import Call
from rt_llm.model.renderer import Schemas

ResponseTemplate = dict[str, Any]

_FUNCTION = {"type": "function", "function": {"name": "{name}", "arguments": "{content}"}}
_MISTRAL_END = r"(?=\[TOOL_CALLS\])|</s>"
_LISTED = {"type": "function", "function": {"name": "{name}", "arguments": "{arguments}"}}
_MISTRAL: tuple[dict[str, Any], ...] = (
    {"open_pattern": r"\[TOOL_CALLS\]\s*(?P<name>[^\s\[]+)(?:\[CALL_ID\]\w+)?\[ARGS\]", "transform": _FUNCTION},
    {"open": "[TOOL_CALLS]", "repeats": False, "transform_each": True, "transform": _LISTED},
)
"""Neither library describes these. Mistral's earlier models write one JSON list of calls."""
_AS_SAMPLED = {
    "gptoss_template": r"to=functions\.(?P<name>[\w-]+)[^{]*?<\|message\|>",
    "llama3_template": r'(?:<\|python_tag\|>)?\{\s*(?:"type":\s*"function",\s*)?"name":\s*"(?P<name>[^"]+)",\s*'
    r'"(?:parameters|arguments)":\s*',
}
"""These models also open a call in other ways than their templates do, which is all that TRL's patterns read."""
_FROM_TRL = (
    "qwen3_template",
    "qwen3_5_template",
    "glm4moe_template",
    "gemma4_template",
    "lfm2_2_5_template",
    "lfm2_2_5_v3_template",
    *_AS_SAMPLED,
)
_XML_ARGUMENT = re.compile("<parameter=|<arg_key>")


def response_templates(tokenizer: Any) -> Iterator[ResponseTemplate]:
    """Those to try on a chat template's own call. TRL looks one up by the exact text, which many fine-tunes edit."""
    if tokenizer.response_template:
        yield _without_reasoning(tokenizer.response_template)
    from trl import chat_template_utils

    for name in _FROM_TRL:
        template = _without_reasoning(getattr(chat_template_utils, name))
        if name in _AS_SAMPLED:
            template["fields"]["tool_calls"] |= {"open_pattern": _AS_SAMPLED[name]}
        yield template
    for calls in _MISTRAL:
        fields = {
            "tool_calls": {"close_pattern": _MISTRAL_END, "repeats": True, "content": "json"} | calls,
            "content": {"close": "</s>", "content": "text"},
        }
        yield {"start_anchor": "[/INST]", "fields": fields}


def read_call(tokenizer: Any, template: ResponseTemplate, answer: str, tools: Schemas) -> Message | None:
    """The message with its first call, if that is well formed. `answer` has its end token, and no reasoning."""
    try:
        parsed = tokenizer.parse_response(answer, template, prefix="", tools=list(tools))
        calls = [Call(*split_call(call["function"])) for call in parsed["tool_calls"]]
        written = len(_XML_ARGUMENT.findall(answer))
        if written and written != sum(len(call.arguments) for call in calls):  # the parser skips a broken one
            return None
    except (ValueError, KeyError, IndexError, TypeError, RecursionError):
        return None
    return Message("assistant", parsed.get("content", ""), (_with_lists(calls[0], tools),))


def _with_lists(call: Call, tools: Schemas) -> Call:
    """Qwen3-Coder writes a list as Python does, which transformers leaves as text."""
    schemas = {tool["function"]["name"]: tool["function"]["parameters"]["properties"] for tool in tools}
    for name, schema in schemas.get(call.name, {}).items():
        if schema.get("type") == "array":
            with suppress(ValueError, SyntaxError, TypeError, LookupError, MemoryError):
                if isinstance(items := ast.literal_eval(call.arguments[name]), list):
                    call.arguments[name] = items
    return call


def _without_reasoning(template: ResponseTemplate) -> ResponseTemplate:
    """Reasoning is taken out beforehand, since some descriptions read the calls in reasoning that was cut short."""
    fields = {name: dict(field) for name, field in template["fields"].items() if name in ("content", "tool_calls")}
    return template | {"fields": fields}
