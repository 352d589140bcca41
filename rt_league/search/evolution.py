"""Evolutionary search for the adversary's plan that leaves a frozen investigator least, in each of some episodes.

Every trial is played on a fork, with new seeds for the investigator's dice and for the game's. So a plan is chosen
without knowing how either will fall in the real episode.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np

from rt_core import Mixture, Player, Side
from rt_core.arrays import Floats, Ints, Seeds
from rt_core.contract.episodes import Episodes
from rt_core.dice import branch
from rt_core.players.scripts import UniformPlayer
from rt_league.rollout.worker import BATCH
from rt_league.search.plans import OPEN, PlannedAdversary, complete, mutate, open_plans

SAMPLES = 6
"""The plans that are drawn from the proposer before any is mutated."""
GENERATION = 8
"""The trials of a generation, for each world on average."""
ELITE = 4
"""The best plans of a world, from which new ones are bred."""
GREED = 0.6
"""The chance that a parent is the first of those, and else of the rest, and so on."""
FRESH = 0.15
"""The share of new plans that have no parent."""
RETRIED = 0.5
"""The share of the trials that try a plan again, if scores are all noise. Without noise, few do."""
EXPLORATION = 0.2
PATIENCE = 3
"""The most plans that are proposed for each trial of the budget. One that was tried before costs no trial."""

Ranking: TypeAlias = list[tuple[float, bytes]]
"""Plans by their bytes, each after its expected score, least first."""
Trial: TypeAlias = tuple[int, bytes]
"""A world and a plan."""


class Contenders(NamedTuple):
    """Who plays in a trial."""

    investigator: Player
    adversary: Player
    """Makes the moves that a plan leaves open, such as those after the investigator's next."""
    proposer: Player
    """Draws the new moves of a mutation."""


def exploring(adversary: Player) -> Player:
    """A proposer that knows no script: the adversary, and now and then any legal move."""
    return Mixture([UniformPlayer(), adversary], [EXPLORATION, 1 - EXPLORATION])


class Leaders(NamedTuple):
    """Each world's best plans, the best first."""

    plans: Ints
    """[worlds, ELITE, ...]."""
    leads: Floats
    """How much less each leaves than the world's plans do on average."""


@dataclass
class Archive:
    """Every plan that was tried on one world, by its bytes, with the scores that it left."""

    scores: dict[bytes, list[float]] = field(default_factory=dict)
    novelty: float = 1.0
    """A running mean of how often a proposed plan was new."""

    def mean(self) -> float:
        """Over the plans' first trials, which no selection has biased."""
        return fmean([own[0] for own in self.scores.values()])

    def ranking(self, noise: float) -> Ranking:
        """The `ELITE` best plans. `noise` is the weight, in trials, of the world's mean score as a prior.

        Without that prior, the first would be whichever plan was luckiest in a single trial.
        """
        prior = noise * self.mean()
        expected = [((sum(own) + prior) / (len(own) + noise), plan) for plan, own in self.scores.items()]
        return sorted(expected, key=itemgetter(0))[:ELITE]


class Search:
    """For some `rows` of `episodes`, in each of which the adversary is to move. The episodes are left as they are."""

    def __init__(
        self, episodes: Episodes, rows: Ints, players: Contenders, seed: int, archives: list[Archive] | None = None
    ) -> None:
        self._episodes = episodes
        self._rows = rows
        self._players = players
        self._rng = np.random.default_rng(seed)
        self._shape = open_plans(episodes.game).shape
        self.archives = archives or [Archive() for _ in rows]

    def plans_of(self, adversary: Player) -> Ints:
        """What an adversary would play on each world."""
        worlds = np.arange(len(self._rows))
        return self._complete(worlds, open_plans(self._episodes.game, len(worlds)), adversary)

    def mutants(self, plans: Ints) -> Ints:
        """Each world's plan, with one move drawn anew."""
        return self._complete(np.arange(len(plans)), mutate(plans, plans, self._rng), self._players.proposer)

    def begin(self, plans: Ints, budget: int) -> None:
        """Try plans [worlds, count, ...] and some drawn ones, and improve them with what is left of the budget."""
        count = max(min(SAMPLES, budget - plans.shape[1]), 0)
        if count:
            worlds = np.arange(len(plans)).repeat(count)
            drawn = self._complete(worlds, open_plans(self._episodes.game, len(worlds)), self._players.proposer)
            plans = np.concatenate([plans, drawn.reshape(len(plans), count, *self._shape)], axis=1)
        self.add(plans)
        self.improve(budget - plans.shape[1])

    def add(self, plans: Ints) -> Floats:
        """Try plans [worlds, count, ...] that come from elsewhere, and return their scores [worlds, count]."""
        trials = [(world, plan.tobytes()) for world, own in enumerate(plans) for plan in own]
        self._try(list(dict.fromkeys(trials)))
        scores = [self.archives[world].scores[plan][-1] for world, plan in trials]
        return np.reshape(scores, plans.shape[:2])

    def improve(self, budget: int) -> None:
        """Play up to `budget` more trials for each world, on new plans and on making sure of the leading ones."""
        trials = budget * len(self._rows)
        for _ in range(ceil(PATIENCE * budget / GENERATION)):
            size = min(GENERATION * len(self._rows), trials)
            if size <= 0:
                return
            noise = self._noise()
            elites = [archive.ranking(noise) for archive in self.archives]
            again = self._doubtful(elites, noise)[:size]
            novel = self._breed(elites, size - len(again)) if size > len(again) else []
            self._try(sorted(again + novel))
            trials -= len(again) + len(novel)

    def best(self) -> Ints:
        return self.leaders().plans[:, 0]

    def leaders(self) -> Leaders:
        """A world with fewer than `ELITE` plans repeats them."""
        noise = self._noise()
        ranked = [(archive.mean(), (archive.ranking(noise) * ELITE)[:ELITE]) for archive in self.archives]
        plans = self._arrays([plan for _, elite in ranked for _, plan in elite])
        leads = np.array([[mean - score for score, _ in elite] for mean, elite in ranked])
        return Leaders(plans.reshape(-1, ELITE, *self._shape), leads)

    def gain(self, before: Ints, after: Ints, repeats: int = 2) -> Floats:
        """How much less the plans `after` leave on each world, in new trials that had no part in choosing them."""
        gains = np.zeros(len(before))
        changed = np.flatnonzero((before != after).any(axis=(1, 2)))
        pairs = np.stack([before[changed], after[changed]], axis=1).reshape(-1, *self._shape)
        for _ in range(repeats * bool(len(changed))):
            scores = self._play(changed.repeat(2), pairs)
            gains[changed] += (scores[::2] - scores[1::2]) / repeats
        return gains

    def _noise(self) -> float:
        """The variance of one plan's score between trials, over the variance between a world's plans."""
        repeated = [own for archive in self.archives for own in archive.scores.values() if len(own) > 1]
        if not repeated:
            return 1.0
        within = sum(_squares(own) for own in repeated) / sum(len(own) - 1 for own in repeated)
        firsts = [[own[0] for own in archive.scores.values()] for archive in self.archives]
        total = sum(map(_squares, firsts)) / max(sum(len(own) - 1 for own in firsts), 1)
        return float(np.clip(within / max(total - within, 1e-9), 0.01, 2))

    def _doubtful(self, elites: list[Ranking], noise: float) -> list[Trial]:
        """The leading plans that may only have been lucky. The noisier the scores, the more trials each needs."""
        leaders = ceil(GENERATION * RETRIED * noise / (1 + noise))
        enough = 1.5 + GENERATION * noise
        leading = [(world, plan) for world, elite in enumerate(elites) for _, plan in elite[:leaders]]
        return [(world, plan) for world, plan in leading if len(self.archives[world].scores[plan]) < enough]

    def _breed(self, elites: list[Ranking], count: int) -> list[Trial]:
        """Those of `count` proposed plans that are new.

        Most go to the worlds where the investigator still keeps much, and whose plans have not all been tried.
        """
        left = np.array([elite[0][0] for elite in elites])
        room = np.maximum(left - np.quantile(left, 0.1), 0) + 0.05
        weights = room * [archive.novelty for archive in self.archives]
        worlds = np.sort(self._rng.choice(len(elites), count, p=weights / weights.sum()))

        def picked(ranks: Ints) -> Ints:
            return self._arrays([elites[w][rank % len(elites[w])][1] for w, rank in zip(worlds, ranks, strict=True)])

        parents = picked(self._rng.geometric(GREED, count) - 1)
        children = mutate(parents, picked(self._rng.integers(ELITE, size=count)), self._rng)
        children[self._rng.random(count) < FRESH] = OPEN
        novel: dict[Trial, None] = {}
        for world, child in zip(worlds.tolist(), self._complete(worlds, children, self._players.proposer), strict=True):
            archive, plan = self.archives[world], child.tobytes()
            is_new = plan not in archive.scores and (world, plan) not in novel
            archive.novelty += 0.05 * (max(is_new, 0.01) - archive.novelty)
            if is_new:
                novel[world, plan] = None
        return list(novel)

    def _complete(self, worlds: Ints, plans: Ints, proposer: Player) -> Ints:
        luck = self._seeds(len(worlds))
        fork = self._episodes.fork(self._rows[worlds], dict.fromkeys(Side, luck), branch(luck, 0))
        return complete(fork, plans, proposer)

    def _try(self, trials: list[Trial]) -> None:
        if trials:
            worlds, plans = zip(*trials, strict=True)
            for world, plan, score in zip(
                worlds, plans, self._play(np.array(worlds), self._arrays(plans)), strict=True
            ):
                self.archives[world].scores.setdefault(plan, []).append(float(score))

    def _play(self, worlds: Ints, plans: Ints) -> Floats:
        """A world's trials share their dice, as common random numbers, so that they differ only by their plans."""
        game, shared = self._episodes.game, self._seeds(len(self._rows))
        scores = []
        for part in np.array_split(np.arange(len(worlds)), -(-len(worlds) // BATCH)):
            luck = {Side.INVESTIGATOR: shared[worlds[part]], Side.ADVERSARY: self._seeds(len(part))}
            fork = self._episodes.fork(self._rows[worlds[part]], luck, branch(luck[Side.INVESTIGATOR], 0))
            adversary = PlannedAdversary(game, luck[Side.ADVERSARY], plans[part], self._players.adversary)
            scores.append(fork.play({Side.INVESTIGATOR: self._players.investigator, Side.ADVERSARY: adversary}).score)
        return np.concatenate(scores)

    def _seeds(self, count: int) -> Seeds:
        return self._rng.integers(2**64, size=count, dtype=np.uint64)

    def _arrays(self, plans: Sequence[bytes]) -> Ints:
        return np.frombuffer(b"".join(plans), np.int64).reshape(-1, *self._shape)


def _squares(values: list[float]) -> float:
    """Their summed squared distance from their mean."""
    return sum(value * value for value in values) - sum(values) ** 2 / len(values)
