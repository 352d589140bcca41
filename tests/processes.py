"""Watching and isolating real processes."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from benchmarks.loopback import ISOLATE

RT = [sys.executable, "-m", "rt_app"]
UNTRACKED = "--set=tracking.uri=nonsense://"
"""Spares the seconds that a new database takes."""


def wait_until(condition, seconds=180, pause=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)


def bearing(mark):
    """The live processes that inherited a mark in their environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("RT_TEST_MARK") == mark:
                found.append(process)
    return found


def listening(processes):
    """The addresses on which they listen."""
    sockets = [socket for process in processes for socket in process.net_connections()]
    return {socket.laddr.ip.removeprefix("::ffff:") for socket in sockets if socket.status == psutil.CONN_LISTEN}


def on_loopback_alone(*programs):
    """The start of a command that runs where only loopback exists. Without the means, the test skips."""
    if not (
        all(map(shutil.which, (*programs, "unshare", "ip"))) and subprocess.run([*ISOLATE, "true"]).returncode == 0
    ):
        pytest.skip(f"needs {', '.join([*programs, 'ip'])} and a network namespace")
    return ISOLATE
