"""The run folder, which is the record of a run. `docs/architecture.md` lists its files.

Every file appears whole or not at all. A round counts once its standings are written, and they
are written last, so a kill at any moment leaves the round before it intact.
"""

import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from rt_core import InputError
from rt_core.arrays import Floats
from rt_core.registry import game_type
from rt_league.config import Config, load_config
from rt_league.standings import RoundRecord, Standings

FORMAT = 1
KEPT_CHECKPOINTS = 2
RESUMABLE = ("league.rounds", "rollout.actors", "learner.device", "exploit.", "tracking.")
"""The keys that may change on resume. The others define the rounds already played."""

M = TypeVar("M", bound=BaseModel)


class Header(BaseModel):
    format: int
    id: str = ""
    rules: dict[str, int] = {}
    """Each game's rules version."""


@dataclass(frozen=True)
class Run:
    folder: Path
    id: str
    config: Config

    @classmethod
    def create(cls, folder: Path, config: Config) -> "Run":
        """Begin a run in a new or empty folder. The files that its game reads are copied in."""
        game = config.game.build()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            hint = f"`rt resume {folder}` continues it" if cls.exists(folder) else "choose a new folder"
            raise InputError(f"{folder} already exists, and training never overwrites; {hint}")
        (folder / "members").mkdir(parents=True)  # of two drivers that race here, one fails
        files = {key: (path, f"{key}{path.suffix}") for key, path in config.game.files().items()}
        for path, name in files.values():
            _write(folder / name, path.read_bytes())
        own = config.game.model_copy(update={key: name for key, (_, name) in files.items()})
        _write_config(folder, config.model_copy(update={"game": own}))
        header = Header(format=FORMAT, id=uuid.uuid4().hex, rules={game.name: game.rules_version})
        _write(folder / "run.json", header.model_dump_json(indent=2).encode())
        return cls.open(folder)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / "run.json").is_file()

    @classmethod
    def open(cls, folder: Path) -> "Run":
        if not cls.exists(folder):
            raise InputError(f"{folder} is not a run: {'it has no run.json' if folder.exists() else 'no such folder'}")
        header = _read(folder / "run.json", Header)
        if header.format != FORMAT:
            raise InputError(f"{folder} has run format {header.format}, and this version reads format {FORMAT}")
        for name, version in header.rules.items():
            if version != (ours := game_type(name).rules_version):
                raise InputError(f"{folder} was played under {name} rules {version}, and these are rules {ours}")
        return cls(folder, header.id, load_config(folder / "config.toml"))

    @contextmanager
    def driving(self, changes: Mapping[str, Any]) -> Iterator["Run"]:
        """Hold the run as its only writer, with changes to its config saved."""
        config = self.config.changed(changes)
        before = self.config.flat()
        for key, value in config.flat().items():
            if value != before.get(key) and not key.startswith(RESUMABLE):
                allowed = ", ".join(name + "*" * name.endswith(".") for name in RESUMABLE)
                raise InputError(f"{key} cannot change once a run has begun; only these can: {allowed}")
        try:
            lock = FileLock(self.folder / "driver.lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.folder} is being trained by another process") from None
        with lock:
            if config.league.rounds < (played := self.standings().round):
                raise InputError(f"league.rounds = {config.league.rounds}, but {played} are played already")
            if config != self.config:
                own = config.game.model_copy(update={key: path.name for key, path in config.game.files().items()})
                _write_config(self.folder, config.model_copy(update={"game": own}))
            yield replace(self, config=config)

    def standings(self) -> Standings:
        """After the last whole round."""
        saved = sorted(self.folder.glob("checkpoints/*.json"))
        return _read(saved[-1], Standings) if saved else Standings()

    def record(self, number: int) -> RoundRecord:
        return _read(self._of_round("rounds", number, "json"), RoundRecord)

    def learner_state(self, number: int) -> dict[str, Floats]:
        return _read_arrays(self._of_round("checkpoints", number, "safetensors"))

    def member(self, name: str) -> dict[str, Floats]:
        return _read_arrays(self.folder / "members" / f"{name}.safetensors")

    def add_member(self, name: str, arrays: dict[str, Floats]) -> None:
        _write(self.folder / "members" / f"{name}.safetensors", save(arrays))

    def commit(self, standings: Standings, record: RoundRecord, learner_state: dict[str, Floats]) -> None:
        number = standings.round
        _write(self._of_round("rounds", number, "json"), record.model_dump_json().encode())
        _write(self._of_round("checkpoints", number, "safetensors"), save(learner_state))
        _write(self._of_round("checkpoints", number, "json"), standings.model_dump_json().encode())
        for kind in ("json", "safetensors"):
            for old in sorted(self.folder.glob(f"checkpoints/*.{kind}"))[:-KEPT_CHECKPOINTS]:
                old.unlink()

    def _of_round(self, part: str, number: int, kind: str) -> Path:
        return self.folder / part / f"{number:06}.{kind}"


def _write_config(folder: Path, config: Config) -> None:
    _write(folder / "config.toml", tomli_w.dumps(config.model_dump(mode="json", exclude_none=True)).encode())


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _read(path: Path, model: type[M]) -> M:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {error.errors()[0]['msg']}") from None


def _read_arrays(path: Path) -> dict[str, Floats]:
    try:
        return load_file(path)
    except (SafetensorError, FileNotFoundError) as error:
        raise InputError(f"{path} is damaged or missing: {error}") from None
