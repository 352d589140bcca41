"""Sets of well-formed calls, to which a language model's sampling can be constrained."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from rt_core.contract.tools import Tool
from rt_core.errors import InputError


class AnyValue(Enum):
    TEXT = auto()
    INTEGER = auto()
    """From 0 up."""


class ListOf(NamedTuple):
    """A list of some names, or of any values of a kind."""

    items: tuple[str, ...] | AnyValue
    encode: Callable[[list[Any]], Any] = list
    """Gives the argument, where that is not the list itself."""


@dataclass(frozen=True)
class CallForm:
    """Every call of a tool whose arguments each take one of their options.

    An option is a value, an `AnyValue`, a `ListOf`, or None to leave the argument out.
    """

    tool: type[Tool]
    options: Mapping[str, tuple[Any, ...]]

    @classmethod
    def of(cls, tool: type[Tool], /, **options: Iterable[Any]) -> "CallForm":
        """An argument that is not given takes whatever its type allows."""
        given = {name: tuple(dict.fromkeys(values)) for name, values in options.items()}
        return cls(tool, {name: given[name] if name in given else _by_type(tool, name) for name in tool.model_fields})

    @classmethod
    def only(cls, call: Tool) -> "CallForm":
        return cls(type(call), {name: (value,) for name, value in call})

    def __hash__(self) -> int:
        return hash((self.tool, repr(self.options)))  # a value may be a list


def _by_type(tool: type[Tool], name: str) -> tuple[Any, ...]:
    kinds = {"string": AnyValue.TEXT, "integer": AnyValue.INTEGER, "null": None}
    schema = tool.model_json_schema()["properties"][name]
    options: list[Any] = []
    for choice in schema.get("anyOf", [schema]):
        kind, items = choice.get("type"), choice.get("items", {})
        if "enum" in choice or kind == "boolean":
            options += choice.get("enum", (False, True))
        elif kind in kinds:
            options.append(kinds[kind])
        elif kind == "array" and (anything := kinds.get(items.get("type"))):
            options.append(ListOf(tuple(items.get("enum", ())) or anything))
        else:
            raise InputError(f"llm.constrained needs the game's `free_calls` to list what {tool.tool}'s {name} may be")
    return tuple(options)
