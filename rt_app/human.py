"""A person at the terminal, who may type `trace_lot L123` instead of a whole tool call."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from typing import Any, get_args, get_origin

from rt_app.output import notes
from rt_core import Effect, Message, Text, Tool
from rt_core.contract.tools import OPEN
from rt_core.errors import unknown

HELP = 'Or type a tool and its arguments in order, quoting names with spaces: TOOL first "second one"'
JSON_TAIL = re.compile(r'\s(\{\s*["}].*|\[\s*["\]].*)')


class TerminalInput:
    """A `TextPlayer`'s `speak`: it shows the last message, and reads the answer from standard input."""

    def __init__(self, text: Text[Any]) -> None:
        self._tools = {tool.tool: tool for tool in text.tools}

    def __call__(self, messages: Sequence[Message]) -> str | None:
        notes.print(messages[-1].content + (f"\n{HELP}" if len(messages) == 1 else ""))
        while True:
            notes.print("> ", end="")
            line = sys.stdin.readline()
            if not line:
                return None
            try:
                if line.strip():
                    return line if OPEN in line else self._expand(line)
            except ValueError as error:
                notes.print(f"Error: {error}")

    def _expand(self, line: str) -> str:
        """JSON at the end is one argument. Where only one tool acts, its name may be left out."""
        tail = JSON_TAIL.search(line)
        words = shlex.shlex(line[: tail.start()] if tail else line, posix=True)
        words.whitespace_split, words.quotes, words.commenters = True, '"', ""  # names hold apostrophes
        name, *values = list(words) + ([tail[1]] if tail else [])
        acting = [each for each, tool in self._tools.items() if tool.effect is Effect.ACT]
        if name not in self._tools and len(acting) == 1:
            name, values = acting[0], [name, *values]
        if name not in self._tools:
            raise unknown("tool", name, self._tools)
        return OPEN + json.dumps({"name": name, "arguments": _arguments(self._tools[name], values)})


def _arguments(tool: type[Tool], values: list[str]) -> dict[str, Any]:
    """A list takes the rest of the words, but for a number at their end if another argument follows."""
    arguments: dict[str, Any] = {}
    for place, (name, field) in enumerate(tool.model_fields.items(), 1):
        if get_origin(field.annotation) is list:
            arguments[name], values = values, []
        elif any(get_origin(each) is list for each in get_args(field.annotation)) and len(values) > 1:
            count = len(values) - (place < len(tool.model_fields) and values[-1].isdigit())
            arguments[name], values = values[:count] if count > 1 else values[0], values[count:]
        elif values:
            arguments[name], *values = values
    if values:
        raise ValueError(f"too many arguments for {tool.usage()}")
    return arguments
