"""What each stage of an adaptive curriculum still has to teach."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rt_core import Game, Mixture, Player, Side
from rt_core.arrays import Seeds
from rt_league.population.curriculum import Curriculum, gain
from rt_league.rollout.executor import Executor
from rt_league.rollout.worker import Match

Shares = Mapping[str, float]


def probe(
    curriculum: Curriculum,
    executor: Executor,
    member: Callable[[Game[Any, Any, Any], Side, str], Player],
    investigators: Sequence[Shares],
    adversaries: Shares,
    seeds: Seeds,
) -> dict[str, float]:
    """Play the first investigator beside the others at each stage, and adapt the curriculum to that."""

    def mixture(game: Game[Any, Any, Any], side: Side, shares: Shares) -> Player:
        """A script may suit only the settings that it was built for, so members are loaded for each stage's game."""
        players = [member(game, side, name) for name in shares]
        return Mixture(players, list(shares.values())) if len(players) > 1 else players[0]

    stages = curriculum.stages
    matches = [
        Match(game, mixture(game, Side.INVESTIGATOR, shares), mixture(game, Side.ADVERSARY, adversaries), seeds)
        for _, game in stages
        for shares in investigators
        if shares
    ]
    scores = np.reshape([batch.stats.scores for batch in executor.play(matches)], (len(stages), -1, len(seeds)))
    gains = {f"curriculum/gain/{stage.name}": gain(x[0], x[1:]) for stage, x in zip(stages, scores, strict=True)}
    curriculum.adapt(list(gains.values()))
    return gains
