"""Plans: an adversary's moves, written down before they are played.

A plan is an array [slots, (verb, three arguments)]. Each of the adversary's seats has a slot for every move that its
budget allows. A slot that is `OPEN`, or whose move is illegal when its time comes, is left to another player.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rt_core import Player, Side, Turn
from rt_core.arrays import Bools, Ints, Seeds
from rt_core.contract.episodes import Episodes, luck_of
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import MAX_ARGUMENTS

OPEN = -1
CROSSOVER = 0.2
"""The share of mutations that take their new move from another good plan."""


class Openings(NamedTuple):
    """Worlds, with a plan for each."""

    worlds: Seeds
    plans: Ints


def first_slots(game: AnyGame) -> Ints:
    """Where each of the adversary's seats begins in a plan, and last the plan's length."""
    return np.cumsum([0, *(max(seat.budget, 1) for seat in game.seats if seat.side is Side.ADVERSARY)])


def open_plans(game: AnyGame, *shape: int) -> Ints:
    return np.full((*shape, first_slots(game)[-1], 1 + MAX_ARGUMENTS), OPEN, np.int64)


def follow(turn: Turn[Any], planned: Ints, fallback: Player) -> Ints:
    """The `planned` actions where they are legal, and elsewhere the fallback's."""
    actions = planned.copy()
    if len(unplanned := np.flatnonzero(~turn.allows(planned))):
        actions[unplanned] = fallback.act(turn if len(unplanned) == len(turn) else turn.select(unplanned))
    return actions


class PlannedAdversary(Player):
    """Plays a plan on each of some worlds. It knows a world by its own luck there, so they may come in any batch."""

    def __init__(self, game: AnyGame, worlds: Seeds, plans: Sequence[Ints] | Ints, fallback: Player) -> None:
        self._plans = dict(zip(luck_of(Side.ADVERSARY, worlds).tolist(), plans, strict=True))
        self._first_slots = first_slots(game)
        self._fallback = fallback

    def act(self, turn: Turn[Any]) -> Ints:
        slots = self._first_slots[turn.movers.seat] + turn.moves
        planned = [self._plans[luck][slot] for luck, slot in zip(turn.luck.tolist(), slots, strict=True)]
        return follow(turn, np.array(planned), self._fallback)


class FixedPlan(Player):
    """Plays the same plan on every world."""

    def __init__(self, game: AnyGame, plan: Ints, fallback: Player) -> None:
        self._plan = plan
        self._first_slots = first_slots(game)
        self._fallback = fallback

    def act(self, turn: Turn[Any]) -> Ints:
        return follow(turn, self._plan[self._first_slots[turn.movers.seat] + turn.moves], self._fallback)


def complete(episodes: Episodes, plans: Ints, proposer: Player) -> Ints:
    """The moves that are made by following a plan in each episode, until an investigator is to move.

    The proposer fills the gaps. The episodes are played that far, so they should be a fork.
    """
    made = np.full_like(plans, OPEN)
    starts = first_slots(episodes.game)
    while (turn := episodes.next_turn(orchestrating=True)) is not None and turn.side is Side.ADVERSARY:
        where = turn.movers.rows, starts[turn.movers.seat] + turn.moves
        made[where] = follow(turn, plans[where], proposer)
        episodes.advance(turn, made[where])
    return made


def opening_plans(game: AnyGame, worlds: Seeds, adversary: Player) -> Ints:
    """What an adversary plays on each world before the inquiry."""
    return complete(Episodes(game, worlds), open_plans(game, len(worlds)), adversary)


def mutate(plans: Ints, donors: Ints, rng: np.random.Generator) -> Ints:
    """Each of `plans` with one move taken out. The gap is left open, or gets one of the moves of its row's donor.

    Half the time the later moves close up and the gap goes last, so that its new move is chosen knowing the others.
    """
    rows, slots = np.arange(len(plans)), np.arange(plans.shape[1])
    used = plans[..., 0] != OPEN
    dropped = _any_of(used, rng)
    gap = np.where(rng.random(len(plans)) < 0.5, (used * slots).argmax(axis=1), dropped)
    moved_up = (dropped[:, None] <= slots) & (slots < gap[:, None])
    mutants = plans[rows[:, None], slots + moved_up]
    donated = donors[rows, _any_of(donors[..., 0] != OPEN, rng)]
    mutants[rows, gap] = np.where(rng.random((len(plans), 1)) < CROSSOVER, donated, OPEN)
    return mutants


def _any_of(marked: Bools, rng: np.random.Generator) -> Ints:
    chosen: Ints = (marked + rng.random(marked.shape)).argmax(axis=1)
    return chosen
