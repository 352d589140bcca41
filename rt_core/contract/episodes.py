"""The batched episode loop. Budgets, legality and endings are handled here, once, for every game."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Seeds
from rt_core.contract.game import AnyGame, Scorecard
from rt_core.contract.layout import STOP, Seat, Side
from rt_core.contract.spending import charge, mask_by_cost, start_spending
from rt_core.contract.turn import Fields, Player, Turn, Verdict
from rt_core.contract.view import Movers, Observation, View, erase
from rt_core.dice import branch

OVER = 2**31
"""Stands for the seat to move, in an episode that only awaits its verdict."""


class IllegalActionError(ValueError):
    """A player broke the masks, or the form of the verdict. Nothing was changed."""


@dataclass(frozen=True)
class Outcome:
    """A finished batch, one row an episode."""

    score: Floats
    """The investigator's score. The adversary's is one minus it."""
    metrics: Mapping[str, Floats]
    points: Floats
    """Dense rewards: [episodes, dense_terms]."""
    verbs: Mapping[Side, Ints]
    """How often each side used each verb: [episodes, verbs]."""
    verdict: Verdict
    answer: Fields
    last_seen: Observation

    @property
    def steps(self) -> int:
        """Every move of either side, stops aside, and one for each verdict."""
        return len(self.score) + sum(int(verbs[:, STOP + 1 :].sum()) for verbs in self.verbs.values())


class Episodes:
    """A batch of episodes in progress.

    `luck` seeds each side's own randomness, and is derived from `seeds` unless given.
    `inquiry_budget` replaces each investigator's budget without changing the worlds.
    `refuse_early_stops` masks the stop of the seat that gives the verdict, while it lacks evidence and can still
    inquire. That tells it something of the truth, so it is for training alone.
    """

    def __init__(
        self,
        game: AnyGame,
        seeds: Seeds,
        luck: Mapping[Side, Seeds] | None = None,
        inquiry_budget: int | None = None,
        refuse_early_stops: bool = False,
    ) -> None:
        self.game, self.rows = game, np.arange(len(seeds))
        self.state = game.deal(branch(seeds, 0))
        self.points = np.zeros((len(seeds), len(game.dense_terms)), np.float32)
        self._luck = {side: luck_of(side, (luck or {}).get(side, seeds)) for side in Side}
        self._seats = {side: [i for i, seat in enumerate(game.seats) if seat.side is side] for side in Side}
        self._refused_seat = self._seats[Side.INVESTIGATOR][0] if refuse_early_stops else None

        seats, self._views = list(game.seats), [game.views[seat.side] for seat in game.seats]
        if inquiry_budget is not None:
            seats = [replace(seat, budget=inquiry_budget) if seat.side is Side.INVESTIGATOR else seat for seat in seats]
        if game.orchestrator:
            seats.append(Seat(Side.INVESTIGATOR, game.orchestrator.budget))
            self._views.append(game.orchestrator.view)
        self._buffers: dict[View[Any], tuple[Observation, int]] = {}
        """Each view's observations, with the number of rows that were last written."""
        layouts = [view.layout for view in self._views]
        self._spending = start_spending(seats, layouts, np.array(self._seats[Side.INVESTIGATOR]), len(seeds))
        self._to_move = np.full(len(seeds), OVER)
        self._choose_next_seats(self.rows, -1)

    def fork(self, rows: Ints, luck: Mapping[Side, Seeds], chance: Seeds) -> "Episodes":
        """An independent batch whose episode `i` is a copy of episode `rows[i]` as it stands now. Rows may repeat.

        `luck` has new seeds for some sides' own randomness, and `chance` for the dice that the game has yet to roll.
        Each has one seed for each of `rows`.
        """
        if any(len(seeds) != len(rows) for seeds in (chance, *luck.values())):
            raise ValueError(f"a fork of {len(rows)} episodes needs as many seeds for its luck and its chance")
        forked = copy(self)
        forked.rows = np.arange(len(rows))
        forked.state = self.game.fork(self.state, rows, len(self.rows), chance)
        forked.points = self.points.take(rows, axis=0)
        forked._luck = {side: luck_of(side, luck[side]) if side in luck else self._luck[side][rows] for side in Side}
        forked._spending = self._spending.take(rows)
        forked._to_move = self._to_move[rows]
        forked._buffers = {}
        return forked

    def next_turn(self, orchestrating: bool = False) -> Turn[Any] | None:
        """The turn of the first seat that is to move anywhere, or None when only the verdicts remain.

        Unless the caller is `orchestrating`, the game's script takes an orchestrator's turns.
        """
        seat = int(self._to_move.min())
        if seat == OVER:
            return None
        turn = self._turn(seat, (self._to_move == seat).nonzero()[0])
        if self.game.orchestrator and turn.orchestrating and not orchestrating:
            self.advance(turn, self.game.orchestrator.script.act(turn))
            return self.next_turn()
        if seat == self._refused_seat or not self.game.may_stop:
            legal = turn.observation.legal
            is_done = self.game.may_stop and self.game.has_enough(self.state, turn.movers)
            legal[:, STOP, 0] = is_done | ~legal[:, STOP + 1 :].any(axis=(1, 2))
        return turn

    def last_turn(self) -> Turn[Any]:
        """What the first investigator knows in every episode, to give its verdict on."""
        return self._turn(self._seats[Side.INVESTIGATOR][0], self.rows)

    def advance(self, turn: Turn[Any], actions: Ints) -> None:
        """Play one action in each episode of the turn."""
        turn.observation.legal[:, STOP, 0] = True  # even where it was masked, for a player that is out of turns
        legal = turn.allows(actions)
        if not legal.all():
            i = int(legal.argmin())
            raise IllegalActionError(
                f"the {turn.side} may not play {actions[i].tolist()} in episode {turn.movers.rows[i]}: "
                + turn.why_illegal(i, actions[i])
            )
        rows = turn.movers.rows
        seat = len(self.game.seats) if turn.orchestrating else self._seats[turn.side][turn.movers.seat]
        acting = (actions[:, 0] != STOP).nonzero()[0]
        self.game.step(self.state, turn.side, turn.movers.select(acting), actions.take(acting, axis=0), self.points)

        goes_on = np.empty(len(rows), np.bool_)
        charge(self._spending, seat, rows, actions, goes_on)
        self._to_move[rows] = OVER
        self._choose_next_seats(rows[goes_on], seat)

    def score(self, rows: Ints, verdict: Fields) -> Scorecard:
        """What verdicts would score now. It reads the truth, so it is for trainers and never for players."""
        seats = self._spending.investigators
        budget = self._spending.budgets[seats].sum()
        spent = (budget - self._spending.left[rows[:, None], seats].sum(axis=1)) / max(budget, 1)
        return self.game.score(self.state, rows, verdict, spent)

    def play(self, players: Mapping[Side, Player], move: Callable[[Turn[Any], Ints], None] | None = None) -> Outcome:
        """Play to the end and score the verdicts. `move` stands in for `advance`, to watch or record."""
        while (turn := self.next_turn(players[Side.INVESTIGATOR].orchestrates)) is not None:
            (move or self.advance)(turn, players[turn.side].act(turn))
        turn = self.last_turn()
        return self.finish(turn, players[Side.INVESTIGATOR].decide(turn))

    def finish(self, turn: Turn[Any], verdict: Verdict) -> Outcome:
        """Score the verdicts that were given on the last turn."""
        if fault := turn.verdict_error(verdict):
            raise IllegalActionError(f"the verdict {fault}")
        card = self.score(self.rows, verdict.fields)
        points = self.points if card.points is None else self.points + card.points
        answer = self.game.answer(self.state, self.rows)
        verbs = {
            side: self._spending.uses[:, seats, : len(self.game.views[side].layout.verbs)].sum(axis=1)
            for side, seats in self._seats.items()
        }
        return Outcome(card.score, card.metrics, points, verbs, verdict, answer, turn.observation)

    def _choose_next_seats(self, rows: Ints, last: int) -> None:
        stopped = self._spending.stopped
        seats = self.game.next_seats(self.state, rows, last, stopped.take(rows, axis=0))
        if (stopped[rows, seats] & (seats != NONE)).any():
            raise ValueError(f"{self.game.name} gave the move to a seat that has stopped")
        self._to_move[rows] = np.where(seats == NONE, OVER, seats)

    def _turn(self, seat: int, rows: Ints) -> Turn[Any]:
        orchestrating, spending, view = seat == len(self.game.seats), self._spending, self._views[seat]
        side = Side.INVESTIGATOR if orchestrating else self.game.seats[seat].side
        number = len(self._seats[side]) if orchestrating else self._seats[side].index(seat)
        movers = Movers(rows, number, int(spending.budgets[seat]), spending.left[:, seat][rows])
        known = self.state if side is Side.ADVERSARY else self.game.known_to(self.state, 0 if orchestrating else number)

        seen = _observe(view, known, movers, spending.costs[seat], self._blank(view, len(rows)))
        return Turn(
            side, view, known, movers, seen, spending.moves[:, seat][rows], self._luck[side][rows], orchestrating
        )

    def _blank(self, view: View[Any], rows: int) -> Observation:
        """The view's buffer, zeroed. It is allocated on first use, since a fork may never need it."""
        buffer, written = self._buffers.get(view) or (view.blank(len(self.rows)), 0)
        erase(buffer, written)
        self._buffers[view] = buffer, rows
        return buffer


def luck_of(side: Side, seeds: Seeds) -> Seeds:
    """The seeds of a side's own random numbers, which are unrelated to the world's and to the other side's."""
    return branch(seeds, 1 + list(Side).index(side))


def standalone_turn(side: Side, view: View[Any], known: Any, movers: Movers) -> Turn[Any]:
    """A turn outside any episode, such as on a notebook written from records. Its luck is the row's number."""
    costs = np.array([verb.cost for verb in view.layout.verbs])
    seen = _observe(view, known, movers, costs, view.blank(len(movers.rows)))
    return Turn(side, view, known, movers, seen, movers.budget - movers.left, movers.rows.astype(np.uint64))


def _observe(view: View[Any], known: Any, movers: Movers, costs: Ints, blank: Observation) -> Observation:
    view.observe(known, movers, blank)
    mask_by_cost(costs, movers.left, blank.legal)
    return blank.window(len(movers.rows), max(blank.entities.max(), view.layout.choices), blank.link_counts.max())


def play(
    game: AnyGame,
    investigator: Player,
    adversary: Player,
    seeds: Seeds,
    inquiry_budget: int | None = None,
) -> Outcome:
    """Play one episode for each seed."""
    players = {Side.INVESTIGATOR: investigator, Side.ADVERSARY: adversary}
    return Episodes(game, seeds, inquiry_budget=inquiry_budget).play(players)
