"""Tools as the function schemas that chat templates and APIs take."""

from functools import cache
from typing import Any

from rt_core.contract.tools import Tool


@cache
def function_schema(tool: type[Tool]) -> dict[str, Any]:
    """Each argument has one `type`, since several templates and APIs fail on one that has none, or a choice."""
    full = tool.model_json_schema()
    parameters = {
        "type": "object",
        "properties": {name: _simplified(schema) for name, schema in full["properties"].items()},
        "required": full.get("required", []),
    }
    if "$defs" in full:
        parameters["$defs"] = full["$defs"]
    function = {"name": tool.tool, "description": tool.__doc__ or "", "parameters": parameters}
    return {"type": "function", "function": function}


def argument_schemas(tool: type[Tool]) -> dict[str, dict[str, Any]]:
    """By name, in order."""
    properties: dict[str, dict[str, Any]] = function_schema(tool)["function"]["parameters"]["properties"]
    return properties


def _simplified(schema: dict[str, Any]) -> dict[str, Any]:
    """An argument that may be null can be left out instead. Of other choices, the last is offered."""
    choices = [choice for choice in schema.get("anyOf", []) if choice.get("type") != "null"]
    merged = schema | (choices[-1] if choices else {})
    kept = {key: value for key, value in merged.items() if key not in ("anyOf", "title", "default")}
    return kept if "$ref" in kept else {"type": "string"} | kept
