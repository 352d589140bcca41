"""The investigator's tools."""

from typing import Any

from rt_core.contract.tools import Effect, Tool


class CallAction(Tool):
    """Take an open action. Its arguments are a JSON object in a string. Costs 1."""

    tool = "call_action"
    action_name: str
    arguments_json: Any = "{}"


class CloseCase(Tool):
    """Name the culprit, and cite a JSON list of evidence ids in a string. Free."""

    tool, effect = "close_case", Effect.STOP
    culprit: str
    citations_json: Any


class Do(Tool):
    """Take an open action. Costs 1."""

    tool = "do"
    action: list[str]


class Accuse(Tool):
    """Name the culprit, cite evidence ids, and end. Free."""

    tool, effect = "accuse", Effect.STOP
    culprit: str
    evidence: list[str]
