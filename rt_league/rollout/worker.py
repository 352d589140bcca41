"""One batch of play, as a pure function: a game, players and seeds in, scores and minibatches out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rt_core import Player, Side, play
from rt_core.arrays import Floats, Seeds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import EpsilonMixing
from rt_core.players.slow import SlowPlayer
from rt_league.models.policy import NetworkPlayer
from rt_league.rollout.collector import TRIES, AdvantageConfig, Collector
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.sample_batch import Array, Minibatch

BATCH = 500
"""The most episodes that are scored at once. Larger batches fall out of the processor's cache."""


@dataclass(frozen=True)
class Match:
    game: AnyGame
    investigator: Player
    adversary: Player
    seeds: Seeds
    advantage_config: AdvantageConfig | None = None
    epsilon_mix: Sequence[tuple[Player, float]] = ()
    """Who else may make each of the adversary's moves, and with what chance."""
    inquiry_budget: int | None = None

    @classmethod
    def of(cls, game: AnyGame, side: Side, player: Player, rival: Player, *rest: Any) -> "Match":
        """The match in which `player` plays `side`."""
        return cls(game, player, rival, *rest) if side is Side.INVESTIGATOR else cls(game, rival, player, *rest)

    def mixed_adversary(self) -> Player:
        return EpsilonMixing(self.adversary, self.epsilon_mix) if self.epsilon_mix else self.adversary

    def run(self) -> "Batch":
        return play_match(self)


@dataclass(frozen=True)
class Batch:
    stats: EpisodeStats
    minibatches: Sequence[Minibatch[Array]] = ()
    threshold_scores: Floats | None = None


def play_match(match: Match, worlds: Seeds | None = None) -> Batch:
    """An investigator can learn on other `worlds`, which may repeat. The match's seeds then give both sides' luck."""
    game, config, seeds = match.game, match.advantage_config, match.seeds
    if isinstance(match.investigator, SlowPlayer):
        return Batch(play_for_stats(game, match.investigator, match.adversary, seeds))
    players = {Side.INVESTIGATOR: match.investigator, Side.ADVERSARY: match.mixed_adversary()}
    if config is None:
        return Batch(EpisodeStats.of(game, Episodes(game, seeds, None, match.inquiry_budget).play(players)))

    if config.side is Side.ADVERSARY:
        worlds, luck = np.repeat(seeds[: len(seeds) // TRIES], TRIES), {Side.ADVERSARY: seeds}
    else:
        worlds, luck = seeds if worlds is None else worlds, dict.fromkeys(Side, seeds)
    episodes = Episodes(game, worlds, luck, match.inquiry_budget, config.refuse_early_stops)
    policy = players[config.side]
    assert isinstance(policy, NetworkPlayer)
    collector = players[config.side] = Collector(policy, episodes, config, seeds)
    outcome = episodes.play(players)
    return Batch(EpisodeStats.of(game, outcome), collector.minibatches(outcome), collector.threshold_scores)


def play_for_stats(
    game: AnyGame,
    investigator: Player,
    adversary: Player,
    seeds: Seeds,
    on_progress: Callable[[int], None] = lambda played: None,
) -> EpisodeStats:
    parts: list[EpisodeStats] = []

    def report(ended: int) -> None:
        on_progress(BATCH * len(parts) + ended)

    for batch in np.split(seeds, range(BATCH, len(seeds), BATCH)):
        if isinstance(investigator, SlowPlayer):
            outcomes = investigator.investigate(game, adversary, batch, report)
        else:
            outcomes = [play(game, investigator, adversary, batch)]
            report(len(batch))
        parts.append(EpisodeStats.of_each(game, outcomes))
    return EpisodeStats.total(parts)
