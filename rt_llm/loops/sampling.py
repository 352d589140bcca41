"""The play of one GRPO update: groups against the league, and others in place of those with nothing to teach."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from rt_core import Purpose, Side, world_seeds
from rt_league.config.run_kind import Kind
from rt_league.population.league import League, Metrics
from rt_league.population.matchmaking import weigh_opponents
from rt_league.rollout.executor import Executor
from rt_league.runs.atomic_io import Arrays
from rt_llm.engines import SamplingPolicy
from rt_llm.loops import replay
from rt_llm.loops.groups import Attempt, Group, Matchup
from rt_llm.loops.selfplay import GeneratorEnvironment, SelfplaySolverEnvironment
from rt_llm.loops.solver import LoadSwarm, SolverEnvironment
from rt_llm.trainer.grpo import Sample


class Environment(Protocol):
    """What one side plays, and how it is paid."""

    def play(self, policy: SamplingPolicy, matchups: Sequence[Matchup], update: int) -> tuple[list[Attempt], Metrics]:
        """`grpo.group` attempts at each matchup, end to end."""


class Played(NamedTuple):
    groups: list[Group]
    kept: list[Group]
    """Those that are learned from."""
    metrics: Metrics

    def samples(self) -> list[Sample]:
        return [sample for group in self.kept for sample in group.samples()]


class GroupSampler:
    def __init__(self, league: League, swarm: LoadSwarm, actors: Executor) -> None:
        self._league, self._config = league, league.config
        self._is_selfplay = league.run.kind is Kind.SELFPLAY
        self._generator = GeneratorEnvironment(league)
        solver = (SelfplaySolverEnvironment if self._is_selfplay else SolverEnvironment)(league, swarm, actors)
        self._environments: dict[Side, Environment] = {Side.INVESTIGATOR: solver, Side.ADVERSARY: self._generator}

    def sample(self, side: Side, policy: SamplingPolicy, update: int) -> Played:
        """The metrics are those of the first `grpo.groups` groups, which nothing has selected."""
        grpo, rng = self._config.grpo, self._league.rng("update", update)
        worlds = world_seeds(Purpose.TRAINING, grpo.groups * (1 + grpo.refills), self._config.seed, "grpo", update)
        groups, metrics = self._play(side, policy, worlds[: grpo.groups].tolist(), update, rng)
        kept = [group for group in groups if group.has_spread or not grpo.refills]
        for _ in range(grpo.refills):
            if fresh := worlds[len(groups) :][: grpo.groups - len(kept)].tolist():
                more, _ = self._play(side, policy, fresh, update, rng)
                groups += more
                kept += [group for group in more if group.has_spread]
        return Played(groups, kept, metrics)

    def state(self) -> Arrays:
        return self._generator.state() if self._is_selfplay else {}

    def _match(self, side: Side, worlds: Sequence[int], rng: np.random.Generator) -> list[Matchup]:
        """A stage and an opponent for each world, by prioritised fictitious self-play."""
        standings = self._league.standings
        stages = [self._league.curriculum.draw(side, rng) for _ in worlds]
        rivals = standings.members(side.other)
        # A generator's tasks are measured on language models alone.
        pool = [number for number, rival in enumerate(rivals) if side is Side.INVESTIGATOR or rival.role.leads]
        weights = None
        if standings.payoff:
            members = [rivals[number] for number in pool]
            weights = weigh_opponents(self._config.league, standings.results(side, side)[pool], members)
        opponents = (rivals[number].id for number in rng.choice(pool, len(worlds), p=weights))
        matchups = list(map(Matchup, stages, worlds, opponents))
        if self._league.curriculum.replays_worlds and not self._is_selfplay:
            return replay.with_plans(self._league, matchups, rng)
        return matchups

    def _play(
        self, side: Side, policy: SamplingPolicy, worlds: Sequence[int], update: int, rng: np.random.Generator
    ) -> tuple[list[Group], Metrics]:
        grpo, matchups = self._config.grpo, self._match(side, worlds, rng)
        attempts, metrics = self._environments[side].play(policy, matchups, update)
        if grpo.shuffle:
            others = [attempts[number].terms for number in rng.permutation(len(attempts))]
            attempts = [attempt._replace(terms=terms) for attempt, terms in zip(attempts, others, strict=True)]
        groups = [
            Group.credited(matchup, attempts[number * grpo.group :][: grpo.group], grpo)
            for number, matchup in enumerate(matchups)
        ]
        replay.remember(self._league, groups)
        return groups, metrics
