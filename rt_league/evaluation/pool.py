"""The adversary for an investigator that is too slow to train one against: the best of a pool."""

from collections.abc import Callable, Sequence
from typing import Any

from rt_core import Game, Player, Purpose, Side, load_player, world_seeds
from rt_core.players.scripts import scripts
from rt_core.players.slow import SlowPlayer
from rt_league.config.league import ExploitConfig
from rt_league.rollout.worker import play_for_stats
from rt_league.runs.sources import is_run, open_source

LABEL = "best of pool"


def best_of_pool(
    game: Game[Any, Any, Any],
    investigator: SlowPlayer,
    config: ExploitConfig,
    seed: int,
    on_trial: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[str, Player]:
    """It is chosen on table seeds, so that the choice's luck stays out of the held-out score."""
    names = [*scripts(game, Side.ADVERSARY), *investigator.rivals, *(n for x in config.pool for n in _support(x, game))]
    pool = {name: load_player(name, game, Side.ADVERSARY) for name in names}
    seeds, scores = world_seeds(Purpose.TABLE, config.trials, seed, "pool"), {}
    for name, adversary in pool.items():
        scores[name] = play_for_stats(game, investigator, adversary, seeds).reward(Side.INVESTIGATOR)
        on_trial(len(scores), len(pool))
    best = min(scores, key=scores.__getitem__)
    return best, pool[best]


def _support(source: str, game: Game[Any, Any, Any]) -> Sequence[str]:
    """A run stands for each member of its adversaries' champion."""
    known = scripts(game, Side.ADVERSARY)
    if source in known or not is_run(source):
        return [source]
    run, name = open_source(source)
    ids = [member.id for member in run.select(game.name, Side.ADVERSARY, name)]
    return [each if each in known else f"{run.folder}:{each}" for each in ids]
