"""Training one fresh network against a fixed opponent."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rt_core import Game, Player, Purpose, Side, world_seeds
from rt_league.config.root import Config
from rt_league.models.policy import NetworkPlayer
from rt_league.ppo import schedules as annealing
from rt_league.ppo.policy_trainer import Learner
from rt_league.rollout.episode_stats import Tally
from rt_league.rollout.executor import Arena
from rt_league.rollout.worker import Match


def train_alone(
    arena: Arena,
    game: Game[Any, Any, Any],
    side: Side,
    rival: Player,
    config: Config,
    updates: int,
    on_update: Callable[[int, Tally], None] = lambda update, tally: None,
    inquiry_budget: int | None = None,
) -> NetworkPlayer:
    """It anneals over the updates, and reports the play of each."""
    name = f"{side}-alone"
    learner = Learner(game, {name: side}, config)

    def schedule(update: int) -> list[tuple[None, Match]]:
        own, lesson = learner.player(name), annealing.lesson(config, side, update / updates)
        keys = [(config.seed, name, update, number) for number in range(config.of(side).batches)]
        worlds = [world_seeds(Purpose.TRAINING, config.rollout.episodes, *key) for key in keys]
        matches = [Match.of(game, side, own, rival, seeds, lesson) for seeds in worlds]
        return [(None, replace(match, inquiry_budget=inquiry_budget)) for match in matches]

    for update, played in arena.overlap(schedule, range(updates)):
        batches = [batch for _, batch in played]
        learner.update(name, batches, annealing.rates(config, side, update / updates), update)
        if (update + 1) % config.league.updates == 0 or update + 1 == updates:
            learner.refit_thresholds()
        on_update(update + 1, Tally.total([batch.tally for batch in batches]))
    return learner.player(name)
