"""What a player is handed when it is to move, and what it hands back."""

from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.contract.layout import MAX_ARGUMENTS, STOP, Form, Side
from rt_core.contract.view import Movers, Observation, View
from rt_core.dice import branch
from rt_core.errors import GameError
from rt_core.kernels import kernel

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
    orchestrating: bool = False
    """Whether it is the turn of a swarm's orchestrator, which has a view of its own."""

    def __len__(self) -> int:
        return len(self.movers.rows)

    def dice(self) -> Seeds:
        """Fresh randomness for this move of each episode."""
        return branch(branch(self.luck, self.movers.seat), self.moves)

    def options(self, actions: Ints, position: int) -> Bools:
        """What argument `position` (1 or 2) may be after the start of each action: [rows, slots].

        A verb without that argument has slot 0 alone.
        """
        asked = (self.view.layout.arities[actions[:, 0]] > position).nonzero()[0]
        options = np.zeros((len(self), self.observation.legal.shape[2]), np.bool_)
        options[:, 0] = True
        if len(asked):
            narrowed = np.zeros((len(asked), options.shape[1]), np.bool_)
            self.view.narrow(self.known, self.movers.select(asked), actions.take(asked, axis=0), position, narrowed)
            if not (is_open := narrowed.any(axis=1)).all():
                verb, *start = actions[asked[is_open.argmin()], : 1 + position].tolist()
                raise GameError(
                    f"the game's {type(self.view).__name__}.narrow allows nothing as argument {position + 1} of "
                    f"{self.view.layout.verbs[verb].name}, after the legal start {start}"
                )
            options[asked] = narrowed
        return options

    def allows(self, actions: Ints) -> Bools:
        """Whether each action is legal."""
        if actions.shape != (len(self), 1 + MAX_ARGUMENTS):
            raise ValueError(f"this turn needs actions [{len(self)}, {1 + MAX_ARGUMENTS}], not {list(actions.shape)}")
        legal = np.empty(len(self), np.bool_)
        _check_starts(self.observation.legal, actions, legal)
        for position in range(1, self.view.layout.arity):
            # A kernel must never see an illegal start, so those rows stop instead.
            actions = actions * legal[:, None]
            legal &= self.options(actions, position)[np.arange(len(self)), actions[:, 1 + position]]
        return legal

    def why_illegal(self, i: int, action: Ints) -> str:
        """Why row `i` may not play an action that `allows` has refused."""
        verbs = self.view.layout.verbs
        if not 0 <= action[0] < len(verbs):
            return f"there is no verb {action[0]}"
        if (verb := verbs[action[0]]).cost > self.movers.left[i]:
            return f"{verb.name} costs {verb.cost}, and {self.movers.left[i]} is left"
        return f"the masks of {verb.name} forbid those arguments"

    def verdict_error(self, verdict: Verdict) -> str | None:
        """How a verdict breaks the form of a field, if it does."""
        for each in self.view.layout.fields:
            named, shape = verdict.fields.get(each.name), (len(self), len(each.choices) or self.view.slots)
            if named is None or named.shape != shape:
                return f"needs an array {list(shape)} for {each.name}"
            given = named[named != 0]
            if not ((given > 0) & (given <= 1) if each.form is Form.FRACTION else given == 1).all():
                return f"has a value for {each.name} that is not 0 {'to' if each.form is Form.FRACTION else 'or'} 1"
            if each.form is Form.ONE and len(given) > np.count_nonzero(named.any(axis=1)):
                return f"names more than one {each.name}"
        return None

    def select(self, index: Ints) -> "Turn[K]":
        """The same turn in some of its episodes."""
        return replace(
            self,
            movers=self.movers.select(index),
            observation=self.observation.select(index),
            moves=self.moves[index],
            luck=self.luck[index],
        )


@kernel
def _check_starts(masks: Bools, actions: Ints, legal: Bools) -> None:
    _, verbs, slots = masks.shape
    for i in range(len(actions)):
        inside = 0 <= actions[i, 0] < verbs
        for position in range(MAX_ARGUMENTS):
            inside &= 0 <= actions[i, 1 + position] < slots
        legal[i] = inside and masks[i, actions[i, 0], actions[i, 1]]


class Player(Protocol):
    """A script, a network, a language model or a person. It fills every seat of one side."""

    orchestrates: bool = False
    """Whether it takes the turns of a swarm's orchestrator too. Otherwise the game's script does."""

    def act(self, turn: Turn[Any]) -> Ints:
        """An action for each episode: [rows, (verb, three arguments)], with 0 for unused arguments."""

    def decide(self, turn: Turn[Any]) -> Verdict:
        """The verdict for each episode, once the inquiry is over. Only investigators are asked."""
        if turn.view.layout.fields:
            raise TypeError(f"{type(self).__name__} gives no verdict, so it cannot investigate")
        return Verdict({})

    def components(self) -> "list[tuple[Player, float]]":
        """The players of which one plays each whole episode, each with its chance."""
        return [(self, 1.0)]

    def chances(self, turn: Turn[Any]) -> Floats | None:
        """How likely it is to play each verb with each first argument, [rows, verbs, slots], if it can say."""
        return None
