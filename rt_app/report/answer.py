"""How strong the run's investigator is, beside its earlier stages and the baselines, on shared held-out worlds."""

from typing import NamedTuple

from rt_app.report.cast import FRESH, Cast
from rt_core.arrays import Floats
from rt_core.players import slow
from rt_core.players.slow import SlowPlayer
from rt_league import Run
from rt_league.config.run_kind import Kind
from rt_league.evaluation.attack import Attacker, OnProgress
from rt_league.evaluation.exploitability import lazy_executor, terms_for
from rt_league.evaluation.scoring import EPISODES, play_held_out
from rt_league.rollout.episode_stats import EpisodeStats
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
    worlds: int
    attacked_worlds: int
    unconverged: list[str]
    """The players against whom the search had not converged."""


def measure(run: Run, cast: Cast, fresh: bool, episodes: int | None, seed: int, report: OnProgress) -> Answer:
    """Without `fresh`, the only figure under attack is the one that training ended with."""
    players = dict(reversed(cast.stages.items())) | cast.baselines
    usual = EPISODES if run.kind is Kind.LEAGUE else slow.EPISODES
    attack = run.config.exploit.model_copy(update={"episodes": episodes or run.config.exploit.episodes})
    attack = terms_for(attack, list(players.values()))
    scores: dict[str, dict[str, Floats]] = {rival: {} for rival in [*cast.adversaries, *[FRESH] * fresh]}
    stats, unconverged = {}, []
    with lazy_executor(run.config.rollout.actors * (run.kind is Kind.LEAGUE)) as executor:
        attacker = Attacker(run.game, attack, seed, executor, report) if fresh else None
        for done, (name, player) in enumerate(players.items(), 1):
            for rival, adversary in cast.adversaries.items():
                stats[name] = play_held_out(run.game, player, adversary, episodes or usual, seed)
                scores[rival][name] = stats[name].scores
            if attacker:
                attacked = attacker.attack(player)
                scores[FRESH][name] = attacked.scores
                unconverged += [name] * (not attacked.converged)
            if isinstance(player, SlowPlayer):
                player.close()  # so that only one model is loaded at a time
            report("Measuring", done, len(players))
    paired = {rival: _paired(played, cast.subject) for rival, played in scores.items()}
    attacked_worlds = attack.worlds
    if not fresh and (saved := run.attack()):
        paired[FRESH] = {cast.subject: Score(saved.score)}
        attacked_worlds = saved.episodes
        unconverged += [cast.subject] * (not saved.converged)
    return Answer(list(players), paired, stats, episodes or usual, attacked_worlds, unconverged)


def _paired(played: dict[str, Floats], subject: str) -> dict[str, Score]:
    own = played[subject]
    return {
        name: Score(Interval.of(scores), None if name == subject else Interval.of(own - scores, least=-1))
        for name, scores in played.items()
    }
