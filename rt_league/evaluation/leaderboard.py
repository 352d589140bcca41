"""A named leaderboard: one contest, and every entry so far, with the scores that paired intervals need."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from filelock import FileLock
from pydantic import BaseModel, model_validator

from rt_core import InputError
from rt_core.players.registry import game_type
from rt_league.config.root import flatten
from rt_league.evaluation.contest import Contest, Entry
from rt_league.runs.atomic_io import read_model, write_whole

FORMAT = 1
FOLDER = Path("leaderboards")


class _Header(BaseModel):
    format: int


class Leaderboard(_Header):
    rules: int
    contest: Contest
    entries: list[Entry]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        lengths = [self.contest.episodes] * len(self.contest.settings())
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
    if (version := read_model(path, _Header).format) != FORMAT:
        raise InputError(f"{path} has leaderboard format {version}, and this version reads format {FORMAT}")
    return read_model(path, Leaderboard)


def require_terms(name: str, board: Leaderboard, contest: Contest) -> None:
    """Scores on other terms would not compare."""
    kept, asked = (dict(flatten(each.model_dump())) for each in (board.contest, contest))
    for key in kept | asked:
        if kept.get(key) != asked.get(key):
            old, new = (repr(terms[key]) if key in terms else "unset" for terms in (kept, asked))
            raise InputError(f"the leaderboard {name!r} is played with {key} {old}, not {new}")
    if board.rules != (ours := game_type(contest.game.name).rules_version):
        raise InputError(f"the leaderboard {name!r} was played under rules {board.rules}, and these are rules {ours}")


def add_entries(name: str, contest: Contest, entries: Sequence[Entry]) -> list[Entry]:
    """Return all of the board's entries. A new one replaces an old one of the same name."""
    FOLDER.mkdir(exist_ok=True)
    with FileLock(path_of(name).with_suffix(".lock")):
        if board := read_board(name):
            require_terms(name, board, contest)
        merged = list({entry.player: entry for entry in [*(board.entries if board else []), *entries]}.values())
        rules = game_type(contest.game.name).rules_version
        board = Leaderboard(format=FORMAT, rules=rules, contest=contest, entries=merged)
        write_whole(path_of(name), board.model_dump_json().encode())
    return merged
