"""Ranking players on shared seeds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from rt_core import Game, InputError, Player, Side, load_player
from rt_core.players.scripts import scripts
from rt_core.players.slow import SlowPlayer
from rt_core.seeds import stream
from rt_league.evaluation.contest import FRESH, Contest, Entry
from rt_league.evaluation.fresh import fresh_adversaries
from rt_league.evaluation.scoring import play_held_out
from rt_league.runs.run import Run
from rt_league.runs.sources import open_source
from rt_league.stats import Interval

EVERY_SNAPSHOT = ":*"


class Row(BaseModel, frozen=True):
    rank: int
    player: str
    setting: dict[str, Any]
    score: Interval
    behind: Interval
    """How far it trails the first of its setting, world by world."""
    metrics: dict[str, float] = {}
    valid_calls: float | None = None
    """This and the rest are for a language model."""
    best_of_pool: str | None = None
    options: dict[str, Any] = {}


class Group(BaseModel, frozen=True):
    """Players that were trained alike, from different seeds."""

    players: list[str]
    setting: dict[str, Any]
    iqm: Interval


class Comparison(BaseModel, frozen=True):
    rows: list[Row]
    groups: list[Group]


def compare(
    players: Sequence[str], contest: Contest | None = None, options: Mapping[str, Any] | None = None
) -> Comparison:
    """Rank players, named as the `rt` command names them. `options` are `llm.` keys for the language models."""
    contest = contest or Contest()
    return rank(contest, enter(contest, players, options or {}))


def enter(
    contest: Contest,
    players: Sequence[str],
    options: Mapping[str, Any],
    actors: int = 0,
    on_score: Callable[[int, int], None] = lambda done, total: None,
) -> list[Entry]:
    """Play each player at each setting. All are loaded first, so that a misspelt one fails at once."""
    games = [contest.game_at(setting).build() for setting in contest.settings()]
    names = list(dict.fromkeys(_tidy(name) for player in players for name in _expand(player)))
    loaded = [(game, load_player(name, game, options=options)) for name in names for game in games]
    scores: list[list[float]] = []
    notes: list[dict[str, Any]] = []

    def report(played: int) -> None:
        on_score(len(scores) * contest.episodes + played, len(loaded) * contest.episodes)

    rivals: Iterable[tuple[str | None, Player]] = (
        fresh_adversaries(loaded, contest.exploit, contest.seed, actors)
        if contest.against == FRESH
        else [(None, load_player(contest.against, game, Side.ADVERSARY)) for game, _ in loaded]
    )
    for (game, player), (pooled, rival) in zip(loaded, rivals, strict=True):
        stats = play_held_out(game, player, rival, contest.episodes, contest.seed, report)
        scores.append(stats.scores.tolist())
        notes.append({"metrics": (means := stats.means())})
        if isinstance(player, SlowPlayer):
            player.close()  # so that only one model is loaded at a time
            notes[-1] |= {"valid_calls": means.get("valid_calls"), "best_of_pool": pooled, "options": options}
    parts = (slice(start, start + len(games)) for start in range(0, len(scores), len(games)))
    return [
        Entry(player=name, scores=scores[own], notes=notes[own], **_lineage(name, games[0]))
        for name, own in zip(names, parts, strict=True)
    ]


def rank(contest: Contest, entries: Sequence[Entry]) -> Comparison:
    rows, groups = [], []
    for i, setting in enumerate(contest.settings()):
        scores = {entry.player: np.array(entry.scores[i]) for entry in entries}
        notes = {entry.player: entry.notes[i] if entry.notes else {} for entry in entries}
        means = {player: own.mean() for player, own in scores.items()}
        order = sorted(means, key=lambda player: -means[player])
        for player in order:
            score, behind = Interval.of(scores[player]), Interval.of(scores[order[0]] - scores[player], least=-1)
            place = 1 + sum(bool(mean > means[player]) for mean in means.values())
            rows.append(Row(rank=place, player=player, setting=setting, score=score, behind=behind, **notes[player]))
        alike = [(players, Interval.interquartile(np.array([means[p] for p in players]))) for players in _kin(entries)]
        alike.sort(key=lambda group: -group[1].mean)
        groups += [Group(players=players, setting=setting, iqm=iqm) for players, iqm in alike]
    return Comparison(rows=rows, groups=groups)


def _expand(player: str) -> list[str]:
    """`RUN:*` stands for every snapshot of the run's main investigator."""
    if not player.endswith(EVERY_SNAPSHOT):
        return [player]
    folder = player.removesuffix(EVERY_SNAPSHOT)
    standings, side = open_source(folder)[0].standings(), Side.INVESTIGATOR
    snapshots = [each for each in standings.members(side) + standings.retired[side] if each.role.leads]
    if not snapshots:
        raise InputError(f"{folder} has not finished a round, so it has no snapshots yet")
    return [f"{folder}:{member.id}" for member in sorted(snapshots, key=lambda member: member.round)]


def _tidy(player: str) -> str:
    """Shell completion leaves a slash after a folder, and it is the same player."""
    return player.rstrip("/") if Run.exists(Path(player)) and player.rstrip("/") else player


def _lineage(player: str, game: Game[Any, Any, Any]) -> dict[str, Any]:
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
