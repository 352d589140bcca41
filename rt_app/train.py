"""`rt train` and `rt resume`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import rt_league
from rt_app import sweep
from rt_app.driving import begin, resumable
from rt_app.output import SHOWN_SPOTS, Result, convergence, notes, played, stages
from rt_app.places import command, how_to_view, next_steps
from rt_core import InputError, Side
from rt_league import Config, Run, Study
from rt_league.config.root import parse_overrides
from rt_league.config.run_kind import Kind
from rt_league.rollout.actor_count import batches_per_update, count_actors
from rt_league.run_setup import create_run
from rt_league.runs.state import Standings
from rt_league.runs.tracking.sidecar import mlflow_name
from rt_league.runtime.job import lasting

TRAINING = "Training"


def start(config: Config, source: str, out: Path | None, or_resume: bool, address: str | None, exploit: bool) -> Result:
    run, changes = begin(lambda folder: create_run(folder, config), config, Kind.LEAGUE, source, out, or_resume)
    return _drive(run, changes, address, exploit)


def resume(folder: Path, overrides: Sequence[str], address: str | None, exploit: bool) -> Result:
    folder, changes = lasting(folder), parse_overrides(overrides)
    if Study.exists(folder):
        if not exploit:
            raise InputError("a study ranks its variants under attack, so it takes no --no-exploit")
        return sweep.resume(folder, changes, address)
    if (run := Run.open(folder)).kind is Kind.LEAGUE:
        return _drive(run, changes, address, exploit)
    from rt_app import llm

    return llm.resume(run, changes, address)


def _cores_used(config: Config, address: str | None) -> str:
    actors, batches = count_actors(config, address), batches_per_update(config)
    taken = f"It takes {actors} actor{'s' * (actors > 1)}" if actors else "It plays in this process"
    return f"{taken}. Training can use {batches}, one for each batch of an update."


def _drive(saved: Run, changes: Mapping[str, Any], address: str | None, exploit: bool) -> Result:
    began, config = perf_counter(), saved.config.changed(changes)
    total = config.league.rounds * config.league.updates

    def on_round(standings: Standings) -> None:
        notes.print(
            f"Round {standings.round}/{config.league.rounds}: value {standings.value:.3f}, "
            f"{standings.against_random():.3f} against random, {standings.steps:,} steps, {standings.seconds:.0f} s"
        )

    with resumable(saved, address), stages(quiet=(TRAINING,)) as report:
        notes.print(f"Training on {config.game}, in {saved.folder}. Starting up...")
        notes.print(_cores_used(config, address))
        run = rt_league.resume(
            saved.folder,
            changes,
            address=address,
            attack=exploit,
            on_update=lambda update, seen: report(TRAINING, update, total, f"score {seen['investigator/reward']:.3f}"),
            on_round=on_round,
            on_progress=report,
        )
        game, standings, attacked = run.game, run.standings(), run.attack() if exploit else None
        champion, scores = rt_league.load_champion(run), run.scores()
        assert scores, "training ends with them"
        rival = rt_league.load_champion(run, Side.ADVERSARY) if game.one_map else None
        spots = rt_league.blind_spots(game, champion, rival, scores.episodes, config.seed) if rival else []

    seconds = perf_counter() - began
    data = {
        "run": str(run.folder),
        **played(config.game),
        "rounds": standings.round,
        "steps": standings.steps,
        "seconds": seconds,
        "mlflow": mlflow_name(run),
        "against_random": scores.against_random.model_dump(),
        "against_fresh": attacked.score.model_dump() if attacked else None,
        "blind_spots": [spot.model_dump() for spot in spots],
    }
    text = [
        f"{run.folder} has played {standings.round} rounds and {standings.steps:,} steps. This took {seconds:.0f} s.",
        f"The champion against a random adversary: {scores.against_random}",
        *([f"The champion under the strongest attack: {attacked.score}"] if attacked else []),
        *([convergence(attacked.last_gain)] if attacked and attacked.last_gain is not None else []),
        *["The blind spots, by the score that the league's adversary takes at each:"] * bool(spots),
        *(f"  {spot}: {spot.cost}, used in {spot.used:.0%} of episodes" for spot in spots[:SHOWN_SPOTS]),
        *next_steps(
            f"The populations: {command('rt', 'league', str(run.folder))}",
            f"The report:      {command('rt', 'report', str(run.folder))}",
            f"The curves:      {how_to_view(run)}",
        ),
    ]
    return Result(data, text)
