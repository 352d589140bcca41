"""GRPO's environments in self-play: a generator writes for frozen solvers, and a solver meets frozen generators."""

import json
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from rt_core import Player, Side
from rt_core.players.task_set import TaskSet
from rt_core.protocol.tasks import TaskFault
from rt_core.seeds import stream
from rt_league.population.league import League, Metrics
from rt_league.runs.atomic_io import Arrays
from rt_llm.engines import SamplingPolicy
from rt_llm.loops.solver import Group, SolverEnvironment, mean_terms
from rt_llm.rewards.generator import Traits, task_reward, task_terms, traits
from rt_llm.rollout.conversation import ChatPlayer
from rt_llm.rollout.episodes import Episode, Setup, play_episodes
from rt_llm.rollout.task_generation import WrittenTask, write_tasks

RECENT = "recent"
"""Among a checkpoint's arrays, the traits of the recent tasks, as the bytes of JSON."""


class GeneratorEnvironment:
    def __init__(self, league: League) -> None:
        self._league, self._config = league, league.config
        stored = json.loads(league.learner_state[RECENT].tobytes()) if RECENT in league.learner_state else []
        self._recent: list[Traits] = list(map(Counter, stored))

    def roll_out(self, policy: SamplingPolicy, groups: Sequence[Group]) -> tuple[list[WrittenTask], Metrics]:
        """The tasks, group by group."""
        attempts = range(self._config.grpo.group)
        orders = [(stage.game, world, stream(world, attempt)) for stage, world, _ in groups for attempt in attempts]
        tasks = write_tasks(policy, orders)
        faults = Counter(task.validation.fault for task in tasks)
        return tasks, {f"task/fault/{fault}": faults[fault] / len(tasks) for fault in TaskFault}

    def reward(self, update: int, groups: Sequence[Group], tasks: Sequence[WrittenTask]) -> tuple[list[float], Metrics]:
        """A task's diversity is measured against the recent ones, and the update's other valid ones."""
        valid = {number: traits(task.task) for number, task in enumerate(tasks) if not task.validation.fault}
        terms = []
        for number, attempts in enumerate(self._solve(groups, tasks)):
            others = [*self._recent, *(valid[other] for other in valid if other != number)]
            terms.append(task_terms(tasks[number].validation, tasks[number].task, attempts, others))
        self._recent = [*self._recent, *valid.values()][-self._config.selfplay.memory :]
        rewards = [task_reward(earned, self._config.selfplay) for earned in terms]
        return rewards, mean_terms("task", terms) | {"adversary/reward": fmean(rewards)}

    def state(self) -> Arrays:
        return {RECENT: np.frombuffer(json.dumps(self._recent).encode(), np.uint8)}

    def _solve(self, groups: Sequence[Group], tasks: Sequence[WrittenTask]) -> list[list[Episode]]:
        """Each task's episodes. A world's tasks share the solver's seeds, so that they differ only in themselves."""
        setups: dict[str, list[tuple[int, Setup]]] = {group.opponent: [] for group in groups}
        for number, task in enumerate(tasks):
            (_, game), world, solver = groups[number // self._config.grpo.group]
            for attempt in range(0 if task.validation.fault else self._config.selfplay.attempts):
                adversary = TaskSet(game, {"a task": task.task})
                setups[solver].append((number, Setup(game, adversary, world, stream(world, "solver", attempt))))
        attempts: list[list[Episode]] = [[] for _ in tasks]
        for solver, numbered in setups.items():
            policy = _policy_of(self._league, Side.INVESTIGATOR, solver)
            episodes = play_episodes(policy, [setup for _, setup in numbered])
            for (number, _), episode in zip(numbered, episodes, strict=True):
                attempts[number].append(episode)
        return attempts


class SelfplaySolverEnvironment(SolverEnvironment):
    def _adversaries(self, policy: SamplingPolicy, groups: Sequence[Group]) -> tuple[list[Player], Metrics]:
        """A generator is met through a valid task that it has written or, if it writes none, `random` stands in."""
        league = self._league
        wanted = [group for group in groups if league.run.adapter(group.opponent)]
        tasks: dict[Group, Player] = {}
        for attempt in range(self._config.selfplay.tries):
            for name in dict.fromkeys(group.opponent for group in wanted if group not in tasks):
                open_groups = [group for group in wanted if group not in tasks and group.opponent == name]
                generator = policy._replace(adapter=_policy_of(league, Side.ADVERSARY, name).adapter)
                orders = [(stage.game, world, stream(world, attempt)) for stage, world, _ in open_groups]
                for group, written in zip(open_groups, write_tasks(generator, orders), strict=True):
                    if not written.validation.fault:
                        tasks[group] = TaskSet(group.stage.game, {"a task": written.task})
        adversaries = [
            tasks.get(group)
            or league.member(group.stage.game, Side.ADVERSARY, "random" if group in wanted else group.opponent)
            for group in groups
        ]
        return adversaries, {"task/generated": len(tasks) / len(groups)}


def _policy_of(league: League, side: Side, name: str) -> SamplingPolicy:
    player = league.member(league.run.game, side, name)
    assert isinstance(player, ChatPlayer)
    return player.policy()
