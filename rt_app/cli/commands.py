"""The flags of each command but `rt llm` and `rt submit`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rt_app.cli import completion, llm, submit
from rt_app.cli.flags import (
    MOST_EPISODES,
    SEEDS,
    Address,
    Against,
    ConfigName,
    Episodes,
    Exploit,
    Game,
    Json,
    Level,
    OrResume,
    Out,
    Player,
    RunFolder,
    RunSource,
    Seed,
    Seeds,
    Set,
    TrainingSeed,
    Vary,
    only,
)
from rt_app.serve_defaults import CLIENTS, IDLE_SECONDS

app = typer.Typer(
    help="Train investigators against adversaries who adapt, and measure how well they hold up.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.add_typer(llm.app, name="llm")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("recalltrace"))
        raise typer.Exit


@app.callback()
def rt(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print it, and exit.")] = False,
    trust: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="Let a run use this file.py or module, if it names it. May be repeated."),
    ] = None,
) -> None:
    for source in trust or []:
        import rt_core

        rt_core.trust(source)


@app.command()
def train(
    config: ConfigName = "quick",
    out: Out = None,
    seed: TrainingSeed = None,
    or_resume: OrResume = False,
    address: Address = None,
    exploit: Exploit = True,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Train a league."""
    from rt_app import setting, train
    from rt_league.config.run_kind import Kind

    chosen = setting.configure(config, overrides or [], {"seed": seed}, Kind.LEAGUE)
    train.start(chosen, config, out, or_resume, address, exploit).show(json)


@app.command()
def resume(
    run: RunFolder, address: Address = None, exploit: Exploit = True, overrides: Set = None, json: Json = False
) -> None:
    """Continue a run or a study, or extend it with --set league.rounds=N."""
    from rt_app import train

    result = train.resume(run, overrides or [], address, exploit)
    result.show(json)
    raise typer.Exit(result.exit_code)


@app.command()
def sweep(
    config: ConfigName = "quick",
    vary: Vary = None,
    seeds: Seeds = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder, or the study to continue.")] = None,
    address: Address = None,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Train variants from several seeds, and rank them under attack. Exits with 1 if a run fails."""
    from rt_app import setting, sweep
    from rt_league.config.run_kind import Kind

    chosen = setting.configure(config, overrides or [], {}, Kind.LEAGUE)
    result = sweep.start(chosen, config, vary or [], seeds or SEEDS, out, address)
    result.show(json)
    raise typer.Exit(result.exit_code)


app.command()(submit.submit)


@app.command()
def league(run: RunSource, json: Json = False) -> None:
    """Show both populations, their champions and the payoff table."""
    from rt_app import league

    league.describe(run).show(json)


@app.command()
def dashboard(
    runs: Annotated[
        list[str],
        typer.Argument(metavar="RUN...", help="Runs or studies, also in training.", autocompletion=completion.runs),
    ],
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any that is free.")] = 0,
    json: Json = False,
) -> None:
    """Serve the arms race in MLflow, on this machine alone."""
    from rt_app import dashboard

    dashboard.serve(runs, port, json)


@app.command("eval")
def evaluate(
    player: Player,
    against: Against = None,
    game: Game = None,
    level: Level = None,
    episodes: Episodes = None,
    seed: Seed = 0,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Score an investigator on held-out worlds."""
    from rt_app import measure, setting

    adversary = only(against)
    chosen = setting.choose([player, adversary], game, level, overrides or [])
    measure.evaluate(chosen, player, adversary, episodes, seed).show(json)


@app.command()
def exploit(
    player: Player,
    game: Game = None,
    level: Level = None,
    episodes: Annotated[int | None, typer.Option(min=1, max=MOST_EPISODES, help="The worlds to attack.")] = None,
    seed: Seed = 0,
    both: Annotated[bool, typer.Option("--both", help="Attack a run's adversaries too, and give NashConv.")] = False,
    address: Address = None,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Score an investigator under the strongest attack."""
    from rt_app import measure, setting

    changes = [*(overrides or []), *([f"exploit.episodes={episodes}"] if episodes else [])]
    chosen = setting.choose([player], game, level, changes, ("game.", "exploit.", "rollout.actors", "llm."))
    measure.exploit(chosen, player, both, seed, address).show(json)


@app.command()
def export(
    run: RunSource,
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A .safetensors file, or .json for a small OpenSpiel game.")
    ],
    side: Annotated[
        Literal["investigator", "adversary"] | None, typer.Option(help="By default the investigator, or in JSON both.")
    ] = None,
    json: Json = False,
) -> None:
    """Write a run's champion, for use elsewhere."""
    from rt_app import export

    export.export(run, out, side).show(json)


@app.command()
def play(
    player: Annotated[
        str,
        typer.Argument(
            metavar="PLAYER",
            help="Any investigator, or human to play yourself.",
            autocompletion=completion.investigators,
        ),
    ],
    against: Against = None,
    game: Game = None,
    level: Level = None,
    episodes: Annotated[int, typer.Option(min=1, max=1000, help="How many to show, one after another.")] = 1,
    seed: Seed = 0,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Show an episode, turn by turn."""
    from rt_app import play, setting

    adversary = only(against)
    chosen = setting.choose([player, adversary], game, level, overrides or [])
    play.play(chosen, player, adversary, episodes, seed).show(json)


@app.command()
def compare(
    players: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PLAYER...",
            help="Investigators. RUN:* is each of a run's snapshots, and RUN@* each round's champion.",
            autocompletion=completion.investigators,
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PLAYER",
            help="The adversary: random by default, or fresh for the strongest attack. Repeat it for cross-play.",
            autocompletion=completion.adversaries,
        ),
    ] = None,
    game: Game = None,
    level: Level = None,
    episodes: Episodes = None,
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

    terms = compare.Terms(against or [], game, level, episodes, seed, sweep or [], overrides or [])
    compare.compare(players or [], terms, board, csv).show(json)


@app.command()
def report(
    run: RunSource,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default report.html, in the run.")] = None,
    export: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write PNG figures and GIF replays.")] = None,
    exploit: Annotated[bool, typer.Option(help="Attack the champion and the expert. Takes minutes, once.")] = True,
    fresh: Annotated[bool, typer.Option("--fresh", help="Attack every investigator, and each anew.")] = False,
    episodes: Episodes = None,
    replays: Annotated[int, typer.Option(min=0, max=20, help="How many worlds to replay.")] = 3,
    seed: Seed = 0,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Write a run's results, curves and replays as one HTML file."""
    from rt_app.report import answer, command

    command.report(run, out, export, answer.Terms(exploit, fresh, episodes, replays, seed, overrides or [])).show(json)


@app.command()
def serve(
    players: Annotated[
        list[str] | None, typer.Argument(metavar="[PLAYER]...", help="Investigators for the page, the champion first.")
    ] = None,
    against: Against = None,
    game: Game = None,
    level: Level = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in. There is no login.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    clients: Annotated[int, typer.Option(min=1, max=10_000, help="The most at once.")] = CLIENTS,
    idle: Annotated[
        int, typer.Option(min=1, max=10**6, help="Seconds of silence after which an episode expires.")
    ] = IDLE_SECONDS,
    seeds: Annotated[bool, typer.Option(help="Let agents choose their worlds, and so replay them.")] = True,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Serve a play page, and an environment for OpenEnv's clients."""
    from rt_app import setting
    from rt_app.serve import catalogue, command, guard

    adversary = only(against)
    chosen = setting.choose([*(players or []), adversary], game, level, overrides or [])
    offered = catalogue.Catalogue(chosen, players or [], adversary, seeds)
    command.serve(offered, host, port, guard.Limits(clients, idle), json)


@app.command()
def trace(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="CSV, xlsx, or EPCIS in XML or JSON-LD.")],
    lot: Annotated[str, typer.Option(metavar="ID", help="A lot, a serialised item or a container.")],
    back: Annotated[bool, typer.Option("--back", help="Trace to its sources instead.")] = False,
    player: Annotated[str, typer.Option(metavar="RUN", help="Who says what to check next.")] = "expert",
    column: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=HEADING", help="As in lot=Batch. May be repeated.")
    ] = None,
    dates: Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/2026.")] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark, to read 1,200.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a hold list.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with a graph.")] = None,
    network: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write all the routes, for game.network.")
    ] = None,
    json: Json = False,
) -> None:
    """Say where a real lot went, and where its records look broken."""
    from rt_app.trace import command

    inputs = command.Inputs(files, column or [], dates, decimal)
    command.run(inputs, lot, back, player, command.Outputs(csv, html, network, json))


@app.command()
def check(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME", help="An installed game, file.py:Class or openspiel:NAME.", autocompletion=completion.games
        ),
    ],
    level: Annotated[str, typer.Option(help="The level to check.", autocompletion=completion.levels)] = "hard",
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Check that a game is fair. Exits with 1 on a leak, a shortcut or an impossible world."""
    from rt_app import check, setting

    result = check.check(setting.choose([], game, level, overrides or [], ("game.",)).config)
    result.show(json)
    raise typer.Exit(0 if result.data["ok"] else 1)
