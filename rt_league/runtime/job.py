"""What changes when this process is the entry point of a Ray job."""

import os
from pathlib import Path

MARK = "RAY_JOB_CONFIG_JSON_ENV_VAR"
HOME = "RECALLTRACE_HOME"
DASHBOARD = "RECALLTRACE_DASHBOARD"
"""Set by `rt submit`, to the URL at which its user reaches the cluster."""


def job_address() -> str | None:
    return os.environ.get("RAY_ADDRESS") if MARK in os.environ else None


def submitted_to() -> str | None:
    """The dashboard's URL, in a job that `rt submit` started."""
    return os.environ.get(DASHBOARD) if job_address() else None


def lasting(path: Path) -> Path:
    """Ray deletes a job's working directory, so a job takes a relative place for its results from elsewhere."""
    return Path(os.environ.get(HOME) or Path.home(), path.expanduser()) if job_address() else path
