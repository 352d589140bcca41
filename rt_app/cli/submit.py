"""The flags of `rt submit`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rt_app.cli.flags import CONFIG, SEEDS, Exploit, Json, Seeds, Set, TrainingSeed, Vary

DASHBOARD = "http://127.0.0.1:8265"
Trainer = Literal["league", "sft", "grpo", "selfplay"]


def submit(
    config: Annotated[str | None, CONFIG] = None,
    address: Annotated[
        str, typer.Option(metavar="URL", envvar="RAY_API_SERVER_ADDRESS", help="The cluster's dashboard.")
    ] = DASHBOARD,
    trainer: Annotated[Trainer, typer.Option(help="rt train, or one of rt llm's.")] = "league",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="On the head node, or here with --fetch. By default in runs/.")
    ] = None,
    seed: TrainingSeed = None,
    vary: Vary = None,
    seeds: Seeds = None,
    exploit: Exploit = True,
    retries: Annotated[int, typer.Option(min=0, max=100, help="How often a killed driver is started again.")] = 3,
    detach: Annotated[bool, typer.Option("--detach", help="Return at once, instead of showing the log.")] = False,
    resume: Annotated[str | None, typer.Option(metavar="RUN", help="Continue a run that is on the cluster.")] = None,
    status: Annotated[str | None, typer.Option(metavar="JOB", help="Say how a job stands.")] = None,
    logs: Annotated[str | None, typer.Option(metavar="JOB", help="Show a job's log until it ends.")] = None,
    stop: Annotated[str | None, typer.Option(metavar="JOB", help="Stop a job, with a checkpoint.")] = None,
    fetch: Annotated[str | None, typer.Option(metavar="JOB", help="Copy a job's run to this machine.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the cluster's jobs.")] = False,
    overrides: Set = None,
    json: Json = False,
) -> None:
    """Train on a Ray cluster, as a job. Exits with 1 if the job that it follows fails or is stopped."""
    from rt_app.setting import configure
    from rt_app.submit import command, jobs
    from rt_core import InputError
    from rt_league.config.run_kind import Kind

    if sum(each is not None for each in (config, resume, status, logs, stop, fetch)) + listing != 1:
        raise InputError("give one of CONFIG, --resume, --status, --logs, --stop, --fetch and --list")
    is_misplaced = (out and fetch is None) or (overrides and resume is None) or seed is not None or trainer != "league"
    if config is None and is_misplaced:
        raise InputError("--trainer and --seed go with CONFIG, --out also with --fetch, and --set also with --resume")
    is_study = bool(vary or seeds)
    if is_study and (config is None or trainer != "league" or not exploit):
        raise InputError("--vary and --seeds go with the CONFIG of a league of networks, and not with --no-exploit")
    if listing:
        return command.listing(address).show(json)
    if fetch is not None:
        return command.fetch(jobs.Job.find(fetch, address), out).show(json)
    if status is not None:
        return command.describe(jobs.Job.find(status, address), with_log=True).show(json)
    if stop is not None:
        return command.stop(jobs.Job.find(stop, address)).show(json)
    options = jobs.JobOptions(address, exploit, retries, json)
    if config is not None:
        kind = Kind(trainer)
        chosen = configure(config, overrides or [], {"seed": seed}, kind)
        if is_study:
            job = jobs.submit_study(chosen, Path(config).stem, vary or [], seeds or SEEDS, out, options)
        else:
            job = jobs.submit_training(chosen, Path(config).stem, kind, out, options)
        result = command.submitted(job, detach)
    elif resume is not None:
        result = command.submitted(jobs.submit_resume(resume, overrides or [], options), detach)
    else:
        result = command.follow(jobs.Job.find(logs or "", address))
    result.show(json)
    raise typer.Exit(int(result.data["status"] in ("failed", "stopped")))
