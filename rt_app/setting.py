"""Which game, level and settings a command that takes players is about."""

from collections.abc import Sequence

from rt_core.registry import home_game
from rt_league.config import Config, GameConfig, parse_overrides, require_keys


def choose(
    players: Sequence[str],
    game: str | None,
    level: str | None,
    overrides: Sequence[str],
    keys: tuple[str, ...],
    base: Config | None = None,
) -> Config:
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
    require_keys(changes, keys, "has no effect on this command, which takes")
    return config
