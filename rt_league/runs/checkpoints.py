"""A run's checkpoints. Each is a JSON file, a safetensors file, and their checksums.

The checksums are written last and make a checkpoint count, so a kill at any moment leaves the one before intact.
"""

import hashlib
import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel
from safetensors.numpy import save

from rt_core import InputError
from rt_league.runs.atomic_io import Arrays, read_arrays, read_model, write_whole
from rt_league.runs.state import Pause, Standings

KEPT = 2
PAUSE = "pause"
SUFFIXES = (".sha256", ".json", ".safetensors")
"""In the order in which they are removed."""


class Checkpoints:
    def __init__(self, run: Path) -> None:
        self._run, self._folder = run, run / "checkpoints"

    def save(self, standings: Standings, arrays: Arrays, others: Sequence[Path] = ()) -> None:
        """`others` are the run's files that came with this round. They are checked with it."""
        self._write(f"{standings.round:06}", standings, arrays, others)
        for name in (PAUSE, *self._names()[KEPT:]):
            for suffix in SUFFIXES:
                self._path(name, suffix).unlink(missing_ok=True)

    def standings(self) -> Standings:
        return read_model(self._path(self._newest(whole=False), ".json"), Standings)

    def arrays(self, number: int) -> Arrays:
        return read_arrays(self._path(f"{number:06}", ".safetensors"))[1]

    def files(self, number: int) -> list[Path]:
        return [self._path(f"{number:06}", suffix) for suffix in SUFFIXES]

    def pause(self, pause: Pause, arrays: Arrays) -> None:
        self._write(PAUSE, pause, arrays, ())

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

    def _write(self, name: str, model: BaseModel, arrays: Arrays, others: Sequence[Path]) -> None:
        own = {
            self._path(name, ".safetensors"): save(arrays),
            self._path(name, ".json"): model.model_dump_json().encode(),
        }
        for path, content in own.items():
            write_whole(path, content)
        write_whole(self._path(name, ".sha256"), b"".join(self._line(path) for path in (*own, *others)))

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
        sums = self._path(name, ".sha256")
        lines, paths = sums.read_bytes().splitlines(keepends=True), [self._path(name, ".json")]
        if whole:
            paths += [self._run / line.partition(b"  ")[2].strip().decode(errors="replace") for line in lines]
        for path in paths:
            if not path.is_file():
                return f"{path} is missing"
            if self._line(path) not in lines:
                return f"{path} is damaged: it does not match {sums.name}"
        return None

    def _line(self, path: Path) -> bytes:
        """As `sha256sum` writes it."""
        with path.open("rb") as file:
            return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.relative_to(self._run)}\n".encode()

    def _names(self) -> list[str]:
        """Newest first."""
        return sorted((path.stem for path in self._folder.glob("*.sha256") if path.stem.isdigit()), reverse=True)

    def _path(self, name: str, suffix: str) -> Path:
        return self._folder / (name + suffix)


@cache
def _warn(message: str) -> None:
    """Once, however often a command reads the run."""
    logging.getLogger("recalltrace").warning(message)
