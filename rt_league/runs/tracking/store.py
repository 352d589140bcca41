"""An MLflow store: opening it, wherever it has been moved to, and finding a run's entry in it."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Run as Entry
from mlflow.entities import RunTag
from mlflow.store.db.db_types import DATABASE_ENGINES
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE
from mlflow.utils.validation import MAX_TAG_VAL_LENGTH
from sqlalchemy import make_url

from rt_league.runs.atomic_io import partial_of
from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import DATABASE, given_uri, sqlite_uri, store_folder
from rt_league.runtime.job import lasting

ARTIFACTS, DESCRIPTION_TAG = "mlartifacts", "recalltrace.description"
LOCATIONS = (("experiments", "artifact_location"), ("runs", "artifact_uri"), ("trace_tags", "value"))
"""The tables and columns in which MLflow keeps the absolute paths of artifacts."""


class Store:
    """One experiment of it, which is made if need be."""

    follows_driver = True
    """Whether its views are told when training ends."""

    def __init__(self, uri: str, experiment: str, is_shared: bool = False) -> None:
        self.client, self.is_shared = MlflowClient(uri), is_shared
        found = self.client.get_experiment_by_name(experiment)
        self.experiment: str = (
            found.experiment_id if found else self.client.create_experiment(experiment, artifact_root(uri))
        )

    @classmethod
    def of(cls, run: Run) -> "Store":
        if uri := given_uri(run):
            return cls(uri, run.config.tracking.experiment, is_shared=True)
        return cls(database_in(store_folder(run)), run.config.tracking.experiment)

    def find(self, tag: str, identity: str) -> Entry | None:
        found = self.client.search_runs([self.experiment], f"tags.`{tag}` = '{identity}'")
        return found[0] if found else None

    def entry(self, tag: str, identity: str, name: str, began: float) -> Entry:
        """In a folder's own store it takes the name that the folder has now."""
        entry = self.find(tag, identity)
        entry = entry or self.client.create_run(self.experiment, int(began * 1000), {tag: identity}, name)
        self.client.update_run(entry.info.run_id, "RUNNING", None if self.is_shared else name)
        return entry

    def describe(self, entry: str, markdown: str) -> None:
        """Unless the user has written a description of their own."""
        tags = self.client.get_run(entry).data.tags
        if MLFLOW_RUN_NOTE not in tags or _checksum(tags[MLFLOW_RUN_NOTE]) == tags.get(DESCRIPTION_TAG):
            markdown = markdown[:MAX_TAG_VAL_LENGTH]
            note = [RunTag(MLFLOW_RUN_NOTE, markdown), RunTag(DESCRIPTION_TAG, _checksum(markdown))]
            self.client.log_batch(entry, tags=note)


def artifact_root(uri: str) -> str | None:
    """A server has its own. A bare database would take the working directory, which Ray deletes after a job."""
    engine = uri.partition(":")[0].partition("+")[0]
    if engine not in DATABASE_ENGINES:
        return None
    folder = Path(make_url(uri).database or "").parent if engine == "sqlite" else lasting(Path())
    return (folder.absolute() / ARTIFACTS).as_uri()


def database_in(folder: Path) -> str:
    """The URI of a folder's own store, which is made if need be."""
    if (path := folder / DATABASE).exists():
        _relocate(path)
    else:
        _create(path)
    return sqlite_uri(path)


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _create(path: Path) -> None:
    """MLflow cannot open a database whose migrations were cut short, so it is built under another name."""
    partial = partial_of(path)
    for leftover in path.parent.glob(partial.name + "*"):
        leftover.unlink()
    MlflowClient(sqlite_uri(partial)).search_experiments()
    partial.replace(path)


def _relocate(path: Path) -> None:
    """Point a database that was moved or copied at the artifacts beside it. MLflow has no call for that."""
    here = (path.parent / ARTIFACTS).as_uri()
    with closing(sqlite3.connect(path)) as database, database:
        query = "SELECT DISTINCT artifact_location FROM experiments WHERE artifact_location LIKE ?"
        for before in {row[0] for row in database.execute(query, (f"file:%/{ARTIFACTS}",))} - {here}:
            for table, column in LOCATIONS:
                database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (before, here))
