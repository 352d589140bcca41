"""Keeps MLflow in step with a run folder, from a process of its own.

Creating a database and drawing figures take seconds, and on a thread they would hold up the learner.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from rt_league.runs.run import Run

QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": "", "MLFLOW_LOGGING_LEVEL": "ERROR"}
QUIET["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"
# By default MLflow retries a dead server for minutes, and the command would wait for it in silence.
IMPATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3", "MLFLOW_HTTP_REQUEST_TIMEOUT": "20"}
MLFLOW = "mlflow:"
"""Begins the name of a run that MLflow holds."""
DATABASE, ENTRY = "mlflow.db", "mlflow.id"
VIEW = (sys.executable, "-P", "-m", "rt_league.runs.tracking.sync")


def hush() -> None:
    """Before this process imports MLflow."""
    for name, value in (QUIET | IMPATIENT).items():
        os.environ.setdefault(name, value)


def given_uri(run: Run) -> str:
    return run.config.tracking.uri or os.environ.get("MLFLOW_TRACKING_URI", "")


def tracking_uri(run: Run) -> str:
    return given_uri(run) or f"sqlite:///{run.folder.absolute() / DATABASE}"


def mlflow_name(run: Run) -> str | None:
    """What another machine calls the run, once MLflow has it."""
    path = run.folder / ENTRY
    return path.read_text() if given_uri(run) and path.exists() else None


@contextmanager
def tracker(run: Run) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each round. The process catches up and ends when its input closes."""
    with (
        TemporaryDirectory() as scratch,
        subprocess.Popen(
            [*VIEW, str(run.folder.absolute())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,  # it is to catch up after a Ctrl-C
            env={"MPLCONFIGDIR": scratch, **IMPATIENT, **os.environ, **QUIET},
        ) as process,
    ):

        def wake() -> None:
            assert process.stdin
            with suppress(BrokenPipeError):  # it has said why it stopped, and training does not need it
                process.stdin.write(b"\n")

        yield wake
