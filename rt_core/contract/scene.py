"""The third view of a notebook: a graph for people to look at and click on."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple

from rt_core.contract.turn import Turn

TALLEST = 8
"""Entities in a column, where nothing tells them apart."""


class Node(NamedTuple):
    """An entity of the tensor view: a card in a column, or a line on its `parent`'s card."""

    slot: int
    label: str
    column: str = ""
    parent: int | None = None
    note: str = ""
    """A few words under a card's label."""
    detail: str = ""
    """All that is known of it, for whoever picks it."""
    done: bool = False
    """It has been looked into."""
    marked: bool = False
    """It bears a sign of tampering."""
    minor: bool = False
    """It has no bearing on the case so far, and is left out unless asked for."""
    name: str = ""
    """What to call it in a sentence, if its label will not do."""
    units: int | None = None
    """How much of it there is, where a verdict may name a fraction of it."""
    unseen: bool = False
    """The investigator never came across it. Only an `Explanation` has such nodes."""


class Line(StrEnum):
    FAINT = auto()
    FIRM = auto()
    DOUBTED = auto()


class Edge(NamedTuple):
    source: int
    target: int
    line: Line = Line.FIRM


class Scene(NamedTuple):
    task: str
    """The question, in a sentence or two."""
    columns: Sequence[str]
    """From left to right, the same throughout an episode. Empty ones are not shown."""
    nodes: Sequence[Node]
    """Every entity once, from top to bottom."""
    edges: Sequence[Edge]
    shaded: Sequence[str] = ()
    """The fields of the verdict by which nodes are coloured."""


class Guide(NamedTuple):
    """What a person needs to know to play a game and to read its scenes. Any of it may be left out."""

    about: str = ""
    """The game in a sentence or two."""
    scoring: str = ""
    verbs: Mapping[str, str] = {}
    """What each inquiry does. By default, the help of the tool that has its name."""
    fields: Mapping[str, str] = {}
    """What each field of the verdict should name."""
    optional: Sequence[str] = ()
    """The fields that a right verdict may leave empty."""
    labels: str = ""
    """How to read a node."""
    done: str = "looked into"
    marked: str = "bears a sign of tampering"
    lines: Mapping[Line, str] = {Line.FIRM: "a link", Line.FAINT: "a weak link", Line.DOUBTED: "a link in doubt"}


def full_names(scene: Scene) -> dict[int, str]:
    """By slot. A line without a name is called by its card too, since its label may stand on many."""
    cards = {node.slot: f" ({node.label})" for node in scene.nodes}
    return {x.slot: x.name or x.label + ("" if x.parent is None else cards[x.parent]) for x in scene.nodes}


def in_columns(count: int) -> list[str]:
    """A column for each of some entities that are all of one kind."""
    firsts = (slot - slot % TALLEST for slot in range(count))
    return [f"{first + 1} to {min(first + TALLEST, count)}" for first in firsts]


def default_scene(turn: Turn[Any]) -> Scene:
    """The tensor view of one episode, as it is: numbered entities, their features and their links."""
    seen, layout, columns = turn.observation, turn.view.layout, in_columns(turn.view.slots)
    nodes = []
    for slot, features in enumerate(seen.features[0, : seen.entities[0]].tolist()):
        detail = ", ".join(f"{name} {x:.2g}" for name, x in zip(layout.features, features, strict=True) if x)
        nodes.append(Node(slot, f"#{slot + 1}", columns[slot], detail=detail, minor=bool(seen.idle[0, slot])))
    edges = [Edge(sender, receiver) for sender, receiver, _ in seen.links[0, : seen.link_counts[0]].tolist()]
    shaded = [field.name for field in layout.fields if not field.choices]
    return Scene("", list(dict.fromkeys(columns)), nodes, edges, shaded)
