"""One episode of a plain game, and what a side may know of a batch of them."""

import re
from collections.abc import Hashable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Protocol, Self, TypeAlias, cast

import numpy as np

from rt_core.contract.layout import Side
from rt_core.errors import GameError

REQUIRED = ("to_move", "legal", "step", "observe", "score")
ON_A_NODE = re.compile(r"([A-Za-z]\w*)\(([A-Za-z]\w*)\)")
"""How `actions` declares one that takes a node of the graph, as in `sniff(jar)`."""

Move: TypeAlias = Hashable
"""One of `actions` or, for one that takes a node, the pair of its name and the node."""


class Rules(Protocol):
    """A plain class, whose instance is one episode. `docs/first-game.md` lists its optional members."""

    actions: Any

    def to_move(self) -> str | None: ...

    def legal(self) -> Sequence[Move]: ...

    def step(self, move: Any, /) -> None: ...

    def observe(self, side: str, /) -> Any: ...

    def score(self) -> float: ...


_MOVERS: dict[str | None, Side | None] = {None: None, **{side.value: side for side in Side}}


class Episode:
    """It asks the rules once for each fact of a position."""

    __slots__ = ("_seen", "mover", "moves", "rng", "rules")

    def __init__(self, rules: Rules, rng: Any) -> None:
        self.rules = rules
        self.rng = rng
        self.moves = 0
        self._arrive()

    def observe(self, side: Side) -> Any:
        if side not in self._seen:
            self._seen[side] = self.rules.observe(side)
        return self._seen[side]

    def legal(self, side: Side) -> Sequence[Move]:
        """Nothing, for a side that is not to move."""
        if side is not self.mover:
            return ()
        if not (moves := list(self.rules.legal())):
            raise GameError(f"{type(self.rules).__name__} gives the {side} the move, and legal() allows nothing")
        return moves

    def play(self, move: Move) -> None:
        self.rules.step(move)
        self.moves += 1
        self._arrive()

    def redrawn(self, seed: int) -> "Episode":
        """A copy, whose chance from now on comes from another seed."""
        rng = np.random.default_rng(seed)
        copied = Episode(deepcopy(self.rules, {id(self.rng): rng}), rng)
        copied.moves = self.moves
        return copied

    def _arrive(self) -> None:
        self._seen: dict[Side, Any] = {}
        if (mover := self.rules.to_move()) not in _MOVERS:
            sides = "'adversary', 'investigator' or None"
            raise GameError(f"{type(self.rules).__name__}.to_move() gave {mover!r}, and must give {sides}")
        self.mover = _MOVERS[mover]


class Truth(NamedTuple):
    episodes: Sequence[Episode]
    adversary: "Perspective"


class Perspective:
    """What one side may ask of each episode of a batch. The investigator's is the notebook."""

    def __init__(self, episodes: Sequence[Episode], side: Side) -> None:
        self._episodes = episodes
        self.side = side

    @classmethod
    def of(cls, known: Any) -> Self:
        """The adversary is handed the whole state, and a plain game shows it only its own part."""
        return cast(Self, known if isinstance(known, Perspective) else known.truth.adversary)

    def observe(self, row: int) -> Any:
        return self._episodes[row].observe(self.side)

    def legal(self, row: int) -> Sequence[Move]:
        return self._episodes[row].legal(self.side)

    def is_over(self, row: int) -> bool:
        return self._episodes[row].mover is None

    def ask(self, row: int, method: str, *arguments: Any) -> str | None:
        """The words that an optional method of the rules has for this side, or None if there is no such method."""
        answer = getattr(self._episodes[row].rules, method, None)
        return answer and str(answer(self.side, *arguments))
