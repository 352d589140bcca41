"""GRPO as the league's learner, for a solver, an orchestrator or, in self-play, a generator and a solver in turn."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from rt_core import Purpose, Side, world_seeds
from rt_core.seeds import stream
from rt_league.config.run_kind import Kind
from rt_league.population.league import League, Metrics
from rt_league.population.matchmaking import weigh_opponents
from rt_league.runs.atomic_io import Arrays
from rt_llm.engines import Engine, SamplingPolicy
from rt_llm.loops.groups import Attempt, Group, Matchup
from rt_llm.loops.learner import AdapterLearner
from rt_llm.loops.monitoring import held_out_metrics, is_validated, keep_episodes, reward_metrics
from rt_llm.loops.selfplay import GeneratorEnvironment, SelfplaySolverEnvironment
from rt_llm.loops.solver import LoadSwarm, SolverEnvironment
from rt_llm.trainer.grpo import GrpoTrainer


class Environment(Protocol):
    """What one side plays, and how it is paid."""

    def play(self, policy: SamplingPolicy, matchups: Sequence[Matchup], update: int) -> tuple[list[Attempt], Metrics]:
        """`grpo.group` attempts at each matchup, end to end."""


class GrpoLearner(AdapterLearner):
    def __init__(self, league: League, engine: Engine, swarm: LoadSwarm) -> None:
        super().__init__(league)
        self.updates_per_round = league.config.league.updates
        self._engine, self._swarm = engine, swarm
        self._sampling = self._config.llm.model_copy(update={"temperature": self._config.grpo.temperature})
        self._is_selfplay = league.run.kind is Kind.SELFPLAY
        self._generator = GeneratorEnvironment(league)
        self._environments: dict[Side, Environment] = {
            Side.INVESTIGATOR: (SelfplaySolverEnvironment if self._is_selfplay else SolverEnvironment)(league, swarm),
            Side.ADVERSARY: self._generator,
        }

    def learn(self, updates: range) -> Iterator[Metrics]:
        """Each update plays groups, plays others in place of those that have nothing to teach, and steps."""
        trainer, grpo = self._open_trainer(GrpoTrainer), self._config.grpo
        side = self._trained.sides[0]
        for update in updates:
            rng = self._league.rng("update", update)
            policy = SamplingPolicy(self._engine, self._sampling, trainer.adapter())
            worlds = world_seeds(Purpose.TRAINING, grpo.groups * (1 + grpo.refills), self._config.seed, "grpo", update)

            played, metrics = self._play(policy, self._match(worlds[: grpo.groups].tolist(), rng), update, rng)
            kept = [group for group in played if group.has_spread or not grpo.refills]
            for _ in range(grpo.refills):
                if fresh := worlds[len(played) :][: grpo.groups - len(kept)].tolist():
                    more, _ = self._play(policy, self._match(fresh, rng), update, rng)
                    played += more
                    kept += [group for group in more if group.has_spread]

            samples = [sample for group in kept for sample in group.samples()]
            losses = trainer.step(samples, stream(self._config.seed, "minibatches", update))

            keep_episodes(self._league, update, played)
            metrics |= self._named(update, losses | reward_metrics(played, kept))
            if side is Side.INVESTIGATOR and is_validated(grpo, update):
                stepped = SamplingPolicy(self._engine, self._config.llm, self._finite_adapter())
                metrics |= held_out_metrics(self._league, stepped, self._swarm)
            yield metrics

    def state(self, mid_round: bool) -> Arrays:
        return super().state(mid_round) | (self._generator.state() if self._is_selfplay else {})

    def _match(self, worlds: Sequence[int], rng: np.random.Generator) -> list[Matchup]:
        """A stage and an opponent for each world, by prioritised fictitious self-play."""
        standings, side = self._league.standings, self._trained.sides[0]
        stages = [self._league.curriculum.draw(side, rng) for _ in worlds]
        rivals = standings.members(side.other)
        # A generator's tasks are measured on language models alone.
        pool = [number for number, rival in enumerate(rivals) if side is Side.INVESTIGATOR or rival.role.leads]
        weights = None
        if standings.payoff:
            members = [rivals[number] for number in pool]
            weights = weigh_opponents(self._config.league, standings.results(side, side)[pool], members)
        opponents = (rivals[number].id for number in rng.choice(pool, len(worlds), p=weights))
        return list(map(Matchup, stages, worlds, opponents))

    def _play(
        self, policy: SamplingPolicy, matchups: Sequence[Matchup], update: int, rng: np.random.Generator
    ) -> tuple[list[Group], Metrics]:
        grpo = self._config.grpo
        attempts, metrics = self._environments[self._trained.sides[0]].play(policy, matchups, update)
        if grpo.shuffle:
            others = [attempts[number].terms for number in rng.permutation(len(attempts))]
            attempts = [attempt._replace(terms=terms) for attempt, terms in zip(attempts, others, strict=True)]
        return [
            Group.credited(matchup, attempts[number * grpo.group :][: grpo.group], grpo)
            for number, matchup in enumerate(matchups)
        ], metrics
