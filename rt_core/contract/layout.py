"""What a game declares about itself: its seats, and each side's features, verbs and verdict fields."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property

import numpy as np

from rt_core.arrays import Bools, Ints

MAX_ARGUMENTS = 3
STOP = 0
"""The verb with which a seat ends its part. It is first among the verbs, free, and always legal."""


class Side(StrEnum):
    INVESTIGATOR = auto()
    ADVERSARY = auto()

    @property
    def other(self) -> "Side":
        return Side.ADVERSARY if self is Side.INVESTIGATOR else Side.INVESTIGATOR


@dataclass(frozen=True)
class Seat:
    side: Side
    budget: int


@dataclass(frozen=True)
class Argument:
    """An entity or, where `choices` are given, one of those."""

    name: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verb:
    name: str
    cost: int = 0
    arguments: tuple[Argument, ...] = ()


class Form(Enum):
    """What a field of the verdict holds."""

    ONE = auto()
    SUBSET = auto()
    FRACTION = auto()


@dataclass(frozen=True)
class Field:
    """A field of the verdict. It ranges over the entities or, where `choices` are given, over those."""

    name: str
    form: Form
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    """One side's tensor view. It is the same at every level, so one network plays them all."""

    features: tuple[str, ...]
    summary: tuple[str, ...]
    links: tuple[str, ...]
    verbs: tuple[Verb, ...]
    fields: tuple[Field, ...] = ()

    def __post_init__(self) -> None:
        stop, *others = self.verbs
        if stop.cost or stop.arguments:
            raise ValueError(f"the first verb, {stop.name}, ends a seat's part: it has no cost or arguments")
        for verb in others:
            if verb.cost < 1:
                raise ValueError(f"{verb.name} must cost at least 1, or an episode might never end")
            if len(verb.arguments) > MAX_ARGUMENTS:
                raise ValueError(f"{verb.name} has more than {MAX_ARGUMENTS} arguments")

    @cached_property
    def arities(self) -> Ints:
        """How many arguments each verb takes."""
        return np.array([len(verb.arguments) for verb in self.verbs])

    @cached_property
    def arity(self) -> int:
        """The most arguments that any verb takes."""
        return max(len(verb.arguments) for verb in self.verbs)

    @cached_property
    def argument_is_entity(self) -> Bools:
        """Whether each argument is an entity rather than a choice: [verbs, MAX_ARGUMENTS]."""
        is_entity = np.zeros((len(self.verbs), MAX_ARGUMENTS), np.bool_)
        for row, verb in zip(is_entity, self.verbs, strict=True):
            row[: len(verb.arguments)] = [not argument.choices for argument in verb.arguments]
        return is_entity

    @cached_property
    def output_is_entity(self) -> Bools:
        """Whether each verb's first argument, and then each field of the verdict, ranges over the entities."""
        return np.array([*self.argument_is_entity[:, 0], *(not field.choices for field in self.fields)])

    @property
    def ports(self) -> int:
        """The types of message between entities: one for each direction of each kind of link."""
        return 2 * max(len(self.links), 1)

    @cached_property
    def choices(self) -> int:
        """The most choices that any argument or field offers, and at least one."""
        offers = [argument.choices for verb in self.verbs for argument in verb.arguments]
        return max([1, *map(len, offers), *(len(field.choices) for field in self.fields)])


def names(members: type[Enum]) -> tuple[str, ...]:
    """An enum's names in lower case, for the columns and choices of a layout."""
    return tuple(member.name.lower() for member in members)
