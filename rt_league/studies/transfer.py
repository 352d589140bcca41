"""A run that trains on another node than its study's works on a copy, so the nodes need no shared disk."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray

from rt_league.runs.atomic_io import files_in, partial_of, write_whole
from rt_league.runs.run import LOCK
from rt_league.runtime.ray_session import on_cluster

WRITERS = 8
"""Threads, on the study's node, for all of its runs."""


class _Caller:
    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        return function(*arguments)


@dataclass(frozen=True)
class Home:
    """The node that has a study's folder."""

    node: str
    actor: Any
    """It reads and writes there. Tasks would each wait for a new process, since a full node keeps none idle."""

    @contextmanager
    def working_folder(self, folder: Path) -> Iterator[tuple[Path, Callable[[], None]]]:
        """Yield where to work on a folder from this node, and a function that sends the changes home."""
        if self.node == _this_node():
            yield folder, lambda: None
            return
        with TemporaryDirectory(prefix="rt-run") as scratch:
            copy = WorkingCopy(folder, Path(scratch), lambda *call: ray.get(self.actor.call.remote(*call)))
            yield Path(scratch), copy.send


@contextmanager
def open_home() -> Iterator[Home]:
    """On this node. A write can be repeated, so one that is lost is."""
    node, actor = _this_node(), None
    if on_cluster():
        remote: Any = ray.remote(_Caller)
        options = {"num_cpus": 0, "max_concurrency": WRITERS, "max_restarts": -1, "max_task_retries": -1}
        actor = remote.options(label_selector={"ray.io/node-id": node}, **options).remote()
    try:
        yield Home(node, actor)
    finally:
        if actor:
            ray.kill(actor)


class WorkingCopy:
    def __init__(self, original: Path, copy: Path, call: Callable[..., Any]) -> None:
        """`call` runs a function where the original lies."""
        self._original, self._copy, self._call = original, copy, call
        _write(copy, call(_read, original), [])
        self._sent = _versions(copy)

    def send(self) -> None:
        now = _versions(self._copy)
        changed = [name for name, version in now.items() if version != self._sent.get(name)]
        files = {name: (self._copy / name).read_bytes() for name in changed}
        self._call(_write, self._original, files, list(self._sent.keys() - now.keys()))
        self._sent = now


def _this_node() -> str:
    return str(ray.get_runtime_context().get_node_id())


def _versions(folder: Path) -> dict[str, tuple[int, int, int]]:
    statuses = {str(path.relative_to(folder)): path.stat() for path in files_in(folder) if path.name != LOCK}
    return {name: (status.st_ino, status.st_size, status.st_mtime_ns) for name, status in statuses.items()}


def _read(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in _versions(folder)}


def _write(folder: Path, files: Mapping[str, bytes], removed: Sequence[str]) -> None:
    """Checksums make a checkpoint count, so they are the last to come and the first to go."""
    sums = sorted(name for name in files if name.endswith(".sha256"))
    for name in sums:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        partial_of(folder / name).touch()
    for name in (*(files.keys() - sums), *sums):
        write_whole(folder / name, files[name])
    for name in sorted(removed, key=lambda name: not name.endswith(".sha256")):
        (folder / name).unlink(missing_ok=True)
