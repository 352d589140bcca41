"""GRPO as the league's learner, for a solver, an orchestrator or, in self-play, a generator and a solver in turn."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from rt_core import Side
from rt_core.seeds import stream
from rt_league.population.league import League, Metrics
from rt_league.rollout.executor import Executor
from rt_league.runs.atomic_io import Arrays
from rt_llm.engines import Engine, SamplingPolicy
from rt_llm.loops.learner import PLANNED, AdapterLearner
from rt_llm.loops.monitoring import held_out_metrics, is_validated, keep_episodes, reward_metrics
from rt_llm.loops.sampling import GroupSampler, Played
from rt_llm.loops.solver import LoadSwarm
from rt_llm.model.lora import Adapter
from rt_llm.trainer.grpo import GrpoTrainer


class GrpoLearner(AdapterLearner):
    def __init__(self, league: League, engine: Engine, swarm: LoadSwarm, actors: Executor) -> None:
        super().__init__(league, actors)
        self.updates_per_round = league.config.league.updates
        self._engine, self._swarm = engine, swarm
        self._sampling = self._config.llm.model_copy(update={"temperature": self._config.grpo.temperature})
        self._sampler = GroupSampler(league, swarm, actors)
        self._planned_with: Arrays = {}

    def learn(self, updates: range) -> Iterator[Metrics]:
        """Each update plays groups and steps. With `grpo.lag`, the next one's groups are played during that step."""
        trainer, grpo = self._open_trainer(GrpoTrainer), self._config.grpo
        ahead = self._play_again(updates[0])
        for update in updates:
            played = ahead or self._play(update, trainer.adapter())
            step = partial(trainer.step, played.samples(), stream(self._config.seed, "minibatches", update))
            if grpo.lag and update + 1 in updates:
                before = trainer.adapter()
                with ThreadPoolExecutor(1, "rt-trainer") as background:
                    stepping = background.submit(step)
                    ahead = self._play(update + 1, before)
                losses = stepping.result()
            else:
                losses, ahead = step(), None

            keep_episodes(self._league, update, played.groups)
            metrics = played.metrics | self._named(update, losses | reward_metrics(played.groups, played.kept))
            if self._trained.sides[0] is Side.INVESTIGATOR and is_validated(grpo, update):
                stepped = SamplingPolicy(self._engine, self._config.llm, self._finite_adapter())
                metrics |= held_out_metrics(self._league, stepped, self._swarm)
            yield metrics

    def state(self, mid_round: bool) -> Arrays:
        """A pause drops the groups that were played ahead, and keeps all that it takes to play them again."""
        is_ahead = mid_round and self._config.grpo.lag
        return super().state(mid_round) | (self._planned_with if is_ahead else self._sampler.state())

    def _play(self, update: int, adapter: Adapter) -> Played:
        self._league.so_far.planned = self._league.curriculum.progress
        self._planned_with = self._sampler.state() | {PLANNED: np.frombuffer(adapter.weights, np.uint8)}
        policy = SamplingPolicy(self._engine, self._sampling, adapter)
        return self._sampler.sample(self._trained.sides[0], policy, update)

    def _play_again(self, update: int) -> Played | None:
        league = self._league
        if PLANNED not in league.learner_state:
            return None
        league.curriculum.restore(league.so_far.planned)
        return self._play(update, replace(self._trainer.adapter(), weights=league.learner_state[PLANNED].tobytes()))
