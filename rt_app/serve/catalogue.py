"""The games, opponents and players that a server offers. A client picks among these, and can name no file or URL."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

from rt_app.serve.refusal import RefusalError
from rt_app.setting import Setting
from rt_core import Player, Purpose, Side, world_seeds
from rt_core.contract.game import AnyGame
from rt_core.errors import unknown
from rt_core.players.registry import game_names, game_type
from rt_core.players.scripts import baselines
from rt_core.players.slow import SlowPlayer
from rt_core.players.task_set import TaskSet
from rt_league.config.run_kind import Kind
from rt_league.runs.sources import is_run, open_source

SCRIPTS = {"expert": "the scripted expert", "random": "the random script", "blind": "the blind guess"}
"""The investigators that a game may have, and what a page calls them."""


class Matchup(NamedTuple):
    """A game at one level, with the adversary that clients meet there and the investigators that they can watch."""

    game: AnyGame
    name: str
    level: str
    opponent: str
    opponent_title: str
    adversary: Player
    players: dict[str, Player]
    """The first is the one to beat."""
    lock: AbstractContextManager[Any]
    """A language model holds one conversation for each seat, so it plays one episode at a time."""

    def secret_world(self) -> int:
        """Never one of those that players are evaluated on, unless the opponent is a set of tasks."""
        if isinstance(self.adversary, TaskSet):
            return int(secrets.choice(self.adversary.worlds.tolist()))
        return int(world_seeds(Purpose.TRAINING, 1, secrets.token_hex())[0])


class MenuEntry(NamedTuple):
    levels: list[str]
    level: str
    """That of a client that names none."""
    players: list[str]


class Catalogue:
    """The named opponent and players serve the server's own game. Every other game has its scripts."""

    def __init__(self, setting: Setting, players: Sequence[str], against: str, allows_seeds: bool) -> None:
        if not players and is_run(against):
            run, member = open_source(against)
            players = [against] if run.kind is Kind.LEAGUE and member is None else []
        self._setting, self._against, self._model_lock = setting, against, RLock()
        self._players = {_label(name, players): name for name in players}
        self.own, self.allows_seeds = setting.config.game, allows_seeds
        self._titles = {label: _title(name, label, Side.INVESTIGATOR) for label, name in self._players.items()}
        self._own_levels = list(game_type(self.own.name).levels)
        self._own_scripts = list(baselines(self.own.build(), *SCRIPTS))
        self._matchup = cache(self._load)
        self.matchup()  # a player that cannot be loaded fails now

    def matchup(self, game: str | None = None, level: str | None = None) -> Matchup:
        game, menu = game or self.own.name, self.menu()
        if game not in menu:
            raise RefusalError(unknown("game", game, menu))
        if (level := level or menu[game].level) not in menu[game].levels:
            raise RefusalError(unknown(f"{game} level", level, menu[game].levels))
        return self._matchup(game, level)

    def menu(self) -> dict[str, MenuEntry]:
        entries = {name: _entry(name) for name in _installed() if name != self.own.name}
        own_players = list(dict.fromkeys([*self._players, *self._own_scripts]))
        return {self.own.name: MenuEntry(self._own_levels, self.own.level, own_players)} | entries

    def title(self, player: str) -> str:
        """What a page calls one of the menu's investigators."""
        return (self._titles | SCRIPTS)[player]

    def first_level(self, name: str) -> str:
        """Where a person begins: at the easiest level, unless the server was set up for its own."""
        kind, home = game_type(name), self.matchup()
        if name == self.own.name:
            # A language model would be loaded once more for another level.
            is_bound = any(isinstance(x, TaskSet | SlowPlayer) for x in (home.adversary, *home.players.values()))
            if is_bound or "game.level" in self._setting.changes or self.own.settings:
                return home.level
        return (*kind.ladder, *kind.levels)[0]

    def _load(self, name: str, level: str) -> Matchup:
        is_own = name == self.own.name
        is_home = is_own and level == self.own.level
        game = self.own.build() if is_home else game_type(name).at(level)
        # A set of tasks holds the worlds of one level.
        opponent_fits = is_home or (is_own and not isinstance(self.matchup().adversary, TaskSet))
        against = self._against if opponent_fits else "random"
        adversary = self._setting.load(against, game, Side.ADVERSARY)
        players = {label: self._setting.load(source, game) for label, source in self._players.items() if is_own}
        players |= baselines(game, *SCRIPTS)
        opponent = _label(against)
        title = _title(against, opponent, Side.ADVERSARY)
        return Matchup(game, name, level, opponent, title, adversary, players, self.lock_for(adversary))

    def lock_for(self, *players: Player) -> AbstractContextManager[Any]:
        return self._model_lock if any(isinstance(player, SlowPlayer) for player in players) else nullcontext()


_installed = cache(game_names)


@cache
def _entry(name: str) -> MenuEntry:
    kind = game_type(name)
    return MenuEntry(list(kind.levels), "hard", list(baselines(kind.at("hard"), *SCRIPTS)))


def _label(name: str, among: Sequence[str] = ()) -> str:
    """Without the folders or the URL, which are the server's business. Namesakes are numbered."""
    short, *others = (Path(each.partition("@")[0]).name or each for each in (name, *among))
    return f"{short} ({among.index(name) + 1})" if others.count(short) > 1 else short


def _title(name: str, label: str, side: Side) -> str:
    """One run holds players of both sides, so its name alone does not say who is meant."""
    if not is_run(name):
        return label if side is Side.INVESTIGATOR else f"the {label} adversary"
    run, member = open_source(name)
    is_champion = side is Side.INVESTIGATOR and run.kind is Kind.LEAGUE and member is None
    return f"the {'champion' if is_champion else side} of {label}"
