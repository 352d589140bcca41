"""Watching and isolating real processes."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

RT = [sys.executable, "-m", "rt_app"]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def bearing(mark):
    """The live processes that inherited a mark in their environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("RT_TEST_MARK") == mark:
                found.append(process)
    return found


def on_loopback_alone(*programs):
    """The start of a command that runs where only loopback exists. Without the means, the test skips."""
    isolate = ["unshare", "--map-root-user", "--net"]
    if not (
        all(map(shutil.which, (*programs, "unshare", "ip"))) and subprocess.run([*isolate, "true"]).returncode == 0
    ):
        pytest.skip(f"needs {', '.join([*programs, 'ip'])} and a network namespace")
    return [*isolate, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
