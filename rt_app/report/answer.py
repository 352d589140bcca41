"""How strong the run's investigator is, beside its earlier stages and the baselines, on shared held-out worlds."""

from collections.abc import Callable
from typing import NamedTuple

from rt_app.report.cast import FRESH, Cast
from rt_core.players.slow import SlowPlayer
from rt_league.evaluation.fresh import fresh_adversaries
from rt_league.evaluation.scoring import play_held_out
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.runs.run import Run
from rt_league.stats import Interval


class Score(NamedTuple):
    score: Interval
    lead: Interval | None = None
    """The subject's over this player, world by world."""


class Answer(NamedTuple):
    players: list[str]
    """The subject first."""
    scores: dict[str, dict[str, Score]]
    """By adversary, and then by player."""
    stats: dict[str, EpisodeStats]
    """Against the adversary of the replays."""


def measure(run: Run, cast: Cast, fresh: bool, episodes: int, seed: int, on_match: Callable[[str], None]) -> Answer:
    """Without `fresh`, the only figure against a fresh adversary is the one that training ended with."""
    players = dict(reversed(cast.stages.items())) | cast.baselines
    stats: dict[str, dict[str, EpisodeStats]] = {rival: {} for rival in [*cast.adversaries, *[FRESH] * fresh]}
    for name, player in players.items():
        own = fresh_adversaries([(run.game, player)], run.config.exploit, seed)
        for rival, played in stats.items():
            adversary = next(own)[1] if rival == FRESH else cast.adversaries[rival]
            played[name] = play_held_out(run.game, player, adversary, episodes, seed)
            on_match(f"{name} against {rival}")
        if isinstance(player, SlowPlayer):
            player.close()  # so that only one model is loaded at a time
    scores = {rival: _paired(played, cast.subject) for rival, played in stats.items()}
    if not fresh and (attack := run.attack()):
        scores[FRESH] = {cast.subject: Score(attack.score)}
    return Answer(list(players), scores, stats[cast.rival])


def _paired(played: dict[str, EpisodeStats], subject: str) -> dict[str, Score]:
    own = played[subject].scores
    return {
        name: Score(Interval.of(stats.scores), None if name == subject else Interval.of(own - stats.scores, least=-1))
        for name, stats in played.items()
    }
