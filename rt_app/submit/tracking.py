"""Passing the user's MLflow settings, which may hold a password, to a job.

Ray keeps a job's variables in its job list and its logs, and caches a job's files on every node. So the settings travel
under a one-time pad: the pad is a variable, the rest is a file, and neither alone says anything. As a program, this
prints the settings for the job's shell.
"""

import json
import os
import secrets
import shlex
import socket
import sys
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

URI = "MLFLOW_TRACKING_URI"
CREDENTIALS = ("MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD", "MLFLOW_TRACKING_TOKEN")
PAD, FILE = "RECALLTRACE_TRACKING_PAD", "tracking.bin"
EXPORT = f'eval "$(python -m {__name__})"'
SQLITE = "sqlite:///"


def seal() -> tuple[dict[str, str], dict[str, bytes]]:
    """The variables and the files to give a job. Both are empty if no store is named."""
    if not (uri := os.environ.get(URI)):
        return {}, {}
    if uri.startswith(SQLITE):  # a job's working directory is not ours
        uri = SQLITE + str(Path(uri.removeprefix(SQLITE)).absolute())
    settings = {URI: uri} | {name: os.environ[name] for name in CREDENTIALS if name in os.environ}
    plain = json.dumps({"host": socket.gethostname(), "settings": settings}).encode()
    pad = secrets.token_bytes(len(plain))
    return {PAD: pad.hex()}, {FILE: _xor(plain, pad)}


def unseal(pad: str, sealed: bytes) -> dict[str, str]:
    """Nothing, if the store is on the user's machine and this is another."""
    sent = json.loads(_xor(sealed, bytes.fromhex(pad)))
    if _is_local(sent["settings"][URI]) and sent["host"] != socket.gethostname():
        used = "the cluster's own" if os.environ.get(URI) else "a store in the run's folder"
        print(f"Your {URI} is on your own machine, so this job uses {used}.", file=sys.stderr)
        return {}
    return dict(sent["settings"])


def _is_local(uri: str) -> bool:
    if uri.startswith("databricks"):
        return False
    try:
        host = urlsplit(uri).hostname or "localhost"
        return host == "localhost" or ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:  # a host's name
        return False


def _xor(text: bytes, pad: bytes) -> bytes:
    return bytes(first ^ second for first, second in zip(text, pad, strict=True))


if __name__ == "__main__":
    if given := unseal(os.environ[PAD], Path(FILE).read_bytes()):
        print("unset", *CREDENTIALS)  # the cluster's own are for its own store
        print("export", *(f"{name}={shlex.quote(value)}" for name, value in given.items()))
