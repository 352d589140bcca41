"""The run folder, which is the record of a run. `docs/architecture.md` lists its files."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli_w
from filelock import FileLock, Timeout
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from safetensors.numpy import save

from rt_core import Game, InputError, Side
from rt_core.errors import unknown
from rt_core.players.registry import game_type
from rt_league.config.league import NetworkConfig
from rt_league.config.root import Config, load_config, require_keys
from rt_league.config.run_kind import Kind
from rt_league.runs.atomic_io import Arrays, files_in, read_arrays, read_model, write_whole
from rt_league.runs.checkpoints import Checkpoints
from rt_league.runs.state import Attack, Member, RoundRecord, Standings

FORMAT = 1
LOCK, UNFINISHED, ATTACK = "driver.lock", "run.unfinished", "exploit.json"


class Format(BaseModel):
    """All that every version agrees on."""

    format: int


class Header(Format):
    id: str
    kind: Kind
    rules: dict[str, int]
    """Each game's rules version."""
    asked: dict[str, Any]
    """The keys that define the run, as they were given."""


class Snapshot(BaseModel):
    """What a member's file says of its weights, so that it can join another run."""

    network: NetworkConfig
    temperature: float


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
        asked: Config | None = None,
    ) -> "Run":
        """Begin a run in a new or empty folder, with `files` and with copies of those that its game reads.

        `asked` is the config as it was given, if founding has filled some of it in.
        """
        cls.require_free(folder)
        folder.mkdir(parents=True, exist_ok=True)
        run = cls(folder, uuid.uuid4().hex, config, kind)
        rules = {config.game.name: game_type(config.game.name).rules_version}
        header = Header(format=FORMAT, id=run.id, kind=kind, rules=rules, asked=_defining(asked or config, kind))
        with _lock(folder):
            cls.require_free(folder)  # another driver may have been quicker
            (folder / UNFINISHED).touch()
            run.add_files(files or {})
            for key, path in config.game.files().items():
                write_whole(folder / f"{key}{path.suffix}", path.read_bytes())
            for name, guest in guests.items():
                run.add_member(name, *guest)
            write_whole(folder / "config.toml", run.config_file())
            run.checkpoints.save(founders, {})
            write_whole(folder / UNFINISHED, header.model_dump_json(indent=2).encode())
            (folder / UNFINISHED).replace(folder / "run.json")
        return cls.open(folder)

    @classmethod
    def require_free(cls, folder: Path) -> None:
        """A run that was killed as it was being made leaves its folder free."""
        names = {path.name for path in folder.iterdir()} - {LOCK} if folder.is_dir() else set()
        if folder.is_file() or (names and UNFINISHED not in names):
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
        if (found := read_model(folder / "run.json", Format).format) != FORMAT:
            raise InputError(f"{folder} has run format {found}, and this version reads format {FORMAT}")
        header = read_model(folder / "run.json", Header)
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
        with _lock(self.folder):
            if (run := replace(self, config=config)).rounds < (played := self.standings().round):
                raise InputError(f"league.rounds = {config.league.rounds}, but {played} are played already")
            self.checkpoints.repair()
            if config != self.config:
                write_whole(self.folder / "config.toml", run.config_file())
            yield run

    def changes_to(self, config: Config, kind: Kind) -> dict[str, Any]:
        """What a command that would have begun this run asks of it now. Any other command is refused."""
        before, now = read_model(self.folder / "run.json", Header).asked, _defining(config, kind)
        if other := [key for key in before | now if before.get(key) != now.get(key)]:
            how = f"of another kind, {self.kind}" if kind is not self.kind else f"with another {', '.join(other)}"
            raise InputError(f"{self.folder} holds a run {how}; choose a new folder")
        return config.flat(kind.resumable)

    @property
    def checkpoints(self) -> Checkpoints:
        return Checkpoints(self.folder)

    def standings(self) -> Standings:
        """After the last whole round."""
        return self.checkpoints.standings()

    def select(self, game: str, side: Side, name: str | None) -> list[Member]:
        """The member of that id, active or retired, or with no id the members of the champion.

        A language model's run stands for its newest snapshot, since a script or a guest may well head its table.
        """
        if self.config.game.name != game:
            raise InputError(f"{self.folder} was trained on {self.config.game.name}, so it cannot play {game}")
        standings = self.standings()
        members = standings.members(side) + standings.retired[side]
        if name is None and self.kind is not Kind.LEAGUE and (newest := standings.newest(side)):
            return [newest]
        if chosen := [member for member in members if (member.weight if name is None else member.id == name)]:
            return chosen
        if name is None and standings.round:
            raise InputError(f"{self.folder} has trained no {side}")
        if name is None:
            raise InputError(f"{self.folder} has not finished a round, so it has no champion yet")
        raise unknown(f"{side} of {self.folder},", name, [member.id for member in members])

    def record(self, number: int) -> RoundRecord:
        return read_model(self._record(number), RoundRecord)

    def attack(self) -> Attack | None:
        """On today's champion, if there has been one."""
        saved = read_model(self.folder / ATTACK, Attack) if (self.folder / ATTACK).exists() else None
        return saved if saved and saved.round == self.standings().round else None

    def add_attack(self, attack: Attack) -> None:
        write_whole(self.folder / ATTACK, attack.model_dump_json().encode())

    def member(self, name: str) -> tuple[Snapshot, Arrays]:
        notes, arrays = read_arrays(self.folder / "members" / f"{name}.safetensors")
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
        write_whole(path := self._record(standings.round), record.model_dump_json().encode())
        members = [member for side in Side for member in standings.members(side) + standings.retired[side]]
        new = [file for member in members if member.round == standings.round for file in self._files_of(member.id)]
        self.checkpoints.save(standings, learner_state, [path, *new])

    def public(self) -> "Run":
        """Without the tracking URI, which may hold a password."""
        return replace(self, config=self.config.changed({"tracking.uri": ""}))

    def config_file(self) -> bytes:
        """The game's files are named by their copies in the folder, so that it can be moved."""
        tree = self.config.tree(self.kind.keys)
        tree["game"] |= {key: f"{key}{path.suffix}" for key, path in self.config.game.files().items()}
        return tomli_w.dumps(tree).encode()

    def lasting_files(self) -> list[Path]:
        """All that makes the run, but its config and its checkpoints."""
        names = ["run.json", *(path.name for path in self.config.game.files().values())]
        folders = [file for name in ("members", "base", "rounds") for file in files_in(self.folder / name)]
        return [*(self.folder / name for name in names), *self.folder.glob("*.jsonl"), *folders]

    def _files_of(self, member: str) -> list[Path]:
        adapter = self.adapter(member)
        return files_in(adapter) if adapter else list(self.folder.glob(f"members/{member}.safetensors"))

    def _record(self, number: int) -> Path:
        return self.folder / "rounds" / f"{number:06}.json"


def _lock(folder: Path) -> AbstractContextManager[object]:
    try:
        return FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder} is being trained by another process") from None


def _defining(config: Config, kind: Kind) -> dict[str, Any]:
    """Files go by their names alone, since a job finds them in another folder each time."""
    named = config.with_paths(lambda path: path.name).flat(kind.keys)
    fixed = {key: value for key, value in named.items() if not key.startswith(kind.resumable)}
    return dict(to_jsonable_python(fixed))
