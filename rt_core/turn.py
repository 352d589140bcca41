"""What a player is handed when it is to move, and what it hands back."""

from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.dice import branch
from rt_core.layout import MAX_ARGUMENTS, STOP, Side
from rt_core.view import Movers, Observation, View

K = TypeVar("K")

Fields: TypeAlias = dict[str, Floats]
"""An array [rows, slots] for each field of the verdict: 1 for what is named, or its fraction."""


@dataclass(frozen=True)
class Verdict:
    fields: Fields
    belief: Fields = field(default_factory=dict)
    """The chance that the truth names each slot, for the fields in which the player offers one."""


def stops(rows: int) -> Ints:
    """Actions [rows, (verb, three arguments)] that all stop, ready to be filled in."""
    return np.full((rows, 1 + MAX_ARGUMENTS), STOP, np.int64)


@dataclass(frozen=True)
class Turn(Generic[K]):
    """One seat's move in many episodes. It holds only what that side may know, until the next move."""

    side: Side
    view: View[K]
    known: K
    movers: Movers
    observation: Observation
    moves: Ints
    """How many moves the seat has made in each episode."""
    luck: Seeds
    """The side's own randomness, fixed for an episode."""

    def __len__(self) -> int:
        return len(self.movers.rows)

    def dice(self) -> Seeds:
        """Fresh randomness for this move of each episode."""
        return branch(branch(self.luck, self.movers.seat), self.moves)

    def options(self, actions: Ints, position: int) -> Bools:
        """What argument `position` (1 or 2) may be after the start of each action: [rows, slots].

        A verb without that argument has slot 0 alone.
        """
        arities = np.array([len(verb.arguments) for verb in self.view.layout.verbs])
        asked = arities[actions[:, 0]] > position
        options = np.zeros((len(self), self.observation.legal.shape[2]), np.bool_)
        options[~asked, 0] = True
        if asked.any():
            narrowed = options[asked]
            movers = self._movers(np.flatnonzero(asked))
            self.view.narrow(self.known, movers, actions[asked], position, narrowed)
            options[asked] = narrowed
        return options

    def allows(self, actions: Ints) -> Bools:
        """Whether each action is legal."""
        rows = np.arange(len(self))
        _, verbs, slots = self.observation.legal.shape
        legal = np.asarray(((actions >= 0) & (actions < (verbs, slots, slots, slots))).all(axis=1))
        actions = actions * legal[:, None]
        legal &= self.observation.legal[rows, actions[:, 0], actions[:, 1]]
        for position in range(1, self.view.layout.arity):
            # A kernel must never see an illegal start, so those rows stop instead.
            legal &= self.options(actions * legal[:, None], position)[rows, actions[:, 1 + position]]
        return legal

    def select(self, index: Ints) -> "Turn[K]":
        """The same turn in some of its episodes."""
        return replace(
            self,
            movers=self._movers(index),
            observation=self.observation.select(index),
            moves=self.moves[index],
            luck=self.luck[index],
        )

    def _movers(self, index: Ints) -> Movers:
        return self.movers._replace(rows=self.movers.rows[index], left=self.movers.left[index])


class Player(Protocol):
    """A script, a network, a language model or a person. It fills every seat of one side."""

    def act(self, turn: Turn[Any]) -> Ints:
        """An action for each episode: [rows, (verb, three arguments)], with 0 for unused arguments."""

    def decide(self, turn: Turn[Any]) -> Verdict:
        """The verdict for each episode, once the inquiry is over. Only investigators are asked."""
        raise TypeError(f"{type(self).__name__} gives no verdict, so it cannot investigate")
