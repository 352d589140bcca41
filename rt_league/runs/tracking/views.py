"""MLflow's entries for a run and for a study. Each is filled in from the folder alone, and can be at any time."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from time import monotonic, time

from mlflow.entities import Metric, Param, RunTag
from mlflow.utils.mlflow_tags import MLFLOW_GIT_COMMIT, MLFLOW_PARENT_RUN_ID

from rt_core import InputError
from rt_league.runs.atomic_io import write_whole
from rt_league.runs.run import Run
from rt_league.runs.study import FAILURE, FIGURE, TABLE, Study
from rt_league.runs.tracking import layout, plots
from rt_league.runs.tracking.artifacts import upload
from rt_league.runs.tracking.sidecar import ENTRY, MLFLOW
from rt_league.runs.tracking.store import Store
from rt_league.runs.tracking.traces import log_traces
from rt_league.runs.updates import Update, UpdateLog

RUN_TAG, ROUND_TAG, STUDY_TAG = "recalltrace.run", "recalltrace.round", "recalltrace.study"
REDRAW = 20
"""Seconds between two drawings of a run's figures. A round may be shorter than drawing them takes."""


class RunView:
    def __init__(self, store: Store, run: Run, name: str, tags: Mapping[str, str] | None = None) -> None:
        self._store, self._client, self._folder = store, store.client, run.folder
        standings = run.standings()
        began = run.record(standings.round).time - standings.seconds if standings.round else time()
        entry = store.entry(RUN_TAG, run.id, name, began)
        self.id: str = entry.info.run_id
        self._steps = {metric.key: metric.step for metric in entry.data.to_proto().metrics}
        self._transcribed = int(entry.data.tags.get(ROUND_TAG, 0))
        self._curves = plots.Curves()
        self._round = self._update = 0
        self._seen: object = None
        self._shown: object = None
        self._mirrored: object = None
        self._redraw_at = 0.0

        # MLflow refuses to change a parameter, so what may change on resume is a tag.
        fixed = {key: value for key, value in _settings(run).items() if not key.startswith(run.kind.resumable)}
        params = [Param(key, value) for key, value in fixed.items() if key not in entry.data.params]
        self._client.log_batch(self.id, params=params, tags=[RunTag(*pair) for pair in (tags or {}).items()])
        if store.is_shared:
            write_whole(run.folder / ENTRY, (MLFLOW + self.id).encode())

    def page(self) -> str:
        return layout.run_page(self._store, self.id)

    def refresh(self, last: bool = False) -> None:
        """Copy what is new. After the `last` time, a run that lacks rounds has stopped."""
        watched = (self._folder, self._folder / "checkpoints", UpdateLog(self._folder).path)
        if (changed := _times(watched)) == self._seen and not last:
            return
        run = Run.open(self._folder)
        for number in range(self._round + 1, run.standings().round + 1):
            self._copy_round(run, number)
        self._log(run.updates.after(self._update))

        state = (self._round, run.config, run.attack(), run.scores(), (run.folder / FAILURE).exists())
        if self._store.is_shared and self._round and state != self._mirrored:
            upload(self._client, self.id, run, self._round)
            self._mirrored = state
        if is_due := state != self._shown and (last or monotonic() >= self._redraw_at):
            self._show(run)
            self._shown, self._redraw_at = state, monotonic() + REDRAW * bool(self._round)
        if is_due or last:
            self._set_status(run, last)
        self._seen = changed if state == self._shown else None

    def _copy_round(self, run: Run, number: int) -> None:
        record = run.record(number)
        self._log(Update(number=update, time=record.time, metrics=point) for update, point in record.points.items())
        if number > self._transcribed:
            for index, sample in enumerate(record.samples, 1):
                self._client.log_text(self.id, sample, f"transcripts/round-{number:04}-{index}.txt")
            log_traces(self._store, self.id, run, record)
            self._client.set_tag(self.id, ROUND_TAG, number)
        self._curves.add(number, record)
        self._round, self._update = number, max(record.points)

    def _log(self, updates: Iterable[Update]) -> None:
        """MLflow would keep two points of one step, so each curve takes only those after its last."""
        metrics = [
            Metric(name, value, int(update.time * 1000), update.number)
            for update in updates
            for name, value in layout.with_titles(update.metrics).items()
            if update.number > self._steps.get(name, 0)
        ]
        if metrics:
            self._client.log_batch(self.id, metrics=metrics)
            self._steps |= {metric.key: metric.step for metric in metrics}

    def _show(self, run: Run) -> None:
        """All that stands for the run as it is now: final scores, figures, tags and description."""
        self._log_final_scores(run)
        figures = plots.run_figures(run.config.game.name, self._curves, run.standings())
        for name, figure in figures.items():
            self._client.log_figure(self.id, figure, name)
        tags = {key: value for key, value in _settings(run).items() if key.startswith(run.kind.resumable)}
        if versions := run.versions().latest():
            tags |= {f"version.{name}": number for name, number in versions.packages.items()}
            tags |= {MLFLOW_GIT_COMMIT: versions.commit} if versions.commit else {}
        self._client.log_batch(self.id, tags=[RunTag(*pair) for pair in tags.items()])
        shown = [name for name in plots.FIRST if name in figures]
        self._store.describe(self.id, layout.describe_run(run, self.id, shown))

    def _set_status(self, run: Run, last: bool) -> None:
        if (run.folder / FAILURE).exists():
            self._client.set_terminated(self.id, "FAILED")
        elif self._round >= run.rounds and (last or run.attack() or not self._store.follows_driver):
            self._client.set_terminated(self.id, "FINISHED", int(run.record(self._round).time * 1000))
        else:
            self._client.update_run(self.id, "KILLED" if last else "RUNNING")

    def _log_final_scores(self, run: Run) -> None:
        """A champion may be attacked again. MLflow then shows the later of two points of one step."""
        attack, scores = run.attack(), run.scores()
        final = {"under_attack": attack and attack.score, "against_random": scores and scores.against_random}
        values = {
            f"final/{name}{suffix}": value
            for name, score in final.items()
            if score
            for suffix, value in (("", score.mean), ("_low", score.low), ("_high", score.high))
        }
        entry = self._client.get_run(self.id)
        for name, value in layout.with_titles(values).items():
            if (self._steps.get(name), entry.data.metrics.get(name)) != (self._update, value):
                self._client.log_metric(self.id, name, value, step=self._update)
                self._steps[name] = self._update


class StudyView:
    """The parent of its runs."""

    def __init__(self, store: Store, study: Study, name: str) -> None:
        self._store, self._client, self._folder, self._name = store, store.client, study.folder, name
        self.id: str = store.entry(STUDY_TAG, study.id, name, time()).info.run_id
        self._runs: dict[str, RunView] = {}
        self._seen: object = None

    def page(self) -> str:
        search = f"tags.`{MLFLOW_PARENT_RUN_ID}` = '{self.id}'"
        return layout.comparison_page(self._store, self.id, self._name, search, ["variant"])

    def refresh(self, last: bool = False) -> None:
        study = Study.open(self._folder)
        for trial in study.trials:
            with suppress(InputError):  # the study's table names a run that is damaged
                if trial.folder not in self._runs:
                    tags = {"study": self._name, "variant": trial.variant, "seed": str(trial.seed)}
                    run = Run.open(study.folder / trial.folder)
                    view = RunView(self._store, run, trial.folder, tags | {MLFLOW_PARENT_RUN_ID: self.id})
                    self._runs[trial.folder] = view
                self._runs[trial.folder].refresh(last)
        files = [study.folder / TABLE, study.folder / FIGURE]
        if (changed := _times(files)) != self._seen or last:
            results = study.results()
            for file in filter(Path.exists, files):
                self._client.log_artifact(self.id, str(file))
            self._store.describe(self.id, layout.describe_study(results, self.id))
            if results.is_whole or last:
                failed = any(run.error for run in results.runs)
                self._client.set_terminated(
                    self.id, "FINISHED" if results.is_whole else "FAILED" if failed else "KILLED"
                )
            self._seen = changed


def _settings(run: Run) -> dict[str, str]:
    """A URI may hold a password, and a file's folder changes when the run is moved."""
    settings = {key: str(value) for key, value in run.config.flat(run.kind.keys).items() if key != "tracking.uri"}
    return settings | {f"game.{key}": path.name for key, path in run.config.game.files().items()}


def _times(paths: Iterable[Path]) -> list[int | None]:
    """When each last changed. A folder does whenever a file in it is written whole."""
    times: list[int | None] = []
    for path in paths:
        try:
            times.append(path.stat().st_mtime_ns)
        except FileNotFoundError:
            times.append(None)
    return times
