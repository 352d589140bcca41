"""The core of the game contract. `docs/architecture.md` explains each promise that a game makes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.contract.explanation import Explanation
from rt_core.contract.layout import STOP, Seat, Side
from rt_core.contract.optional import AnalysisSupport, AuthoringSupport, SwarmSupport, TrainingHints
from rt_core.contract.scene import Guide, Scene, default_scene
from rt_core.contract.state import N, State, T, reseed, take_episodes
from rt_core.contract.text import Text
from rt_core.contract.turn import Fields, Player, Turn
from rt_core.contract.view import Movers, View
from rt_core.errors import InputError, MissingPartError, explain, unknown

Probability = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """A game's own config keys, under `game.`. A level is a set of values for them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Scorecard:
    """How some verdicts fared, one row each."""

    score: Floats
    metrics: Mapping[str, Floats] = field(default_factory=dict)
    points: Floats | None = None
    """The dense rewards that the verdict earns: [rows, dense_terms]."""


class Game(TrainingHints, SwarmSupport[T, N], AnalysisSupport[T, N], AuthoringSupport, ABC, Generic[S, T, N]):
    """One game with fixed settings. It holds no episode, so one instance serves any number of batches.

    A game sets `name`, `rules_version`, `seats` and `views`, and writes the abstract methods. The rest is optional.
    """

    name: ClassVar[str]
    rules_version: ClassVar[int]
    """Raised whenever a seed and the same actions would give another episode, observation or score."""
    settings_type: ClassVar[type[Settings]] = Settings
    levels: ClassVar[Mapping[str, Mapping[str, Any]]] = {"hard": {}}
    """Each level's settings, where they differ from the defaults. `hard` is required."""
    held_out: ClassVar[tuple[str, ...]] = ("unseen",)
    """The levels that no investigator may train on, if the game has them."""
    guide: ClassVar[Guide] = Guide()
    """The rules and the key of the scenes, for people."""

    settings: S
    seats: tuple[Seat, ...]
    """Both sides' seats. The first investigator among them gives the verdict."""
    views: Mapping[Side, View[Any]]
    may_stop: bool = True
    """Whether a seat may end its part when it likes. Otherwise the stop is masked for as long as it has a move."""
    adversary_sees_all: bool = True
    """Whether the adversary knows each world. If not, a search of the world would lend it what is hidden from it."""

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @cached_property
    def texts(self) -> Mapping[Side, Text[Any]]:
        """Each side's text view."""
        raise MissingPartError(self.name, "text views, which people and language models need")

    @cached_property
    def scripts(self) -> Mapping[Side, Mapping[str, Player]]:
        """The game's own scripts by name. The investigators' `expert` is the best that its author could write."""
        return {}

    @property
    def expert(self) -> Player | None:
        return self.scripts.get(Side.INVESTIGATOR, {}).get("expert")

    @classmethod
    def at(cls, level: str = "hard", /, **changes: Any) -> Self:
        """The game at a level, with some of its settings changed."""
        if level not in cls.levels:
            raise unknown(f"{cls.name} level", level, cls.levels)
        try:
            settings: Any = cls.settings_type(**{**cls.levels[level], **changes})
        except ValidationError as error:
            keys = ["name", "level", *cls.settings_type.model_fields]
            raise InputError(explain(error, keys, "game.")) from None
        return cls(settings)

    def is_held_out(self) -> bool:
        """Whether it is a held-out level, under whatever name."""
        return any(self.settings == self.at(level).settings for level in self.held_out if level in self.levels)

    def text_for(self, turn: Turn[Any]) -> Text[Any]:
        """The text view of the seat that is to move."""
        if turn.side not in self.texts:
            raise MissingPartError(self.name, f"text view for the {turn.side}")
        return self.orchestrator.text if self.orchestrator and turn.orchestrating else self.texts[turn.side]

    @abstractmethod
    def deal(self, seeds: Seeds) -> State[T, N]:
        """A world and its opening notebook for each seed. `seeds` may be used up as dice."""

    @abstractmethod
    def step(self, state: State[T, N], side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        """Carry out legal actions, none a stop, and add their dense rewards to `points` [batch, terms]."""

    @abstractmethod
    def score(self, state: State[T, N], rows: Ints, verdict: Fields, spent: Floats) -> Scorecard:
        """Score verdicts from 0 to 1, given the share of their budget that the investigators `spent`."""

    def answer(self, state: State[T, N], rows: Ints) -> Fields:
        """The truth, as far as today's notebook can name it. In a field of one, every 1 is a right answer."""
        if self.views[Side.INVESTIGATOR].layout.fields:
            raise MissingPartError(self.name, "`answer`, which a game with a verdict needs")
        return {}

    def witness(self, state: State[T, N], movers: Movers) -> Ints:
        """The next of the inquiries that show the truth within the budget, chosen by looking at it."""
        raise MissingPartError(self.name, "witness")

    def reveal(self, state: State[T, N], row: int) -> str:
        """The truth in words, for after the verdict."""
        return "The game does not tell its truth."

    def next_seats(self, state: State[T, N], rows: Ints, last: int, stopped: Bools) -> Ints:
        """The index in `seats` of who moves next in each of `rows`, or -1 (`NONE`) to end the inquiry there.

        `last` is the seat that has just moved, or -1 at the start. A seat that has `stopped` [rows, seats] may not
        be chosen. By default each seat plays until it stops, in order.
        """
        seats: Ints = stopped.argmin(axis=1)
        return seats

    def fork(self, state: State[T, N], rows: Ints, episodes: int, seeds: Seeds) -> State[T, N]:
        """A copy of `rows` out of a batch of `episodes`, with new `seeds` for the chance that is still to come."""
        forked = take_episodes(state, rows, episodes)
        self.redraw(forked, np.arange(len(rows)), seeds)
        return forked

    def redraw(self, state: State[T, N], rows: Ints, seeds: Seeds) -> None:
        """Give `rows` new seeds for the chance that is still to come, and change nothing that has happened.

        Otherwise a search that tries moves out would know how the dice fall. By default, every array of the truth
        whose type is `uint64` is taken for dice. A game that keeps them in another way must say so here.
        """
        reseed(state.truth, rows, seeds)

    def has_enough(self, state: State[T, N], movers: Movers) -> Bools:
        """Whether the notebook holds all that the verdict needs. A trainer may refuse a stop until then."""
        enough: Bools = self.witness(state, movers)[:, 0] == STOP
        return enough

    def draw(self, turn: Turn[N]) -> Scene:
        """An investigator's notebook as a graph, in a turn of one episode. By default, the bare tensor view."""
        return default_scene(turn)

    def explain(self, state: State[T, N], row: int, verdict: Fields, spent: float) -> Explanation | None:
        """The parts of the score of a verdict of one row. Without them, its fields are set beside the `answer`."""
        return None


AnyGame: TypeAlias = Game[Any, Any, Any]
