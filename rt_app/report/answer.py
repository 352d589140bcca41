"""How strong the run's investigator is, beside its earlier stages and the baselines, on shared held-out worlds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rt_app.report.attacks import Attacks
from rt_app.report.cast import EXPERT, FRESH, RANDOM, Cast
from rt_core.arrays import Floats
from rt_core.players import slow
from rt_core.players.slow import SlowPlayer
from rt_league import Run
from rt_league.config.league import WORLDS, ExploitConfig
from rt_league.config.run_kind import Kind
from rt_league.evaluation.attack import Attacker, OnProgress
from rt_league.evaluation.exploitability import lazy_executor, terms_for
from rt_league.evaluation.scoring import EPISODES, play_held_out
from rt_league.rollout.actor_count import count_actors
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.stats import Interval


@dataclass(frozen=True)
class Terms:
    exploit: bool
    """Whether the run's investigator and the expert are attacked."""
    fresh: bool
    """Whether every investigator is, and anew."""
    episodes: int | None
    replays: int
    seed: int
    overrides: Sequence[str]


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


def measure(run: Run, cast: Cast, terms: Terms, report: OnProgress) -> Answer:
    players = dict(reversed(cast.stages.items())) | cast.baselines
    episodes = terms.episodes or (EPISODES if run.kind is Kind.LEAGUE else slow.EPISODES)
    targets = [name for name in players if terms.exploit and (terms.fresh or name in (cast.subject, EXPERT))]
    config = terms_for(run.game, _attack_config(run, terms), list(players.values()))
    scores: dict[str, dict[str, Floats]] = {rival: {} for rival in [*[FRESH] * terms.exploit, *cast.adversaries]}
    stats, unconverged = {}, []
    actors = min(count_actors(run.config), os.cpu_count() or 1)  # the run may have had a cluster
    with lazy_executor(actors * (run.kind is Kind.LEAGUE)) as executor:
        attacker = Attacker(run.game, config, terms.seed, executor, report) if targets else None
        attacks = attacker and Attacks(run, attacker, config, terms.seed, terms.fresh)
        for done, (name, player) in enumerate(players.items(), 1):
            for rival, adversary in cast.adversaries.items():
                stats[name] = play_held_out(run.game, player, adversary, episodes, terms.seed)
                scores[rival][name] = stats[name].scores
            if attacks and name in targets:
                attacked = attacks.on(name, player, scores[RANDOM][name])
                scores[FRESH][name] = np.array(attacked.scores)
                unconverged += [name] * (not attacked.converged)
            if isinstance(player, SlowPlayer):
                player.close()  # so that only one model is loaded at a time
            report("Measuring", done, len(players))
    paired = {rival: _paired(played, cast.subject) for rival, played in scores.items()}
    return Answer(list(players), paired, stats, episodes, config.worlds, unconverged)


def _attack_config(run: Run, terms: Terms) -> ExploitConfig:
    """The run's own, on no more than the usual number of worlds unless more are asked for."""
    own = run.config.exploit
    usual = own.episodes if terms.fresh or own.worlds <= WORLDS else WORLDS
    return own.model_copy(update={"episodes": terms.episodes or usual})


def _paired(played: dict[str, Floats], subject: str) -> dict[str, Score]:
    own = played[subject]
    return {
        name: Score(Interval.of(scores), None if name == subject else Interval.of(own - scores, least=-1))
        for name, scores in played.items()
    }
