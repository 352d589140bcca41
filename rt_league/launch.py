"""Training a run to its last round, from wherever it stands."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from rt_core import InputError
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.founding import found
from rt_league.ppo.learner_group import learner_bundles
from rt_league.rollout.executor import Arena
from rt_league.rollout.ray_executor import open_arena
from rt_league.runs.run import Run
from rt_league.runs.state import Standings
from rt_league.runs.tracking.sidecar import tracker
from rt_league.runtime import stopping
from rt_league.runtime.fault_tolerance import persevere
from rt_league.runtime.placement import bundle, require
from rt_league.runtime.ray_session import ray_session
from rt_league.trainer import League


def train(config: Config, folder: str | Path, *, address: str | None = None) -> Run:
    """Train a league in a new or empty folder, on local Ray or on the cluster at `address`."""
    return resume(found(Path(folder), config).folder, address=address)


def resume(folder: str | Path, changes: Mapping[str, Any] | None = None, *, address: str | None = None) -> Run:
    """Continue a run from its last checkpoint. `{"league.rounds": N}` extends it."""
    if Run.open(folder).kind is not Kind.LEAGUE:
        raise InputError(f"{folder} trains a language model, so `rt_llm.resume` continues it")
    with (
        Run.open(folder).driving(changes or {}) as run,
        tracker(run) as wake_tracker,
        arena_for(run.config, address) as arena,
    ):
        play_rounds(run, arena, on_round=lambda standings: wake_tracker())
    return run


@contextmanager
def arena_for(config: Config, address: str | None) -> Iterator[Arena]:
    """On a Ray that has room for the learners and an actor."""
    rollout, learner = config.rollout, config.learner
    with ExitStack() as stack:
        if rollout.actors or learner.count:
            stack.enter_context(ray_session(address, rollout.actors + learner.count * learner.threads))
            if learners := learner_bundles(learner):
                require([*learners, *[bundle(1, rollout.gpus)][: rollout.actors]], "the learners and an actor")
        yield stack.enter_context(open_arena(rollout.actors, None if learner.count else address, rollout.gpus))


def play_rounds(
    run: Run,
    arena: Arena,
    on_update: Callable[[int, dict[str, float]], None] = lambda update, metrics: None,
    on_round: Callable[[Standings], None] = lambda standings: None,
) -> Standings:
    def play() -> None:
        if learner_bundles(run.config.learner):
            arena.dismiss()  # actors would take the room of learners that have yet to be placed
        with closing(League(run, arena)) as league:
            while league.standings.round < run.rounds:
                stopping.obey()
                league.play_round(on_update)
                on_round(league.standings)

    with stopping.deferred():
        persevere(run, play)
    return run.standings()
