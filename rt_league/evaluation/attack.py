"""The strongest attack that we know, written once. `docs/exploitability.md` explains it.

For each world it pools the plans of scripts and learned adversaries, improves them by search, and plays the best.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from rt_core import Player, Purpose, load_player, world_seeds
from rt_core.arrays import Floats, Ints, Seeds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.seeds import stream
from rt_league.config.league import CONVERGED, ExploitConfig
from rt_league.evaluation import pool as pools
from rt_league.evaluation.halving import halvings, successive_halving
from rt_league.evaluation.scoring import play_on
from rt_league.models.policy import NetworkPlayer
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import Executor
from rt_league.rollout.worker import BATCH
from rt_league.search.evolution import Contenders, Search
from rt_league.search.imitation import imitate
from rt_league.search.plans import OPEN, PlannedAdversary, opening_plans
from rt_league.search.tasks import ReplayTask, Searched, SearchTask
from rt_league.stats import Interval

A = TypeVar("A", Ints, Seeds)
OnProgress: TypeAlias = Callable[[str, int, int], None]
"""Is told a stage of the attack, how much of that is done, and how much there is."""

SEARCH, EXACT = "search", "exact"
LEAST_TO_CONVERGE = 32
"""The budget below which a small gain says only that few plans were tried."""
CHUNK = 50
"""The worlds of one task. It is fixed, so that the result does not depend on the number of actors."""
WAVE = 20 * CHUNK
"""The worlds whose searches are held in memory together."""
UNIVERSAL_BUDGETS = 4
"""How many times the search's trials go to finding one plan for all worlds. Near equilibrium, plans differ by 0.01."""
PRECISE = 0.0015
"""The standard error, from the investigator's dice, at which a single adversary has been replayed enough."""


@dataclass(frozen=True)
class Attacked:
    """How an investigator fared."""

    stats: EpisodeStats
    """Of the episodes against the attack that was played."""
    replays: Floats
    """Their scores [worlds, replays]."""
    attacks: Mapping[str, Interval]
    """Each attack's own score."""
    played: str
    gain: float | None
    """What the second half of the search took from the score, or None if that was not measured."""
    exact_score: float | None = None
    best_of_pool: str | None = None

    @property
    def scores(self) -> Floats:
        """By world."""
        sampled: Floats = self.replays.mean(axis=1)
        return sampled if self.exact_score is None else np.full_like(sampled, self.exact_score)

    @property
    def converged(self) -> bool:
        return self.exact_score is not None or (self.gain is not None and self.gain < CONVERGED)


class _Found(NamedTuple):
    """What the search made of a pool."""

    pool: dict[str, Player]
    scores: dict[str, Floats]
    best: str
    plans: Ints
    gain: float | None


class Attacker:
    """Attacks any number of investigators on the same held-out worlds of one game, and each in the same way."""

    def __init__(
        self,
        game: AnyGame,
        config: ExploitConfig,
        seed: int,
        executor: Callable[[], Executor],
        report: OnProgress,
        worlds: Seeds | None = None,
    ) -> None:
        """`executor` is called only if it is needed: an exact best response does without actors.

        To choose settings, give other `worlds`, so that the held-out ones stay unseen.
        """
        self._game = game
        self._config = config
        self._seed = seed
        self._executor = executor
        self._report = report
        self._worlds = world_seeds(Purpose.EVALUATION, config.worlds, seed) if worlds is None else worlds
        self._pool = pools.named_adversaries(game, config.pool)
        self._surrogates = {name: load_player(name, game) for name in config.surrogates}

    def attack(self, investigator: Player) -> Attacked:
        sees_all = self._game.adversary_sees_all
        if self._surrogates:
            return self._transfer(investigator) if sees_all else self._without_search(investigator)
        if self._config.exact and (response := self._game.best_response(investigator)):
            stats = self._replay(Executor(), investigator, response.adversary, range(self._config.replays))
            score = Interval(mean=response.score, low=response.score, high=response.score)
            return Attacked(stats, self._by_world(stats), {EXACT: score}, EXACT, None, response.score)
        if not sees_all:
            return self._without_search(investigator)
        return self._play_strongest(investigator, self._search(investigator))

    def _without_search(self, investigator: Player) -> Attacked:
        """The best of the pool and of learned best responses. A search would see the investigator's cards."""
        game, config, pool = self._game, self._config, dict(self._pool)

        def on_update(done: int) -> None:
            self._report("Training an adversary", done, config.updates)

        for name, target in (self._surrogates or {"": investigator}).items():
            found = pools.learned_adversaries(self._executor(), game, target, config.updates, self._seed, on_update, 1)
            pool |= {kind + f", against {name}" * bool(name): each for kind, each in found.items()}
        if self._surrogates:
            scores = self._rank(investigator, pool)
            best = next(iter(scores))
        else:
            worlds = world_seeds(Purpose.TABLE, len(self._worlds) * config.replays, self._seed, "pool")
            scores = self._try_each(investigator, pool, worlds)
            best = min(pool, key=lambda name: scores[name].mean())
        if self._surrogates or pools.is_slow(pool[best]):
            stats = play_on(Executor(), game, investigator, pool[best], self._worlds, self._scoring)
        else:
            stats = self._replay(self._executor(), investigator, pool[best], range(config.replays))
        replays = self._by_world(stats)
        attacks = {name: Interval.of(own) for name, own in (scores | {best: replays.mean(axis=1)}).items()}
        return Attacked(stats, replays, attacks, best, None)

    def _search(self, investigator: Player) -> _Found:
        game, config, executor = self._game, self._config, self._executor()

        def on_update(done: int) -> None:
            self._report("Training an adversary", done, config.updates)

        learned = pools.learned_adversaries(executor, game, investigator, config.updates, self._seed, on_update)
        episodes = UNIVERSAL_BUDGETS * len(self._worlds) * config.budget
        universal = pools.universal_adversary(
            executor, game, investigator, learned[pools.LEARNED], episodes, self._seed
        )
        pool = self._pool | learned | universal
        scores = self._try_each(investigator, pool, self._worlds)
        ranked = sorted(pool, key=lambda name: scores[name].mean())
        best = next(name for name in ranked if not pools.is_slow(pool[name]))
        (network,) = pools.sampling(learned)
        players = Contenders(investigator, pool[best], pools.proposer_for(game, [network]))
        waves = [
            self._search_wave(players, network, [pool[name] for name in ranked], start)
            for start in range(0, len(self._worlds), WAVE)
        ]
        plans, gains = (np.concatenate(parts) for parts in zip(*waves, strict=True))
        is_measured = config.budget >= LEAST_TO_CONVERGE and not np.isnan(gains).any()
        return _Found(pool, scores, best, plans, float(gains.mean()) if is_measured else None)

    def _search_wave(
        self, players: Contenders, network: NetworkPlayer, pool: Sequence[Player], start: int
    ) -> tuple[Ints, Floats]:
        """The plans for some worlds, and what the last doubling of the trials gained on each.

        Before each doubling, the learned adversary is taught the best plans so far, and so proposes their like on
        other worlds. So a doubling can gain more than the one before it, and the whole budget is always played.
        """
        game, budget = self._game, self._config.budget
        worlds = self._worlds[start : start + WAVE]
        chunks = _split(worlds, CHUNK)
        starts = [np.stack([opening_plans(game, chunk, each) for each in pool], axis=1) for chunk in chunks]
        if all((each == OPEN).all() for each in starts):  # the investigator moves first
            return np.concatenate(starts)[:, 0], np.full(len(worlds), np.nan)
        searched: list[Searched] = []
        for spent, until in pairwise((0, budget // 4, budget // 2, budget)):
            if searched:
                network = _taught(network, game, worlds, searched, until)
                players = players._replace(proposer=pools.proposer_for(game, [network]))
            so_far: Sequence[Ints | Searched] = searched or starts
            trials, seeds = until - spent, [stream(int(chunk[0]), SEARCH, until) for chunk in chunks]
            tasks = [
                SearchTask(game, *players, chunk, own, trials, seed, measures_gain=until == budget)
                for chunk, own, seed in zip(chunks, so_far, seeds, strict=True)
            ]
            searched = []
            for result in self._executor().map(tasks):
                searched.append(result)
                done = spent + trials * len(searched) / len(tasks)
                self._report("Searching", start + int(len(worlds) * done / budget), len(self._worlds))
        return np.concatenate([each.plans for each in searched]), np.concatenate([each.gain for each in searched])

    def _play_strongest(self, investigator: Player, found: _Found) -> Attacked:
        """The search, unless it cannot be told from the pool's best. Then its picks are noise, and may cost it."""
        config, adversary = self._config, found.pool[found.best]
        later = -(-config.budget // (2 * config.replays))
        proposer = pools.proposer_for(self._game, pools.sampling(found.pool))
        stats = self._replay(
            self._executor(), investigator, adversary, range(config.replays), found.plans, proposer, later
        )
        searched = self._by_world(stats)
        attacks = {name: Interval.of(scores) for name, scores in found.scores.items()}
        attacks[SEARCH] = Interval.of(searched.mean(axis=1))
        played = Attacked(stats, searched, attacks, SEARCH, found.gain)
        if _is_lower(searched.mean(axis=1), found.scores[found.best]):
            return played
        rivals = []
        for name, scores in found.scores.items():  # one episode a world has not told these from the best
            if not (pools.is_slow(found.pool[name]) or _is_lower(found.scores[found.best], scores)):
                parts = self._replay_until_precise(investigator, found.pool[name])
                alone = np.hstack([self._by_world(part) for part in parts])
                attacks[name] = Interval.of(alone.mean(axis=1))
                rivals.append(Attacked(EpisodeStats.total(parts), alone, attacks, name, found.gain))
        rival = min(rivals, key=lambda each: each.replays.mean())
        lead = rival.replays.mean() - searched.mean()
        return played if lead > 2 * np.hypot(_dice_error(searched), _dice_error(rival.replays)) else rival

    def _replay_until_precise(self, investigator: Player, adversary: Player) -> list[EpisodeStats]:
        """For as many episodes as the search had, at the most."""
        step, parts = self._config.replays, []
        for first in range(step, step + self._config.budget, step):
            parts.append(self._replay(self._executor(), investigator, adversary, range(first, first + step)))
            scores = np.hstack([self._by_world(part) for part in parts])
            if _dice_error(scores) < PRECISE:
                break
        return parts

    def _transfer(self, investigator: Player) -> Attacked:
        """For a player that is too slow to search against for long: start from the plans that hurt the surrogates."""
        game, config = self._game, self._config
        pool, plans = self._against_surrogates
        scores = self._rank(investigator, pool)
        ranked = list(scores)
        fallback = pool[next(name for name in ranked if not pools.is_slow(pool[name]))]
        players = Contenders(investigator, fallback, pools.proposer_for(game, pools.sampling(pool)))
        own = [self._opening_plans(pool[name]) for name in ranked[: -(-len(ranked) // 2)]]
        starts = np.stack([*plans.values(), *own], axis=1)

        chosen, tried = starts[:, 0].copy(), []
        for rows in _split(np.arange(len(self._worlds)), CHUNK) if config.transfer_budget else []:
            episodes = Episodes(game, self._worlds[rows])
            search = Search(episodes, episodes.rows, players, stream(int(self._worlds[rows[0]]), SEARCH))
            tried.append(search.add(starts[rows]))
            search.improve(config.transfer_budget - starts.shape[1])
            chosen[rows] = search.best()
            self._report("Searching", int(rows[-1]) + 1, len(self._worlds))
        scores |= zip(plans, np.concatenate(tried).T if tried else (), strict=False)

        adversary = PlannedAdversary(game, self._worlds, chosen, fallback)
        stats = play_on(Executor(), game, investigator, adversary, self._worlds, self._scoring)
        attacks = {name: Interval.of(each) for name, each in (scores | {SEARCH: stats.scores}).items()}
        return Attacked(stats, stats.scores[:, None], attacks, SEARCH, None, best_of_pool=ranked[0])

    @cached_property
    def _against_surrogates(self) -> tuple[dict[str, Player], dict[str, Ints]]:
        """The pool, with the adversaries that were learned against each surrogate, and the plans found against each."""
        pool, plans = dict(self._pool), {}
        for name, surrogate in self._surrogates.items():
            if self._config.exact and (response := self._game.best_response(surrogate)):
                plans[f"{EXACT}, against {name}"] = self._opening_plans(response.adversary)
            else:
                found = self._search(surrogate)
                plans[f"{SEARCH}, against {name}"] = found.plans
                pool[f"{pools.SAMPLED}, against {name}"] = found.pool[pools.SAMPLED]
        return pool, plans

    def _opening_plans(self, adversary: Player) -> Ints:
        return np.concatenate([opening_plans(self._game, part, adversary) for part in _split(self._worlds, BATCH)])

    def _rank(self, investigator: Player, pool: Mapping[str, Player]) -> dict[str, Floats]:
        """For a slow player, the strongest first. One short trial of each would often pick the wrong one."""
        report = partial(self._report, "Trying each adversary")

        def play(name: str, number: int, left: int) -> Floats:
            worlds = world_seeds(Purpose.TABLE, self._config.trials * 2**number, self._seed, "pool", number)
            report(number, halvings(len(pool)))
            return play_on(Executor(), self._game, investigator, pool[name], worlds).scores

        scores = successive_halving(pool, play)
        report(halvings(len(pool)), halvings(len(pool)))
        return scores

    def _try_each(self, investigator: Player, pool: Mapping[str, Player], worlds: Seeds) -> dict[str, Floats]:
        scores = {}
        for name, adversary in pool.items():
            executor = Executor() if pools.is_slow(adversary) else self._executor()
            scores[name] = play_on(executor, self._game, investigator, adversary, worlds).scores
            self._report("Trying each adversary", len(scores), len(pool))
        return scores

    def _replay(
        self,
        executor: Executor,
        investigator: Player,
        adversary: Player,
        replays: range,
        plans: Ints | None = None,
        proposer: Player | None = None,
        budget: int = 0,
    ) -> EpisodeStats:
        whole = ReplayTask(self._game, investigator, adversary, self._worlds, replays, plans, proposer, budget)
        parts, episodes = [], 0
        for part in executor.map(whole.split(CHUNK if budget else None)):
            parts.append(part)
            episodes += len(part.scores)
            if replays.start == 0:
                self._scoring(episodes // len(replays))
        return EpisodeStats.total(parts)

    def _scoring(self, done: int) -> None:
        self._report("Scoring", done, len(self._worlds))

    def _by_world(self, stats: EpisodeStats) -> Floats:
        return stats.scores.reshape(len(self._worlds), -1)


def _taught(
    network: NetworkPlayer, game: AnyGame, worlds: Seeds, searched: Sequence[Searched], seed: int
) -> NetworkPlayer:
    """A leading plan is shown as often as it stands out from the other plans on its world."""
    plans = np.concatenate([each.leaders.plans for each in searched])
    leads = np.concatenate([each.leaders.leads for each in searched]).clip(min=1e-9)
    rng = np.random.default_rng(stream(int(worlds[0]), seed))
    rows, ranks = np.divmod(rng.choice(leads.size, 3 * len(worlds), p=leads.ravel() / leads.sum()), leads.shape[1])
    return imitate(network, game, worlds[rows], plans[rows, ranks], rng)


def _is_lower(scores: Floats, others: Floats) -> bool:
    """Whether the paired interval of the difference lies below 0."""
    return Interval.of(scores - others, least=-1).high < 0


def _dice_error(scores: Floats) -> float:
    """The standard error that the investigator's dice give to the mean of scores [worlds, replays]."""
    return float(np.sqrt(scores.var(axis=1, ddof=1).mean() / scores.size))


def _split(array: A, size: int) -> list[A]:
    return [array[start : start + size] for start in range(0, len(array), size)]
