"""A run in training: its populations, payoff table and curriculum, and the round that is under way."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from time import perf_counter, time
from typing import Any, TypeAlias

import numpy as np

from rt_core import Mixture, Player, Purpose, Side, world_seeds
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import benchmark_script
from rt_core.seeds import stream
from rt_league.config.run_kind import Kind
from rt_league.population.curriculum import Curriculum, gain
from rt_league.population.payoff_table import PayoffTable
from rt_league.population.search_exploiter import score_under_attack
from rt_league.rollout.executor import CACHED_PLAYERS, Executor
from rt_league.rollout.worker import Match
from rt_league.runs.atomic_io import Arrays
from rt_league.runs.players import load_member
from rt_league.runs.run import Run
from rt_league.runs.state import Member, Pause, RoundRecord, Standings

Metrics: TypeAlias = dict[str, float]
LoadMember: TypeAlias = Callable[[AnyGame, Side, str], Player]
"""A script may suit only the settings that it was built for, so a member is loaded for each stage's game."""


class League:
    """It opens at the run's last checkpoint, or in mid-round if the run was paused after that."""

    def __init__(self, run: Run, executor: Executor, member: LoadMember | None = None) -> None:
        self.run, self.config, self.executor = run, run.config, executor
        self.member: LoadMember = member or lru_cache(CACHED_PLAYERS)(partial(load_member, run))
        self.standings = standings = run.standings()
        self.so_far, self.learner_state = run.checkpoints.paused() or (
            Pause(after=standings.round, curriculum=standings.curriculum),
            run.checkpoints.arrays(standings.round),
        )
        self.table = PayoffTable(standings, run.config, run.game, executor, partial(self.member, run.game))
        self.curriculum = Curriculum(run.config, run.game, self.so_far.curriculum)
        self.restarts = dict(standings.restarts)
        self.transcripts: list[str] = []

    @property
    def round(self) -> int:
        """The number of the one under way, from 1."""
        return self.so_far.after + 1

    def rng(self, *key: int | str) -> np.random.Generator:
        return np.random.default_rng(stream(self.config.seed, *key))

    def begin_round(self, updates: int) -> range:
        """Start the clock, and give the updates that are left of a round of this many."""
        self._began = perf_counter() - self.so_far.seconds
        self.executor.played.clear()
        return range(self.so_far.after * updates + len(self.so_far.points), self.round * updates)

    def log(self, metrics: Metrics) -> None:
        """A round's own metrics stand with its last update."""
        self.so_far.points[max(self.so_far.points)] |= metrics

    def admit(self, newcomers: Sequence[tuple[Side, Member]]) -> None:
        """Add members, and play their cells of the payoff table. A run of SFT has no table."""
        self.table.add(newcomers)
        if self.run.kind is not Kind.SFT:
            self.table.fill()

    def rank(self) -> None:
        """Settle who is active, solve the table for the champions, and adapt the curriculum."""
        table = self.table
        if self.run.kind is Kind.SFT:
            self._stand(investigators=table.members[Side.INVESTIGATOR], adversaries=table.members[Side.ADVERSARY])
            return
        self.log({"league/returned": table.retry(self.rng("retry", self.round))})
        table.refine()
        table.retire(self.round)
        if self.config.curriculum.kind == "adaptive":
            self._adapt_curriculum()
        self._stand(**table.ranking())
        self.log(_population_metrics(self.standings))
        if self.run.kind is Kind.LEAGUE and self.config.league.search:
            self._attack_champion()

    def pause(self, learner_state: Arrays) -> None:
        self.so_far.seconds = perf_counter() - self._began
        self.so_far.curriculum = self.curriculum.progress
        self.run.checkpoints.pause(self.so_far, learner_state)

    def checkpoint(self, learner_state: Arrays) -> None:
        """End the round. Nothing is in flight between rounds."""
        seconds = perf_counter() - self._began
        steps = self.so_far.steps if self.run.kind is Kind.LEAGUE else len(self.so_far.points)
        self._stand(round=self.round, steps=self.standings.steps + steps, seconds=self.standings.seconds + seconds)
        self._stand(restarts=dict(self.restarts), curriculum=self.curriculum.progress)
        self.log({"league/steps": self.standings.steps, "throughput/steps_per_second": steps / seconds})
        record = RoundRecord(
            time=time(), points=self.so_far.points, samples=self.transcripts, batches=self.executor.played
        )
        self.run.commit(self.standings, record, learner_state)
        self.so_far, self.learner_state = Pause(after=self.round), learner_state

    def _stand(self, **changes: Any) -> None:
        self.standings = self.standings.model_copy(update=changes)

    def _adapt_curriculum(self) -> None:
        """Play the round's investigator beside some references at each stage, to see what the stage has to teach."""
        side, stages = Side.INVESTIGATOR, self.curriculum.stages
        newest = [member.id for member in self.table.members[side] if member.role.leads and member.round == self.round]
        if not newest:  # a generator's round of self-play
            return
        players = [{newest[0]: 1.0}, {benchmark_script(self.run.game): 1.0}]
        last_champion = {member.id: member.weight for member in self.standings.members(side) if member.weight}
        if last_champion and self.run.kind is Kind.LEAGUE:  # a mixture of language models plays too slowly
            players.append(last_champion)
        rivals = self.table.champion(side.other)
        seeds = world_seeds(Purpose.TRAINING, self.config.curriculum.episodes, self.config.seed, "probe", self.round)
        matches = [
            Match(game, self._mixture(game, side, shares), self._mixture(game, side.other, rivals), seeds)
            for _, game in stages
            for shares in players
        ]
        scores = np.reshape(
            [batch.stats.scores for batch in self.executor.play(matches)], (len(stages), -1, len(seeds))
        )
        gains = [gain(at_stage[0], at_stage[1:]) for at_stage in scores]
        self.curriculum.adapt(gains)
        self.log({f"curriculum/gain/{stage.name}": value for stage, value in zip(stages, gains, strict=True)})

    def _attack_champion(self) -> None:
        """With a search twice as long as that of training, on the same worlds each round."""
        game, config = self.run.game, self.config
        champion, rival = (self._mixture(game, side, self.table.champion(side)) for side in Side)
        worlds = world_seeds(Purpose.TABLE, config.league.table_episodes, config.seed, "under attack")
        score = score_under_attack(self.executor, game, champion, rival, worlds, 2 * config.league.search)
        if score is not None:
            self.log({"league/under_attack": score})

    def _mixture(self, game: AnyGame, side: Side, shares: Mapping[str, float]) -> Player:
        players = [self.member(game, side, name) for name in shares]
        return Mixture(players, list(shares.values())) if len(players) > 1 else players[0]


def _population_metrics(standings: Standings) -> Metrics:
    """How each side's newest snapshot fares against the other side's members."""
    assert standings.value is not None
    metrics = {"league/value": standings.value, "league/investigator_vs_random": standings.against_random()}
    for side in Side:
        if any(member.role.leads for member in standings.members(side)):
            rewards = standings.results(side, side.value)
            metrics |= {f"league/{side}_vs_past": rewards.mean(), f"league/{side}_vs_worst": rewards.min()}
            metrics[f"league/{side}_support"] = float(np.count_nonzero(standings.weights(side)))
    return metrics
