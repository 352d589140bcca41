"""Ranking players on shared seeds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from rt_core import InputError, Player, Side, load_player
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import scripts
from rt_core.players.slow import SlowPlayer
from rt_core.players.task_set import held_out_worlds
from rt_core.seeds import stream
from rt_league.config.run_kind import Kind
from rt_league.evaluation.attack import Attacker, OnProgress
from rt_league.evaluation.contest import FRESH, Contest, Entry
from rt_league.evaluation.exploitability import lazy_executor, terms_for
from rt_league.evaluation.leaderboard import add_entries, path_of, read_board, require_terms
from rt_league.evaluation.scoring import play_held_out
from rt_league.runs.run import Run
from rt_league.runs.sources import is_run, open_source
from rt_league.runs.state import ATTACK_VERSION
from rt_league.stats import Interval

EVERY_SNAPSHOT, EVERY_ROUND = ":*", "@*"


class Row(BaseModel, frozen=True):
    rank: int
    player: str
    setting: dict[str, Any]
    against: str
    score: Interval
    behind: Interval
    """How far it trails the first of its setting and adversary, world by world."""
    metrics: dict[str, float] = {}
    converged: bool | None = None
    """This and `last_gain` are for the attack, as in `Exploitation`."""
    last_gain: float | None = None
    valid_calls: float | None = None
    """This and the rest are for a language model."""
    best_of_pool: str | None = None
    options: dict[str, Any] = {}


class Group(BaseModel, frozen=True):
    """Players that were trained alike, from different seeds."""

    players: list[str]
    setting: dict[str, Any]
    against: str
    iqm: Interval


class Comparison(BaseModel, frozen=True):
    contest: Contest
    """As it was played."""
    attack_version: int = ATTACK_VERSION
    """What `fresh` stood for. A leaderboard may have been played under an earlier, weaker attack."""
    rows: list[Row]
    groups: list[Group]


def compare(
    players: Sequence[str],
    contest: Contest | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    board: str | None = None,
    actors: int = 0,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Comparison:
    """Rank players, named as the `rt` command names them. `options` are `llm.` keys for the language models.

    With a `board`, they are added to that leaderboard, and all of it is ranked. It supplies the default contest.
    """
    kept = None if board is None else read_board(board)
    if not (players or kept):
        raise InputError("name a player to compare" + (f": there is no {path_of(board)}" if board else ""))
    contest = contest or (kept.contest if kept else Contest())
    if kept and not players and contest == kept.contest:
        return _rank(contest, kept.entries).model_copy(update={"attack_version": kept.attack})

    # All are loaded first, so that a misspelt one fails at once.
    names = list(dict.fromkeys(_tidy(name) for player in players for name in _expand(player)))
    games = [contest.game_at(setting).build() for setting in contest.settings()]
    loaded = [{name: load_player(name, game, options=options) for name in names} for game in games]
    rivals = [
        {name: load_player(name, game, Side.ADVERSARY) for name in contest.adversaries() if name != FRESH}
        for game in games
    ]
    contest = _as_playable(contest, games[0], loaded[0], rivals[0])
    if board and kept:
        require_terms(board, kept, contest)
    entries = _play(contest, games, loaded, rivals, dict(options or {}), actors, on_progress)
    return _rank(contest, add_entries(board, contest, entries) if board else entries)


def _as_playable(
    contest: Contest, game: AnyGame, players: Mapping[str, Player], rivals: Mapping[str, Player]
) -> Contest:
    """With no more episodes than a set of tasks has, and with an attack that every player can meet."""
    episodes = min([contest.episodes, *(len(held_out_worlds(each, contest.episodes, 0)) for each in rivals.values())])
    attack = contest.exploit
    if FRESH in contest.adversaries():
        champions = [name for name in players if is_run(name) and open_source(name)[0].kind is Kind.LEAGUE]
        attack = terms_for(game, attack, list(players.values()), champions).model_copy(
            update={"episodes": attack.episodes}
        )
    return contest.model_copy(update={"episodes": episodes, "exploit": attack})


def _play(
    contest: Contest,
    games: Sequence[AnyGame],
    players: Sequence[Mapping[str, Player]],
    rivals: Sequence[Mapping[str, Player]],
    options: dict[str, Any],
    actors: int,
    on_progress: OnProgress,
) -> list[Entry]:
    """`players` and `rivals` have the loaded ones for each of `games`."""
    scores: dict[str, list[list[float]]] = defaultdict(list)
    notes: dict[str, list[dict[str, Any]]] = defaultdict(list)
    attack = contest.exploit.model_copy(update={"episodes": contest.episodes})
    total, done = len(players[0]) * len(contest.tables()) * contest.episodes, 0

    def report(played: int) -> None:
        on_progress("Comparing", done + played, total)

    with lazy_executor(actors) as executor:
        for game, own, adversaries in zip(games, players, rivals, strict=True):
            attacker = cache(partial(Attacker, game, attack, contest.seed, executor, on_progress))
            for name, player in own.items():
                for against in contest.adversaries():
                    note: dict[str, Any] = {}
                    if against == FRESH:
                        attacked = attacker().attack(player)
                        stats, by_world, pooled = attacked.stats, attacked.scores, attacked.best_of_pool
                        note = {"converged": attacked.converged, "last_gain": attacked.gain}
                    else:
                        stats = play_held_out(
                            game, player, adversaries[against], contest.episodes, contest.seed, report
                        )
                        by_world, pooled = stats.scores, None
                    note["metrics"] = stats.means()
                    if isinstance(player, SlowPlayer):
                        valid_calls = note["metrics"].get("valid_calls")
                        note |= {"valid_calls": valid_calls, "best_of_pool": pooled, "options": options}
                    scores[name].append(by_world.tolist())
                    notes[name].append(note)
                    done += contest.episodes
                if isinstance(player, SlowPlayer):
                    player.close()  # so that only one model is loaded at a time
    return [Entry(player=name, scores=scores[name], notes=notes[name], **_lineage(name, games[0])) for name in scores]


def _rank(contest: Contest, entries: Sequence[Entry]) -> Comparison:
    rows, groups = [], []
    for i, (setting, against) in enumerate(contest.tables()):
        table: dict[str, Any] = {"setting": setting, "against": against}
        scores = {entry.player: np.array(entry.scores[i]) for entry in entries}
        notes = {entry.player: entry.notes[i] if entry.notes else {} for entry in entries}
        means = {player: own.mean() for player, own in scores.items()}
        order = sorted(means, key=lambda player: -means[player])
        for player in order:
            score, behind = Interval.of(scores[player]), Interval.of(scores[order[0]] - scores[player], least=-1)
            place = 1 + sum(bool(mean > means[player]) for mean in means.values())
            rows.append(Row(rank=place, player=player, score=score, behind=behind, **table, **notes[player]))
        alike = [(players, Interval.interquartile(np.array([means[p] for p in players]))) for players in _kin(entries)]
        alike.sort(key=lambda group: -group[1].mean)
        groups += [Group(players=players, iqm=iqm, **table) for players, iqm in alike]
    return Comparison(contest=contest, rows=rows, groups=groups)


def _expand(player: str) -> list[str]:
    """`RUN:*` stands for every snapshot of the run's main investigator, and `RUN@*` for every round's champion."""
    if not player.endswith((EVERY_SNAPSHOT, EVERY_ROUND)):
        return [player]
    folder = player[:-2]
    standings, side = open_source(folder)[0].standings(), Side.INVESTIGATOR
    snapshots = [each for each in standings.members(side) + standings.retired[side] if each.role.leads]
    if not snapshots:
        raise InputError(f"{folder} has not finished a round, so it has no snapshots yet")
    if player.endswith(EVERY_ROUND):
        return [f"{folder}@{number}" for number in range(1, standings.round + 1)]
    return [f"{folder}:{member.id}" for member in sorted(snapshots, key=lambda member: member.round)]


def _tidy(player: str) -> str:
    """Shell completion leaves a slash after a folder, and it is the same player."""
    return player.rstrip("/") if Run.exists(Path(player)) and player.rstrip("/") else player


def _lineage(player: str, game: AnyGame) -> dict[str, Any]:
    if player not in scripts(game, Side.INVESTIGATOR):
        with suppress(InputError):  # another kind of player
            run, member = open_source(player)
            files = {f"game.{key}": stream(path.read_bytes().hex()) for key, path in run.config.game.files().items()}
            keys, free = run.config.flat(run.kind.keys) | files, ("seed", *run.kind.resumable)
            config = {key: value for key, value in keys.items() if not key.startswith(free)}
            recipe = stream(repr(sorted(config.items())), member or run.standings().round)
            return {"recipe": f"{recipe:x}", "training_seed": run.config.seed}
    return {}


def _kin(entries: Sequence[Entry]) -> list[list[str]]:
    """Two runs of one seed are the same run, so they count once."""
    by_recipe: dict[str, dict[int | None, str]] = defaultdict(dict)
    for entry in entries:
        if entry.recipe:
            by_recipe[entry.recipe].setdefault(entry.training_seed, entry.player)
    return [list(players.values()) for players in by_recipe.values() if len(players) > 1]
