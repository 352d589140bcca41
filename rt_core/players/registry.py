"""Games and kinds of player, found by name through entry points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Protocol

from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Player
from rt_core.errors import InputError, MissingPartError, unknown
from rt_core.outside.loading import outside_type
from rt_core.players.scripts import scripts
from rt_core.plugins import adopt

GAMES = "recalltrace.games"
PLAYERS = "recalltrace.players"
FOLDER_KIND = "run"
"""The kind of player that a bare path names."""


def game_names() -> list[str]:
    return sorted(entry_points(group=GAMES).names)


def game_type(name: str) -> type[AnyGame]:
    """For any name, stored ones too: it runs no code that the user has not trusted."""
    return outside_type(name) if ":" in name else _installed_type(name)


@cache  # each search reads the metadata of every installed package
def _installed_type(name: str) -> type[AnyGame]:
    found = entry_points(group=GAMES)
    if name.endswith(".py"):
        raise InputError(f"name the game's class too, as in {name}:Class")
    if name not in found.names:
        raise unknown("game", name, found.names)
    loaded: type[AnyGame] = found[name].load()
    return loaded


def make_game(name: str, level: str = "hard", **settings: Any) -> AnyGame:
    """A game that the user names, at a level, with some of its settings changed. Code that it names is trusted."""
    return game_type(adopt(name)).at(level, **settings)


@dataclass(frozen=True)
class GameChoice:
    """A game by its name, as a run or a set of tasks stores it."""

    name: str
    level: str = "hard"
    settings: dict[str, Any] = field(default_factory=dict)


class PlayerKind(Protocol):
    """What a `recalltrace.players` entry point names. The kind `llm` is given the MODEL of `llm:MODEL`."""

    @staticmethod
    def load(source: str, game: AnyGame, side: Side, options: Mapping[str, Any]) -> Player:
        """`options` are config keys, of which a kind takes its own."""

    @staticmethod
    def home(source: str) -> GameChoice | None:
        """The game that this player was made for, if there is one."""


def load_player(
    name: str, game: AnyGame, side: Side = Side.INVESTIGATOR, options: Mapping[str, Any] | None = None
) -> Player:
    """A script by its name, `KIND:SOURCE`, a run's champion by its folder or as `RUN@N`, or a member as `RUN:ID`."""
    known = scripts(game, side)
    if name in known:
        return known[name]
    if found := _find_kind(name):
        kind, source = found
        return kind.load(source, game, side, options or {})
    if side is Side.INVESTIGATOR and name in ("expert", "blind"):
        raise MissingPartError(game.name, f"{name} script; its scripts are {', '.join(known)}")
    raise InputError(f"{name!r} is neither a run's folder nor one of {game.name}'s {side} scripts: {', '.join(known)}")


def home_game(name: str) -> GameChoice | None:
    """The game that the named player was made for. Scripts have none."""
    found = _find_kind(name)
    return found[0].home(found[1]) if found else None


def folders_named(name: str) -> list[Path]:
    """The folders that a name may stand for, as `RUN`, `RUN:ID` or `RUN@N`."""
    return [Path(folder) for folder in (name, name.rpartition(":")[0], name.rpartition("@")[0]) if folder]


def _find_kind(name: str) -> tuple[PlayerKind, str] | None:
    kinds = entry_points(group=PLAYERS)
    prefix, _, source = name.partition(":")
    if source and prefix in kinds.names:
        return kinds[prefix].load(), source
    if any(folder.exists() for folder in folders_named(name)):
        return kinds[FOLDER_KIND].load(), name
    return None
