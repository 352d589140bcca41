"""`rt compare`."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from rich.console import RenderableType
from rich.table import Table

from rt_app.output import Result, percentage
from rt_app.places import require_writable
from rt_app.setting import Setting, choose
from rt_app.spreadsheet import write_csv
from rt_core import InputError
from rt_core.errors import explain
from rt_core.players import slow
from rt_league.config.root import Config, parse_overrides
from rt_league.evaluation.comparison import Comparison, enter, rank
from rt_league.evaluation.contest import FRESH, Contest
from rt_league.evaluation.leaderboard import add_entries, path_of, read_board, require_terms
from rt_league.evaluation.pool import LABEL
from rt_league.runs.sources import is_language_model


@dataclass(frozen=True)
class Terms:
    """The flags. What is not given comes from the leaderboard, if there is one."""

    against: str | None
    game: str | None
    level: str | None
    episodes: int | None
    seed: int | None
    sweeps: Sequence[str]
    overrides: Sequence[str]


def compare(players: Sequence[str], terms: Terms, board_name: str | None, export: Path | None) -> Result:
    board = None if board_name is None else read_board(board_name)
    if not (players or board):
        raise InputError("name a player to compare" + (f": there is no {path_of(board_name)}" if board_name else ""))
    if export:
        require_writable(export, ".csv")
    contest, setting = _settle(players, terms, board.contest if board else None)
    if board and board_name and (players or contest != board.contest):
        require_terms(board_name, board, contest)

    entries = board.entries if board else []
    if players:
        with percentage("Comparing") as report:
            entries = enter(contest, players, setting.options, setting.config.rollout.actors, report)
        entries = add_entries(board_name, contest, entries) if board_name else entries
    if entries:  # a set of tasks may have fewer worlds than were asked for
        contest = contest.model_copy(update={"episodes": len(entries[0].scores[0])})
    result = rank(contest, entries)
    if export:
        _write_rows(export, result)
    return Result({"contest": contest.model_dump(), **result.model_dump()}, _as_text(contest, result))


def _settle(players: Sequence[str], terms: Terms, kept: Contest | None) -> tuple[Contest, Setting]:
    against = terms.against or (kept or Contest()).against
    attack = ("exploit.updates", "exploit.exact", "exploit.pool", "exploit.trials", "rollout.actors")
    keys = ("game.", "llm.", *(attack if against == FRESH else ()))
    base = Config(game=kept.game, exploit=kept.exploit) if kept else None
    setting = choose([*players, against], terms.game, terms.level, terms.overrides, keys, base)
    config, episodes = setting.config, terms.episodes
    if not (episodes or kept) and any(map(is_language_model, [*players, against])):
        episodes = slow.EPISODES
    given = {"episodes": episodes, "seed": terms.seed, "sweep": _read_sweeps(terms.sweeps) or None}
    values: dict[str, Any] = dict(kept or {}) | {key: value for key, value in given.items() if value is not None}
    values |= {"game": config.game, "exploit": config.exploit, "against": against}
    try:
        return Contest(**values), setting
    except ValidationError as error:
        raise InputError(explain(error, Contest.model_fields)) from None


def _read_sweeps(sweeps: Sequence[str]) -> dict[str, list[Any]]:
    """A key that is swept twice takes the values of both."""
    merged: dict[str, list[Any]] = {}
    for key, values in map(_read_sweep, sweeps):
        merged[key] = merged.get(key, []) + values
    return merged


def _read_sweep(sweep: str) -> tuple[str, list[Any]]:
    key, equals, values = (part.strip() for part in sweep.partition("="))
    if not (key and equals):
        raise InputError(f"a sweep must be KEY=VALUE,VALUE,..., not {sweep!r}")
    try:
        return key, tomllib.loads(f"values = [{values}]")["values"]
    except tomllib.TOMLDecodeError:
        return key, [parse_overrides([f"{key}={value}"])[key] for value in values.split(",")]


def _as_text(contest: Contest, result: Comparison) -> list[RenderableType]:
    rival = "a fresh adversary" if contest.against == FRESH else contest.against
    level = "" if "game.level" in contest.sweep else f" at {contest.game.level}"
    text: list[RenderableType] = [f"Against {rival}, on {contest.episodes:,} episodes of {contest.game.name}{level}"]
    for setting in contest.settings():
        talkers = any(row.valid_calls is not None for row in result.rows)
        table = Table("", "Player", "Score", "Behind the first", *["Valid calls"] * talkers, box=None)
        table.columns[1].overflow = "fold"
        for row in (row for row in result.rows if row.setting == setting):
            score = f"{row.score}, {LABEL}" if row.best_of_pool else str(row.score)
            valid = [] if row.valid_calls is None else [f"{row.valid_calls:.1%}"]
            table.add_row(str(row.rank), row.player, score, str(row.behind) if row.rank > 1 else "", *valid)
        groups = [group for group in result.groups if group.setting == setting]
        text += [f"\n{_label(setting)}"] if setting else []
        text += [table, *(f"Interquartile mean of {', '.join(each.players)}: {each.iqm}" for each in groups)]
    return text


def _label(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in setting.items())


def _write_rows(file: Path, result: Comparison) -> None:
    iqms = {(player, _label(group.setting)): group.iqm for group in result.groups for player in group.players}
    lines = []
    for row in result.rows:
        line = {key: _cell(value) for key, value in {"rank": row.rank, "player": row.player, **row.setting}.items()}
        iqm = iqms.get((row.player, _label(row.setting)))
        for name, interval in (("score", row.score), ("behind", row.behind), ("iqm", iqm)):
            ends = (interval.mean, interval.low, interval.high) if interval else ("", "", "")
            line |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
        if any(each.valid_calls is not None for each in result.rows):
            line |= {"valid_calls": row.valid_calls, "best_of_pool": row.best_of_pool}
        lines.append(line)
    write_csv(file, list(lines[0]), (line.values() for line in lines))


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list) else value
