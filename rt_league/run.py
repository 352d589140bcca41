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
from rt_league.kinds import Kind
from rt_league.standings import Member, RoundRecord, Standings

FORMAT = 1
KEPT_CHECKPOINTS = 2


class Header(BaseModel):
    format: int
    id: str = ""
    kind: Kind = Kind.LEAGUE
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
    kind: Kind = Kind.LEAGUE

    @classmethod
    def create(
        cls,
        folder: Path,
        config: Config,
        founders: Standings,
        guests: Mapping[str, tuple[Snapshot, Arrays]],
        kind: Kind = Kind.LEAGUE,
        files: Mapping[str, bytes] | None = None,
    ) -> "Run":
        """Begin a run in a new or empty folder, with `files` and with copies of those that its game reads."""
        cls.require_free(folder)
        (folder / "members").mkdir(parents=True)  # of two drivers that race here, one fails
        run = cls(folder, uuid.uuid4().hex, config, kind)
        run.add_files(files or {})
        for key, path in config.game.files().items():
            write_whole(folder / f"{key}{path.suffix}", path.read_bytes())
        for name, guest in guests.items():
            run.add_member(name, *guest)
        _write_config(folder, config, kind)
        write_whole(run._of_round("checkpoints", 0, "json"), founders.model_dump_json().encode())
        rules = {config.game.name: game_type(config.game.name).rules_version}
        header = Header(format=FORMAT, id=run.id, kind=kind, rules=rules)
        write_whole(folder / "run.json", header.model_dump_json(indent=2).encode())
        return cls.open(folder)

    @classmethod
    def require_free(cls, folder: Path) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            hint = f"`rt resume {folder}` continues it" if cls.exists(folder) else "choose a new folder"
            raise InputError(f"{folder} already exists, and training never overwrites; {hint}")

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
        return cls(folder, header.id, load_config(folder / "config.toml"), header.kind)

    @property
    def rounds(self) -> int:
        """How many it is to play. An epoch of SFT is a round."""
        return self.config.sft.epochs if self.kind is Kind.SFT else self.config.league.rounds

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
        require_keys(changed, self.kind.resumable, "cannot change once a run has begun; only these can:")
        try:
            lock = FileLock(self.folder / "driver.lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.folder} is being trained by another process") from None
        with lock:
            if (run := replace(self, config=config)).rounds < (played := self.standings().round):
                raise InputError(f"league.rounds = {config.league.rounds}, but {played} are played already")
            if config != self.config:
                _write_config(self.folder, config, self.kind)
            yield run

    def standings(self) -> Standings:
        """After the last whole round."""
        saved = sorted(self.folder.glob("checkpoints/*.json"))
        if not saved:
            raise InputError(f"{self.folder} is damaged: it has no checkpoint")
        return read_model(saved[-1], Standings)

    def select(self, game: str, side: Side, name: str | None) -> list[Member]:
        """The member of that id, active or retired, or with no id the members of the champion.

        A language model's run stands for its newest snapshot, since a script or a guest may well head its table.
        """
        if self.config.game.name != game:
            raise InputError(f"{self.folder} was trained on {self.config.game.name}, so it cannot play {game}")
        standings = self.standings()
        members = standings.members(side) + standings.retired[side]
        if name is None and standings.round and self.kind is not Kind.LEAGUE and side is Side.INVESTIGATOR:
            return [max(members, key=lambda member: member.round)]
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

    def add_files(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            write_whole(self.folder / name, content)

    def adapter(self, name: str) -> Path | None:
        """The folder of a member that is a language model's adapter."""
        folder = self.folder / "members" / name
        return folder if folder.is_dir() else None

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


def is_run(source: str) -> bool:
    """Whether it is `RUN` or `RUN:ID`."""
    return any(folder and Run.exists(Path(folder)) for folder in (source, source.rpartition(":")[0]))


def is_language_model(player: str) -> bool:
    return player.startswith(("llm:", "api:")) or (is_run(player) and open_source(player)[0].kind is not Kind.LEAGUE)


def open_source(source: str) -> tuple[Run, str | None]:
    """The run and the member's id that `RUN:ID` names. `RUN` alone has no id."""
    folder, _, name = source.rpartition(":")
    return (Run.open(source), None) if Path(source).exists() or not folder else (Run.open(folder), name)


def _write_config(folder: Path, config: Config, kind: Kind) -> None:
    """The game's files are named by their copies in the folder, so that it can be moved."""
    sections = {key.partition(".")[0] for key in kind.keys}
    tree = config.model_dump(mode="json", include=sections, exclude_none=True)
    tree["game"] |= {key: f"{key}{path.suffix}" for key, path in config.game.files().items()}
    write_whole(folder / "config.toml", tomli_w.dumps(tree).encode())


def _read_arrays(path: Path) -> tuple[dict[str, str], Arrays]:
    try:
        with safe_open(path, "numpy") as file:
            return file.metadata() or {}, file.get_tensors()
    except (SafetensorError, FileNotFoundError) as error:
        raise InputError(f"{path} is damaged or missing: {error}") from None
