"""A plain class, which plays one episode at a time, under the game contract."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
from pydantic import create_model

from rt_core.arrays import NONE, Bools, Floats, Ints, Seeds
from rt_core.contract.game import Game, Scorecard, Settings
from rt_core.contract.layout import Seat, Side
from rt_core.contract.scene import Scene, default_scene
from rt_core.contract.state import State
from rt_core.contract.turn import Player, Turn, stops
from rt_core.contract.view import Movers
from rt_core.errors import GameError, MissingPartError
from rt_core.outside.episode import REQUIRED, Episode, Move, Perspective, Truth
from rt_core.outside.text import PlainText
from rt_core.outside.views import GraphView, PlainView, VectorView, is_graph

LIMITS = {"max_moves": 200, "max_nodes": 64, "max_edges": 256}
"""Unless the class sets its own."""
SAMPLED_EPISODES = 64
"""Of random play, to find a graph's attributes."""
SEATS = {Side.ADVERSARY: 0, Side.INVESTIGATOR: 1, None: NONE}

PlainState = State[Truth, Perspective]


class PlainGame(Game[Settings, Truth, Perspective]):
    """Each side has one seat, and may not stop. One that leaves all the same, as out of turns, has lost."""

    rules: ClassVar[Any]
    recipe: ClassVar[tuple[Callable[..., type["PlainGame"]], tuple[Any, ...]]]
    """The call that made this class, by which another process makes it again."""

    may_stop = False
    views: Mapping[Side, PlainView]

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._arguments = dict(settings)
        first = self.begin(0)
        self._limits = {name: getattr(first.rules, name, default) for name, default in LIMITS.items()}
        self.adversary_sees_all = getattr(first.rules, "adversary_sees_all", False)
        declared = {side: _declared(self.name, first.rules, side) for side in Side}
        if not declared[Side.INVESTIGATOR]:
            raise GameError(f"{self.name} lists no actions for the investigator")
        self.seats = tuple(Seat(side, self._limits["max_moves"] * bool(declared[side])) for side in SEATS if side)
        self.views = {side: self._view(first, side, declared[side]) for side in Side}
        self.texts = {side: PlainText(inspect.cleandoc(self.rules.__doc__ or ""), self.views[side]) for side in Side}
        if hasattr(self.rules, "expert"):
            self.scripts = {Side.INVESTIGATOR: {"expert": PlainExpert(self.rules.expert)}}

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (*self.recipe, self._arguments)

    def begin(self, seed: int) -> Episode:
        rng = np.random.default_rng(seed)
        return Episode(self.rules(rng, **self._arguments), rng)

    def deal(self, seeds: Seeds) -> PlainState:
        return state_of([self.begin(seed) for seed in seeds.tolist()])

    def next_seats(self, state: PlainState, rows: Ints, last: int, stopped: Bools) -> Ints:
        seats = self._movers(state, rows)
        if not self.seats[0].budget and (seats == 0).any():
            raise GameError(f"{self.name} gives the adversary the move, and lists no actions for it")
        return np.where(stopped[np.arange(len(rows)), seats], NONE, seats)

    def step(self, state: PlainState, side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        episodes, view, most = state.truth.episodes, self.views[side], self._limits["max_moves"]
        own = Perspective(episodes, side)
        for row, (verb, slot) in zip(movers.rows.tolist(), actions[:, :2].tolist(), strict=True):
            episode = episodes[row]
            episode.play(view.move_of(own, row, verb, slot))
            if episode.moves >= most and episode.mover:
                raise GameError(f"{self.name} has not ended after {most} moves; if it may last longer, raise max_moves")

    def score(self, state: PlainState, rows: Ints, verdict: Any, spent: Floats) -> Scorecard:
        return Scorecard(self._scores(state, rows))

    def witness(self, state: PlainState, movers: Movers) -> Ints:
        if not hasattr(self.rules, "witness"):
            return super().witness(state, movers)
        episodes, rows = state.truth.episodes, movers.rows.tolist()
        moves = [episodes[row].rules.witness() if episodes[row].mover else None for row in rows]
        return as_actions(self.views[Side.INVESTIGATOR], state.notebook, rows, moves)

    def has_enough(self, state: PlainState, movers: Movers) -> Bools:
        return np.array([state.notebook.is_over(row) for row in movers.rows.tolist()])

    def reveal(self, state: PlainState, row: int) -> str:
        rules: Any = state.truth.episodes[row].rules
        return str(rules.reveal()) if hasattr(rules, "reveal") else super().reveal(state, row)

    def fork(self, state: PlainState, rows: Ints, episodes: int, seeds: Seeds) -> PlainState:
        if not self.adversary_sees_all:
            raise MissingPartError(self.name, "adversary that sees everything, which a search of its worlds needs")
        pairs = zip(rows.tolist(), seeds.tolist(), strict=True)
        return state_of([state.truth.episodes[row].redrawn(seed) for row, seed in pairs])

    def draw(self, turn: Turn[Perspective]) -> Scene:
        scene, row = default_scene(turn), int(turn.movers.rows[0])
        names = self.views[Side.INVESTIGATOR].slots_of(turn.known, row)
        nodes = [node._replace(label=str(name)) for node, name in zip(scene.nodes, names, strict=True)]
        return scene._replace(task=turn.known.ask(row, "describe") or "", nodes=nodes)

    def _movers(self, state: PlainState, rows: Ints) -> Ints:
        """The seat that the rules call on."""
        return np.array([SEATS[state.truth.episodes[row].mover] for row in rows.tolist()], np.int64)

    def _scores(self, state: PlainState, rows: Ints) -> Floats:
        """An episode that has not ended is lost by the side to move."""
        episodes = [state.truth.episodes[row] for row in rows.tolist()]
        scores = np.array(
            [each.mover is Side.ADVERSARY if each.mover else each.rules.score() for each in episodes], float
        )
        if len(wrong := scores[~((scores >= 0) & (scores <= 1))]):
            raise GameError(f"{self.name} scored an episode {wrong[0]:g}, and a score runs from 0 to 1")
        return scores

    def _view(self, first: Episode, side: Side, declared: Sequence[Move]) -> PlainView:
        if not is_graph(sample := first.observe(side) if declared else [0]):
            return VectorView(self.name, declared, sample)
        nodes, edges = self._limits["max_nodes"], self._limits["max_edges"]
        return GraphView(self.name, declared, self._sample(side), nodes, edges)

    def _sample(self, side: Side) -> list[Any]:
        """What a side observes in random play. The rules may go on changing a graph that they have shown."""
        rng, graphs = np.random.default_rng(0), []
        for episode in map(self.begin, range(SAMPLED_EPISODES)):
            while episode.mover and episode.moves < self._limits["max_moves"]:
                graphs.append(episode.observe(side).copy())
                moves = episode.legal(episode.mover)
                episode.play(moves[int(rng.integers(len(moves)))])
            graphs.append(episode.observe(side))
        return graphs


class PlainExpert(Player):
    """A class's `expert(observation, legal, rng)`, which is given nothing that the investigator may not know."""

    def __init__(self, choose: Callable[[Any, Sequence[Move], np.random.Generator], Move]) -> None:
        self._choose = choose

    def act(self, turn: Turn[Any]) -> Ints:
        own, rows = turn.known, turn.movers.rows.tolist()
        assert isinstance(turn.view, PlainView)
        rngs = map(np.random.default_rng, turn.dice().tolist())
        moves = [self._choose(own.observe(row), own.legal(row), rng) for row, rng in zip(rows, rngs, strict=True)]
        return as_actions(turn.view, own, rows, moves)


def state_of(episodes: list[Episode]) -> PlainState:
    return State(Truth(episodes, Perspective(episodes, Side.ADVERSARY)), Perspective(episodes, Side.INVESTIGATOR))


def as_actions(view: PlainView, own: Perspective, rows: Sequence[int], moves: Sequence[Move]) -> Ints:
    """None is a stop."""
    actions = stops(len(rows))
    for action, row, move in zip(actions, rows, moves, strict=True):
        if move is not None:
            action[:2] = view.action_of(move, view.slots_of(own, row))
    return actions


@cache
def plain_type(name: str, rules: Any, version: int) -> type[PlainGame]:
    """The game of a plain class."""
    if missing := [method for method in REQUIRED if not hasattr(rules, method)]:
        raise GameError(f"{name} is no game: it lacks {', '.join(missing)}")
    return game_of(name, rules, version, (plain_type, (name, rules, version)))


def game_of(name: str, rules: Any, version: int, recipe: Any, base: type[PlainGame] = PlainGame) -> type[PlainGame]:
    members = {"name": name, "rules": rules, "rules_version": version, "recipe": recipe, "__module__": __name__}
    members |= {"settings_type": _settings_of(name, rules), "levels": {"hard": {}, **getattr(rules, "levels", {})}}
    return type(rules.__name__, (base,), members | {"ladder": tuple(getattr(rules, "ladder", ()))})


def _restore(make: Callable[..., type[PlainGame]], arguments: tuple[Any, ...], settings: dict[str, Any]) -> PlainGame:
    kind = make(*arguments)
    return kind(kind.settings_type(**settings))


def _settings_of(name: str, rules: Any) -> type[Settings]:
    """The constructor's parameters after the first, each of its annotation's type or else of its default's."""
    parameters = list(inspect.signature(rules, eval_str=True).parameters.values())
    if not parameters:
        raise GameError(f"{name} must take a random generator, as in `def __init__(self, rng)`")
    fields: dict[str, Any] = {}
    for parameter in parameters[1:]:
        default = ... if parameter.default is parameter.empty else parameter.default
        implied = type(default) if isinstance(default, int | float | str) else Any
        fields[parameter.name] = (implied if parameter.annotation is parameter.empty else parameter.annotation, default)
    return create_model("Settings", __base__=Settings, **fields)


def _declared(name: str, rules: Any, side: Side) -> list[Move]:
    """`actions` lists both sides' moves, or maps each side to its own."""
    if not hasattr(rules, "actions"):
        raise GameError(f"{name} is no game: it lacks actions")
    if not isinstance(rules.actions, Mapping):
        return list(rules.actions)
    if strangers := rules.actions.keys() - set(Side):
        raise GameError(f"{name} has actions for {strangers.pop()!r}, and the sides are adversary and investigator")
    return list(rules.actions.get(side, ()))
