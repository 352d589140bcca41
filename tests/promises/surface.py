"""All that users may rely on. `python -m tests.promises.surface` adds what is new to the list, and removes nothing."""

import inspect
from enum import EnumType
from importlib import import_module
from pathlib import Path

import typer

from rt_app.cli import app
from rt_core.players.registry import game_type
from rt_league.config.root import Config, presets
from tests.promises.playthroughs import GAMES

FILE = Path(__file__).with_name("surface.txt")
PACKAGES = ("rt_core", "rt_core.adapters", "rt_core.tracing", "rt_league", "rt_llm")
HANDED_OUT = {
    "Ledger",
    "Movers",
    "Observation",
    "Outcome",
    "Run",
    "Stock",
    "Trail",
    "Transcript",
    "Turn",
    "Config",
    "Gap",
    "Lookalike",
}
"""Users are given these and do not build them, so their constructors are no promise."""


def commands(command=None, name="rt"):
    """Each command's name, with its flags."""
    command = command or typer.main.get_command(app)
    yield name, [flag for each in command.params for flag in each.opts + each.secondary_opts if flag.startswith("-")]
    for word, each in getattr(command, "commands", {}).items():
        yield from commands(each, f"{name} {word}")


def names():
    return {
        (package, name): getattr(import_module(package), name)
        for package in PACKAGES
        for name in import_module(package).__all__
    }


def routes():
    from rt_app.serve.default import app

    return sorted({route.path for route in app._app.routes})


def parts(name, value):
    """An enum's members, or else the parameters, each with its place if it can be given by that."""
    if isinstance(value, EnumType):
        return [f".{member.name}" for member in value]
    if name in HANDED_OUT or not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return []
    named = [
        each
        for each in inspect.signature(value).parameters.values()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]
    return [
        f"({each.name})" if each.kind is each.KEYWORD_ONLY else f"({place}: {each.name})"
        for place, each in enumerate(named)
    ]


def offered():
    lines = {f"{name} {flag}".strip() for name, flags in commands() for flag in ("", *flags)}
    lines |= {
        f"{package}.{name}{part}" for (package, name), value in names().items() for part in ("", *parts(name, value))
    }
    lines |= {f"key {key}" for key in Config().flat()} | {f"preset {name}" for name in presets()}
    lines |= {f"game {name} level {level}" for name in GAMES for level in game_type(name).levels}
    lines |= {f"game {name} key {key}" for name in GAMES for key in game_type(name).settings_type.model_fields}
    return lines | {f"route {path}" for path in routes()}


if __name__ == "__main__":
    FILE.write_text("\n".join(sorted({*FILE.read_text().splitlines(), *offered()})) + "\n")
