"""A plain game in words: its docstring, its own description of a position, and the legal moves as tools."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import create_model

from rt_core.contract.layout import STOP, Verb
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Stop, Tool
from rt_core.errors import unknown
from rt_core.outside.episode import Perspective
from rt_core.outside.views import KIND, PLAY, PlainView, is_graph


class PlainText(Text[Any]):
    has_budget = False

    def __init__(self, rules: str, view: PlainView) -> None:
        self._rules, self._view = rules, view
        self.tools = (Stop, *map(_tool_of, view.layout.verbs[STOP + 1 :]))

    def brief(self, known: Any, row: int) -> str:
        own = Perspective.of(known)
        return "\n".join(filter(None, [self._rules, f"You are the {own.side}.", self.result(known, row, ())]))

    def result(self, known: Any, row: int, action: Action) -> str:
        own = Perspective.of(known)
        lines = [own.ask(row, "describe") or _spell_out(own.observe(row))]
        lines += [
            f"You may {self.tools[verb].tool}: {', '.join(names)}" for verb, names in self._open(own, row).items()
        ]
        return "\n".join([*lines, *["The game is over, so stop."] * own.is_over(row)])

    def resolve(self, known: Any, row: int, call: Tool) -> Action:
        verb, (name,) = self.tools.index(type(call)), call.model_dump().values()
        slots = self._open(Perspective.of(known), row).get(verb)
        if not slots:
            raise CallError(f"{call.tool} is not allowed now")
        if name not in slots:
            raise CallError(str(unknown(f"legal {next(iter(type(call).model_fields))}", name, slots)))
        return verb, slots[name]

    def phrase(self, known: Any, row: int, action: Action) -> Tool:
        tool, slots = self.tools[action[0]], self._open(Perspective.of(known), row)[action[0]]
        name = next(name for name, slot in slots.items() if slot == action[1])
        return tool(**dict.fromkeys(tool.model_fields, name))

    def _open(self, own: Perspective, row: int) -> dict[int, dict[str, int]]:
        """For each verb, the slot of each legal argument by its name. Namesakes are numbered."""
        nodes = self._view.slots_of(own, row)
        named = []
        for move in own.legal(row):
            verb, slot = self._view.action_of(move, nodes)
            on_node = self.tools[verb].tool != PLAY
            name = str(list(nodes)[slot]) if on_node else own.ask(row, "name_of", move) or str(move)
            named.append((verb, slot, " ".join(name.split())))
        uses = Counter((verb, name) for verb, _, name in named)
        by_verb: dict[int, dict[str, int]] = {}
        for verb, slot, name in named:
            by_verb.setdefault(verb, {})[name if uses[verb, name] == 1 else f"{name} #{slot}"] = slot
        return by_verb


def _tool_of(verb: Verb) -> type[Tool]:
    argument = verb.arguments[0].name
    fields: dict[str, Any] = {argument: (str, ...)}
    tool = create_model(verb.name, __base__=Tool, __doc__=f"Name one {argument} that is allowed now.", **fields)
    tool.tool = verb.name
    return tool


def _spell_out(observation: Any) -> str:
    """For a game that does not describe itself."""
    if not is_graph(observation):
        return "You observe: " + " ".join(f"{number:g}" for number in np.ravel(observation).astype(float))
    arrow = "->" if observation.is_directed() else "--"
    lines = [f"You observe a graph. {_attributes(observation.graph)}"]
    lines += [f"Node {node}. {_attributes(attributes)}" for node, attributes in observation.nodes(data=True)]
    lines += [f"{tail} {arrow} {head} {kind}" for tail, head, kind in observation.edges(data=KIND, default="")]
    return "\n".join(map(str.rstrip, lines))


def _attributes(attributes: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in attributes.items())
