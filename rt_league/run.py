"""The run folder, which is the record of a run. `docs/architecture.md` lists its files.

Every file appears whole or not at all. A round counts once its standings are written, and they
are written last, so a kill at any moment leaves the round before it intact.
"""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import tomli_w
from filelock import FileLock, Timeout
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rt_core import Game, InputError, Side
from rt_core.arrays import Floats
from rt_core.errors import unknown
from rt_core.registry import game_type
from rt_league.config import Config, NetworkConfig, load_config, require_keys
from rt_league.files import read_model, write_whole
from rt_league.standings import Member, RoundRecord, Standings

FORMAT = 1
KEPT_CHECKPOINTS = 2
RESUMABLE = ("league.rounds", "rollout.actors", "rollout.gpus", "learner.device", "exploit.", "tracking.")
"""The keys that may change on resume. The others define the rounds already played."""


class Header(BaseModel):
    format: int
    id: str = ""
    rules: dict[str, int] = {}
    """Each game's rules version."""


class Snapshot(BaseModel):
    """What a member's file says of its weights, so that it can join another run."""

    network: NetworkConfig
    temperature: float


Arrays: TypeAlias = dict[str, Floats]


@dataclass(frozen=True)
class Run:
    folder: Path
    id: str
    config: Config

    @classmethod
    def create(
        cls, folder: Path, config: Config, founders: Standings, guests: Mapping[str, tuple[Snapshot, Arrays]]
    ) -> "Run":
        """Begin a run in a new or empty folder. The files that its game reads are copied in."""
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            hint = f"`rt resume {folder}` continues it" if cls.exists(folder) else "choose a new folder"
            raise InputError(f"{folder} already exists, and training never overwrites; {hint}")
        (folder / "members").mkdir(parents=True)  # of two drivers that race here, one fails
        run = cls(folder, uuid.uuid4().hex, config)
        for key, path in config.game.files().items():
            write_whole(folder / f"{key}{path.suffix}", path.read_bytes())
        for name, guest in guests.items():
            run.add_member(name, *guest)
        _write_config(folder, config)
        write_whole(run._of_round("checkpoints", 0, "json"), founders.model_dump_json().encode())
        rules = {config.game.name: game_type(config.game.name).rules_version}
        write_whole(
            folder / "run.json", Header(format=FORMAT, id=run.id, rules=rules).model_dump_json(indent=2).encode()
        )
        return cls.open(folder)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / "run.json").is_file()

    @classmethod
    def open(cls, folder: str | Path) -> "Run":
        folder = Path(folder)
        if not cls.exists(folder):
            raise InputError(f"{folder} is not a run: {'it has no run.json' if folder.exists() else 'no such folder'}")
        header = read_model(folder / "run.json", Header)
        if header.format != FORMAT:
            raise InputError(f"{folder} has run format {header.format}, and this version reads format {FORMAT}")
        for name, version in header.rules.items():
            if version != (ours := game_type(name).rules_version):
                raise InputError(f"{folder} was played under {name} rules {version}, and these are rules {ours}")
        return cls(folder, header.id, load_config(folder / "config.toml"))

    @cached_property
    def game(self) -> Game[Any, Any, Any]:
        """At the run's own level and settings."""
        return self.config.game.build()

    @contextmanager
    def driving(self, changes: Mapping[str, Any]) -> Iterator["Run"]:
        """Hold the run as its only writer, with changes to its config saved."""
        config = self.config.changed(changes)
        before = self.config.flat()
        changed = [key for key, value in config.flat().items() if value != before.get(key)]
        require_keys(changed, RESUMABLE, "cannot change once a run has begun; only these can:")
        try:
            lock = FileLock(self.folder / "driver.lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.folder} is being trained by another process") from None
        with lock:
            if config.league.rounds < (played := self.standings().round):
                raise InputError(f"league.rounds = {config.league.rounds}, but {played} are played already")
            if config != self.config:
                _write_config(self.folder, config)
            yield replace(self, config=config)

    def standings(self) -> Standings:
        """After the last whole round."""
        saved = sorted(self.folder.glob("checkpoints/*.json"))
        if not saved:
            raise InputError(f"{self.folder} is damaged: it has no checkpoint")
        return read_model(saved[-1], Standings)

    def select(self, game: str, side: Side, name: str | None) -> list[Member]:
        """The member of that id, active or retired, or with no id the members of the champion."""
        if self.config.game.name != game:
            raise InputError(f"{self.folder} was trained on {self.config.game.name}, so it cannot play {game}")
        standings = self.standings()
        members = standings.members(side) + standings.retired[side]
        if chosen := [member for member in members if (member.weight if name is None else member.id == name)]:
            return chosen
        if name is None:
            raise InputError(f"{self.folder} has not finished a round, so it has no champion yet")
        raise unknown(f"{side} of {self.folder},", name, [member.id for member in members])

    def record(self, number: int) -> RoundRecord:
        return read_model(self._of_round("rounds", number, "json"), RoundRecord)

    def learner_state(self, number: int) -> Arrays:
        return _read_arrays(self._of_round("checkpoints", number, "safetensors"))[1]

    def member(self, name: str) -> tuple[Snapshot, Arrays]:
        notes, arrays = _read_arrays(self.folder / "members" / f"{name}.safetensors")
        return Snapshot.model_validate_json(notes["snapshot"]), arrays

    def add_member(self, name: str, snapshot: Snapshot, arrays: Arrays) -> None:
        write_whole(
            self.folder / "members" / f"{name}.safetensors", save(arrays, {"snapshot": snapshot.model_dump_json()})
        )

    def commit(self, standings: Standings, record: RoundRecord, learner_state: Arrays) -> None:
        number = standings.round
        write_whole(self._of_round("rounds", number, "json"), record.model_dump_json().encode())
        write_whole(self._of_round("checkpoints", number, "safetensors"), save(learner_state))
        write_whole(self._of_round("checkpoints", number, "json"), standings.model_dump_json().encode())
        for kind in ("json", "safetensors"):
            for old in sorted(self.folder.glob(f"checkpoints/*.{kind}"))[:-KEPT_CHECKPOINTS]:
                old.unlink()

    def _of_round(self, part: str, number: int, kind: str) -> Path:
        return self.folder / part / f"{number:06}.{kind}"


def open_source(source: str) -> tuple[Run, str | None]:
    """The run and the member's id that `RUN:ID` names. `RUN` alone has no id."""
    folder, _, name = source.rpartition(":")
    return (Run.open(source), None) if Path(source).exists() or not folder else (Run.open(folder), name)


def _write_config(folder: Path, config: Config) -> None:
    """The game's files are named by their copies in the folder, so that it can be moved."""
    tree = config.model_dump(mode="json", exclude_none=True)
    tree["game"] |= {key: f"{key}{path.suffix}" for key, path in config.game.files().items()}
    write_whole(folder / "config.toml", tomli_w.dumps(tree).encode())


def _read_arrays(path: Path) -> tuple[dict[str, str], Arrays]:
    try:
        with safe_open(path, "numpy") as file:
            return file.metadata() or {}, file.get_tensors()
    except (SafetensorError, FileNotFoundError) as error:
        raise InputError(f"{path} is damaged or missing: {error}") from None
