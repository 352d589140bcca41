"""Training one fresh network against a fixed opponent."""

from collections.abc import Callable
from dataclasses import replace

from rt_core import Player, Purpose, Side, world_seeds
from rt_core.contract.game import AnyGame
from rt_league.config.root import Config
from rt_league.models.policy import NetworkPlayer
from rt_league.ppo import schedules
from rt_league.ppo.policy_trainer import PolicyTrainer
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import Executor
from rt_league.rollout.worker import Match


def train_best_response(
    executor: Executor,
    game: AnyGame,
    side: Side,
    rival: Player,
    config: Config,
    updates: int,
    on_update: Callable[[int, EpisodeStats], None] = lambda update, stats: None,
    inquiry_budget: int | None = None,
    best_of: int = 1,
) -> NetworkPlayer:
    """It anneals over the updates, and reports the play of each."""
    name = f"{side}-alone"
    trainer = PolicyTrainer(game, {name: side}, config)

    def schedule(update: int) -> list[tuple[None, Match]]:
        policy = trainer.player(name)
        advantage_config = replace(schedules.advantage_config(config, side, update / updates), best_of=best_of)
        keys = [(config.seed, name, update, number) for number in range(config.of(side).batches)]
        worlds = [world_seeds(Purpose.TRAINING, config.rollout.episodes, *key) for key in keys]
        matches = [Match.of(game, side, policy, rival, seeds, advantage_config) for seeds in worlds]
        return [(None, replace(match, inquiry_budget=inquiry_budget)) for match in matches]

    for update, played in executor.overlap(schedule, range(updates)):
        batches = [batch for _, batch in played]
        trainer.update(name, batches, schedules.rates(config, side, update / updates), update)
        if (update + 1) % config.league.updates == 0 or update + 1 == updates:
            trainer.refit_thresholds()
        on_update(update + 1, EpisodeStats.total([batch.stats for batch in batches]))
    return trainer.player(name)
