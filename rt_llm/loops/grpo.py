"""GRPO as the league's learner, for a solver, an orchestrator or, in self-play, a generator and a solver in turn."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from rt_core import InputError, Purpose, Side, world_seeds
from rt_core.seeds import stream
from rt_league.config.run_kind import Kind
from rt_league.population.league import League, Metrics
from rt_league.population.matchmaking import opponent_weights
from rt_league.runs.atomic_io import Arrays
from rt_llm.engines import Engine, SamplingPolicy
from rt_llm.loops.learner import AdapterLearner
from rt_llm.loops.selfplay import GeneratorEnvironment, SelfplaySolverEnvironment
from rt_llm.loops.solver import Group, LoadSwarm, SolverEnvironment
from rt_llm.trainer.advantages import group_advantages
from rt_llm.trainer.grpo import GrpoTrainer


class Environment(Protocol):
    """What one side plays, and how it is paid. An episode has a `conversation` and a `summary`."""

    def roll_out(self, policy: SamplingPolicy, groups: Sequence[Group]) -> tuple[list[Any], Metrics]: ...

    def reward(self, update: int, groups: Sequence[Group], episodes: list[Any], /) -> tuple[list[float], Metrics]: ...


class GrpoLearner(AdapterLearner):
    def __init__(self, league: League, engine: Engine, swarm: LoadSwarm) -> None:
        super().__init__(league)
        self.updates_per_round = league.config.league.updates
        settings = self._config.llm.model_copy(update={"temperature": self._config.grpo.temperature})
        self._policy = SamplingPolicy(engine, settings)
        self._is_selfplay = league.run.kind is Kind.SELFPLAY
        self._solver = (SelfplaySolverEnvironment if self._is_selfplay else SolverEnvironment)(league, swarm)
        self._generator = GeneratorEnvironment(league)

    def learn(self, updates: range) -> Iterator[Metrics]:
        """Each update sends the adapter to the engine, samples tasks, rolls out, rewards, and steps."""
        trainer, config = self._open_trainer(GrpoTrainer), self._config
        side = self._trained.sides[0]
        environment: Environment = self._solver if side is Side.INVESTIGATOR else self._generator
        for update in updates:
            rng = self._league.rng("update", update)
            policy = self._policy._replace(adapter=trainer.adapter())
            groups = self._sample_tasks(side, update, rng)

            episodes, play_metrics = environment.roll_out(policy, groups)
            trajectories = [episode.conversation.trajectory for episode in episodes]
            if not all(any(trajectory.loss_mask) for trajectory in trajectories):
                raise InputError(f"llm.context = {config.llm.context} is too short for an episode's first message")

            rewards, reward_metrics = environment.reward(update, groups, episodes)
            self._keep_transcripts(episodes, rewards)
            if config.grpo.shuffle:
                rewards = rng.permutation(rewards).tolist()
            advantages = group_advantages(rewards, config.grpo.group).tolist()

            losses = trainer.step(trajectories, advantages, stream(config.seed, "minibatches", update))
            yield play_metrics | reward_metrics | self._named(update, losses)

    def state(self, mid_round: bool) -> Arrays:
        return super().state(mid_round) | (self._generator.state() if self._is_selfplay else {})

    def _sample_tasks(self, side: Side, update: int, rng: np.random.Generator) -> list[Group]:
        """A stage, a world and an opponent for each group, by prioritised fictitious self-play."""
        standings, count = self._league.standings, self._config.grpo.groups
        worlds = world_seeds(Purpose.TRAINING, count, self._config.seed, "grpo", update).tolist()
        stages = [self._league.curriculum.draw(side, rng) for _ in worlds]
        rivals = standings.members(side.other)
        # A generator's tasks are measured on language models alone.
        pool = [number for number, rival in enumerate(rivals) if side is Side.INVESTIGATOR or rival.role.leads]
        weights = opponent_weights(standings.results(side, side)[pool]) if standings.payoff else None
        return list(map(Group, stages, worlds, (rivals[number].id for number in rng.choice(pool, count, p=weights))))

    def _keep_transcripts(self, episodes: Sequence[Any], rewards: Sequence[float]) -> None:
        """The best and the worst of the first group."""
        ranked = sorted(zip(rewards[: self._config.grpo.group], episodes, strict=False), key=lambda pair: pair[0])
        self._league.transcripts = [
            f"Reward {reward:.3f}: {episode.summary}\n\n{episode.conversation.transcript()}\n"
            for reward, episode in (ranked[-1], ranked[0])
        ]
