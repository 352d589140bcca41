"""A small OpenSpiel game as arrays: every history, and each player's information states."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rt_core.arrays import NONE, Bools, Floats, Ints, Seeds
from rt_core.dice import branch, uniforms

MOST_HISTORIES = 1_000_000
MOST_NUMBERS = 2**27
"""In the tensors of all information states, and in the table of children."""
PLAYOUTS = 64
CHANCE, END = -1, -4
"""In a player's place, as OpenSpiel numbers them."""


class InfoStates(NamedTuple):
    """One player's. Each stands after the one that leads to it."""

    names: list[str]
    histories: Ints
    """One of each."""
    parents: Ints
    """[states, (state, action)]: the player's own last move, or `NONE`."""
    tensors: Floats
    legal: Bools


class GameTree(NamedTuple):
    """Each array has a row for each history. The first is the root."""

    players: Ints
    parents: Ints
    """[histories, (history, action)]."""
    children: Ints
    """[histories, actions]."""
    odds: Floats
    """Of the move that led to the history, if chance made it."""
    utilities: Floats
    """Player 0's, at the end."""
    info_state: Ints
    """The mover's."""
    info_states: tuple[InfoStates, ...]

    def roll(self, histories: Ints, dice: Seeds) -> Ints:
        """Let chance move, for as long as it is to. The `dice` are fixed for an episode."""
        histories = histories.copy()
        while len(rows := np.flatnonzero(self.players[histories] == CHANCE)):
            children = self.children[histories[rows]]
            edges = (self.odds[children] * (children != NONE)).cumsum(axis=1)
            rolls = uniforms(branch(dice[rows], histories[rows]), 1) * edges[:, -1:]
            histories[rows] = children[np.arange(len(rows)), (edges <= rolls).sum(axis=1)]
        return histories

    def moves_to(self, history: int) -> list[int]:
        moves = []
        while history:
            history, action = self.parents[history].tolist()
            moves.append(action)
        return moves[::-1]


def build_tree(game: Any, tensor: Callable[[Any, int], Any], tensor_size: int) -> GameTree | None:
    """None if the game is too large to go through, or if a player can forget its own moves."""
    width = max(game.num_distinct_actions(), game.max_chance_outcomes())
    most = min(MOST_HISTORIES, MOST_NUMBERS // max(width, tensor_size))
    if not game.get_type().provides_information_state_string or _estimated_size(game) > 4 * most:
        return None
    histories: list[tuple[int, int, int, float, float, int]] = []
    found: list[dict[str, tuple[int, int, tuple[int, int], Any, list[int]]]] = [{}, {}]
    waiting = [(game.new_initial_state(), NONE, NONE, 1.0, [(NONE, NONE)] * 2)]
    while waiting and len(histories) < most:
        state, parent, action, odds, last_moves = waiting.pop()
        here, player, number = len(histories), int(state.current_player()), NONE
        if player == CHANCE:
            waiting += [(state.child(move), here, move, p, last_moves) for move, p in state.chance_outcomes()]
        elif player != END:
            own, name = found[player], state.information_state_string()
            if name not in own:
                numbers = np.array(tensor(state, player), np.float32)
                own[name] = len(own), here, last_moves[player], numbers, state.legal_actions()
            number, _, last_move, _, legal = own[name]
            if last_move != last_moves[player]:
                return None
            for move in legal:
                since = [(number, move) if mover == player else last for mover, last in enumerate(last_moves)]
                waiting.append((state.child(move), here, move, 1.0, since))
        histories.append((player, parent, action, odds, state.returns()[0] if player == END else 0, number))
    if waiting or not all(found):
        return None
    players, parents, actions, all_odds, utilities, info_state = map(np.array, zip(*histories, strict=True))
    children = np.full((len(histories), width), NONE, np.int32)
    children[parents[1:], actions[1:]] = np.arange(1, len(histories))
    states = tuple(_as_arrays(own, game.num_distinct_actions()) for own in found)
    return GameTree(players, np.c_[parents, actions], children, all_odds, utilities, info_state, states)


def behaviour(policies: Floats, weights: Floats, parents: Ints) -> Floats:
    """The one policy [states, actions] that plays as a mixture of `policies` [members, states, actions] does.

    By Kuhn's theorem, each member counts in a state by its weight times its own chance of playing to that state.
    """
    reach = np.empty(policies.shape[:2])
    for state, (parent, action) in enumerate(parents.tolist()):
        reach[:, state] = weights if parent == NONE else reach[:, parent] * policies[:, parent, action]
    reach = np.where(reach.any(axis=0), reach, weights[:, None])  # where none comes, any policy will do
    mixed = np.einsum("ms,msa->sa", reach, policies)
    policy: Floats = mixed / mixed.sum(axis=1, keepdims=True)
    return policy


def _as_arrays(found: dict[str, Any], actions: int) -> InfoStates:
    _, histories, parents, tensors, moves = zip(*found.values(), strict=True)
    legal = np.zeros((len(found), actions), np.bool_)
    for mask, own in zip(legal, moves, strict=True):
        mask[own] = True
    return InfoStates(list(found), np.array(histories), np.array(parents), np.array(tensors), legal)


def _estimated_size(game: Any) -> float:
    """Knuth's estimate, from the branching of random playouts. It spares chess a walk through a million histories."""
    rng, total = np.random.default_rng(0), 0.0
    for _ in range(PLAYOUTS):
        state, width = game.new_initial_state(), 1.0
        while not state.is_terminal() and width < MOST_HISTORIES**2:
            actions = state.legal_actions()
            width *= len(actions)
            total += width
            state.apply_action(actions[rng.integers(len(actions))])
    return total / PLAYOUTS
