"""A chat template, applied with a policy's settings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any

from jinja2 import TemplateError

from rt_core import InputError, Message
from rt_llm.model.chat_json import as_json

Schemas = Sequence[dict[str, Any]]

TODAY = date(2026, 1, 1)
"""For templates that tell the date. With the real one, each day would have another prompt."""
_NOW = re.compile(r"""strftime_now\((["'])(.*?)\1\)""")


class RenderError(InputError):
    """The template takes no such conversation."""


class Renderer:
    def __init__(self, tokenizer: Any, thinking: bool) -> None:
        self._tokenizer, self.name = tokenizer, tokenizer.name_or_path
        if not tokenizer.chat_template:
            raise InputError(f"{self.name} has no chat template; choose an instruction-tuned model")
        tokenizer.chat_control_tokens = []  # only special tokens: the plain protocol writes Qwen's <tool_call> itself
        self.special = {number for number, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._options: dict[str, Any] = {"enable_thinking": thinking, "thinking": thinking}
        self._options |= self._effort(("high",) if thinking else ("low", "none"))

    def ids(self, messages: Sequence[Message], tools: Schemas = (), asking: bool = True) -> list[int]:
        """With `asking`, they end with the generation prompt. In a message, a special token's spelling is only text."""
        return self._apply(messages, tools, add_generation_prompt=asking, **self._options)

    def encode(self, markup: str) -> list[int]:
        return list(self._tokenizer.encode(markup, add_special_tokens=False))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids, clean_up_tokenization_spaces=False))

    def _effort(self, wanted: Sequence[str]) -> dict[str, str]:
        """Some templates have an effort in place of a switch, and each takes other words for it."""
        for effort in wanted:
            with suppress(RenderError):
                self._apply([Message("user", "Hello.")], (), reasoning_effort=effort, **self._options)
                return {"reasoning_effort": effort}
        return {}

    def _apply(self, messages: Sequence[Message], tools: Schemas, **options: Any) -> list[int]:
        chat = as_json(messages)
        for entry in chat:
            if reasoning := entry.get("reasoning_content"):  # templates differ in what they call it
                entry |= {"thinking": reasoning, "reasoning": reasoning}
        offered = list(tools) or None
        options |= {"chat_template": _without_clock(self._tokenizer.get_chat_template(tools=offered)), "tools": offered}
        try:
            ids = self._tokenizer.apply_chat_template(chat, sanitize_control_tokens=True, return_dict=False, **options)
        except (TemplateError, TypeError) as error:
            raise RenderError(f"the chat template of {self.name} fails: {' '.join(str(error).split())}") from None
        return list(ids)


@cache
def _without_clock(template: str) -> str:
    return _NOW.sub(lambda call: repr(TODAY.strftime(call[2])), template)
