"""Which game, level and settings a command that takes players is about."""

from collections.abc import Sequence

from rt_core import InputError
from rt_core.registry import home_game
from rt_league.config import Config, GameConfig, parse_overrides


def choose(
    players: Sequence[str], game: str | None, level: str | None, overrides: Sequence[str], keys: tuple[str, ...]
) -> Config:
    """The first run among the players supplies the defaults. Only overrides of `keys` mean anything here.

    Naming another level or game leaves the run's own settings behind, its network file included.
    """
    changes = parse_overrides(overrides)
    changes |= {key: value for key, value in (("game.name", game), ("game.level", level)) if value is not None}
    base = GameConfig()
    if home := next(filter(None, map(home_game, players)), None):
        same = (changes.get("game.name", home.name), changes.get("game.level", home.level)) == (home.name, home.level)
        base = GameConfig(name=home.name, level=home.level, **(home.settings if same else {}))
    config = Config(game=base).changed(changes)
    for key in changes:
        if not key.startswith(keys):
            allowed = ", ".join(name + "*" * name.endswith(".") for name in keys)
            raise InputError(f"{key} has no effect on this command, which takes {allowed}")
    return config
