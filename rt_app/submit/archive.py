"""The job that `--fetch` starts on the head node. It packs a run among Ray's logs, which the dashboard serves."""

import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import ray

from rt_league.runs.run import LOCK
from rt_league.runtime import stopping
from rt_league.runtime.job import lasting
from rt_league.runtime.ray_session import cluster_session

READY = "The archive is ready: "
KEPT_SECONDS = 6 * 3600
"""After this the archive is deleted, even if whoever asked for it has not ended the job."""
DATABASE_PARTS = (".db-journal", ".db-wal", ".db-shm")


def pack(folder: Path, archive: Path) -> None:
    """The run may still be training."""
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
        for file in _files(folder):
            name = file.relative_to(folder)
            if file.suffix == ".db":
                with TemporaryDirectory() as scratch:
                    zipped.write(_copy_database(file, Path(scratch, file.name)), name)
            else:
                with suppress(FileNotFoundError):  # an old checkpoint, or a file that was being written
                    zipped.write(file, name)


def _files(folder: Path) -> Iterator[Path]:
    """Checkpoints go before the rest is listed: all that they name was written before them, and stays."""
    yield from sorted(folder.glob("**/checkpoints/*"), reverse=True)
    for file in sorted(folder.rglob("*")):
        is_wanted = file.parent.name != "checkpoints" and file.name != LOCK and file.suffix not in DATABASE_PARTS
        if is_wanted and file.is_file():
            yield file


def _copy_database(file: Path, copy: Path) -> Path:
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    return copy


def _serve(run: str) -> None:
    if not (folder := lasting(Path(run))).is_dir():
        sys.exit(f"the head node has no folder {folder}")
    with cluster_session(None):
        context = ray.get_runtime_context()
        logs = Path(context.get_temp_dir(), context.get_session_name(), "logs")
    with stopping.at_once(), suppress(stopping.Stopped), NamedTemporaryFile(suffix=".zip", dir=logs) as archive:
        pack(folder, Path(archive.name))
        print(READY + Path(archive.name).name, flush=True)
        time.sleep(KEPT_SECONDS)


if __name__ == "__main__":
    _serve(sys.argv[1])
