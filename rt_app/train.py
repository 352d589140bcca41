"""`rt train` and `rt resume`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from rt_app.driving import begin, resumable
from rt_app.output import Result, notes, progress
from rt_app.places import command, how_to_view
from rt_core import Side, load_player
from rt_league.config.root import Config, parse_overrides
from rt_league.config.run_kind import Kind
from rt_league.run_setup import create_run
from rt_league.runs.run import Run
from rt_league.runs.state import Attack, Standings
from rt_league.runs.tracking.sidecar import mlflow_name, tracker, tracking_uri
from rt_league.runtime.job import lasting


def start(config: Config, source: str, out: Path | None, or_resume: bool, address: str | None, exploit: bool) -> Result:
    run, changes = begin(lambda folder: create_run(folder, config), config, Kind.LEAGUE, source, out, or_resume)
    return _drive(run, changes, address, exploit)


def resume(folder: Path, overrides: Sequence[str], address: str | None, exploit: bool) -> Result:
    run, changes = Run.open(lasting(folder)), parse_overrides(overrides)
    if run.kind is Kind.LEAGUE:
        return _drive(run, changes, address, exploit)
    from rt_app import llm

    return llm.resume(run, changes, address)


def _drive(saved: Run, changes: Mapping[str, Any], address: str | None, exploit: bool) -> Result:
    began = perf_counter()
    with resumable(saved, address), saved.driving(changes) as run, tracker(run) as wake_tracker:
        config, game = run.config, run.game
        notes.print(f"Training on {game.name} at {config.game.level}, in {run.folder}. Starting up...")
        # These take seconds to import. By now the run exists, so a kill leaves something to resume.
        from rt_app.measure import attack, score
        from rt_league.evaluation.blind_spots import SHOWN, blind_spots
        from rt_league.evaluation.exploitability import exploit_exactly
        from rt_league.launch import executor_for, play_rounds
        from rt_league.runs.players import load_champion

        def on_round(standings: Standings) -> None:
            wake_tracker()
            notes.print(
                f"Round {standings.round}/{config.league.rounds}: value {standings.value:.3f}, "
                f"{standings.against_random():.3f} against random, {standings.steps:,} steps, {standings.seconds:.0f} s"
            )

        with executor_for(config, address) as executor:
            total, done = (rounds * config.league.updates for rounds in (config.league.rounds, run.standings().round))
            with progress("Training", total, done, announce=False) as report:
                standings = play_rounds(
                    run,
                    executor,
                    lambda update, seen: report(update, f"score {seen['investigator/reward']:.3f}"),
                    on_round,
                )
            champion = load_champion(run)
            plain = score(
                game, champion, load_player("random", game, Side.ADVERSARY), config.exploit.episodes, config.seed
            )
            terms = (game, champion, config.exploit, config.seed)
            attacked = (exploit_exactly(*terms) or attack(executor, *terms)) if exploit else None
            if attacked:
                run.add_attack(Attack(round=standings.round, episodes=attacked.episodes, score=attacked.score))
            rival = load_champion(run, Side.ADVERSARY) if game.one_map else None
            spots = blind_spots(game, champion, rival, config.exploit.episodes, config.seed) if rival else []

    seconds = perf_counter() - began
    data = {
        "run": str(run.folder),
        "rounds": standings.round,
        "steps": standings.steps,
        "seconds": seconds,
        "mlflow": mlflow_name(run),
        "against_random": plain.score.model_dump(),
        "against_fresh": attacked.score.model_dump() if attacked else None,
        "blind_spots": [spot.model_dump() for spot in spots],
    }
    text = [
        f"{run.folder} has played {standings.round} rounds and {standings.steps:,} steps. This took {seconds:.0f} s.",
        f"The champion against a random adversary: {plain.score}",
        *([f"The champion against a fresh adversary:  {attacked.score}"] if attacked else []),
        *["The blind spots, by the score that the league's adversary takes at each:"] * bool(spots),
        *(f"  {spot}: {spot.cost}, used in {spot.used:.0%} of episodes" for spot in spots[:SHOWN]),
        f"The populations: {command('rt', 'league', str(run.folder))}",
        f"The report:      {command('rt', 'report', str(run.folder))}",
        f"The curves:      {how_to_view(tracking_uri(run))}",
    ]
    return Result(data, text)
