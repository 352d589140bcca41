"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from rt_app.cli import completion

MOST_EPISODES = 1_000_000
SEEDS = 3


def _reserve_stdout(context: typer.Context, as_json: bool) -> bool:
    if as_json and not context.resilient_parsing:
        from rt_app.output import stdout_reserved

        # The command's own context is not closed if a later flag is refused.
        context.find_root().with_resource(stdout_reserved())
    return as_json


CONFIG = typer.Argument(metavar="CONFIG", help="A TOML file, or a preset's name.", autocompletion=completion.presets)
ConfigName = Annotated[str, CONFIG]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder. By default, one under runs/.")]
TrainingSeed = Annotated[int | None, typer.Option(min=0, help="Overrides the config's seed.")]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.", autocompletion=completion.runs)]
RunSource = Annotated[
    str, typer.Argument(metavar="RUN", help="A folder, or mlflow:ID.", autocompletion=completion.runs)
]
Player = Annotated[
    str,
    typer.Argument(
        metavar="PLAYER",
        help="random, blind, expert, RUN (its champion), RUN@N, RUN:ID, mlflow:ID, llm:MODEL or api:MODEL@URL.",
        autocompletion=completion.investigators,
    ),
]
Against = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PLAYER",
        help="The adversary: random by default, a script, RUN, RUN:ID, RUN@N, a language model or tasks:FILE.",
        autocompletion=completion.adversaries,
    ),
]
Game = Annotated[
    str | None, typer.Option(help="By default the run's game, or recall.", autocompletion=completion.games)
]
Level = Annotated[
    str | None, typer.Option(help="By default the run's level, or hard.", autocompletion=completion.levels)
]
Episodes = Annotated[
    int | None, typer.Option(min=1, max=MOST_EPISODES, help="By default 2000, or 200 with a language model.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="The same seed gives every player the same worlds.")]
Address = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="A Ray cluster to join, from one of its nodes.")]
OrResume = Annotated[bool, typer.Option("--or-resume", help="If this command has begun --out before, continue it.")]
Exploit = Annotated[bool, typer.Option(help="End by putting the champion under the strongest attack.")]
Vary = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=A,B", help="A study's variants. May be repeated.", autocompletion=completion.keys),
]
Seeds = Annotated[int | None, typer.Option(min=1, help=f"A study's runs of each variant. By default {SEEDS}.")]
Json = Annotated[bool, typer.Option("--json", callback=_reserve_stdout, help="Print one JSON object.")]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Override a config key. May be repeated.", autocompletion=completion.keys
    ),
]


def only(against: list[str] | None) -> str:
    """The adversary of a command that takes one. A plain option would drop all but the last without a word."""
    if len(set(against or [])) > 1:
        raise typer.BadParameter("this command takes one adversary; `rt compare` takes several", param_hint="--against")
    return against[0] if against else "random"
