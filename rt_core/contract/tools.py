"""The text protocol: one `<tool_call>{"name": ..., "arguments": {...}}</tool_call>` a turn."""

import json
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError

from rt_core.errors import explain, unknown

OPEN, CLOSE = "<tool_call>", "</tool_call>"
FORMAT = OPEN + '{"name": ..., "arguments": {...}}' + CLOSE
MAX_CALL_LENGTH = 10_000
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
"""Models were trained on each of these words."""


class CallError(ValueError):
    """A call was malformed or illegal. The message is shown to the player, so it tells no secret."""


class BudgetError(CallError):
    """A call costs more than is left."""


class Effect(Enum):
    ACT = auto()  # becomes an action, and is paid from the budget
    READ = auto()  # is answered from the notebook, for free
    DRAFT = auto()  # adds to the verdict, for free
    STOP = auto()  # may add to the verdict, and ends the seat's part


class Tool(BaseModel):
    """A subclass is a tool: its fields are the arguments, its docstring the help. An instance is a call."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    tool: ClassVar[str]
    effect: ClassVar[Effect] = Effect.ACT

    @classmethod
    def usage(cls) -> str:
        arguments = (name if spec.is_required() else f"[{name}]" for name, spec in cls.model_fields.items())
        return f"{cls.tool}({', '.join(arguments)}): {cls.__doc__}"

    @classmethod
    def specification(cls) -> dict[str, Any]:
        """As OpenAI's API takes a function."""
        function = {"name": cls.tool, "description": cls.__doc__, "parameters": cls.model_json_schema()}
        return {"type": "function", "function": function}

    def body(self) -> dict[str, Any]:
        return {"name": self.tool, "arguments": self.model_dump(mode="json", exclude_none=True)}

    def render(self) -> str:
        return render(self.body())

    def spoken(self) -> str:
        """As a person would write it."""
        return f"{self.tool}({', '.join(f'{name}={value!r}' for name, value in self.body()['arguments'].items())})"


class Stop(Tool):
    """End your part."""

    tool, effect = "stop", Effect.STOP


def render(body: dict[str, Any]) -> str:
    # An escaped "<" keeps a tag inside a name from ending the call for any other reader.
    return OPEN + json.dumps(body, ensure_ascii=False).replace("<", "\\u003c") + CLOSE


def parse_call(message: str, tools: Sequence[type[Tool]]) -> Tool:
    """Read the first call in a message. Its closing tag may be missing."""
    _, found, rest = message.partition(OPEN)
    if not found:
        raise CallError(f"no tool call found; write {FORMAT}")
    try:
        body, _ = json.JSONDecoder().raw_decode(rest.lstrip()[:MAX_CALL_LENGTH])
    except (ValueError, RecursionError) as error:
        raise CallError(f"the call is not JSON of at most {MAX_CALL_LENGTH} characters: {error}") from None
    return make_call(*split_call(body), tools)


def split_call(body: Any) -> tuple[str, Any]:
    """The name and the arguments of a call in JSON. No key is passed over, since it might hold the arguments."""
    if not (isinstance(body, dict) and isinstance(body.get("name"), str)):
        raise CallError(f"the call has no name; write {FORMAT}")
    keys = [key for key in body if key not in ("name", "id", "type")]
    if len(keys) > 1 or not set(keys) <= set(ARGUMENT_KEYS):
        raise CallError(f'the arguments belong under "arguments", and the call has {", ".join(map(repr, keys))}')
    return body["name"], body[keys[0]] if keys else {}


def make_call(name: str, arguments: Any, tools: Sequence[type[Tool]]) -> Tool:
    """The arguments are an object, or that object as JSON in a string."""
    by_name = {tool.tool: tool for tool in tools}
    if name not in by_name:
        raise CallError(str(unknown("tool", name, by_name)))
    tool = by_name[name]
    try:
        if isinstance(arguments, str):
            return tool.model_validate_json(arguments[:MAX_CALL_LENGTH].strip() or "{}")
        return tool.model_validate({} if arguments is None else arguments)
    except ValidationError as error:
        raise CallError(f"{tool.tool}: {explain(error, tool.model_fields)}") from None
