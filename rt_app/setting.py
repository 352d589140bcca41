"""Which game, level and settings a command is about."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rt_core import Game, Player, Side, load_player
from rt_core.players.registry import home_game
from rt_league.config.root import Config, GameConfig, load_config, parse_overrides, require_keys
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


def choose(
    players: Sequence[str],
    game: str | None = None,
    level: str | None = None,
    overrides: Sequence[str] = (),
    keys: tuple[str, ...] = ("game.", "llm."),
    base: Config | None = None,
) -> Setting:
    """`base`, or else the first run among the players, supplies the defaults.

    Only overrides of `keys` mean anything here. Naming another level or game leaves the run's own settings behind, its
    network file included.
    """
    changes = parse_overrides(overrides)
    changes |= {key: value for key, value in (("game.name", game), ("game.level", level)) if value is not None}
    if base is None and (home := next(filter(None, map(home_game, players)), None)):
        same = (changes.get("game.name", home.name), changes.get("game.level", home.level)) == (home.name, home.level)
        base = Config(game=GameConfig(name=home.name, level=home.level, **(home.settings if same else {})))
    config = (base or Config()).changed(changes)
    require_keys(changes, keys, NO_EFFECT)
    return Setting(config, changes)
