"""A person at the prompt, who may type `trace_lot L123` instead of a whole tool call."""

import json
import shlex
import sys
from collections.abc import Sequence
from typing import Any, get_args, get_origin

from rt_app.output import notes
from rt_core import Effect, Message, Text, Tool
from rt_core.errors import unknown
from rt_core.tools import OPEN

HELP = 'Or type a tool and its arguments in order, quoting names with spaces: TOOL first "second one"'


class Prompt:
    def __init__(self, text: Text[Any]) -> None:
        self._tools = {tool.tool: tool for tool in text.tools}

    def __call__(self, messages: Sequence[Message]) -> str:
        notes.print(messages[-1].content + (f"\n{HELP}" if len(messages) == 1 else ""))
        while True:
            notes.print("> ", end="")
            line = sys.stdin.readline()
            if not line:  # the input has ended: close with what has been said
                line = next(name for name, tool in self._tools.items() if tool.effect is Effect.STOP)
            try:
                if line.strip():
                    return line if OPEN in line else self._expand(line)
            except ValueError as error:
                notes.print(f"Error: {error}")

    def _expand(self, line: str) -> str:
        words = shlex.shlex(line, posix=True)
        words.whitespace_split, words.quotes, words.commenters = True, '"', ""  # names hold apostrophes
        name, *values = words
        if name not in self._tools:
            raise unknown("tool", name, self._tools)
        return OPEN + json.dumps({"name": name, "arguments": _arguments(self._tools[name], values)})


def _arguments(tool: type[Tool], values: list[str]) -> dict[str, Any]:
    """A list takes the rest of the words, but for a number at their end if another argument follows."""
    arguments: dict[str, Any] = {}
    for place, (name, field) in enumerate(tool.model_fields.items(), 1):
        if get_origin(field.annotation) is list:
            arguments[name], values = values, []
        elif list in map(get_origin, get_args(field.annotation)) and len(values) > 1:
            count = len(values) - (place < len(tool.model_fields) and values[-1].isdigit())
            arguments[name], values = values[:count] if count > 1 else values[0], values[count:]
        elif values:
            arguments[name], *values = values
    if values:
        raise ValueError(f"too many arguments for {tool.usage()}")
    return arguments
