"""Training a run to its last round, from wherever it stands."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rt_core import InputError
from rt_league.arena import Arena, open_arena
from rt_league.config import Config
from rt_league.founding import found
from rt_league.kinds import Kind
from rt_league.league import League
from rt_league.run import Run
from rt_league.standings import Standings
from rt_league.tracking import tracker


def train(config: Config, folder: str | Path, *, address: str | None = None) -> Run:
    """Train a league in a new or empty folder, on local Ray or on the cluster at `address`."""
    return resume(found(Path(folder), config).folder, address=address)


def resume(folder: str | Path, changes: Mapping[str, Any] | None = None, *, address: str | None = None) -> Run:
    """Continue a run from its last whole round. `{"league.rounds": N}` extends it."""
    if Run.open(folder).kind is not Kind.LEAGUE:
        raise InputError(f"{folder} trains a language model, so `rt_llm.resume` continues it")
    with (
        Run.open(folder).driving(changes or {}) as run,
        tracker(run) as wake_tracker,
        open_arena(run.config.rollout.actors, address, run.config.rollout.gpus) as arena,
    ):
        play_rounds(run, arena, on_round=lambda standings: wake_tracker())
    return run


def play_rounds(
    run: Run,
    arena: Arena,
    on_update: Callable[[int, dict[str, float]], None] = lambda update, metrics: None,
    on_round: Callable[[Standings], None] = lambda standings: None,
) -> Standings:
    league = League(run, arena)
    while league.standings.round < run.config.league.rounds:
        league.play_round(on_update)
        on_round(league.standings)
    return league.standings
