"""Calls in plain words, for people who have not read a game's tools."""

import re
from collections.abc import Sequence

from rt_core import Scene, Tool, Verb
from rt_core.contract.scene import full_names


def spaced(name: str) -> str:
    return name.replace("_", " ")


def help_of(tool: type[Tool]) -> str:
    """Without its cost, which a page states itself."""
    return re.sub(r"\s*(Costs \d+|Free)\.$", "", tool.__doc__ or "")


def call_in_words(call: Tool) -> str:
    arguments = ", ".join(f"{spaced(name)} {value}" for name, value in call.body()["arguments"].items())
    return ": ".join(filter(None, (spaced(call.tool).capitalize(), arguments)))


def inquiry_in_words(verb: Verb, arguments: Sequence[int], scene: Scene) -> str:
    """With the names that the scene gave its nodes when the inquiry was made."""
    names = full_names(scene)
    words = [
        f"{argument.name}: {spaced(argument.choices[value])}" if argument.choices else names[value]
        for argument, value in zip(verb.arguments, arguments, strict=False)
    ]
    return ": ".join(filter(None, (spaced(verb.name).capitalize(), ", ".join(words))))
