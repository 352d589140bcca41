"""The `rt` command: its flags and its exit codes. Each command imports what it needs only when it runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Train investigators against adversaries who adapt, and measure how well they hold up.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
Player = Annotated[str, typer.Argument(metavar="PLAYER", help="random, blind, expert, RUN (its champion) or RUN:ID.")]
Against = Annotated[str, typer.Option(metavar="PLAYER", help="The adversary: a script, RUN or RUN:ID.")]
Game = Annotated[str | None, typer.Option(help="By default the run's game, or recall.")]
Level = Annotated[str | None, typer.Option(help="By default the run's level, or hard.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="The same seed gives every player the same worlds.")]
Address = Annotated[str | None, typer.Option(metavar="URL", help="A Ray cluster to use instead of a local Ray.")]
Exploit = Annotated[bool, typer.Option(help="End by training a fresh adversary against the champion.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Set = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a config key. May be repeated.")
]
MOST_EPISODES = 1_000_000


@app.command()
def train(
    config: Annotated[str, typer.Argument(help="A TOML file, or a preset's name.")] = "quick",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder. By default, one under runs/.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Overrides the config's seed.")] = None,
    address: Address = None,
    exploit: Exploit = True,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Train a league."""
    from rt_app import train

    train.start(config, out, seed, overrides or [], address, exploit).show(json)


@app.command()
def resume(
    run: RunFolder, address: Address = None, exploit: Exploit = True, overrides: Set = None, json: Json = False
) -> None:
    """Continue a run, or extend it with --set league.rounds=N."""
    from rt_app import train

    train.resume(run, overrides or [], address, exploit).show(json)


@app.command()
def league(run: RunFolder, json: Json = False) -> None:
    """Show both populations, their champions and the payoff table."""
    from rt_app import league

    league.describe(run).show(json)


@app.command("eval")
def evaluate(
    player: Player,
    against: Against = "random",
    game: Game = None,
    level: Level = None,
    episodes: Annotated[int, typer.Option(min=1, max=MOST_EPISODES)] = 2000,
    seed: Seed = 0,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Score an investigator on held-out worlds."""
    from rt_app import measure, setting

    config = setting.choose([player, against], game, level, overrides or [], ("game.",))
    measure.evaluate(config, player, against, episodes, seed).show(json)


@app.command()
def exploit(
    player: Player,
    game: Game = None,
    level: Level = None,
    episodes: Annotated[int | None, typer.Option(min=1, max=MOST_EPISODES, help="Sets exploit.episodes.")] = None,
    seed: Seed = 0,
    address: Address = None,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Train a fresh adversary against an investigator, and report the score that is left."""
    from rt_app import measure, setting

    changes = [*(overrides or []), *([f"exploit.episodes={episodes}"] if episodes else [])]
    config = setting.choose([player], game, level, changes, ("game.", "exploit.", "rollout.actors"))
    measure.exploit(config, player, seed, address).show(json)


@app.command()
def play(
    player: Annotated[str, typer.Argument(metavar="PLAYER", help="Any investigator, or human to play yourself.")],
    against: Against = "random",
    game: Game = None,
    level: Level = None,
    episodes: Annotated[int, typer.Option(min=1, max=1000, help="How many to show, one after another.")] = 1,
    seed: Seed = 0,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Show an episode, turn by turn."""
    from rt_app import play, setting

    config = setting.choose([player, against], game, level, overrides or [], ("game.",))
    play.play(config, player, against, episodes, seed).show(json)


@app.command()
def compare(
    players: Annotated[
        list[str] | None, typer.Argument(metavar="PLAYER...", help="Investigators. RUN:* is each of a run's snapshots.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="The adversary: random by default, or fresh to train one each.")
    ] = None,
    game: Game = None,
    level: Level = None,
    episodes: Annotated[int | None, typer.Option(min=1, max=100_000, help="By default 2000.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32, help="Names the shared worlds. By default 0.")] = None,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="KEY=A,B", help="Play at each value of a game key. May be repeated.")
    ] = None,
    board: Annotated[str | None, typer.Option(metavar="NAME", help="Add to a leaderboard, and show all of it.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the rows as CSV.")] = None,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Rank investigators on shared worlds, with paired intervals."""
    from rt_app import compare

    terms = compare.Terms(against, game, level, episodes, seed, sweep or [], overrides or [])
    compare.compare(players or [], terms, board, csv).show(json)


@app.command()
def check(
    game: Annotated[str, typer.Argument(metavar="GAME", help="An installed game.")],
    level: Annotated[str, typer.Option()] = "hard",
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Check that a game is fair: no leak, no shortcut, and no impossible world. Exits with 1 if it is not."""
    from rt_app import check, setting

    result = check.check(setting.choose([], game, level, overrides or [], ("game.",)))
    result.show(json)
    raise typer.Exit(0 if result.data["ok"] else 1)


def main() -> None:
    try:
        app(prog_name="rt")
    except (ValueError, OSError) as error:
        from rt_core import InputError

        # A path that the user gave may be a file, missing or forbidden. Anything else is a bug.
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        elif isinstance(error, InputError):
            message = str(error)
        else:
            raise
        print(f"error: {message}", file=sys.stderr)
        sys.exit(2)
