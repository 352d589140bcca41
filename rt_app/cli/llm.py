"""The flags of `rt llm`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rt_app.cli.flags import (
    MOST_EPISODES,
    Address,
    ConfigName,
    Game,
    Json,
    Level,
    OrResume,
    Out,
    Seed,
    Set,
    TrainingSeed,
)

app = typer.Typer(
    help="Train a language model to investigate, set tasks or lead a swarm.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Role = Annotated[
    Literal["solver", "generator", "both", "orchestrator"] | None,
    typer.Option(help="What it learns. By default solver."),
]
Start = Annotated[
    str | None, typer.Option(metavar="RUN", help="Or RUN:ID, or an adapter's folder. By default, the base.")
]
League = Annotated[
    str | None, typer.Option(metavar="RUN", help="A league that lends its adversaries and its curriculum.")
]


@app.command()
def data(
    config: ConfigName,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file. By default, one under runs/.")] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="By default expert. Or RUN, or api:MODEL@URL.")
    ] = None,
    against: Annotated[str | None, typer.Option(metavar="PLAYER", help="The adversary. By default random.")] = None,
    episodes: Annotated[int | None, typer.Option(min=1, max=MOST_EPISODES, help="To play. By default 300.")] = None,
    role: Role = None,
    seed: TrainingSeed = None,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Write a teacher's high-scoring episodes as chat-format JSONL."""
    from rt_app import llm, setting
    from rt_league.config.run_kind import Kind

    flags = {"seed": seed, "data.teacher": teacher, "data.against": against, "data.episodes": episodes}
    flags["llm.role"] = role
    llm.data(setting.configure(config, overrides or [], flags, Kind.SFT), config, out).show(json)


@app.command()
def sft(
    config: ConfigName,
    out: Out = None,
    data: Annotated[str | None, typer.Option(metavar="FILE", help="JSONL. By default, the teacher plays now.")] = None,
    dagger: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The teacher labels N of its own episodes between epochs.")
    ] = None,
    role: Role = None,
    seed: TrainingSeed = None,
    address: Address = None,
    or_resume: OrResume = False,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Fine-tune a LoRA adapter on demonstrations."""
    from rt_app import llm, setting
    from rt_league.config.run_kind import Kind

    flags = {"seed": seed, "data.file": data, "sft.dagger": dagger, "llm.role": role}
    chosen = setting.configure(config, overrides or [], flags, Kind.SFT)
    llm.start(Kind.SFT, chosen, config, out, or_resume, address).show(json)


@app.command()
def grpo(
    config: ConfigName,
    out: Out = None,
    start: Start = None,
    league: League = None,
    role: Role = None,
    seed: TrainingSeed = None,
    address: Address = None,
    or_resume: OrResume = False,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Train a LoRA adapter by multi-turn GRPO."""
    from rt_app import llm, setting
    from rt_league.config.run_kind import Kind

    flags = {"seed": seed, "grpo.start": start, "grpo.league": league, "llm.role": role}
    chosen = setting.configure(config, overrides or [], flags, Kind.GRPO)
    llm.start(Kind.GRPO, chosen, config, out, or_resume, address).show(json)


@app.command()
def selfplay(
    config: ConfigName,
    out: Out = None,
    start: Start = None,
    generator: Annotated[str | None, typer.Option(metavar="RUN", help="Its own start. By default, --start.")] = None,
    league: League = None,
    seed: TrainingSeed = None,
    address: Address = None,
    or_resume: OrResume = False,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Train a generator of tasks and a solver against each other."""
    from rt_app import llm, setting
    from rt_league.config.run_kind import Kind

    flags = {"seed": seed, "grpo.start": start, "selfplay.generator": generator, "grpo.league": league}
    chosen = setting.configure(config, overrides or [], flags, Kind.SELFPLAY)
    llm.start(Kind.SELFPLAY, chosen, config, out, or_resume, address).show(json)


@app.command()
def tasks(
    author: Annotated[str, typer.Argument(metavar="PLAYER", help="A generator's run, or any other adversary.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file, for --against tasks:FILE.")],
    game: Game = None,
    level: Level = None,
    episodes: Annotated[int, typer.Option(min=1, max=10_000, help="The worlds to write a task on.")] = 200,
    seed: Seed = 0,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Write valid tasks on held-out worlds, as a fixed evaluation set."""
    from rt_app import llm, setting

    chosen = setting.choose([author], game, level, overrides or [])
    llm.tasks(chosen, author, out, episodes, seed).show(json)


@app.command()
def push(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A language model's run, or RUN:ID.")],
    repo: Annotated[str, typer.Argument(metavar="REPO", help="OWNER/NAME on the Hugging Face Hub.")],
    public: Annotated[bool, typer.Option("--public", help="A new repository is private without this.")] = False,
    episodes: Annotated[int, typer.Option(min=2, max=MOST_EPISODES, help="Behind each score on the card.")] = 200,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Measure an adapter, and upload it with a model card."""
    from rt_app import llm

    llm.push(run, repo, public, episodes, overrides or []).show(json)


@app.command()
def draft(
    game: Annotated[str, typer.Argument(metavar="GAME", help="A game that reads such a file, as audit does a domain.")],
    description: Annotated[str, typer.Argument(metavar="DESCRIPTION", help="In plain words.")],
    model: Annotated[str, typer.Option(metavar="api:MODEL@URL", help="Who writes it.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file.")],
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Have a model write a valid file for a game, from a description."""
    from rt_app import llm

    llm.draft(game, description, model, out, overrides or []).show(json)
