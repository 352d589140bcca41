"""An OpenSpiel game under the game contract. A small one is played on its tree, and has exact best responses."""

from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Seeds
from rt_core.contract.episodes import standalone_turn
from rt_core.contract.game import Scorecard, Settings
from rt_core.contract.layout import STOP, Side
from rt_core.contract.optional import PolicyTable, Response
from rt_core.contract.state import State
from rt_core.contract.turn import Player, Turn, stops
from rt_core.contract.view import Movers, Observation
from rt_core.outside.episode import Episode, Move, Perspective, Truth
from rt_core.outside.game_tree import END, GameTree, behaviour, build_tree
from rt_core.outside.plain import SEATS, PlainGame, PlainState, game_of
from rt_core.outside.spiel_rules import PLAYERS, SpielRules, rules_of
from rt_core.outside.views import VectorView

PLAY = STOP + 1
BATCH = 4096
"""The information states that a player is asked about at once."""


class SpielGame(PlainGame):
    """The score is player 0's utility, scaled to run from 0 to 1."""

    headline = ("score", "utility")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.utility_range = self.rules.span

    def score(self, state: PlainState, rows: Ints, verdict: Any, spent: Floats) -> Scorecard:
        scores = self._scores(state, rows)
        return Scorecard(scores, {"utility": self.rules.lowest + self.rules.span * scores})


class Walk(Sequence[Episode]):
    """Where each episode of a batch stands in the tree. OpenSpiel's own state is made only to be put into words."""

    def __init__(self, tree: GameTree, rules: type[SpielRules], histories: Ints, dice: Seeds) -> None:
        self.tree, self.histories, self.dice = tree, histories, dice
        self._rules = rules

    def __len__(self) -> int:
        return len(self.histories)

    def __getitem__(self, row: Any) -> Any:
        return Episode(self._rules.after(self.tree.moves_to(self.histories[row])), None)

    def as_state(self) -> PlainState:
        return State(Truth(self, TreePerspective(self, Side.ADVERSARY)), TreePerspective(self, Side.INVESTIGATOR))


class TreePerspective(Perspective):
    _episodes: Walk

    def info_states(self, rows: Ints) -> Ints:
        """`NONE` where the side is not to move."""
        tree, histories = self._episodes.tree, self._episodes.histories[rows]
        return np.where(tree.players[histories] == PLAYERS[self.side], tree.info_state[histories], NONE)


class TreeView(VectorView):
    tree: GameTree

    def observe(self, known: Any, movers: Movers, seen: Observation) -> None:
        own = TreePerspective.of(known)
        states, numbers = self.tree.info_states[PLAYERS[own.side]], own.info_states(movers.rows)
        to_move = np.flatnonzero(numbers != NONE)
        seen.summary[to_move] = states.tensors[numbers[to_move]]
        seen.legal[to_move, PLAY] = states.legal[numbers[to_move]]


class TabularPlayer(Player):
    """Plays one action in each information state."""

    def __init__(self, actions: Ints) -> None:
        self._actions = actions

    def act(self, turn: Turn[Any]) -> Ints:
        actions = stops(len(turn))
        actions[:, 0] = PLAY
        actions[:, 1] = self._actions[TreePerspective.of(turn.known).info_states(turn.movers.rows)]
        return actions


class TreeGame(SpielGame):
    """It plays a whole batch by looking moves up, many times faster than state by state."""

    tree: ClassVar[GameTree]

    def deal(self, seeds: Seeds) -> PlainState:
        histories = self.tree.roll(np.zeros(len(seeds), np.int64), seeds)
        return Walk(self.tree, self.rules, histories, seeds.copy()).as_state()

    def step(self, state: Any, side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        walk, rows = state.truth.episodes, movers.rows
        walk.histories[rows] = self.tree.roll(self.tree.children[walk.histories[rows], actions[:, 1]], walk.dice[rows])

    def best_response(self, investigator: Player) -> Response | None:
        return self._respond(investigator, Side.INVESTIGATOR)

    def best_score_against(self, adversary: Player) -> float | None:
        response = self._respond(adversary, Side.ADVERSARY)
        return response.score if response else None

    def policy_table(self, player: Player, side: Side) -> PolicyTable | None:
        own = self.tree.info_states[PLAYERS[side]]
        members, weights = zip(*player.components(), strict=True)
        policies = [self._chances(member, side) for member in members]
        if any(policy is None for policy in policies):
            return None
        policy = behaviour(np.array(policies, float), np.array(weights), own.parents)
        return {
            name: {action: float(chances[action]) for action in np.flatnonzero(legal).tolist()}
            for name, legal, chances in zip(own.names, own.legal, policy, strict=True)
        }

    def _movers(self, state: Any, rows: Ints) -> Ints:
        players = self.tree.players[state.truth.episodes.histories[rows]]
        return np.select([players == PLAYERS[side] for side in Side], [SEATS[side] for side in Side], NONE)

    def _scores(self, state: Any, rows: Ints) -> Floats:
        histories = state.truth.episodes.histories[rows]
        players, earned = self.tree.players[histories], self.tree.utilities[histories] - self.rules.lowest
        scores: Floats = np.where(players == END, earned / self.rules.span, players == PLAYERS[Side.ADVERSARY])
        return scores

    def _view(self, first: Episode, side: Side, declared: Sequence[Move]) -> TreeView:
        view = TreeView(self.name, declared, first.observe(side))
        view.tree = self.tree
        return view

    def _chances(self, player: Player, side: Side) -> Floats | None:
        """[information states, actions], unless the player cannot say, or may leave the game."""
        every, parts = self.tree.info_states[PLAYERS[side]].histories, []
        for histories in np.split(every, range(BATCH, len(every), BATCH)):
            rows, budget = np.arange(len(histories)), self.seats[0].budget
            state = Walk(self.tree, self.rules, histories, rows.astype(np.uint64)).as_state()
            known = state.notebook if side is Side.INVESTIGATOR else state
            turn = standalone_turn(side, self.views[side], known, Movers(rows, 0, budget, np.full(len(rows), budget)))
            turn.observation.legal[:, STOP] = False
            if (chances := player.chances(turn)) is None or chances[:, STOP].any():
                return None
            parts.append(chances[:, PLAY])
        return np.concatenate(parts)

    def _respond(self, player: Player, side: Side) -> Response | None:
        """The other side's best response, and the investigator's score in that match."""
        if (table := self.policy_table(player, side)) is None:
            return None
        other = PLAYERS[side.other]
        best, utility = self.rules.respond(other, {name: list(chances.items()) for name, chances in table.items()})
        own = self.tree.info_states[other]
        # OpenSpiel leaves out the states that the match cannot reach.
        actions = [best.get(name, legal.argmax()) for name, legal in zip(own.names, own.legal, strict=True)]
        score = float(np.clip((utility - self.rules.lowest) / self.rules.span, 0, 1))
        return Response(TabularPlayer(np.array(actions)), score)


@cache
def spiel_type(name: str) -> type[PlainGame]:
    """For `openspiel:NAME`."""
    rules, recipe = rules_of(name.partition(":")[2]), (spiel_type, (name,))
    size = len(rules(np.random.default_rng(0)).observe(Side.INVESTIGATOR))
    tree = build_tree(rules.game, rules.tensor, size)
    base = type("TreeGame", (TreeGame,), {"tree": tree}) if tree else SpielGame
    return game_of(name, rules, 1, recipe, base)
