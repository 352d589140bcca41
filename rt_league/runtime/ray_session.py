"""Starting Ray on this machine alone, or joining a cluster."""

import logging
import os
import secrets
import signal
import site
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray

from rt_core import InputError
from rt_league.runtime.job import job_address
from rt_league.runtime.ray_internals import init_on_loopback
from rt_league.runtime.sockets import socket_folder

LOOPBACK = {
    # Without this, Ray finds its address by connecting outward, and listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://",
    "RAY_GRAFANA_HOST": "DISABLED",
    "OTEL_SDK_DISABLED": "true",
}
QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
LOCAL_MARK = "recalltrace-local"
"""A resource that marks a Ray as started for this command alone."""
TOKEN_HINT = "Ray reads RAY_AUTH_TOKEN, or else the file at RAY_AUTH_TOKEN_PATH, or else ~/.ray/auth_token"
TIMEOUT = 5
"""Seconds for an address to answer. Ray would try a dead one for minutes."""
SOCKET_PATH = len("/session_2000-01-01_00-00-00_000000_4194304/sockets/plasma_store")
"""What Ray adds to its temporary folder."""

_session = ExitStack()
_users: list[object] = []


@contextmanager
def ray_session(address: str | None, cpus: int | None) -> Iterator[None]:
    """Use the Ray that is already connected, or else the cluster at `address` or of this job, or else a local one.

    It ends with its last user, who need not be its first: the engines of two players close in any order.
    """
    _users.append(user := object())
    try:
        if not ray.is_initialized():
            handler = signal.getsignal(signal.SIGTERM)
            if address := address or job_address():
                _join(address)
            else:
                _start(cpus, Path(_session.enter_context(socket_folder(SOCKET_PATH, os.environ.get("RAY_TMPDIR")))))
            _session.callback(ray.shutdown)
            if callable(handler) and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, handler)  # Ray's own prints a stack trace
        yield
    finally:
        _users.remove(user)
        if not _users:
            _session.close()


def cluster_session(address: str | None) -> AbstractContextManager[None]:
    """Join the cluster at `address` or of this job, if there is one."""
    return ray_session(address, 0) if address or job_address() else nullcontext()


def on_cluster() -> bool:
    return ray.is_initialized() and LOCAL_MARK not in ray.cluster_resources()


def _join(address: str) -> None:
    if "://" in address:
        raise InputError(f"--address takes a head node's HOST:PORT here; `rt submit` takes a URL such as {address}")
    try:
        if address != "auto":
            parts = urlsplit(f"//{address}")
            if not (parts.hostname and parts.port):
                raise ValueError("it is not HOST:PORT")
            socket.create_connection((parts.hostname, parts.port), TIMEOUT).close()
        ray.init(address, **QUIET)
    except ray.exceptions.AuthenticationError:
        raise InputError(f"the token for Ray at {address} is wrong or missing; {TOKEN_HINT}") from None
    except ValueError as error:
        raise InputError(f"cannot join Ray at {address}: {str(error).splitlines()[0]}") from None
    except OSError as error:
        raise ConnectionError(f"no Ray answers at {address}: {str(error).splitlines()[0]}") from None


def _start(cpus: int | None, scratch: Path) -> None:
    # Unless this file is in its home, Ray asks the cloud metadata address which provider it is on.
    (scratch / "ray_bootstrap_config.yaml").write_text("{}\n")
    _choose_token()
    # The scratch home must not hide the user's packages and caches from the workers.
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    home = {"HOME": str(scratch), "PYTHONUSERBASE": site.getuserbase(), "XDG_CACHE_HOME": cache}
    with environment(LOOPBACK | home):
        init_on_loopback(scratch, num_cpus=cpus, resources={LOCAL_MARK: 1}, include_dashboard=False, **QUIET)


def _choose_token() -> None:
    """Ray keeps one token for the life of a process. It would write a new one into the user's home."""
    if not (os.environ.get("RAY_AUTH_TOKEN") or os.environ.get("RAY_AUTH_TOKEN_PATH")):
        saved = Path.home() / ".ray" / "auth_token"
        os.environ["RAY_AUTH_TOKEN"] = saved.read_text().strip() if saved.exists() else secrets.token_hex(32)


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
