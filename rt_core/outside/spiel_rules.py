"""A two-player, zero-sum, turn-based OpenSpiel game as a plain class. Its player 0 investigates."""

import hashlib
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from rt_core.contract.layout import Side
from rt_core.errors import InputError, MissingExtraError, unknown

try:
    import pyspiel
except ModuleNotFoundError:
    raise MissingExtraError("OpenSpiel", "openspiel") from None

PLAYERS = {Side.INVESTIGATOR: 0, Side.ADVERSARY: 1}
SIDES = {number: side for side, number in PLAYERS.items()}


class SpielRules:
    """A state of OpenSpiel's, in which chance moves by itself."""

    game: ClassVar[Any]
    actions: range
    tensor: ClassVar[Any]
    """The method of a state that gives a player's numbers, and `string` the one that gives its words."""
    string: ClassVar[Any]
    lowest: ClassVar[float]
    span: ClassVar[float]

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._state = self.game.new_initial_state()
        self._play_chance()

    @classmethod
    def after(cls, moves: Sequence[int]) -> Self:
        """A history, chance's moves included, to be looked at and not played on."""
        rules = cls.__new__(cls)
        rules._state = cls.game.new_initial_state()
        for move in moves:
            rules._state.apply_action(move)
        return rules

    @classmethod
    def respond(cls, player: int, policy: dict[str, list[tuple[int, float]]]) -> tuple[dict[str, int], float]:
        """A player's best response to the other's policy, by OpenSpiel itself, and player 0's utility then."""
        response = pyspiel.TabularBestResponse(cls.game, player, policy)
        gained = response.value_from_state(cls.game.new_initial_state())
        return response.get_best_response_actions(), cls.game.utility_sum() - gained if player else gained

    def to_move(self) -> Side | None:
        return SIDES.get(self._state.current_player())

    def legal(self) -> Any:
        return self._state.legal_actions()

    def step(self, action: int) -> None:
        self._state.apply_action(action)
        self._play_chance()

    def observe(self, side: str) -> Any:
        return type(self).tensor(self._state, PLAYERS[Side(side)])

    def score(self) -> float:
        return float(self._state.returns()[0] - self.lowest) / self.span

    def describe(self, side: Side) -> Any:
        return type(self).string(self._state, PLAYERS[side])

    def name_of(self, side: Side, action: int) -> Any:
        return self._state.action_to_string(PLAYERS[side], action)

    def reveal(self) -> str:
        return f"The last state:\n{self._state}"

    def _play_chance(self) -> None:
        while self._state.is_chance_node():
            self._state.apply_action(pyspiel.sample_action(self._state.chance_outcomes(), self._rng.random())[0])


def rules_of(name: str) -> type[SpielRules]:
    """`name` is what `pyspiel.load_game` takes, parameters included."""
    game = _load(name)
    kind, state = game.get_type(), pyspiel.State
    # With perfect information, an information state's string is the bare history, and its observation the board.
    is_hidden = kind.information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
    recalls = kind.provides_information_state_string and (is_hidden or not kind.provides_observation_string)
    string = state.information_state_string if recalls else state.observation_string
    tensors = [state.information_state_tensor] * kind.provides_information_state_tensor
    tensors += [state.observation_tensor] * kind.provides_observation_tensor
    members = {
        "__doc__": f"The game is {kind.long_name}. The investigator is player 0, and the adversary player 1.",
        "game": game,
        "actions": range(game.num_distinct_actions()),
        "max_moves": game.max_game_length(),
        "tensor": tensors[0] if tensors else lambda state, player: _hashed(string(state, player)),
        "string": string,
        "lowest": game.min_utility(),
        "span": game.max_utility() - game.min_utility(),
    }
    return type(kind.short_name, (SpielRules,), members)


def _load(name: str) -> Any:
    if (short := name.partition("(")[0]) not in pyspiel.registered_names():
        raise unknown("OpenSpiel game", short, pyspiel.registered_names())
    try:
        game = pyspiel.load_game(name)
    except (pyspiel.SpielError, LookupError) as error:
        raise InputError(f"OpenSpiel cannot load {name}: {' '.join(str(error).split())[:300]}") from None
    kind, kinds = game.get_type(), pyspiel.GameType
    faults = {
        f"has {game.num_players()} players, and not two": game.num_players() != len(PLAYERS),
        "is not zero-sum": kind.utility not in (kinds.Utility.ZERO_SUM, kinds.Utility.CONSTANT_SUM),
        f"is not turn-based; try openspiel:turn_based_simultaneous_game(game={short}())": (
            kind.dynamics != kinds.Dynamics.SEQUENTIAL
        ),
        "rolls its own dice, so a seed would not fix an episode": kind.chance_mode
        == kinds.ChanceMode.SAMPLED_STOCHASTIC,
    }
    if fault := next((fault for fault, holds in faults.items() if holds), None):
        raise InputError(f"OpenSpiel's {name} {fault}")
    return game


def _hashed(words: str) -> Any:
    """For a game that has no tensor: 256 bits that tell one string from another."""
    return np.unpackbits(np.frombuffer(hashlib.sha256(words.encode()).digest(), np.uint8))
