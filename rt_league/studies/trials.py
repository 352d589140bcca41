"""A study's runs as trials of Ray Tune, which places them, and starts one again if its process or its node is lost.

The runs' folders are the only state. Tune's own, which is pickled, goes to a scratch folder and is never read again.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
from ray import tune

from rt_core import InputError, TrainingError, plugins
from rt_league.config.root import Config
from rt_league.rollout.actor_count import most_actors
from rt_league.runs.run import Run
from rt_league.runtime import stopping
from rt_league.runtime.fault_tolerance import cause_of
from rt_league.runtime.placement import Bundle, bundle, require
from rt_league.runtime.ray_session import environment
from rt_league.studies.transfer import Home, open_home

RETRIES = 5
"""Of a run whose process dies. One that dies every time, as for want of memory, must not be restarted for ever."""
TUNE = {"TUNE_DISABLE_SIGINT_HANDLER": "1", "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1", "RAY_CHDIR_TO_TRIAL_DIR": "0"}
TUNE["RAY_AIR_NEW_OUTPUT"] = "0"  # the new one prints to standard output at any verbosity


@dataclass(frozen=True)
class Allotment:
    """What each run is given."""

    driver: Bundle
    actors: int
    at_once: int | None
    """A limit leaves room for the learners and actors, which Ray places apart from their driver's reservation."""


def allot(configs: Sequence[Config], cpus: int) -> Allotment:
    """Runs side by side never wait for each other, so they come first. Cores that are left over become actors."""
    threads = max(config.learner.threads for config in configs)
    learner, rollout = configs[0].learner, configs[0].rollout
    needed = 1 + learner.count * threads if learner.count else threads
    actors = max(min(most_actors(configs[0]), cpus // len(configs) - needed), int(rollout.gpus > 0))
    driver = bundle(1) if learner.count else bundle(threads, int(learner.device == "cuda"))
    return Allotment(driver, actors, max(cpus // (needed + actors), 1) if learner.count or actors else None)


def train_all(runs: Sequence[Run], on_round: Callable[[int], None], on_end: Callable[[int, str | None], None]) -> None:
    """The callbacks are given a run's place among `runs`, and `on_end` also why it failed, if it did."""
    share = allot([run.config for run in runs], int(ray.cluster_resources().get("CPU", 0)))
    require([share.driver], "each run's driver and learner")
    machine: dict[str, Any] = {"rollout.actors": share.actors}
    if runs[0].config.learner.device == "auto":  # or a score would depend on the node that its run came to
        machine["learner.device"] = "cpu"
    folders = [run.folder.absolute() for run in runs]
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)  # a failure is reported once, in a line
    with TemporaryDirectory(prefix="rt-tune") as scratch, environment(TUNE), open_home() as home:
        tune.run(
            tune.with_parameters(_train, folders=folders, home=home, machine=machine, trust=plugins.handover()),
            config={"run": tune.grid_search(range(len(runs)))},
            resources_per_trial=tune.PlacementGroupFactory([share.driver]),
            max_concurrent_trials=share.at_once,
            reuse_actors=True,  # a new one would import torch and RLlib again
            max_failures=RETRIES,
            raise_on_failed_trial=False,
            stop=_Signalled(),
            callbacks=[_Reporter(on_round, on_end)],
            storage_path=scratch,
            verbose=0,
        )


def _train(
    trial: Mapping[str, int], folders: Sequence[Path], home: Home, machine: Mapping[str, Any], trust: Callable[[], None]
) -> None:
    """In a worker. An error that we name would only come again, so it is a result and no cause for a retry."""
    from rt_league.launch import train_to_end  # the study's own process needs neither torch nor RLlib

    trust()
    try:
        with home.working_folder(folders[trial["run"]]) as (here, send), Run.open(here).driving({}) as saved:

            def on_round(standings: object) -> None:
                send()
                tune.report({"event": "round"})

            run = replace(saved, config=saved.config.changed(machine))
            train_to_end(run, None, True, lambda update, metrics: send(), on_round, lambda *progress: None)
            send()
    except (InputError, TrainingError, OSError) as error:
        tune.report({"event": "failure", "cause": cause_of(error)})
    else:
        tune.report({"event": "end"})


class _Reporter(tune.Callback):
    def __init__(self, on_round: Callable[[int], None], on_end: Callable[[int, str | None], None]) -> None:
        self._on_round, self._on_end = on_round, on_end

    def on_trial_result(self, iteration: int, trials: Any, trial: Any, result: Any, **info: Any) -> None:
        if result["event"] == "round":
            self._on_round(trial.config["run"])
        else:
            self._on_end(trial.config["run"], result.get("cause"))

    def on_trial_recover(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        logging.getLogger("recalltrace").warning("A run's process was lost. It goes on from its last checkpoint.")

    def on_trial_error(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._on_end(trial.config["run"], f"it failed {RETRIES + 1} times, the last so: {cause_of(trial.get_error())}")


class _Signalled(tune.Stopper):
    """Tune ends its workers only if it is stopped in this way."""

    def __call__(self, trial_id: str, result: Any) -> bool:
        return False

    def stop_all(self) -> bool:
        return stopping.asked()
