"""Calls as lines of words, such as `quarantine L1 B J`, `finalize tactic=mix` or `get_profile "Dev Gorse"`.

After the tool's name come its arguments in order, and a list takes all the words that are left. An argument that
follows a list, or one that was left out, is written `key=value`. A value that is not one plain word is JSON.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rt_core.contract.tools import MAX_CALL_LENGTH, CallError, Tool, make_call
from rt_core.errors import unknown
from rt_core.protocol.schemas import argument_schemas

_PLAIN_WORD = re.compile(r'[^\s"\[{=<][^\s"=<]*')
_KEY = re.compile(r"\s*(?:([A-Za-z_]\w*)=)?")
_WORD = re.compile(r"\S*")


class _Word(NamedTuple):
    key: str | None
    value: Any
    is_bare: bool


def usage_line(tool: type[Tool]) -> str:
    words, after_list = [tool.tool], False
    for name, schema in argument_schemas(tool).items():
        is_list = schema.get("type") == "array"
        word = f"{name}=" if after_list else name + "..." * is_list
        words.append(word if tool.model_fields[name].is_required() else f"[{word}]")
        after_list |= is_list
    return " ".join(words)


def write_line(call: Tool) -> str:
    words, arguments, in_order = [call.tool], call.body()["arguments"], True
    for name, schema in argument_schemas(type(call)).items():
        value = arguments.get(name)
        if value is None or (value == [] and not type(call).model_fields[name].is_required()):
            in_order = False
        elif not in_order:
            words.append(f"{name}={write_word(value)}")
        elif schema.get("type") == "array":
            words += map(write_word, value if isinstance(value, list) else [value])
            in_order = False
        else:
            words.append(write_word(value))
    return " ".join(words)


def write_word(value: Any) -> str:
    if isinstance(value, str) and _PLAIN_WORD.fullmatch(value):
        return value
    # Escaped, no name can pass for a tag, or end the line.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def read_line(message: str, tools: Sequence[type[Tool]]) -> Tool:
    """Read the first line that begins with a tool's name."""
    by_name = {tool.tool: tool for tool in tools}
    lines = [words for line in message.split("\n") if (words := line.split(maxsplit=1))]
    for name, *rest in lines:
        if name in by_name:
            return make_call(name, _arguments(by_name[name], list(_words("".join(rest)))), tools)
    raise CallError(str(unknown("tool", lines[0][0][:40], by_name)) if lines else "no call found")


def _words(line: str) -> Iterator[_Word]:
    if len(line := line.rstrip()) > MAX_CALL_LENGTH:
        raise CallError(f"a call has at most {MAX_CALL_LENGTH} characters")
    place = 0
    while place < len(line) and (start := _KEY.match(line, place)):
        if line.startswith(('"', "[", "{"), start.end()):
            try:
                value, place = json.JSONDecoder().raw_decode(line, start.end())
            except (ValueError, RecursionError):
                raise CallError("a quote or a bracket is not closed, or holds no JSON") from None
            yield _Word(start[1], value, is_bare=False)
        elif word := _WORD.match(line, start.end()):
            place = word.end()
            yield _Word(start[1], word[0], is_bare=True)


def _arguments(tool: type[Tool], words: list[_Word]) -> dict[str, Any]:
    schemas, unnamed = argument_schemas(tool), [word for word in words if word.key is None]
    arguments = {word.key: _value(word, schemas.get(word.key, {})) for word in words if word.key}
    if len(arguments) + len(unnamed) < len(words):
        raise CallError(f"an argument is given twice; write {usage_line(tool)}")
    for name, schema in schemas.items():
        if name in arguments:
            continue
        if schema.get("type") == "array" and (unnamed or tool.model_fields[name].is_required()):
            arguments[name], unnamed = _items(unnamed, schema.get("items", {})), []
        elif len(schemas) == 1 and len(unnamed) > 1 and all(word.is_bare for word in unnamed):
            arguments[name], unnamed = " ".join(word.value for word in unnamed), []  # a name without its quotes
        elif unnamed:
            arguments[name] = _value(unnamed.pop(0), schema)
    if unnamed:
        raise CallError(f"too many words; write {usage_line(tool)}, with a name of several words in quotes")
    return arguments


def _items(words: list[_Word], schema: dict[str, Any]) -> list[Any]:
    """Models often write a list in JSON, whatever they were told."""
    items = [_value(word, schema) for word in words]
    return items[0] if len(items) == 1 and isinstance(items[0], list) and schema.get("type") != "array" else items


def _value(word: _Word, schema: dict[str, Any]) -> Any:
    if word.is_bare and schema.get("type") == "array":
        return [_value(word, schema.get("items", {}))]
    if word.is_bare and schema.get("type") != "string":
        with suppress(ValueError):
            return json.loads(word.value)
    return word.value
