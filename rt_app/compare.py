"""`rt compare`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from rich.console import RenderableType
from rich.table import Table

import rt_league
from rt_app.output import ATTACK, Result, stages
from rt_app.places import require_writable
from rt_app.setting import Setting, choose, read_sweeps
from rt_core import InputError
from rt_core.errors import explain
from rt_core.players import slow
from rt_league import Config, Contest, ExploitConfig
from rt_league.evaluation.comparison import Comparison, Row
from rt_league.evaluation.contest import FRESH
from rt_league.evaluation.leaderboard import read_board
from rt_league.rollout.actor_count import count_actors
from rt_league.runs.sources import is_language_model
from rt_league.runs.spreadsheet import write_csv
from rt_league.runs.state import ATTACK_VERSION


@dataclass(frozen=True)
class Terms:
    """The flags. What is not given comes from the leaderboard, if there is one."""

    against: Sequence[str]
    game: str | None
    level: str | None
    episodes: int | None
    seed: int | None
    sweeps: Sequence[str]
    overrides: Sequence[str]


def compare(players: Sequence[str], terms: Terms, board: str | None, export: Path | None) -> Result:
    kept = None if board is None else read_board(board)
    if export:
        require_writable(export, ".csv")
    contest, setting = _settle(players, terms, kept.contest if kept else None)
    with stages() as report:
        actors = count_actors(setting.config)
        result = rt_league.compare(players, contest, setting.options, board=board, actors=actors, on_progress=report)
    if export:
        _write_rows(export, result)
    return Result(result.model_dump(), _as_text(result))


def _settle(players: Sequence[str], terms: Terms, kept: Contest | None) -> tuple[Contest, Setting]:
    against = list(terms.against) or (kept or Contest()).adversaries()
    attack = [f"exploit.{key}" for key in ExploitConfig.model_fields if key not in ("episodes", "response_updates")]
    keys = ("game.", "llm.", *((*attack, "rollout.actors") if FRESH in against else ()))
    base = Config(game=kept.game, exploit=kept.exploit) if kept else None
    sweep = read_sweeps(terms.sweeps)
    setting = choose([*players, *against], terms.game, terms.level, terms.overrides, keys, base, swept=sweep)
    config, episodes = setting.config, terms.episodes
    if not (episodes or kept):
        is_slow = any(map(is_language_model, [*players, *against]))
        episodes = slow.EPISODES if is_slow else config.exploit.worlds if FRESH in against else None
    given = {"episodes": episodes, "seed": terms.seed, "sweep": sweep or None}
    values: dict[str, Any] = dict(kept or {}) | {key: value for key, value in given.items() if value is not None}
    values |= {"game": config.game, "exploit": config.exploit, "against": against}
    try:
        return Contest(**values), setting
    except ValidationError as error:
        raise InputError(explain(error, Contest.model_fields)) from None


def _as_text(result: Comparison) -> list[RenderableType]:
    contest, text = result.contest, list[RenderableType]()
    game = str(contest.game)
    if "game.level" in contest.sweep:
        game = game.replace(f" at {contest.game.level}", "", 1)
    for against in contest.adversaries():
        unit = "worlds" if against == FRESH else "episodes"
        rival = _adversary(result, against, ATTACK)
        text.append("\n" * bool(text) + f"Against {rival}, on {contest.episodes:,} {unit} of {game}")
        if against == FRESH and contest.exploit.surrogates:
            text.append(
                f"Every player meets the plans that were found against {', '.join(contest.exploit.surrogates)}."
            )
        for setting in contest.settings():
            rows = [row for row in result.rows if (row.setting, row.against) == (setting, against)]
            groups = [group for group in result.groups if (group.setting, group.against) == (setting, against)]
            text += [f"\n{_label(setting)}"] if setting else []
            text += [_table(rows), *(f"Interquartile mean of {', '.join(each.players)}: {each.iqm}" for each in groups)]
    return text


def _adversary(result: Comparison, against: str, todays_attack: str) -> str:
    if against != FRESH:
        return against
    return todays_attack if result.attack_version == ATTACK_VERSION else "an earlier, weaker attack"


def _table(rows: Sequence[Row]) -> Table:
    has_models = any(row.valid_calls is not None for row in rows)
    attacked = any(row.converged is not None for row in rows)
    more = ["Valid calls"] * has_models + ["Converged"] * attacked
    table = Table("", "Player", "Score", "Behind the first", *more, box=None)
    table.columns[1].overflow = "fold"
    for row in rows:
        cells = ["" if row.valid_calls is None else f"{row.valid_calls:.1%}"] * has_models
        cells += ["yes" if row.converged else "no"] * attacked
        table.add_row(str(row.rank), row.player, str(row.score), str(row.behind) if row.rank > 1 else "", *cells)
    return table


def _label(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in setting.items())


def _write_rows(file: Path, result: Comparison) -> None:
    iqms = {(name, _label(each.setting), each.against): each.iqm for each in result.groups for name in each.players}
    lines = []
    for row in result.rows:
        line = {key: _cell(value) for key, value in {"rank": row.rank, "player": row.player, **row.setting}.items()}
        iqm = iqms.get((row.player, _label(row.setting), row.against))
        for name, interval in (("score", row.score), ("behind", row.behind), ("iqm", iqm)):
            ends = (interval.mean, interval.low, interval.high) if interval else ("", "", "")
            line |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
        if any(each.valid_calls is not None for each in result.rows):
            line |= {"valid_calls": row.valid_calls, "best_of_pool": row.best_of_pool}
        game = result.contest.game_at(row.setting)
        lines.append(
            line | {"against": _adversary(result, row.against, FRESH), "game": str(game), "converged": row.converged}
        )
    write_csv(file, list(lines[0]), (line.values() for line in lines))


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list) else value
