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
from rt_llm.loops.groups import Attempt, Matchup
from rt_llm.loops.solver import SolverEnvironment, mean_terms
from rt_llm.rewards.generator import Traits, task_terms, traits, weighted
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

    def play(self, policy: SamplingPolicy, matchups: Sequence[Matchup], update: int) -> tuple[list[Attempt], Metrics]:
        tries = range(self._config.grpo.group)
        orders = [(stage.game, world, stream(world, number)) for stage, world, *_ in matchups for number in tries]
        tasks = write_tasks(policy, orders)
        earned = self._terms(matchups, tasks)
        attempts = [
            Attempt([task.conversation], weighted(terms, self._config.selfplay), task.summary)
            for task, terms in zip(tasks, earned, strict=True)
        ]
        faults = Counter(task.validation.fault for task in tasks)
        metrics = {f"task/fault/{fault}": faults[fault] / len(tasks) for fault in TaskFault}
        metrics["adversary/reward"] = fmean(attempt.reward for attempt in attempts)
        return attempts, metrics | mean_terms("task", earned)

    def state(self) -> Arrays:
        return {RECENT: np.frombuffer(json.dumps(self._recent).encode(), np.uint8)}

    def _terms(self, matchups: Sequence[Matchup], tasks: Sequence[WrittenTask]) -> list[Metrics]:
        """A task's diversity is measured against the recent ones, and the other valid ones among these."""
        valid = {number: traits(task.task) for number, task in enumerate(tasks) if not task.validation.fault}
        terms = []
        for number, attempts in enumerate(self._solve(matchups, tasks)):
            others = [*self._recent, *(valid[other] for other in valid if other != number)]
            terms.append(task_terms(tasks[number].validation, tasks[number].task, attempts, others))
        self._recent = [*self._recent, *valid.values()][-self._config.selfplay.memory :]
        return terms

    def _solve(self, matchups: Sequence[Matchup], tasks: Sequence[WrittenTask]) -> list[list[Episode]]:
        """Each task's episodes. A world's tasks share the solver's seeds, so that they differ only in themselves."""
        setups: dict[str, list[tuple[int, Setup]]] = {matchup.opponent: [] for matchup in matchups}
        for number, task in enumerate(tasks):
            (_, game), world, solver, _ = matchups[number // self._config.grpo.group]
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
    def _adversaries(self, policy: SamplingPolicy, matchups: Sequence[Matchup]) -> tuple[list[Player], Metrics]:
        """A generator is met through a valid task that it has written or, if it writes none, `random` stands in."""
        league = self._league
        wanted = [matchup for matchup in matchups if league.run.adapter(matchup.opponent)]
        tasks: dict[Matchup, Player] = {}
        for attempt in range(self._config.selfplay.tries):
            for name in dict.fromkeys(matchup.opponent for matchup in wanted if matchup not in tasks):
                left = [matchup for matchup in wanted if matchup not in tasks and matchup.opponent == name]
                generator = policy._replace(adapter=_policy_of(league, Side.ADVERSARY, name).adapter)
                orders = [(stage.game, world, stream(world, attempt)) for stage, world, *_ in left]
                for matchup, written in zip(left, write_tasks(generator, orders), strict=True):
                    if not written.validation.fault:
                        tasks[matchup] = TaskSet(matchup.stage.game, {"a task": written.task})
        adversaries = [
            tasks.get(matchup)
            or league.member(matchup.stage.game, Side.ADVERSARY, "random" if matchup in wanted else matchup.opponent)
            for matchup in matchups
        ]
        return adversaries, {"task/generated": len(tasks) / len(matchups)}


def _policy_of(league: League, side: Side, name: str) -> SamplingPolicy:
    player = league.member(league.run.game, side, name)
    assert isinstance(player, ChatPlayer)
    return player.policy()
