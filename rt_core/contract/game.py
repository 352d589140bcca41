"""The game contract. `docs/architecture.md` explains each promise that a game makes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.contract.layout import STOP, Seat, Side
from rt_core.contract.scene import Scene, sketch
from rt_core.contract.text import Text
from rt_core.contract.turn import Fields, Player, Turn
from rt_core.contract.view import Movers, View
from rt_core.errors import InputError, explain, unknown

if TYPE_CHECKING:
    from rt_core.tracing import Gap, Trail

Chance = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """A game's own config keys, under `game.`. A level is a set of values for them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Settings)
T = TypeVar("T")
N = TypeVar("N")


class State(NamedTuple, Generic[T, N]):
    """A batch of episodes. Each half is a named tuple of arrays whose first axis is the episode."""

    truth: T
    notebook: N


@dataclass(frozen=True)
class Scorecard:
    """How some verdicts fared, one row each."""

    score: Floats
    metrics: Mapping[str, Floats] = field(default_factory=dict)
    points: Floats | None = None
    """The dense rewards that the verdict earns: [rows, dense_terms]."""


class Response(NamedTuple):
    """A best response to an investigator, and the exact score that it leaves."""

    adversary: Player
    score: float


class Rung(NamedTuple):
    """A ladder moves on from a level when a metric's mean, over the latest episodes, is above a threshold."""

    metric: str
    threshold: float
    episodes: int


class Draft(NamedTuple):
    """A file that `rt llm draft` can have a model write. The game validates it as it is built."""

    setting: str
    instructions: str


class Advice(NamedTuple):
    """An inquiry that is worth making in the real world."""

    inquiry: str
    site: str
    lots: list[str]
    reason: str


class Orchestrator(NamedTuple):
    """Who gives out a swarm's subtasks. Its seat comes after all of the game's, and it reads the first notebook.

    Its game reports the metrics `critical_steps`, `parallelism`, `members_spawned` and `subtasks_finished`.
    """

    budget: int
    """Its own, which no score counts."""
    view: View[Any]
    text: Text[Any]
    script: Player


class Game(ABC, Generic[S, T, N]):
    """One game with fixed settings. It holds no episode, so one instance serves any number of batches."""

    name: ClassVar[str]
    rules_version: ClassVar[int]
    """Raised whenever a seed and the same actions would give another episode, observation or score."""
    settings_type: ClassVar[type[Settings]]
    levels: ClassVar[Mapping[str, Mapping[str, Any]]]
    """Each level's settings, where they differ from the defaults. `hard` and `unseen` are required."""
    ladder: ClassVar[tuple[str, ...]] = ()
    """The levels that a curriculum may train on, easiest first."""
    held_out: ClassVar[tuple[str, ...]] = ("unseen",)
    """The levels that no investigator may train on."""
    dense_terms: ClassVar[tuple[str, ...]] = ()
    headline: ClassVar[tuple[str, ...]] = ()
    """The two metrics that best show progress, for figures."""
    draft: ClassVar[Draft | None] = None

    settings: S
    seats: tuple[Seat, ...]
    """Both sides' seats. The first investigator among them gives the verdict."""
    views: Mapping[Side, View[Any]]
    texts: Mapping[Side, Text[Any]]
    scripts: Mapping[Side, Mapping[str, Player]]
    """The game's own scripts by name, the investigators' `expert` among them."""
    sparring_partner: str | None = None
    """An adversary script that plays attacks which learners are slow to find. A league mixes in some of its moves."""
    rung: Rung | None = None
    """Without one, a ladder goes by the score."""
    one_answer: bool = False
    """Whether every seed deals the same answer, as in a case that a person wrote."""
    one_map: bool = False
    """Whether every world has the same places, so that a league can find the blind spots among them."""
    one_notebook: bool = True
    """Whether all investigators read the same one. A network trains only where they do."""
    orchestrator: Orchestrator | None = None

    def __init__(self, settings: S) -> None:
        self.settings = settings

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
        return any(self.settings == self.at(level).settings for level in self.held_out)

    def solo(self) -> Self:
        """The game on the same worlds, without a swarm. It is this one that has a witness."""
        return self

    def text_for(self, turn: Turn[Any]) -> Text[Any]:
        return self.orchestrator.text if self.orchestrator and turn.orchestrating else self.texts[turn.side]

    @abstractmethod
    def deal(self, seeds: Seeds) -> State[T, N]:
        """A world and its opening notebook for each seed. `seeds` may be used up as dice."""

    @abstractmethod
    def step(self, state: State[T, N], side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        """Carry out legal actions, none a stop, and add their dense rewards to `points` [batch, terms]."""

    def known_to(self, state: State[T, N], seat: int) -> N:
        """An investigator's notebook, by its seat within the side. The first's is the one that a verdict refers to."""
        return state.notebook

    def next_seats(self, state: State[T, N], rows: Ints, last: int, stopped: Bools) -> Ints:
        """Who moves in each of `rows` after seat `last` (-1 at the start); never one that has `stopped`.

        `NONE` ends the inquiry. By default each seat plays until it stops, in order.
        """
        seats: Ints = stopped.argmin(axis=1)
        return seats

    @abstractmethod
    def answer(self, state: State[T, N], rows: Ints) -> Fields:
        """The truth, as far as today's notebook can name it. In a field of one, every 1 is a right answer."""

    @abstractmethod
    def score(self, state: State[T, N], rows: Ints, verdict: Fields, spent: Floats) -> Scorecard:
        """Score verdicts from 0 to 1, given the share of their budget that the investigators `spent`."""

    @abstractmethod
    def witness(self, state: State[T, N], movers: Movers) -> Ints:
        """The next of the inquiries that show the truth within the budget, chosen by looking at it."""

    def has_enough(self, state: State[T, N], movers: Movers) -> Bools:
        """Whether the notebook holds all that the verdict needs. A trainer may refuse a stop until then."""
        enough: Bools = self.witness(state, movers)[:, 0] == STOP
        return enough

    @abstractmethod
    def reveal(self, state: State[T, N], row: int) -> str:
        """The truth in words, for after the verdict."""

    def draw(self, turn: Turn[N]) -> Scene:
        """An investigator's notebook as a graph, in a turn of one episode. By default, the bare tensor view."""
        return sketch(turn)

    def hiding_places(self, state: State[T, N], row: int) -> list[tuple[str, ...]]:
        """Where the concealments lie, each a site or a link between two. A game with `one_map` must say."""
        return []

    def advise(self, player: Player, trail: "Trail", gaps: Sequence["Gap"]) -> list[Advice]:
        """What a player would do next about real records. It raises `TooLargeError` if they do not fit a notebook."""
        raise InputError(f"a player of {self.name} cannot read shipment records")

    def best_response(self, investigator: Player) -> Response | None:
        """Most games cannot compute one, and an adversary is trained instead."""
        return None
