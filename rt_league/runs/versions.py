"""The software that played a run's rounds."""

import json
import platform
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, entry_points, version
from pathlib import Path

from pydantic import BaseModel, RootModel

from rt_core.players.registry import GAMES, PLAYERS

PACKAGE = "recalltrace"
LIBRARIES = ("torch", "ray", "numpy", "numba", "scipy", "mlflow", "open-spiel")
LIBRARIES_FOR_MODELS = ("transformers", "tokenizers", "peft", "trl", "accelerate", "bitsandbytes", "vllm")


class Versions(BaseModel, frozen=True):
    commit: str | None
    """It ends in `-dirty` if a checkout had changes. A wheel knows none."""
    packages: dict[str, str]
    """Python, RecallTrace, its libraries, and the packages that add games or players."""


class VersionHistory(RootModel[dict[int, Versions]]):
    """By the first round that each played."""

    def latest(self) -> Versions | None:
        return self.root[max(self.root)] if self.root else None

    def since(self, number: int, versions: Versions) -> "VersionHistory":
        earlier = VersionHistory({first: each for first, each in self.root.items() if first < number})
        return earlier if earlier.latest() == versions else VersionHistory(earlier.root | {number: versions})


@cache
def installed() -> Versions:
    plugins = {point.dist.name for group in (GAMES, PLAYERS) for point in entry_points(group=group) if point.dist}
    packages = {"python": platform.python_version()}
    for name in (PACKAGE, *LIBRARIES, *LIBRARIES_FOR_MODELS, *sorted(plugins)):
        with suppress(PackageNotFoundError):
            packages[name] = version(name)
    return Versions(commit=_commit(), packages=packages)


def _commit() -> str | None:
    """That of this checkout, or else the one that pip installed from."""
    root = Path(__file__).parents[2]
    if (root / ".git").exists() and shutil.which("git"):
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(describe, cwd=root, capture_output=True, text=True).stdout.strip() or None
    origin = json.loads(distribution(PACKAGE).read_text("direct_url.json") or "{}")
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit
