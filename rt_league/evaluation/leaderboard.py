"""A named leaderboard: one contest, and every entry so far, with the scores that paired intervals need."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from filelock import FileLock
from pydantic import model_validator

from rt_core import InputError
from rt_core.players.registry import game_type
from rt_core.seeds import stream
from rt_league.config.root import flatten
from rt_league.evaluation.contest import FRESH, Contest, Entry
from rt_league.runs.atomic_io import digest_of, files_in, read_model, write_whole
from rt_league.runs.formats import FORMAT, Versioned, require_known_format
from rt_league.runs.sources import is_run, open_source
from rt_league.runs.state import ATTACK_VERSION

FOLDER = Path("leaderboards")


class Leaderboard(Versioned):
    rules: int
    contest: Contest
    entries: list[Entry]
    attack: int = 1
    """The version of the attack that `fresh` stood for."""
    inputs: dict[str, str] | None = None
    """A checksum of each file and each run that the contest names."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        lengths = [self.contest.episodes] * len(self.contest.tables())
        for entry in self.entries:
            if list(map(len, entry.scores)) != lengths:
                raise ValueError(f"{entry.player} does not have one score for each episode of each setting")
        return self


def path_of(name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise InputError(f"a leaderboard's name is up to 100 letters, digits, spaces, dots and dashes, not {name!r}")
    return FOLDER / f"{name}.json"


def read_board(name: str) -> Leaderboard | None:
    path = path_of(name)
    if not path.exists():
        return None
    require_known_format(path)
    return read_model(path, Leaderboard)


def require_terms(name: str, board: Leaderboard, contest: Contest) -> None:
    """Scores on other terms would not compare."""
    kept, asked = (dict(flatten(each.model_dump())) for each in (board.contest, contest))
    attacked = FRESH in board.contest.adversaries()
    if attacked and board.attack != ATTACK_VERSION:
        raise InputError(f"the leaderboard {name!r} was played under a weaker attack than today's; begin a new one")
    for key in kept | asked:
        if (attacked or not key.startswith("exploit.")) and kept.get(key) != asked.get(key):
            old, new = (repr(terms[key]) if key in terms else "unset" for terms in (kept, asked))
            raise InputError(f"the leaderboard {name!r} is played with {key} {old}, not {new}")
    if board.rules != (ours := game_type(contest.game.name).rules_version):
        raise InputError(f"the leaderboard {name!r} was played under rules {board.rules}, and these are rules {ours}")
    for source, (checksum, path) in _inputs(contest).items():
        # A board from before there were checksums can only go by the time at which it was last written.
        is_newer = path.stat().st_mtime_ns > path_of(name).stat().st_mtime_ns
        if is_newer if board.inputs is None else board.inputs.get(source) != checksum:
            raise InputError(f"{source} has changed since the leaderboard {name!r} was played; begin a new one")


def add_entries(name: str, contest: Contest, entries: Sequence[Entry]) -> list[Entry]:
    """Return all of the board's entries. A new one replaces an old one of the same name."""
    FOLDER.mkdir(exist_ok=True)
    with FileLock(path_of(name).with_suffix(".lock")):
        if board := read_board(name):
            require_terms(name, board, contest)
        merged = list({entry.player: entry for entry in [*(board.entries if board else []), *entries]}.values())
        rules = game_type(contest.game.name).rules_version
        inputs = {source: checksum for source, (checksum, _) in _inputs(contest).items()}
        board = Leaderboard(
            format=FORMAT, rules=rules, contest=contest, entries=merged, attack=ATTACK_VERSION, inputs=inputs
        )
        write_whole(path_of(name), board.model_dump_json().encode())
    return merged


def _inputs(contest: Contest) -> dict[str, tuple[str, Path]]:
    """What a contest knows by name alone, each with a checksum of what that name holds now, and a file of it."""
    files = [path for setting in contest.settings() for path in contest.game_at(setting).files().values()]
    inputs = {str(path): (digest_of(path), path) for path in files}
    attack = [*contest.exploit.pool, *contest.exploit.surrogates] if FRESH in contest.adversaries() else []
    for name in (*contest.adversaries(), *attack):
        kind, _, rest = name.partition(":")
        source = rest if kind in ("run", "llm", "tasks") else name
        if is_run(source):
            run, member = open_source(source)
            played = 0 if member else run.standings().round  # a member never changes, and a champion with each round
            written = run.folder / (f"rounds/{played:06}.json" if played else "run.json")
            inputs[name] = f"{run.id}@{played}", written
        elif source != name and (path := Path(source).expanduser()).exists():
            digests = [digest_of(file) for file in files_in(path) or [path]]
            inputs[name] = f"{stream(*digests):x}", path
    return inputs
