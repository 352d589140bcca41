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
from safetensors.numpy import save

from rt_core import Game, InputError, Side, plugins
from rt_core.errors import unknown
from rt_core.players.registry import game_type
from rt_league.config.league import NetworkConfig
from rt_league.config.root import Config, read_stored_config, require_keys
from rt_league.config.run_kind import Kind
from rt_league.runs.atomic_io import Arrays, digest_of, files_in, read_arrays, read_model, require_finite, write_whole
from rt_league.runs.checkpoints import Checkpoints
from rt_league.runs.formats import FORMAT, require_known_format
from rt_league.runs.header import Header, defining_keys
from rt_league.runs.state import ATTACK_VERSION, Attack, Member, RoundRecord, Scores, Standings
from rt_league.runs.updates import UpdateLog
from rt_league.runs.versions import VersionHistory, installed

DATA = "data.jsonl"
"""SFT's demonstrations."""
CODE = "code"
"""The folder with a copy of each Python file that the config names. It is a record, and is never run unasked."""
LOCK, UNFINISHED, ATTACK = "driver.lock", "run.unfinished", "exploit.json"
SCORES, VERSIONS = "scores.json", "versions.json"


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
    round: int | None = None
    """If it is to be seen as it was after an earlier round."""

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
        code = _code_files(config)
        folder.mkdir(parents=True, exist_ok=True)
        asked = asked or config
        if not config.learner.anneal_updates:  # fixed now, so that extending the run changes no round already played
            config = config.changed({"learner.anneal_updates": config.league.rounds * config.league.updates})
        run = cls(folder, uuid.uuid4().hex, config, kind)
        rules = {config.game.name: game_type(config.game.name).rules_version}
        with lock(folder):
            cls.require_free(folder)  # another driver may have been quicker
            (folder / UNFINISHED).touch()
            run.add_files({**code, **(files or {})})
            for key, path in config.game.files().items():
                write_whole(run._copy_of(key, path), path.read_bytes())
            for name, guest in guests.items():
                run.add_member(name, *guest)
            write_whole(folder / "config.toml", run.config_file())
            keys = {
                "asked": defining_keys(asked, kind),
                "defined": defining_keys(read_stored_config(folder / "config.toml"), kind),
            }
            header = Header(format=FORMAT, id=run.id, kind=kind, rules=rules, **keys)
            run.checkpoints.save(founders, {}, run._fixed_files())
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
        require_known_format(folder / "run.json")
        header = read_model(folder / "run.json", Header)
        _require_rules(folder, header)
        run = cls(folder, header.id, read_stored_config(folder / "config.toml", header.predated()), header.kind)
        files = run.config.game.files()
        copied = [f"game.{key}" for key, path in files.items() if path == run._copy_of(key, path).absolute()]
        if edits := header.edits(run.config, copied):  # the rounds already played would belong to another config
            raise InputError(f"{folder / 'config.toml'} has been edited since the run began: {'; '.join(edits[:6])}")
        run.checkpoints.verify(run._game_files())
        return run

    def after(self, number: int) -> "Run":
        """As it was after a round, with that round's champions."""
        if not 1 <= number <= (played := self.checkpoints.standings().round):
            raise InputError(f"{self.folder} has no round {number}: it has played {played}")
        return replace(self, round=number)

    @property
    def rounds(self) -> int:
        """How many it is to play. An epoch of SFT is a round."""
        return self.config.sft.epochs if self.kind is Kind.SFT else self.config.league.rounds

    @cached_property
    def game(self) -> Game[Any, Any, Any]:
        """At the run's own level and settings."""
        if plugins.is_code(self.config.game.name):  # it may have been trusted only since the run was opened
            _require_rules(self.folder, read_model(self.folder / "run.json", Header))
        return self.config.game.within(self.folder).build()

    @contextmanager
    def driving(self, changes: Mapping[str, Any]) -> Iterator["Run"]:
        """Hold the run as its only writer, with changes to its config saved."""
        config = self.config.changed(changes)
        before = self.config.flat()
        changed = [key for key, value in config.flat().items() if value != before.get(key)]
        require_keys(changed, self.kind.resumable, "cannot change once a run has begun; only these can:")
        self._require_same_methods()
        with lock(self.folder):
            if (run := replace(self, config=config)).rounds < (played := self.standings().round):
                raise InputError(f"league.rounds = {config.league.rounds}, but {played} are played already")
            self.checkpoints.repair()
            if config != self.config:
                write_whole(self.folder / "config.toml", run.config_file())
            run._record_versions()
            yield run

    def changes_to(self, config: Config, kind: Kind) -> dict[str, Any]:
        """What a command that would have begun this run asks of it now. Any other command is refused."""
        if kind is not self.kind:
            raise InputError(f"{self.folder} holds a run of another kind, {self.kind}; choose a new folder")
        files = {f"game.{key}": (path, self._copy_of(key, path)) for key, path in config.game.files().items()}
        if kind is Kind.SFT and config.data.file:
            files["data.file"] = Path(config.data.file), self.folder / DATA
        other = read_model(self.folder / "run.json", Header).other_keys(config) or [
            f"{key} ({given} has changed)"
            for key, (given, kept) in files.items()
            if digest_of(given) != digest_of(kept)
        ]
        if other:
            raise InputError(f"{self.folder} holds a run with another {', '.join(other)}; choose a new folder")
        return config.flat(kind.resumable)

    @property
    def checkpoints(self) -> Checkpoints:
        return Checkpoints(self.folder)

    @property
    def updates(self) -> UpdateLog:
        return UpdateLog(self.folder)

    def standings(self) -> Standings:
        """After the last whole round, or the one that it is seen at."""
        if self.round is None:
            return self.checkpoints.standings()
        self.checkpoints.verify([self._record(self.round)])
        if standings := self.checkpoints.standings_after(self.round) or self.record(self.round).standings:
            return standings
        raise InputError(
            f"{self.folder} played round {self.round} before runs kept each round's Nash weights; "
            f"name that round's snapshot instead, as in {self.folder}:i{self.round}"
        )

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
        """Today's attack on today's champion, if there has been one."""
        saved = read_model(self.folder / ATTACK, Attack) if (self.folder / ATTACK).exists() else None
        return saved if saved and (saved.round, saved.version) == (self.standings().round, ATTACK_VERSION) else None

    def add_attack(self, attack: Attack) -> None:
        write_whole(self.folder / ATTACK, attack.model_dump_json().encode())

    def scores(self) -> Scores | None:
        """Those of today's champion, if training has ended with them."""
        saved = read_model(self.folder / SCORES, Scores) if (self.folder / SCORES).exists() else None
        return saved if saved and saved.round == self.standings().round else None

    def add_scores(self, scores: Scores) -> None:
        write_whole(self.folder / SCORES, scores.model_dump_json().encode())

    def versions(self) -> VersionHistory:
        path = self.folder / VERSIONS
        return read_model(path, VersionHistory) if path.exists() else VersionHistory({})

    def member(self, name: str) -> tuple[Snapshot, Arrays]:
        self.checkpoints.verify([path := self.folder / "members" / f"{name}.safetensors"])
        notes, arrays = read_arrays(path)
        require_finite(path, arrays)
        if "snapshot" not in notes:
            raise InputError(f"{path} is damaged: it does not say what network it holds")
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
        if not folder.is_dir():
            return None
        self.checkpoints.verify([*files_in(folder), *files_in(self.folder / "base")])
        return folder

    def commit(self, standings: Standings, record: RoundRecord, learner_state: Arrays) -> None:
        self.updates.clear()
        curriculum = standings.curriculum.model_copy(update={"worlds": {}})
        kept = standings.model_copy(
            update={"retired": Standings().retired, "fingerprints": [], "curriculum": curriculum}
        )
        record = record.model_copy(update={"standings": kept})
        write_whole(self._record(standings.round), record.model_dump_json().encode())
        members = [member for side in Side for member in standings.members(side) + standings.retired[side]]
        snapshots = [file for member in members for file in self._files_of(member.id)]
        records = [path for number in range(1, standings.round + 1) if (path := self._record(number)).exists()]
        self.checkpoints.save(standings, learner_state, [*self._fixed_files(), *snapshots, *records])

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
        names += [name for name in (VERSIONS, SCORES, ATTACK) if (self.folder / name).exists()]
        folders = [file for name in ("members", "base", "rounds", CODE) for file in files_in(self.folder / name)]
        return [*(self.folder / name for name in names), *self.folder.glob("*.jsonl"), *folders]

    def _record_versions(self) -> None:
        """For the rounds that are yet to be played."""
        before, number = self.versions(), self.standings().round + 1
        if number <= self.rounds and (history := before.since(number, installed())) != before:
            write_whole(self.folder / VERSIONS, history.model_dump_json(indent=2).encode())

    def _fixed_files(self) -> list[Path]:
        """Those that it was created with."""
        members = self.folder / "members"
        starts = [file for side in Side for file in files_in(members / f"{side[0]}0")]
        guests = sorted(members.glob("g*.safetensors"))
        copies = [*self._game_files(), *sorted(self.folder.glob(f"{CODE}/*.py"))]
        return [*copies, *self.folder.glob(DATA), *files_in(self.folder / "base"), *starts, *guests]

    def _require_same_methods(self) -> None:
        """Later rounds must be played by the plug-ins that played the first. A game has its rules version for that."""
        for key, name in self.config.code().items():
            file, copy = plugins.file_of(name), self.folder / CODE / plugins.source_of(name)
            if key != "game.name" and file and file[1].splitlines() != copy.read_bytes().splitlines():
                raise InputError(f"{file[0]} has changed since {self.folder} began, when it was as {copy} is")

    def _game_files(self) -> list[Path]:
        return [self._copy_of(key, path) for key, path in self.config.game.files().items()]

    def _copy_of(self, key: str, path: Path) -> Path:
        return self.folder / f"{key}{path.suffix}"

    def _files_of(self, member: str) -> list[Path]:
        members = self.folder / "members"
        return [*files_in(members / member), *members.glob(f"{member}.safetensors")]

    def _record(self, number: int) -> Path:
        return self.folder / "rounds" / f"{number:06}.json"


def _code_files(config: Config) -> dict[str, bytes]:
    """The copies that a run keeps. A name that cannot be loaded fails here, before anything is written."""
    files = {}
    for name in config.code().values():
        plugins.load(name)
        if file := plugins.file_of(name):
            files[f"{CODE}/{file[0].name}"] = file[1]
    return files


def _require_rules(folder: Path, header: Header) -> None:
    """A game whose code is not trusted cannot be asked, and cannot be played either."""
    for name, version in header.rules.items():
        if plugins.may_load(name) and version != (ours := game_type(name).rules_version):
            copy = folder / CODE / plugins.source_of(name)
            hint = f"; its code was then as {copy} is" if copy.is_file() else ""
            raise InputError(f"{folder} was played under {name} rules {version}, and these are rules {ours}{hint}")


def lock(folder: Path) -> AbstractContextManager[object]:
    try:
        return FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder} is being trained by another process") from None
