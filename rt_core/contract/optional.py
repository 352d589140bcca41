"""The optional parts of the game contract, grouped by what reads them.

`Game` inherits them all. Each has a default that suits a game which does not need it.
"""

from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias

from rt_core.contract.layout import Side
from rt_core.contract.state import N, State, T
from rt_core.contract.text import Text
from rt_core.contract.turn import Player
from rt_core.contract.view import View


class Rung(NamedTuple):
    """A curriculum moves on from a level when a metric's mean, over the latest episodes, is above a threshold."""

    metric: str
    threshold: float
    episodes: int


class TrainingHints:
    """What a game may tell a league about how to train on it."""

    ladder: ClassVar[tuple[str, ...]] = ()
    """The levels that a curriculum may train on, easiest first."""
    rung: Rung | None = None
    """When a curriculum leaves this level. By default, it goes by the score."""
    dense_terms: ClassVar[tuple[str, ...]] = ()
    """The names of the dense rewards, which are the columns of `points`."""
    sparring_partner: str | None = None
    """An adversary script that plays attacks which learners are slow to find. A league may mix in its moves."""
    headline: ClassVar[tuple[str, ...]] = ()
    """The two metrics that best show progress, for figures."""


class Orchestrator(NamedTuple):
    """Who gives out a swarm's subtasks. Its seat comes after all of the game's, and it reads the first notebook.

    Its game reports the metrics `critical_steps`, `parallelism`, `members_spawned` and `subtasks_finished`.
    """

    budget: int
    """Its own, which no score counts."""
    view: View[Any]
    text: Text[Any]
    script: Player


class SwarmSupport(Generic[T, N]):
    """For a game whose investigators keep separate notebooks, as OSINT's swarms do."""

    one_notebook: bool = True
    """Whether all investigators read the same one. A network trains only where they do."""
    orchestrator: Orchestrator | None = None

    def known_to(self, state: State[T, N], seat: int) -> N:
        """An investigator's notebook, by its seat within the side. The first's is the one that a verdict refers to."""
        return state.notebook

    def solo(self) -> Self:
        """The game on the same worlds, without a swarm. It is this one that has a witness."""
        return self


class Response(NamedTuple):
    """A best response to an investigator, and the exact score that it leaves."""

    adversary: Player
    score: float


PolicyTable: TypeAlias = dict[str, dict[int, float]]
"""The probability of each legal action in each information state."""


class AnalysisSupport(Generic[T, N]):
    """For a game that can say more about an investigator's weaknesses than its score does."""

    one_map: bool = False
    """Whether every world has the same places, so that a league can find the blind spots among them."""

    utility_range: float = 1.0
    """What a score of 1 is worth over a score of 0 in the game's own units, such as chips. NashConv is in those."""

    def hiding_places(self, state: State[T, N], row: int) -> list[tuple[str, ...]]:
        """Where the concealments lie, each a site or a link between two. A game with `one_map` must say."""
        return []

    def best_response(self, investigator: Player) -> Response | None:
        """The exact best response. Most games cannot compute one, and it is approximated instead."""
        return None

    def best_score_against(self, adversary: Player) -> float | None:
        """The exact score of a best-responding investigator."""
        return None

    def policy_table(self, player: Player, side: Side) -> PolicyTable | None:
        """A player's whole policy, in a game that is small enough to list it."""
        return None


class Draft(NamedTuple):
    """A file that `rt llm draft` can have a model write. The game validates it as it is built."""

    setting: str
    instructions: str


class AuthoringSupport:
    """For a game whose cases or domains can be written by hand."""

    draft: ClassVar[Draft | None] = None
    one_answer: bool = False
    """Whether every seed deals the same answer, as in a case that a person wrote."""
