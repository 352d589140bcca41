"""The batched episode loop. Budgets, legality and endings are handled here, once, for every game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Seeds
from rt_core.contract.game import Game, Scorecard
from rt_core.contract.layout import STOP, Seat, Side
from rt_core.contract.ledger import charge, mask_by_cost, open_ledger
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
        game: Game[Any, Any, Any],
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
        self._buffers = {view: view.blank(len(seeds)) for view in set(self._views)}
        self._written = dict.fromkeys(self._views, 0)
        layouts = [view.layout for view in self._views]
        self._ledger = open_ledger(seats, layouts, np.array(self._seats[Side.INVESTIGATOR]), len(seeds))
        self._to_move = np.full(len(seeds), OVER)
        self._pass_on(self.rows, -1)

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
        if seat == self._refused_seat:
            legal = turn.observation.legal
            legal[:, STOP, 0] = self.game.has_enough(self.state, turn.movers) | ~legal[:, STOP + 1 :].any(axis=(1, 2))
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
                + turn.objection(i, actions[i])
            )
        rows = turn.movers.rows
        seat = len(self.game.seats) if turn.orchestrating else self._seats[turn.side][turn.movers.seat]
        acting = (actions[:, 0] != STOP).nonzero()[0]
        self.game.step(self.state, turn.side, turn.movers.select(acting), actions.take(acting, axis=0), self.points)

        goes_on = np.empty(len(rows), np.bool_)
        charge(self._ledger, seat, rows, actions, goes_on)
        self._to_move[rows] = OVER
        self._pass_on(rows[goes_on], seat)

    def score(self, rows: Ints, verdict: Fields) -> Scorecard:
        """What verdicts would score now. It reads the truth, so it is for trainers and never for players."""
        seats = self._ledger.inquirers
        budget = self._ledger.budgets[seats].sum()
        spent = (budget - self._ledger.left[rows[:, None], seats].sum(axis=1)) / max(budget, 1)
        return self.game.score(self.state, rows, verdict, spent)

    def play(self, players: Mapping[Side, Player], move: Callable[[Turn[Any], Ints], None] | None = None) -> Outcome:
        """Play to the end and score the verdicts. `move` stands in for `advance`, to watch or record."""
        while (turn := self.next_turn(players[Side.INVESTIGATOR].orchestrates)) is not None:
            (move or self.advance)(turn, players[turn.side].act(turn))
        turn = self.last_turn()
        return self.finish(turn, players[Side.INVESTIGATOR].decide(turn))

    def finish(self, turn: Turn[Any], verdict: Verdict) -> Outcome:
        """Score the verdicts that were given on the last turn."""
        if fault := turn.fault_in(verdict):
            raise IllegalActionError(f"the verdict {fault}")
        card = self.score(self.rows, verdict.fields)
        points = self.points if card.points is None else self.points + card.points
        answer = self.game.answer(self.state, self.rows)
        verbs = {
            side: self._ledger.uses[:, seats, : len(self.game.views[side].layout.verbs)].sum(axis=1)
            for side, seats in self._seats.items()
        }
        return Outcome(card.score, card.metrics, points, verbs, verdict, answer, turn.observation)

    def _pass_on(self, rows: Ints, last: int) -> None:
        stopped = self._ledger.stopped
        seats = self.game.next_seats(self.state, rows, last, stopped.take(rows, axis=0))
        if (stopped[rows, seats] & (seats != NONE)).any():
            raise ValueError(f"{self.game.name} gave the move to a seat that has stopped")
        self._to_move[rows] = np.where(seats == NONE, OVER, seats)

    def _turn(self, seat: int, rows: Ints) -> Turn[Any]:
        orchestrating, ledger, view = seat == len(self.game.seats), self._ledger, self._views[seat]
        side = Side.INVESTIGATOR if orchestrating else self.game.seats[seat].side
        number = len(self._seats[side]) if orchestrating else self._seats[side].index(seat)
        movers = Movers(rows, number, int(ledger.budgets[seat]), ledger.left[:, seat][rows])
        known = self.state if side is Side.ADVERSARY else self.game.known_to(self.state, 0 if orchestrating else number)

        erase(self._buffers[view], self._written[view])
        self._written[view] = len(rows)
        seen = _observe(view, known, movers, ledger.costs[seat], self._buffers[view])
        return Turn(side, view, known, movers, seen, ledger.moves[:, seat][rows], self._luck[side][rows], orchestrating)


def luck_of(side: Side, seeds: Seeds) -> Seeds:
    return branch(seeds, 1 + list(Side).index(side))


def look(side: Side, view: View[Any], known: Any, movers: Movers) -> Turn[Any]:
    """A turn outside any episode: on a notebook of facts alone, say. Its luck is the row's number."""
    costs = np.array([verb.cost for verb in view.layout.verbs])
    seen = _observe(view, known, movers, costs, view.blank(len(movers.rows)))
    return Turn(side, view, known, movers, seen, movers.budget - movers.left, movers.rows.astype(np.uint64))


def _observe(view: View[Any], known: Any, movers: Movers, costs: Ints, blank: Observation) -> Observation:
    view.observe(known, movers, blank)
    mask_by_cost(costs, movers.left, blank.legal)
    return blank.window(len(movers.rows), max(blank.entities.max(), view.layout.choices), blank.link_counts.max())


def play(
    game: Game[Any, Any, Any],
    investigator: Player,
    adversary: Player,
    seeds: Seeds,
    inquiry_budget: int | None = None,
) -> Outcome:
    """Play one episode for each seed."""
    players = {Side.INVESTIGATOR: investigator, Side.ADVERSARY: adversary}
    return Episodes(game, seeds, inquiry_budget=inquiry_budget).play(players)
