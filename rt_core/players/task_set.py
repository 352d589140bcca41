"""Fixed tasks as an adversary, and their file: JSONL with one task a line."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from rt_core.arrays import Ints, Seeds
from rt_core.contract.episodes import luck_of
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Player, Turn, stops
from rt_core.errors import InputError, explain
from rt_core.lines import read_lines
from rt_core.players.registry import GameChoice, game_type
from rt_core.protocol.tasks import Task, replay
from rt_core.seeds import Purpose, world_seeds

MOST_BYTES = 2**26


class TaskSet(Player):
    """It replays each task first, so an investigator never meets an invalid one. It plays only their worlds."""

    def __init__(self, game: AnyGame, tasks: Mapping[str, Task]) -> None:
        """`tasks` are by what to call each in an error."""
        self.worlds: Seeds = np.array([task.world for task in tasks.values()], np.uint64)
        self._moves: dict[int, list[Ints]] = {}
        for (name, task), luck in zip(tasks.items(), luck_of(Side.ADVERSARY, self.worlds).tolist(), strict=True):
            replayed = replay(game, task)
            if replayed.validation and replayed.validation.fault:
                raise InputError(f"{name} does not replay: {replayed.validation.cause}")
            if luck in self._moves:
                raise InputError(f"{name} has the world of an earlier task")
            self._moves[luck] = replayed.moves

    def act(self, turn: Turn[Any]) -> Ints:
        actions = stops(len(turn))
        for row, (luck, made) in enumerate(zip(turn.luck.tolist(), turn.moves, strict=True)):
            if luck not in self._moves:
                raise InputError("a set of tasks plays its own worlds alone, under --against")
            if turn.movers.seat == 0 and made < len(self._moves[luck]):
                actions[row] = self._moves[luck][made]
        return actions


def held_out_worlds(adversary: Player, episodes: int, seed: int) -> Seeds:
    """The worlds on which players are scored. A set of tasks has its own, and may have fewer."""
    if isinstance(adversary, TaskSet):
        return adversary.worlds[:episodes]
    return world_seeds(Purpose.EVALUATION, episodes, seed)


class _Line(Task):
    game: str
    level: str
    settings: dict[str, Any]
    rules: int

    @property
    def choice(self) -> GameChoice:
        return GameChoice(self.game, self.level, self.settings)


def as_lines(choice: GameChoice, rules: int, tasks: Sequence[Task]) -> bytes:
    """A world's seed is written as text, since many readers of JSON would round so large a number."""
    head = {"game": choice.name, "level": choice.level, "settings": choice.settings, "rules": rules}
    return "".join(json.dumps(head | task.model_dump() | {"world": str(task.world)}) + "\n" for task in tasks).encode()


def _read(source: str) -> dict[str, _Line]:
    read = {}
    for number, line in read_lines(Path(source).expanduser(), MOST_BYTES, "task").items():
        name = f"{source}, line {number}"
        try:
            read[name] = _Line.model_validate_json(line)
        except ValidationError as error:
            raise InputError(f"{name}: {explain(error, _Line.model_fields)[:300]}") from None
    return read


class TaskFiles:
    """The `tasks` kind of player."""

    @staticmethod
    def load(source: str, game: AnyGame, side: Side, options: Mapping[str, Any]) -> TaskSet:
        if side is not Side.ADVERSARY:
            raise InputError("a set of tasks is an adversary; give it with --against")
        lines, checked = _read(source), []
        for name, line in lines.items():
            if (line.choice, line.rules) not in checked:
                _require_same(game, line, name)
                checked.append((line.choice, line.rules))
        return TaskSet(game, lines)

    @staticmethod
    def home(source: str) -> GameChoice:
        return next(iter(_read(source).values())).choice


def _require_same(game: AnyGame, line: _Line, name: str) -> None:
    if (line.game, line.rules) != (game.name, game.rules_version):
        raise InputError(f"{name} is for {line.game} rules {line.rules}, not {game.name} rules {game.rules_version}")
    own, theirs = (dict(each.solo().settings) for each in (game, game_type(line.game).at(line.level, **line.settings)))
    if other := [f"game.{key}" for key in own if own[key] != theirs[key]]:
        raise InputError(f"{name} is for {line.game} at {line.level}, with another {', '.join(other)}")
