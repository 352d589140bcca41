"""Keeps MLflow in step with the folder of a run or a study, from a process of its own.

Creating a database and drawing figures take seconds, and on a thread they would hold up the learner.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlsplit

from rt_league.runs.run import Run
from rt_league.runs.study import Study

QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": "", "MLFLOW_LOGGING_LEVEL": "ERROR"}
QUIET["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"
# By default MLflow retries a dead server for minutes, and the command would wait for it in silence.
IMPATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3", "MLFLOW_HTTP_REQUEST_TIMEOUT": "20"}
MLFLOW = "mlflow:"
"""Begins the name of a run that MLflow holds."""
DATABASE, ENTRY, PAGE = "mlflow.db", "mlflow.id", "mlflow.page"
VIEW = (sys.executable, "-P", "-m", "rt_league.runs.tracking.sync")


def hush() -> None:
    """Before this process imports MLflow."""
    for name, value in (QUIET | IMPATIENT).items():
        os.environ.setdefault(name, value)


def given_uri(run: Run) -> str:
    return run.config.tracking.uri or os.environ.get("MLFLOW_TRACKING_URI", "")


def store_folder(run: Run) -> Path:
    """Where its store lies if it is given none. The runs of a study share one."""
    folder = run.folder.resolve()
    return folder.parent if Study.exists(folder.parent) else folder


def sqlite_uri(file: Path) -> str:
    return f"sqlite:///{quote(str(file.absolute()))}"


def tracking_uri(run: Run) -> str:
    return given_uri(run) or sqlite_uri(store_folder(run) / DATABASE)


def mlflow_name(run: Run) -> str | None:
    """What another machine calls the run, once MLflow has it."""
    path = run.folder / ENTRY
    return path.read_text() if given_uri(run) and path.exists() else None


def charts_url(folder: Path, uri: str) -> str | None:
    """The address of a folder's charts on the server at `uri`, once that has them, and without any password."""
    server = urlsplit(uri)
    if server.scheme not in ("http", "https") or not (folder / PAGE).exists():
        return None
    host = server.netloc.rpartition("@")[2]
    return f"{server.scheme}://{host}{server.path.rstrip('/')}/{(folder / PAGE).read_text()}"


@contextmanager
def tracker(folder: Path) -> Iterator[None]:
    """The process catches up and ends when its input closes, as it also does if this one is killed."""
    with (
        TemporaryDirectory() as scratch,
        subprocess.Popen(
            [*VIEW, str(folder.absolute())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,  # it is to catch up after a Ctrl-C
            env={"MPLCONFIGDIR": scratch, **IMPATIENT, **os.environ, **QUIET},
        ),
    ):
        yield
