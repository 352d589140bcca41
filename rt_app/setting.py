"""Which game, level and settings a command is about."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from rt_core import Game, InputError, Player, Side, load_player
from rt_core.players.registry import GameChoice, home_game
from rt_league import Config, GameConfig, load_config
from rt_league.config.root import parse_overrides, read_toml, require_keys
from rt_league.config.run_kind import Kind

NO_EFFECT = "has no effect on this command, which takes"


class Setting(NamedTuple):
    config: Config
    changes: dict[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        """The keys that are for the players."""
        return {key: value for key, value in self.changes.items() if key.startswith("llm.")}

    def load(self, name: str, game: Game[Any, Any, Any], side: Side = Side.INVESTIGATOR) -> Player:
        return load_player(name, game, side, self.options)


def configure(source: str, overrides: Sequence[str], flags: Mapping[str, Any], kind: Kind) -> Config:
    """For a command that trains. One config serves all of `rt llm`, so each of those takes the others' keys too."""
    changes = parse_overrides(overrides) | {key: value for key, value in flags.items() if value is not None}
    config = load_config(source, changes)
    if kind is Kind.LEAGUE:
        require_keys(changes, kind.keys, "has no effect on a league of networks, which takes")
    else:
        keys = tuple(dict.fromkeys(Kind.SFT.keys + Kind.GRPO.keys + Kind.SELFPLAY.keys))
        require_keys(changes, keys, "has no effect on a language model, which takes")
    return config


def read_options(overrides: Sequence[str], keys: tuple[str, ...] = ("llm.",)) -> dict[str, Any]:
    """For a command whose game is settled."""
    require_keys(options := parse_overrides(overrides), keys, NO_EFFECT)
    return options


def read_sweeps(sweeps: Sequence[str]) -> dict[str, list[Any]]:
    """A key that is swept twice takes the values of both."""
    merged: dict[str, list[Any]] = {}
    for key, values in map(_read_sweep, sweeps):
        merged[key] = merged.get(key, []) + values
    return merged


def _read_sweep(sweep: str) -> tuple[str, list[Any]]:
    key, equals, values = (part.strip() for part in sweep.partition("="))
    if not (key and equals):
        raise InputError(f"a sweep must be KEY=VALUE,VALUE,..., not {sweep!r}")
    try:
        return key, read_toml(f"values = [{values}]")["values"]
    except tomllib.TOMLDecodeError:
        return key, [parse_overrides([f"{key}={value}"])[key] for value in values.split(",")]


def choose(
    players: Sequence[str],
    game: str | None = None,
    level: str | None = None,
    overrides: Sequence[str] = (),
    keys: tuple[str, ...] = ("game.", "llm."),
    base: Config | None = None,
    swept: Collection[str] = (),
) -> Setting:
    """`base`, or else the runs among the players, supply the defaults. Those must agree, but for the keys `swept`.

    Only overrides of `keys` mean anything here. Naming another level or game leaves a run's own settings behind, its
    network file included.
    """
    changes = parse_overrides(overrides)
    changes |= {key: value for key, value in (("game.name", game), ("game.level", level)) if value is not None}
    homes = {} if base else {name: home for name in players if (home := home_game(name))}
    configs = {name: _at_home(home, changes) for name, home in homes.items()}
    require_keys(changes, keys, NO_EFFECT)
    if configs and (dispute := _dispute(configs, swept)):
        if "game.level" not in changes:
            raise InputError(
                f"{dispute}. Choose: --level NAME plays a level as it stands, and --set game.KEY changes it"
            )
        base, configs = Config(game=GameConfig(name=next(iter(configs.values())).game.name)), {}
    return Setting(next(iter(configs.values()), None) or (base or Config()).changed(changes), changes)


def _at_home(home: GameChoice, changes: Mapping[str, Any]) -> Config:
    same = (changes.get("game.name", home.name), changes.get("game.level", home.level)) == (home.name, home.level)
    return Config(game=GameConfig(name=home.name, level=home.level, **(home.settings if same else {}))).changed(changes)


def _dispute(configs: Mapping[str, Config], swept: Collection[str]) -> str | None:
    """How two runs of one game differ in what they would play. A run of another game is refused as it is loaded."""
    (first, own), *others = ((name, config.game) for name, config in configs.items())
    for name, other in others:
        if other.name == own.name:
            pair = [
                each.model_copy(update={"level": own.level}) if "game.level" in swept else each for each in (own, other)
            ]
            ours, theirs = (each.identity() for each in pair)
            if keys := [f"game.{key}" for key in ours if ours[key] != theirs[key] and f"game.{key}" not in swept]:
                return f"{first} is for {own}, and {name} for {other}: they differ in {', '.join(keys)}"
    return None
