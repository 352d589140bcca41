"""What the shell offers at a tab. Where none of these fits, it offers files."""

import re
from pathlib import Path

import typer


def presets() -> list[str]:
    from rt_league.config.root import presets

    return list(presets())


def games() -> list[str]:
    from rt_core.players.registry import game_names

    return game_names()


def levels(ctx: typer.Context) -> list[str]:
    from rt_core.players.registry import game_type

    return list(game_type(_game(ctx)).levels)


def keys(ctx: typer.Context) -> list[str]:
    from rt_core.players.registry import game_type
    from rt_league import Config

    own = game_type(_game(ctx)).settings_type.model_fields
    return [f"{key}=" for key in (*Config().flat(), *(f"game.{name}" for name in own))]


def runs() -> list[str]:
    """Only names that a shell would not split or expand."""
    folders = (str(header.parent) for header in Path().glob("runs/*/run.json"))
    return sorted(folder for folder in folders if re.fullmatch(r"[\w./-]+", folder))


def investigators(ctx: typer.Context) -> list[str]:
    return _scripts(ctx, "investigator") + runs()


def adversaries(ctx: typer.Context) -> list[str]:
    return _scripts(ctx, "adversary") + runs()


def _scripts(ctx: typer.Context, side: str) -> list[str]:
    from rt_core import Side, make_game
    from rt_core.players.scripts import scripts

    return list(scripts(make_game(_game(ctx)), Side(side)))


def _game(ctx: typer.Context) -> str:
    """A tab must print no error, so a misspelt game counts as none."""
    return str(name) if (name := ctx.params.get("game")) in games() else "recall"
