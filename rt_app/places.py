"""Where a command puts its work, and the lines to paste that lead back to it."""

import os
import shlex
import shutil
import sys
from itertools import count
from pathlib import Path

from rt_league.job import job_address, lasting


def unused(stem: str, kind: str = "", suffix: str = "") -> Path:
    return next(path for n in count(1) if not (path := lasting(Path("runs", f"{stem}{kind}-{n}{suffix}"))).exists())


def how_to_view(uri: str) -> str:
    return uri if uri.startswith("http") else command("mlflow", "ui", "--backend-store-uri", uri)


def command(program: str, *arguments: str) -> str:
    """After `make train`, the environment's programs are not on the path."""
    ours = Path(sys.executable).with_name(program)
    on_path = shutil.which(program) == str(ours) or not ours.exists() or job_address()
    return shlex.join([program if on_path else os.path.relpath(ours), *arguments])
