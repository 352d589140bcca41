"""Training every run of a study to its end, from wherever each stands."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from rt_league.config.root import Config
from rt_league.runs.atomic_io import write_whole
from rt_league.runs.run import Run
from rt_league.runs.study import FAILURE, RunResult, Study
from rt_league.runs.tracking.sidecar import tracker
from rt_league.runtime import stopping
from rt_league.runtime.ray_session import ray_session
from rt_league.studies.outputs import write_outputs
from rt_league.studies.plan import change_runs, claim, lay_out, require_trainable, variants_of
from rt_league.studies.trials import train_all

OnRun: TypeAlias = Callable[[RunResult], None]
"""Is given a run as it stands, after each of its rounds and at its end."""


def sweep(
    config: Config,
    vary: Mapping[str, Sequence[Any]],
    seeds: int,
    folder: str | Path,
    *,
    address: str | None = None,
    on_run: OnRun = lambda run: None,
) -> Study:
    """Train and attack each combination of some keys' values, from `seeds` seeds that begin at the config's own.

    A folder that holds the same study is continued, and so is one that holds a part of its values and seeds.
    A run that fails is left without a score, and raises nothing.
    """
    variants = variants_of(config, vary, seeds)
    require_trainable(variants, seeds)
    with claim(Path(folder)):
        return _complete(lay_out(Path(folder), variants, seeds), address, on_run)


def resume_sweep(
    folder: str | Path,
    changes: Mapping[str, Any] | None = None,
    *,
    address: str | None = None,
    on_run: OnRun = lambda run: None,
) -> Study:
    """Continue a study, with the same changes to each of its runs. Those that failed are tried again."""
    with claim(Study.open(folder).folder):
        change_runs(study := Study.open(folder), changes or {})
        return _complete(study, address, on_run)


def _complete(study: Study, address: str | None, on_run: OnRun) -> Study:
    unfinished = [trial for trial in study.trials if not study.result(trial).score]
    runs = [Run.open(study.folder / trial.folder) for trial in unfinished]
    for run in runs:
        (run.folder / FAILURE).unlink(missing_ok=True)

    def on_round(number: int) -> None:
        on_run(study.result(unfinished[number]))

    def on_end(number: int, failure: str | None) -> None:
        if failure:
            write_whole(runs[number].folder / FAILURE, failure.encode())
        write_outputs(study)
        on_round(number)

    write_outputs(study)
    with tracker(study.folder):
        if runs:
            with ray_session(address, None), stopping.deferred("Stopping. Each run keeps its last whole round."):
                train_all(runs, on_round, on_end)
    return study
