"""Scoring players on held-out seeds."""

from collections.abc import Callable

import numpy as np
from pydantic import BaseModel

from rt_core import Form, InputError, Mixture, Player
from rt_core.arrays import Seeds
from rt_core.contract.game import AnyGame
from rt_core.players.slow import SlowPlayer
from rt_core.players.task_set import held_out_worlds
from rt_league.models.policy import NetworkPlayer
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import Executor
from rt_league.rollout.worker import BATCH, Match, play_for_stats
from rt_league.stats import Interval

EPISODES = 2000


class Evaluation(BaseModel, frozen=True):
    score: Interval
    metrics: dict[str, float]
    episodes: int
    steps: int
    """Played by both sides, over all episodes."""


def evaluate(
    game: AnyGame,
    investigator: Player,
    adversary: Player,
    episodes: int = EPISODES,
    seed: int = 0,
    *,
    on_progress: Callable[[int], None] = lambda played: None,
) -> Evaluation:
    """Players that are given the same `seed` meet the same worlds."""
    stats = play_held_out(game, investigator, adversary, episodes, seed, on_progress)
    metrics = stats.means() | thresholds_of(investigator)
    return Evaluation(score=Interval.of(stats.scores), metrics=metrics, episodes=len(stats.scores), steps=stats.steps)


def play_held_out(
    game: AnyGame,
    investigator: Player,
    adversary: Player,
    episodes: int,
    seed: int,
    on_progress: Callable[[int], None] = lambda played: None,
) -> EpisodeStats:
    if episodes < 1:
        raise InputError(f"episodes = {episodes}: there must be at least 1")
    return play_for_stats(game, investigator, adversary, held_out_worlds(adversary, episodes, seed), on_progress)


def play_on(
    executor: Executor,
    game: AnyGame,
    investigator: Player,
    adversary: Player,
    worlds: Seeds,
    on_progress: Callable[[int], None] = lambda played: None,
) -> EpisodeStats:
    """One episode on each world, spread over the executor's workers. A language model plays in this process."""
    if isinstance(investigator, SlowPlayer):
        return play_for_stats(game, investigator, adversary, worlds, on_progress)
    matches = (Match(game, investigator, adversary, worlds[i : i + BATCH]) for i in range(0, len(worlds), BATCH))
    return EpisodeStats.total([batch.stats for batch in executor.map(matches)])


def thresholds_of(player: Player) -> dict[str, float]:
    """A network's fitted thresholds, or the mean over a mixture of networks. The first field's has no suffix."""
    mixture = Mixture([player], [1])
    networks = [member for member in mixture.members if isinstance(member, NetworkPlayer)]
    if len(networks) < len(mixture.members):
        return {}
    means = np.average([network.thresholds for network in networks], axis=0, weights=mixture.weights)
    cut = [(f.name, mean) for f, mean in zip(networks[0].layout.fields, means, strict=True) if f.form is not Form.ONE]
    return {f"threshold/{name}" if i else "threshold": float(mean) for i, (name, mean) in enumerate(cut)}
