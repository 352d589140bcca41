"""The sites and links of a user's own network at which an adversary hides best."""

from collections import defaultdict
from typing import Any

import numpy as np
from pydantic import BaseModel

from rt_core import Game, Player, Purpose, Side, load_player, play, world_seeds
from rt_core.contract.episodes import Episodes
from rt_league.evaluation.scoring import EPISODES
from rt_league.rollout.worker import BATCH
from rt_league.stats import Interval


class BlindSpot(BaseModel, frozen=True):
    place: tuple[str, ...]
    """A site, or the two ends of a link."""
    used: float
    """The share of episodes with a concealment there."""
    cost: Interval
    """The score that is lost there, over all episodes. The costs of all places add up to all that is lost."""

    def __str__(self) -> str:
        return " → ".join(self.place)


def blind_spots(
    game: Game[Any, Any, Any], investigator: Player, adversary: Player, episodes: int = EPISODES, seed: int = 0
) -> list[BlindSpot]:
    """The costliest first. Each world is played with and without concealments, which share the difference equally."""
    seeds, idle = world_seeds(Purpose.EVALUATION, episodes, seed), load_player("blind", game)
    losses: dict[tuple[str, ...], dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for start in range(0, episodes, BATCH):
        concealed = Episodes(game, batch := seeds[start : start + BATCH])
        score = concealed.play({Side.INVESTIGATOR: investigator, Side.ADVERSARY: adversary}).score
        for row, lost in enumerate(play(game, investigator, idle, batch).score - score):
            for place in (places := game.hiding_places(concealed.state, row)):
                losses[place][start + row] += lost / len(places)
    spots = [
        BlindSpot(
            place=place,
            used=len(own) / episodes,
            cost=Interval.of(np.r_[list(own.values()), np.zeros(episodes - len(own))], least=-1),
        )
        for place, own in losses.items()
    ]
    return sorted(spots, key=lambda spot: (-spot.cost.mean, spot.place))
