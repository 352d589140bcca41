"""Each player's own adversary: computed if the game can, chosen from a pool for a slow player, or else trained."""

from collections.abc import Iterator, Sequence
from typing import Any

from rt_core import Game, Player
from rt_core.players.slow import SlowPlayer
from rt_league.config.league import ExploitConfig
from rt_league.evaluation.pool import best_of_pool


def fresh_adversaries(
    players: Sequence[tuple[Game[Any, Any, Any], Player]], config: ExploitConfig, seed: int, actors: int = 0
) -> Iterator[tuple[str | None, Player]]:
    """One at a time, each with its name if it is the best of a pool."""
    # Ray takes seconds to import, and a comparison against a given adversary does without it.
    from rt_league.evaluation.exploitability import train_exploiter
    from rt_league.rollout.ray_executor import open_executor

    fast = [pair for pair in players if not isinstance(pair[1], SlowPlayer)]
    exact = [game.best_response(player) if config.exact else None for game, player in fast]
    with open_executor(0 if all(exact) else actors) as executor:
        for game, player in players:
            if isinstance(player, SlowPlayer):
                yield best_of_pool(game, player, config, seed)
            elif response := exact.pop(0):
                yield None, response.adversary
            else:
                yield None, train_exploiter(executor, game, player, config.updates, seed)
