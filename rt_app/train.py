"""`rt train` and `rt resume`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from rt_app.output import Result, notes, progress
from rt_app.places import command, how_to_view, unused
from rt_core import InputError, Side, load_player
from rt_league.config import load_config, parse_overrides, require_keys
from rt_league.founding import found
from rt_league.kinds import Kind
from rt_league.run import Run
from rt_league.standings import Standings
from rt_league.tracking import tracker, tracking_uri


def start(
    source: str, out: Path | None, seed: int | None, overrides: Sequence[str], address: str | None, exploit: bool
) -> Result:
    changes = parse_overrides(overrides) | ({} if seed is None else {"seed": seed})
    config = load_config(source, changes)
    require_keys(changes, Kind.LEAGUE.keys, "has no effect on a league of networks, which takes")
    return _drive(found(out or unused(Path(source).stem), config), {}, address, exploit)


def resume(folder: Path, overrides: Sequence[str], address: str | None, exploit: bool) -> Result:
    run, changes = Run.open(folder), parse_overrides(overrides)
    if run.kind is Kind.LEAGUE:
        return _drive(run, changes, address, exploit)
    if address:
        raise InputError("--address is for a league of networks; a language model trains on this machine")
    from rt_app import llm

    return llm.resume(run, changes)


def _drive(saved: Run, changes: Mapping[str, Any], address: str | None, exploit: bool) -> Result:
    began = perf_counter()
    with saved.driving(changes) as run, tracker(run) as wake_tracker:
        config, game = run.config, run.game
        notes.print(f"Training on {game.name} at {config.game.level}, in {run.folder}. Starting up...")
        # These take seconds to import. By now the run exists, so a kill leaves something to resume.
        from rt_app.measure import attack, score
        from rt_league.arena import open_arena
        from rt_league.exploitation import exploit_exactly
        from rt_league.members import load_champion
        from rt_league.training import play_rounds

        def on_round(standings: Standings) -> None:
            wake_tracker()
            notes.print(
                f"Round {standings.round}/{config.league.rounds}: value {standings.value:.3f}, "
                f"{standings.against_random():.3f} against random, {standings.steps:,} steps, {standings.seconds:.0f} s"
            )

        with open_arena(config.rollout.actors, address, config.rollout.gpus) as arena:
            total, done = (rounds * config.league.updates for rounds in (config.league.rounds, run.standings().round))
            with progress("Training", total, done, announce=False) as report:
                standings = play_rounds(
                    run,
                    arena,
                    lambda update, seen: report(update, f"score {seen['investigator/reward']:.3f}"),
                    on_round,
                )
            champion = load_champion(run)
            plain = score(
                game, champion, load_player("random", game, Side.ADVERSARY), config.exploit.episodes, config.seed
            )
            terms = (game, champion, config.exploit, config.seed)
            attacked = (exploit_exactly(*terms) or attack(arena, *terms)) if exploit else None

    seconds = perf_counter() - began
    data = {
        "run": str(run.folder),
        "rounds": standings.round,
        "steps": standings.steps,
        "seconds": seconds,
        "against_random": plain.score.model_dump(),
        "against_fresh": attacked.score.model_dump() if attacked else None,
    }
    text = [
        f"{run.folder} has played {standings.round} rounds and {standings.steps:,} steps. This took {seconds:.0f} s.",
        f"The champion against a random adversary: {plain.score}",
        *([f"The champion against a fresh adversary:  {attacked.score}"] if attacked else []),
        f"The populations: {command('rt', 'league', str(run.folder))}",
        f"The curves:      {how_to_view(tracking_uri(run))}",
    ]
    return Result(data, text)
