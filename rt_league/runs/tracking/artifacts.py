"""A copy of a run among its MLflow artifacts, so that another machine can open it as `mlflow:ID`.

Files that never change, and the final scores, go under `run/`. MLflow cannot delete an artifact, so checkpoints take
turns in two archives, and a tag names the newer only once it is whole.
"""

import os
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from rt_core import InputError
from rt_league.runs.run import Run

CHECKPOINT_TAG, COPIED_TAG = "recalltrace.checkpoint", "recalltrace.copied_until"
FILES = "run"


def upload(client: MlflowClient, entry: str, run: Run, number: int) -> None:
    """The checkpoint of a round, and the files that were written since the last upload."""
    tags = client.get_run(entry).data.tags
    since = int(tags.get(COPIED_TAG, 0))
    written = {path: path.stat().st_mtime_ns for path in run.lasting_files()}
    if tags.get(CHECKPOINT_TAG) != str(number):
        with TemporaryDirectory() as scratch:
            with ZipFile(archive := Path(scratch, _archive(number)), "w") as checkpoint:
                for path in run.checkpoints.files(number):
                    checkpoint.write(path, path.relative_to(run.folder))
            client.log_artifact(entry, str(archive))
    for path in (path for path, time in written.items() if time >= since):
        client.log_artifact(entry, str(path), str(FILES / path.relative_to(run.folder).parent))
    client.log_text(entry, run.public().config_file().decode(), f"{FILES}/config.toml")
    client.set_tag(entry, COPIED_TAG, max(written.values()))
    client.set_tag(entry, CHECKPOINT_TAG, number)


@cache
def download(entry: str) -> Path:
    """The folder of a cached copy, as of the newest checkpoint. One command sees one checkpoint."""
    if not (uri := os.environ.get("MLFLOW_TRACKING_URI")):
        raise InputError(f"set MLFLOW_TRACKING_URI to the MLflow that holds the run {entry}")
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "recalltrace", "mlflow", entry)
    try:
        client = MlflowClient(uri)
        tags = client.get_run(entry).data.tags
        if not (number := tags.get(CHECKPOINT_TAG, "")).isdigit():
            raise InputError(f"the MLflow run {entry} has no checkpoint among its artifacts")
        folder = home / f"round-{number}-{int(tags.get(COPIED_TAG, 0))}" / entry  # final scores come after a round
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"), TemporaryDirectory(dir=home) as scratch:
            if not Run.exists(folder):
                copy = client.download_artifacts(entry, FILES, scratch)
                shutil.unpack_archive(client.download_artifacts(entry, _archive(int(number)), scratch), copy)
                for older in home.glob("round-*"):
                    shutil.rmtree(older)
                folder.parent.mkdir()
                Path(copy).rename(folder)
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            raise InputError(f"the MLflow at MLFLOW_TRACKING_URI has no run {entry}") from None
        raise ConnectionError(f"MLflow failed: {error.message.splitlines()[0]}") from None
    return folder


def _archive(number: int) -> str:
    return f"checkpoint-{('even', 'odd')[number % 2]}.zip"
