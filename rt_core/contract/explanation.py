"""Why a verdict scored what it did: each part of the score, with the answer beside the truth."""

from collections.abc import Callable, Collection, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from rt_core.arrays import Floats
from rt_core.contract.layout import Form, Layout
from rt_core.contract.scene import Edge, Node, Scene
from rt_core.contract.turn import Fields


class Grade(StrEnum):
    """How a verdict met the truth. A node that has several grades shows the one that stands last here."""

    RIGHT = auto()
    PARTLY = auto()
    MISSED = auto()
    WRONG = auto()


class Item(NamedTuple):
    """One thing that the verdict or the truth names."""

    text: str
    grade: Grade
    slot: int | None = None
    """The node that stands for it, if one does."""


class Part(NamedTuple):
    """One term of the score."""

    name: str
    value: float | None
    """What it adds to the score, or takes from it. The values sum to the score, unless the game does not give them."""
    rule: str
    """How that value comes about."""
    answer: str = ""
    truth: str = ""
    items: Sequence[Item] = ()
    note: str = ""
    """A few words for its card on the board. By default, its grade."""

    @property
    def grade(self) -> Grade | None:
        grades = {item.grade for item in self.items}
        if len(grades) < 2:
            return next(iter(grades), None)
        return Grade.PARTLY if grades & {Grade.RIGHT, Grade.PARTLY} else Grade.WRONG


class Explanation(NamedTuple):
    parts: Sequence[Part]
    nodes: Sequence[Node] = ()
    """Each replaces the last scene's node of its slot, or else is added. Slots past the tensor view's are free."""
    edges: Sequence[Edge] = ()
    labels: str = ""
    """How to read the labels of those nodes."""


def grade_of(named: bool, true: bool) -> Grade:
    """Of something that the verdict names, or the truth, or both."""
    return (Grade.RIGHT if true else Grade.WRONG) if named else Grade.MISSED


def named_slots(field: Floats) -> list[int]:
    """What a field of one row names."""
    return list(map(int, np.flatnonzero(field[0])))


def listed(names: Collection[str]) -> str:
    return ", ".join(names) or "not given"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def graded_nodes(named: Collection[int], true: Collection[int], name: Callable[[int], str]) -> list[Item]:
    return [Item(name(slot), grade_of(slot in named, slot in true), slot) for slot in sorted({*named, *true})]


def graded_choice(named: Sequence[str], true: Sequence[str]) -> Item:
    """Any one of the `true` choices is a right answer."""
    if named:
        return Item(named[0], grade_of(True, named[0] in true))
    return Item(" or ".join(true), Grade.MISSED)


def budget_part(earned: float, rate: float, spent: float) -> Part:
    """For a score that loses a share `rate` of what was `earned` when the whole budget is spent."""
    told = f"{spent:.0%} spent"
    return Part("Budget", -earned * rate * spent, f"Spending all of it takes {rate:.0%}", told, note=told)


def default_explanation(layout: Layout, scene: Scene, verdict: Fields, answer: Fields) -> Explanation:
    """Each field of the verdict beside the right one. Only the game knows what a field is worth."""
    labels, parts = {node.slot: node.label for node in scene.nodes}, []
    for field in (field for field in layout.fields if field.name in verdict and field.name in answer):
        names = dict(enumerate(field.choices)) or labels
        given, right = verdict[field.name], answer[field.name]
        named, true = ([slot for slot in named_slots(each) if slot in names] for each in (given, right))
        if field.form is Form.ONE and set(named) & set(true):
            true = named
        items = [
            item._replace(
                grade=Grade.PARTLY if _differ(given[0, slot], right[0, slot]) else item.grade,
                slot=None if field.choices else slot,
            )
            for slot, item in zip(sorted({*named, *true}), graded_nodes(named, true, names.__getitem__), strict=True)
        ]
        truth = ", ".join(names[slot] for slot in true) or "none that was seen"
        title = field.name.replace("_", " ").capitalize()
        parts.append(Part(title, None, "", listed([names[slot] for slot in named]), truth, items))
    return Explanation(parts)


def _differ(given: float, right: float) -> bool:
    """Whether both name something, by other fractions."""
    return bool(given and right and not np.isclose(given, right))
