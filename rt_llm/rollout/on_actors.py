"""Episodes on Ray actors, against the driver's vLLM replicas. The games, tokens and grammars then have many cores."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from math import ceil
from typing import NamedTuple

import numpy as np

from rt_core import Mixture
from rt_league.config.llm import LlmConfig
from rt_league.rollout.executor import Executor
from rt_llm.engines import EngineError, SamplingPolicy
from rt_llm.engines.vllm import VllmEngine
from rt_llm.engines.vllm_replicas import Replica
from rt_llm.engines.vllm_sampler import VllmSampler
from rt_llm.model.base_files import BaseFiles
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.rollout.conversation import ChatPlayer
from rt_llm.rollout.episodes import Episode, Setup, play_episodes
from rt_llm.rollout.scheduler import reviving

_bases: dict[LlmConfig, Base] = {}
"""An actor keeps its tokenizer and its grammars from one task to the next."""


class Failure(NamedTuple):
    cause: str
    replicas: list[int]


@dataclass(frozen=True)
class EpisodesTask:
    files: BaseFiles
    settings: LlmConfig
    replicas: Sequence[Replica]
    model: str
    """The servers' name for the policy."""
    adapter: Adapter | None
    """Without its weights, which only the servers need."""
    setups: Sequence[Setup]

    def run(self) -> list[Episode] | Failure:
        with closing(VllmSampler(self._base(), self.replicas, self.model, self.settings.concurrency)) as sampler:
            try:
                episodes = play_episodes(SamplingPolicy(sampler, self.settings, self.adapter), self.setups)
            except EngineError as error:
                return Failure(str(error), [self.replicas.index(replica) for replica in sampler.failed.copy()])
        for seat in (seat for episode in episodes for seat in episode.conversations):
            del seat.policy  # its engine belongs to this process
        return episodes

    def _base(self) -> Base:
        if self.settings not in _bases:
            with self.files.unpacked() as model:
                _bases[self.settings] = Base(self.settings.model_copy(update={"model": model}))
        return _bases[self.settings]


def play_on_actors(executor: Executor, policy: SamplingPolicy, setups: Sequence[Setup]) -> list[Episode]:
    """As `play_episodes`. The driver still plays if there are no actors, or if another model has a seat."""
    engine, actors = policy.engine, policy.settings.actors
    others = (member for each in setups for member in (*Mixture([each.adversary], [1]).members, each.swarm))
    if not (actors and isinstance(engine, VllmEngine)) or any(isinstance(each, ChatPlayer) for each in others):
        return play_episodes(policy, setups)
    return reviving(policy, partial(_play_shares, executor, policy, engine, _shares(setups, actors)))


def _shares(setups: Sequence[Setup], count: int) -> list[list[Setup]]:
    """A world's episodes stay together, since only one process can tell which of their states are equal."""
    worlds = [list(own) for _, own in groupby(setups, lambda each: each.world)]
    parts = np.array_split(np.arange(len(worlds)), min(count, len(worlds)))
    return [[setup for number in part for setup in worlds[number]] for part in parts]


def _play_shares(
    executor: Executor, policy: SamplingPolicy, engine: VllmEngine, shares: list[list[Setup]]
) -> list[Episode]:
    settings = policy.settings.model_copy(update={"concurrency": ceil(policy.settings.concurrency / len(shares))})
    adapter = policy.adapter and replace(policy.adapter, weights=b"")
    replicas = [replica.link() for replica in engine.replicas]
    task = partial(EpisodesTask, BaseFiles.of(engine.base.name), settings, replicas, engine.serve(policy.adapter))
    results = list(executor.map(task(adapter, share) for share in shares))
    if failures := [each for each in results if isinstance(each, Failure)]:
        engine.blame(number for failure in failures for number in failure.replicas)
        raise EngineError(failures[0].cause)
    episodes = [episode for each in results if isinstance(each, list) for episode in each]
    for seat in (seat for episode in episodes for seat in episode.conversations):
        seat.policy = policy
    return episodes
