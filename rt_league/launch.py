"""Training a run to its last round, from wherever it stands."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from rt_core import InputError
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.ppo.learner_group import learner_bundles
from rt_league.rollout.executor import Executor
from rt_league.rollout.ray_executor import open_executor
from rt_league.run_setup import create_run
from rt_league.runs.run import Run
from rt_league.runs.state import Standings
from rt_league.runs.tracking.sidecar import tracker
from rt_league.runtime import stopping
from rt_league.runtime.fault_tolerance import retry_from_checkpoint
from rt_league.runtime.placement import bundle, require
from rt_league.runtime.ray_session import ray_session
from rt_league.trainer import League


def train(
    config: Config,
    folder: str | Path,
    *,
    address: str | None = None,
    on_update: Callable[[int, dict[str, float]], None] = lambda update, metrics: None,
    on_round: Callable[[Standings], None] = lambda standings: None,
) -> Run:
    """Train a league in a new or empty folder, on local Ray or on the cluster at `address`."""
    return resume(create_run(Path(folder), config).folder, address=address, on_update=on_update, on_round=on_round)


def resume(
    folder: str | Path,
    changes: Mapping[str, Any] | None = None,
    *,
    address: str | None = None,
    on_update: Callable[[int, dict[str, float]], None] = lambda update, metrics: None,
    on_round: Callable[[Standings], None] = lambda standings: None,
) -> Run:
    """Continue a run from its last checkpoint. `{"league.rounds": N}` extends it."""
    if Run.open(folder).kind is not Kind.LEAGUE:
        raise InputError(f"{folder} trains a language model, so `rt_llm.resume` continues it")
    with (
        Run.open(folder).driving(changes or {}) as run,
        tracker(run) as wake_tracker,
        executor_for(run.config, address) as executor,
    ):

        def report_round(standings: Standings) -> None:
            wake_tracker()
            on_round(standings)

        play_rounds(run, executor, on_update, report_round)
    return run


@contextmanager
def executor_for(config: Config, address: str | None) -> Iterator[Executor]:
    """On a Ray that has room for the learners and an actor."""
    rollout, learner = config.rollout, config.learner
    with ExitStack() as stack:
        if rollout.actors or learner.count:
            stack.enter_context(ray_session(address, rollout.actors + learner.count * learner.threads))
            if learners := learner_bundles(learner):
                require([*learners, *[bundle(1, rollout.gpus)][: rollout.actors]], "the learners and an actor")
        yield stack.enter_context(open_executor(rollout.actors, None if learner.count else address, rollout.gpus))


def play_rounds(
    run: Run,
    executor: Executor,
    on_update: Callable[[int, dict[str, float]], None] = lambda update, metrics: None,
    on_round: Callable[[Standings], None] = lambda standings: None,
) -> Standings:
    def play() -> None:
        if learner_bundles(run.config.learner):
            executor.release_actors()  # actors would take the room of learners that have yet to be placed
        with closing(League(run, executor)) as league:
            while league.standings.round < run.rounds:
                stopping.obey()
                league.play_round(on_update)
                on_round(league.standings)

    with stopping.deferred():
        retry_from_checkpoint(run, play)
    return run.standings()
