"""The adversaries that an attack starts from: scripts, a learned best response, and any that the user names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from rt_core import Mixture, Player, Purpose, Side, load_player, world_seeds
from rt_core.arrays import Floats
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import UniformPlayer, scripts
from rt_core.players.slow import SlowPlayer
from rt_league.config.root import Config
from rt_league.evaluation.halving import halvings, successive_halving
from rt_league.evaluation.scoring import play_on
from rt_league.models.policy import NetworkPlayer
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import Executor
from rt_league.rollout.worker import BATCH
from rt_league.runs.sources import is_run, open_source
from rt_league.search.plans import FixedPlan, complete, open_plans

LEARNED, SAMPLED, UNIVERSAL = "learned", "learned, sampling", "one plan for all worlds"
EXPLOITER = {
    "rollout.episodes": 128,
    "learner.device": "cpu",
    "learner.precision": "float32",
    "learner.minibatch": 256,
    "learner.clip": 0.2,
    "learner.dense": 0.0,
    "learner.shuffle": False,
    "adversary.batches": 2,
    "adversary.width": 32,
    "adversary.layers": 2,
    "adversary.skip_idle": True,
    "adversary.epochs": 2,
    "adversary.learning_rate": 0.012,
    "adversary.entropy": 0.05,
    "adversary.final_entropy": 0.05,
    "adversary.discount": 1.0,
    "adversary.gae_lambda": 0.5,
}
"""The same whoever it attacks, and whatever the league's defaults become, so that scores can be compared."""
BEST_OF = 4
"""It is paid for the best of this many tries. Paid for its mean, it settles on one tactic, and the search with it."""
MOST_UNIVERSAL = 128
"""The most plans among which one is sought for all worlds."""


def named_adversaries(game: AnyGame, names: Sequence[str]) -> dict[str, Player]:
    """The game's scripts and these. A run stands for each member of its adversaries' champion."""
    known = scripts(game, Side.ADVERSARY)
    pool = dict(known)
    for name in names:
        members = [name]
        if name not in known and is_run(name):
            run, member = open_source(name)
            ids = [each.id for each in run.select(game.name, Side.ADVERSARY, member)]
            members = [each if each in known else f"{run.folder}:{each}" for each in ids]
        pool |= {each: load_player(each, game, Side.ADVERSARY) for each in members}
    return pool


def learned_adversaries(
    executor: Executor,
    game: AnyGame,
    investigator: Player,
    updates: int,
    seed: int,
    on_update: Callable[[int], None],
    best_of: int = BEST_OF,
) -> dict[str, Player]:
    """A best response by PPO, playing its likeliest moves and sampling them."""
    from rt_league.ppo.best_response import train_best_response  # RLlib takes seconds to import

    config = Config(seed=seed).changed(EXPLOITER)

    def report(update: int, stats: EpisodeStats) -> None:
        on_update(update)

    learned = train_best_response(
        executor, game, Side.ADVERSARY, investigator, config, updates, report, best_of=best_of
    )
    return {LEARNED: replace(learned, temperature=0), SAMPLED: learned}


def sampling(pool: Mapping[str, Player]) -> list[NetworkPlayer]:
    """The learned adversaries of a pool."""
    return [each for name, each in pool.items() if name.startswith(SAMPLED) and isinstance(each, NetworkPlayer)]


def proposer_for(game: AnyGame, learned: Sequence[Player]) -> Player:
    """Draws a search's new moves: mostly from the learned adversary, and now and then any legal one, even a stop."""
    known = list(scripts(game, Side.ADVERSARY).values())
    weights = [0.05, *[1 / len(known)] * len(known), *[4 / max(len(learned), 1)] * len(learned)]
    return Mixture([UniformPlayer(), *known, *learned], weights)


def is_slow(player: Player) -> bool:
    return any(isinstance(member, SlowPlayer) for member in Mixture([player], [1]).members)


def universal_adversary(
    executor: Executor, game: AnyGame, investigator: Player, fallback: Player, episodes: int, seed: int
) -> dict[str, Player]:
    """The best single plan, by successive halving on `episodes` in all, if every world offers the same few plans.

    Plans whose scores differ by less than one world's trials can show are then told apart on thousands of worlds.
    """
    sample = Episodes(game, world_seeds(Purpose.TABLE, 2 * BATCH, seed, "plans"))
    turn = sample.next_turn(orchestrating=True)
    if turn is None or turn.side is not Side.ADVERSARY or (turn.observation.legal != turn.observation.legal[0]).any():
        return {}
    plans = np.unique(complete(sample, open_plans(game, 2 * BATCH), UniformPlayer()), axis=0)
    if not 1 < len(plans) <= MOST_UNIVERSAL:
        return {}

    def play(adversary: Player, number: int, left: int) -> Floats:
        worlds = world_seeds(Purpose.TABLE, ceil(episodes / halvings(len(plans)) / left), seed, "universal", number)
        return play_on(executor, game, investigator, adversary, worlds).scores

    return {UNIVERSAL: next(iter(successive_halving((FixedPlan(game, plan, fallback) for plan in plans), play)))}
