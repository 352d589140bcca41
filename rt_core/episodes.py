"""The batched episode loop. Budgets, legality and endings are handled here, once, for every game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rt_core.arrays import Floats, Ints, Seeds
from rt_core.dice import branch
from rt_core.game import Game, Scorecard
from rt_core.layout import STOP, Side
from rt_core.turn import Fields, Player, Turn, Verdict
from rt_core.view import Movers, Observation, erase

OVER = -1


class IllegalActionError(ValueError):
    """A player broke the masks. Nothing was changed."""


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
    """

    def __init__(
        self,
        game: Game[Any, Any, Any],
        seeds: Seeds,
        luck: Mapping[Side, Seeds] | None = None,
        inquiry_budget: int | None = None,
    ) -> None:
        count, seats = len(seeds), game.seats
        self.game = game
        self.rows = np.arange(count)
        self.state = game.deal(branch(seeds, 0))
        self.points = np.zeros((count, len(game.dense_terms)), np.float32)
        self._luck = {side: branch((luck or {}).get(side, seeds), 1 + i) for i, side in enumerate(Side)}
        self._seats = {side: [i for i, seat in enumerate(seats) if seat.side is side] for side in Side}
        self._costs = {side: np.array([verb.cost for verb in game.views[side].layout.verbs]) for side in Side}
        self._verbs = {side: np.zeros((count, len(self._costs[side])), np.int64) for side in Side}
        self._buffers = {side: game.views[side].blank(count) for side in Side}
        self._written = dict.fromkeys(Side, 0)

        self._budgets = np.array([seat.budget for seat in seats])
        if inquiry_budget is not None:
            self._budgets[self._seats[Side.INVESTIGATOR]] = inquiry_budget
        self._cheapest = np.array([self._costs[seat.side][STOP + 1 :].min() for seat in seats])
        self._left = np.tile(self._budgets, (count, 1))
        self._moves = np.zeros_like(self._left)
        self._stopped = self._left < self._cheapest
        self._stopped[:, self._seats[Side.INVESTIGATOR][0]] = False  # even with no budget, it waits for its turn
        self._to_move = np.full(count, OVER)
        self._pass_on(self.rows, OVER)

    def next_turn(self) -> Turn[Any] | None:
        """The turn of the first seat that is to move anywhere, or None when only the verdicts remain."""
        waiting = self._to_move[self._to_move != OVER]
        if not len(waiting):
            return None
        seat = int(waiting.min())
        return self._turn(seat, np.flatnonzero(self._to_move == seat))

    def last_turn(self) -> Turn[Any]:
        """What the first investigator knows in every episode, to give its verdict on."""
        return self._turn(self._seats[Side.INVESTIGATOR][0], self.rows)

    def advance(self, turn: Turn[Any], actions: Ints) -> None:
        """Play one action in each episode of the turn."""
        legal = turn.allows(actions)
        if not legal.all():
            i = legal.argmin()
            raise IllegalActionError(
                f"the {turn.side} may not play {actions[i].tolist()} in episode {turn.movers.rows[i]}"
            )
        rows, verbs = turn.movers.rows, actions[:, 0]
        seat = self._seats[turn.side][turn.movers.seat]
        acting = verbs != STOP
        movers = turn.movers._replace(rows=rows[acting], left=turn.movers.left[acting])
        self.game.step(self.state, turn.side, movers, actions[acting], self.points)

        self._verbs[turn.side][rows, verbs] += 1
        self._moves[rows, seat] += 1
        self._left[rows, seat] -= self._costs[turn.side][verbs]
        self._stopped[rows, seat] = ~acting | (self._left[rows, seat] < self._cheapest[seat])
        self._pass_on(rows, seat)

    def score(self, rows: Ints, verdict: Fields) -> Scorecard:
        """What verdicts would score now. It reads the truth, so it is for trainers and never for players."""
        seats = self._seats[Side.INVESTIGATOR]
        budget = self._budgets[seats].sum()
        spent = (budget - self._left[rows][:, seats].sum(axis=1)) / max(budget, 1)
        return self.game.score(self.state, rows, verdict, spent)

    def play(self, players: Mapping[Side, Player], move: Callable[[Turn[Any], Ints], None] | None = None) -> Outcome:
        """Play to the end and score the verdicts. `move` stands in for `advance`, to watch or record."""
        while (turn := self.next_turn()) is not None:
            (move or self.advance)(turn, players[turn.side].act(turn))
        turn = self.last_turn()
        verdict = players[Side.INVESTIGATOR].decide(turn)
        card = self.score(self.rows, verdict.fields)
        points = self.points if card.points is None else self.points + card.points
        answer = self.game.answer(self.state, self.rows)
        return Outcome(card.score, card.metrics, points, self._verbs, verdict, answer, turn.observation)

    def _pass_on(self, rows: Ints, last: int) -> None:
        stopped = self._stopped[rows]
        over = stopped[:, self._seats[Side.INVESTIGATOR]].all(axis=1)
        self._to_move[rows[over]] = OVER
        rows, stopped = rows[~over], stopped[~over]
        self._to_move[rows] = self.game.next_seats(self.state, rows, last, stopped)
        if self._stopped[rows, self._to_move[rows]].any():
            raise ValueError(f"{self.game.name} gave the move to a seat that has stopped")

    def _turn(self, seat: int, rows: Ints) -> Turn[Any]:
        side = self.game.seats[seat].side
        view, buffer = self.game.views[side], self._buffers[side]
        known = self.state.notebook if side is Side.INVESTIGATOR else self.state
        movers = Movers(rows, self._seats[side].index(seat), int(self._budgets[seat]), self._left[rows, seat])

        erase(buffer, self._written[side])
        self._written[side] = len(rows)
        view.observe(known, movers, buffer)
        slots = max(buffer.entities.max(), view.layout.choices)
        seen = buffer.window(len(rows), slots, buffer.link_counts.max())
        for verb in np.flatnonzero(self._costs[side] > movers.left.min()):
            seen.legal[self._costs[side][verb] > movers.left, verb] = False
        seen.legal[:, STOP, 0] = True
        return Turn(side, view, known, movers, seen, self._moves[rows, seat], self._luck[side][rows])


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
