"""MLflow as a view of a run folder. Run as a module, it copies new rounds each time a line arrives."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from select import select

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag

from rt_league.runs.atomic_io import write_whole
from rt_league.runs.run import Run
from rt_league.runs.tracking.artifacts import CHECKPOINT_TAG, upload
from rt_league.runs.tracking.plots import payoff_heatmap, training_panels
from rt_league.runs.tracking.sidecar import DATABASE, ENTRY, MLFLOW, given_uri, tracking_uri

RUN_TAG, ROUND_TAG = "recalltrace.run", "recalltrace.round"
RETRY = 30
"""Seconds."""


class MlflowView:
    def __init__(self, run: Run) -> None:
        self._run = run
        if not given_uri(run):
            _create_database(run.folder / DATABASE)
        self._client = MlflowClient(tracking_uri(run))
        experiment = self._experiment()
        found = self._client.search_runs([experiment], _filter(run))
        entry = found[0] if found else self._client.create_run(experiment, None, {RUN_TAG: run.id}, run.folder.name)
        self._id, self._copied = entry.info.run_id, int(entry.data.tags.get(ROUND_TAG, 0))
        self._mirrored = int(entry.data.tags.get(CHECKPOINT_TAG, 0))

        # MLflow refuses to change a parameter, so what may change on resume is a tag. A URI may hold a password.
        config = {key: str(value) for key, value in run.config.flat(run.kind.keys).items() if key != "tracking.uri"}
        config |= {f"game.{key}": path.name for key, path in run.config.game.files().items()}
        params = [Param(key, value) for key, value in config.items() if not key.startswith(run.kind.resumable)]
        tags = [RunTag(key, value) for key, value in config.items() if key.startswith(run.kind.resumable)]
        self._client.log_batch(self._id, params=params, tags=tags)
        self._client.update_run(self._id, "RUNNING")
        if given_uri(run):
            write_whole(run.folder / ENTRY, (MLFLOW + self._id).encode())
            print(f"In MLflow: {MLFLOW}{self._id}", file=sys.stderr)

    def copy_rounds(self) -> None:
        """A point keeps its round's timestamp, so MLflow takes a repeat after a kill for the same point."""
        played = self._run.standings().round
        for number in range(self._copied + 1, played + 1):
            record = self._run.record(number)
            metrics = [
                Metric(name, value, int(record.time * 1000), update)
                for update, point in record.points.items()
                for name, value in point.items()
            ]
            self._client.log_batch(self._id, metrics=metrics)
            for index, sample in enumerate(record.samples, 1):
                self._client.log_text(self._id, sample, f"transcripts/round-{number:04}-{index}.txt")
            self._client.set_tag(self._id, ROUND_TAG, number)
            self._copied = number
        if played != self._mirrored and given_uri(self._run):  # the default store lies in the run's folder already
            upload(self._client, self._id, self._run, played)
            self._mirrored = played

    def finish(self) -> None:
        self.copy_rounds()
        standings = self._run.standings()
        if standings.payoff:
            records = [self._run.record(number + 1) for number in range(standings.round)]
            self._client.log_figure(self._id, payoff_heatmap(standings), "payoff.png")
            self._client.log_figure(self._id, training_panels(self._run.config.game.name, records), "training.png")
        whole = standings.round >= self._run.rounds
        self._client.set_terminated(self._id, "FINISHED" if whole else "KILLED")

    def _experiment(self) -> str:
        name = self._run.config.tracking.experiment
        if experiment := self._client.get_experiment_by_name(name):
            return str(experiment.experiment_id)
        # Left to itself, a database without a server puts artifacts under the working directory.
        database = tracking_uri(self._run).removeprefix("sqlite:///")
        beside = (Path(database).absolute().parent / "mlartifacts").as_uri()
        return self._client.create_experiment(name, beside if database != tracking_uri(self._run) else None)


def attach(run: Run, file: Path) -> None:
    """Add a file to the run's artifacts, beside any driver that is at work."""
    if given_uri(run) or (run.folder / DATABASE).exists():
        client = MlflowClient(tracking_uri(run))
        experiment = client.get_experiment_by_name(run.config.tracking.experiment)
        if experiment and (found := client.search_runs([experiment.experiment_id], _filter(run))):
            client.log_artifact(found[0].info.run_id, str(file))
            return
    raise LookupError("it does not have the run, which `rt resume` would fill in")


def _filter(run: Run) -> str:
    return f"tags.`{RUN_TAG}` = '{run.id}'"


def _create_database(path: Path) -> None:
    """MLflow cannot open a database whose migrations were cut short, so it is built under another name."""
    if not path.exists():
        partial = path.with_name(path.name + ".partial")
        for leftover in path.parent.glob(partial.name + "*"):
            leftover.unlink()
        MlflowClient(f"sqlite:///{partial}").search_experiments()
        partial.replace(path)


def wakings() -> Iterator[bool]:
    """Yield at each line of input, or after a while without one. Yield True, last, when the input closes."""
    yield False
    while not select([sys.stdin], [], [], RETRY)[0] or os.read(sys.stdin.fileno(), 4096):
        yield False
    yield True


def main(folder: Path) -> None:
    """The process of a killed driver may still be catching up, so it takes a lock."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a scheduler sends it to every process; this one follows the driver
    view, failing = None, False
    with FileLock(folder / "mlflow.lock"):
        for last in wakings():
            try:
                view = view or MlflowView(Run.open(folder))
                view.finish() if last else view.copy_rounds()
                failing = False
            except Exception as error:  # each of MLflow's stores raises its own kinds
                cause = str(error).strip().partition("\n")[0]
                if last:
                    sys.exit(f"warning: MLflow is behind ({cause}). The run is whole; `rt resume` fills MLflow in.")
                if not failing:
                    print(
                        f"warning: MLflow failed ({cause}). Training goes on, and it is tried again.", file=sys.stderr
                    )
                view, failing = None, True


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    gc.freeze()  # the driver is waiting, and would wait for a last search for cycles too
