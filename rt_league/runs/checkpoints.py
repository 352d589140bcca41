"""A run's checkpoints. Each is a JSON file, a safetensors file, and their checksums.

The checksums are written last and make a checkpoint count, so a kill at any moment leaves the one before intact.
"""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from pydantic import BaseModel
from safetensors.numpy import save

from rt_core import InputError
from rt_league.runs.atomic_io import Arrays, digest_of, partial_of, read_arrays, read_model, write_whole
from rt_league.runs.state import Pause, Standings

KEPT = 2
PAUSE = "pause"
SUFFIXES = (".sha256", ".json", ".safetensors")
"""In the order in which they are removed."""


class Checkpoints:
    def __init__(self, run: Path) -> None:
        self._run, self._folder = run, run / "checkpoints"

    def save(self, standings: Standings, arrays: Arrays, others: Sequence[Path] = ()) -> None:
        """`others` are the run's files that never change. One that an earlier checkpoint lists keeps that checksum."""
        name = f"{standings.round:06}"
        earlier = self._sums(*(each for each in self._names() if each < name))
        self._write(name, standings, arrays, {path: earlier.get(path) or _digest(path) for path in others})
        for name in (PAUSE, *self._names()[KEPT:]):
            for suffix in SUFFIXES:
                self._path(name, suffix).unlink(missing_ok=True)

    def standings(self) -> Standings:
        return read_model(self._path(self._newest(whole=False), ".json"), Standings)

    def standings_after(self, number: int) -> Standings | None:
        """Those of an earlier round, while its checkpoint is kept."""
        name = f"{number:06}"
        return None if self._damage(name, whole=False) else read_model(self._path(name, ".json"), Standings)

    def verify(self, paths: Sequence[Path]) -> None:
        """Refuse a file that is not what a checkpoint says. Format 1 began by listing only a round's own files."""
        sums = self._sums(*self._names())
        for path in paths:
            if path in sums and (damage := _mismatch(path, sums[path])):
                raise InputError(damage)

    def arrays(self, number: int) -> Arrays:
        return read_arrays(self._path(f"{number:06}", ".safetensors"))[1]

    def files(self, number: int) -> list[Path]:
        return [self._path(f"{number:06}", suffix) for suffix in SUFFIXES]

    def pause(self, pause: Pause, arrays: Arrays) -> None:
        self._write(PAUSE, pause, arrays, {})

    def paused(self) -> tuple[Pause, Arrays] | None:
        """Where the next round was stopped, if it was."""
        if not self._path(PAUSE, ".sha256").exists():
            return None
        if damage := self._damage(PAUSE, whole=True):
            _warn(f"warning: {damage}, so the round that was stopped begins again")
            return None
        pause = read_model(self._path(PAUSE, ".json"), Pause)
        if pause.after != self.standings().round:
            return None
        return pause, read_arrays(self._path(PAUSE, ".safetensors"))[1]

    def repair(self) -> None:
        """Set aside any that are newer than the newest whole one. Only a driver needs, and checks, all of the files."""
        names = self._names()
        for name in names[: names.index(self._newest(whole=True))]:
            for path in filter(Path.exists, self.files(int(name))):
                path.replace(path.with_name(path.name + ".damaged"))

    def _write(self, name: str, model: BaseModel, arrays: Arrays, others: Mapping[Path, str]) -> None:
        own = {
            self._path(name, ".safetensors"): save(arrays),
            self._path(name, ".json"): model.model_dump_json().encode(),
        }
        for path, content in own.items():
            write_whole(path, content)
            partial_of(self._path(name, ".sha256")).touch()  # from before a reader can see the standings
        sums = {path: hashlib.sha256(content).hexdigest() for path, content in own.items()} | dict(others)
        lines = (f"{digest}  {path.relative_to(self._run)}\n" for path, digest in sums.items())  # as `sha256sum` has it
        write_whole(self._path(name, ".sha256"), "".join(lines).encode())

    def _newest(self, whole: bool) -> str:
        damaged: list[str] = []
        for name in self._names():
            if not (damage := self._damage(name, whole)):
                if damaged:
                    _warn(f"warning: {' and '.join(damaged)}, so the checkpoint of round {int(name)} is used")
                return name
            damaged.append(damage)
        raise InputError(f"{self._run} has no whole checkpoint" + "".join(f"; {each}" for each in damaged))

    def _damage(self, name: str, whole: bool) -> str | None:
        """Without `whole`, only the standings are checked. Earlier rounds' records are not needed to go on."""
        if not self._path(name, ".sha256").is_file():
            return f"{self._path(name, '.sha256')} is missing"
        sums = self._sums(name)
        paths = [self._path(name, ".json")]
        if whole:
            paths.append(self._path(name, ".safetensors"))
            paths += [path for path in sums if path.parent.name != "rounds" or path.stem == name]
        return next(filter(None, (_mismatch(path, sums.get(path, "")) for path in paths)), None)

    def _sums(self, *names: str) -> dict[Path, str]:
        """The checksums that some checkpoints list. Where they disagree, the earlier name wins."""
        sums: dict[Path, str] = {}
        for name in reversed(names):
            with suppress(FileNotFoundError):
                lines = self._path(name, ".sha256").read_text(errors="replace").splitlines()
                sums |= {self._run / path: digest for digest, _, path in (line.partition("  ") for line in lines)}
        return sums

    def _names(self) -> list[str]:
        """Newest first, without one whose checksums are yet to be written."""
        files = (path for suffix in (".sha256", ".json") for path in self._folder.glob(f"*{suffix}"))
        sums = {path.stem: self._path(path.stem, ".sha256") for path in files if path.stem.isdigit()}
        unwritten = {name for name, path in sums.items() if partial_of(path).exists() and not path.exists()}
        return sorted(sums.keys() - unwritten, reverse=True)

    def _path(self, name: str, suffix: str) -> Path:
        return self._folder / (name + suffix)


def _mismatch(path: Path, digest: str) -> str | None:
    if not path.is_file():
        return f"{path} is missing"
    return None if _digest(path) == digest else f"{path} is damaged: it does not match the run's checksum"


def _digest(path: Path) -> str:
    status = path.stat()
    return _digest_of_version(path.absolute(), status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(1024)
def _digest_of_version(path: Path, *version: int) -> str:
    """A command may open one adapter many times."""
    return digest_of(path)


@cache
def _warn(message: str) -> None:
    """Once, however often a command reads the run."""
    logging.getLogger("recalltrace").warning(message)
