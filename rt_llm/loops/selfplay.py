"""The driver's side of self-play: a generator writes tasks for frozen solvers, and a solver meets frozen generators."""

import json
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from rt_core import Game, Player, Side
from rt_core.players.task_set import TaskSet
from rt_core.protocol.tasks import TaskFault
from rt_core.seeds import stream
from rt_league.runs.atomic_io import Arrays
from rt_league.runs.run import Run
from rt_llm.engines import Engine
from rt_llm.loops.grpo import Coach
from rt_llm.loops.rounds import Watcher
from rt_llm.model.lora import Adapter
from rt_llm.rewards import generator as task_reward
from rt_llm.rollout.conversation import Speaker
from rt_llm.rollout.episodes import Episode, Setup, play_episodes
from rt_llm.rollout.task_generation import Written, write_tasks
from rt_llm.trainer.job import Rollout

RECENT = "recent"
"""Among a checkpoint's arrays, the traits of the recent tasks, as the bytes of JSON."""


class Duel(Coach):
    def __init__(self, run: Run, watcher: Watcher, engine: Engine) -> None:
        super().__init__(run, watcher, engine)
        stored = json.loads(self._arrays[RECENT].tobytes()) if RECENT in self._arrays else []
        self._recent: list[task_reward.Traits] = [Counter(each) for each in stored]

    def play(self, update: int, adapter: Adapter) -> list[Rollout]:
        if self._side is Side.INVESTIGATOR:
            return super().play(update, adapter)
        own, rng = self._config.selfplay, self._rng("update", update)
        stages, worlds = self._deal(update, rng)
        solvers, group = self._opponents(rng, snapshots_only=True), self._config.grpo.group
        orders = [
            (stage.game, world, stream(world, attempt))
            for stage, world in zip(stages, worlds, strict=True)
            for attempt in range(group)
        ]
        written = write_tasks(self._learner(adapter), orders)
        attempts = self._solve([(*order, solvers[n // group]) for n, order in enumerate(orders)], written)
        new = {n: task_reward.traits(each.task) for n, each in enumerate(written) if not each.validation.fault}
        terms = [
            task_reward.terms(
                each.validation, each.task, attempts[n], [*self._recent, *(new[k] for k in new if k != n)]
            )
            for n, each in enumerate(written)
        ]
        self._recent = [*self._recent, *new.values()][-own.memory :]
        rewards = [task_reward.reward(each, own) for each in terms]
        self._record_tasks(update, written, terms, rewards)
        return self._rollouts([each.conversation for each in written], rewards, rng)

    def _solve(
        self, orders: Sequence[tuple[Game[Any, Any, Any], int, int, str]], written: Sequence[Written]
    ) -> list[list[Episode]]:
        """Each task's episodes. A world's tasks share the solver's luck, so that they differ only in themselves."""
        attempts: list[list[Episode]] = [[] for _ in written]
        for name in dict.fromkeys(order[-1] for order in orders):
            setups = [
                (n, Setup(game, TaskSet(game, {"a task": each.task}), world, stream(world, "solver", attempt)))
                for n, ((game, world, _, solver), each) in enumerate(zip(orders, written, strict=True))
                if solver == name and not each.validation.fault
                for attempt in range(self._config.selfplay.attempts)
            ]
            played = play_episodes(self._speaker(Side.INVESTIGATOR, name).voice(), [setup for _, setup in setups])
            for (n, _), episode in zip(setups, played, strict=True):
                attempts[n].append(episode)
        return attempts

    def _adversaries(self, update: int, groups: Sequence[tuple[Game[Any, Any, Any], int, str]]) -> list[Player]:
        """A generator is met through a task that it has written, and that has passed the gate."""
        wanted = [n for n, (*_, name) in enumerate(groups) if self._run.adapter(name)]
        tasks: dict[int, Player] = {}
        for attempt in range(self._config.selfplay.tries):
            for name in dict.fromkeys(groups[n][-1] for n in wanted if n not in tasks):
                places = [n for n in wanted if n not in tasks and groups[n][-1] == name]
                orders = [(game, world, stream(world, attempt)) for game, world, _ in (groups[n] for n in places)]
                written = write_tasks(self._learner(self._speaker(Side.ADVERSARY, name).voice().adapter), orders)
                for n, each in zip(places, written, strict=True):
                    if not each.validation.fault:
                        tasks[n] = TaskSet(groups[n][0], {"a task": each.task})
        self._points[update + 1]["task/generated"] = len(tasks) / len(groups)
        return [
            tasks.get(n) or self._member(game, Side.ADVERSARY, "random" if n in wanted else name)
            for n, (game, _, name) in enumerate(groups)
        ]

    def _speaker(self, side: Side, name: str) -> Speaker:
        player = self._member(self._run.game, side, name)
        assert isinstance(player, Speaker)
        return player

    def _record_tasks(
        self, update: int, written: Sequence[Written], terms: Sequence[dict[str, float]], rewards: Sequence[float]
    ) -> None:
        """A term that only valid tasks have is their mean."""
        point = self._points[update + 1]
        for name in dict.fromkeys(name for each in terms for name in each):
            point[f"task/{name}"] = fmean(each[name] for each in terms if name in each)
        point |= {
            f"task/fault/{fault}": fmean(each.validation.fault is fault for each in written) for fault in TaskFault
        }
        point[f"{Side.ADVERSARY}/reward"] = fmean(rewards)
        group = sorted(range(self._config.grpo.group), key=rewards.__getitem__)
        self._samples = [
            f"Reward {rewards[n]:.3f}: {written[n].validation.cause or 'valid'}\n\n"
            f"{written[n].conversation.transcript()}\n"
            for n in (group[-1], group[0])
        ]

    def _kept(self, optimiser: Arrays) -> Arrays:
        return super()._kept(optimiser) | {RECENT: np.frombuffer(json.dumps(self._recent).encode(), np.uint8)}
