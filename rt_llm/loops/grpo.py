"""The driver's side of GRPO: it picks worlds and opponents, has them played, and ranks the snapshots."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from statistics import fmean
from time import perf_counter
from typing import Any

import numpy as np

from rt_core import Game, InputError, Player, Purpose, Side, world_seeds
from rt_core.seeds import stream
from rt_league.population.arms_race import arms_race
from rt_league.population.curriculum import Curriculum, Stage
from rt_league.population.matchmaking import opponent_weights
from rt_league.population.payoff_table import PayoffTable
from rt_league.population.probing import probe
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import Executor
from rt_league.runs.players import load_member
from rt_league.runs.run import Run
from rt_league.runs.state import Member, Progress
from rt_llm.engines import Engine
from rt_llm.loops.rounds import Clerk, Watcher
from rt_llm.model.lora import Adapter
from rt_llm.rewards import swarm as swarm_reward
from rt_llm.rollout.conversation import Conversation, Voice
from rt_llm.rollout.episodes import Episode, Setup, play_episodes
from rt_llm.rollout.loading import base_of, members_of
from rt_llm.rollout.player import LanguagePlayer
from rt_llm.trainer.job import Rollout


class Coach(Clerk):
    def __init__(self, run: Run, watcher: Watcher, engine: Engine) -> None:
        super().__init__(run, watcher)
        self._config, self._engine = run.config, engine
        self._member, self._members = lru_cache(16)(self._load), cache(lambda game: members_of(game, run.config.llm))
        self._curriculum = Curriculum(run.config, run.game, self._so_far.curriculum)
        self._table = PayoffTable(
            self._standings, run.config, run.game, Executor(), lambda *who: self._member(run.game, *who)
        )

    def play(self, update: int, adapter: Adapter) -> list[Rollout]:
        config, own, rng = self._config, self._config.grpo, self._rng("update", update)
        stages, worlds = self._deal(update, rng)
        groups = list(zip((stage.game for stage in stages), worlds, self._opponents(rng), strict=True))
        refusing = config.curriculum.refuse_early_stops
        setups = [
            Setup(game, adversary, world, stream(world, attempt), refusing, self._members(game))
            for (game, world, _), adversary in zip(groups, self._adversaries(update, groups), strict=True)
            for attempt in range(own.group)
        ]
        began, episodes = perf_counter(), play_episodes(self._learner(adapter), setups)
        seconds, tallies = perf_counter() - began, [EpisodeStats.of(self._run.game, each.outcome) for each in episodes]
        rewards = [each.score - own.invalid_cost * each.conversation.dialogue.invalid for each in episodes]
        if config.llm.role == "orchestrator":
            rewards = np.add(rewards, self._swarm_rewards(update, setups, episodes)).tolist()
        rollouts = self._rollouts([each.conversation for each in episodes], rewards, rng)
        self._record(update, episodes, EpisodeStats.total(tallies), seconds)
        self._curriculum.climb([(stages[number // own.group], stats) for number, stats in enumerate(tallies)])
        return rollouts

    def _deal(self, update: int, rng: np.random.Generator) -> tuple[list[Stage], list[int]]:
        """A stage and a world for each group."""
        count = self._config.grpo.groups
        worlds = world_seeds(Purpose.TRAINING, count, self._config.seed, "grpo", update).tolist()
        return [self._curriculum.draw(self._side, rng) for _ in worlds], worlds

    def _opponents(self, rng: np.random.Generator, snapshots_only: bool = False) -> list[str]:
        """One for each group. Those that the newest snapshot does worst against come up most."""
        standings, side = self._standings, self._side
        rivals = standings.members(side.other)
        pool = [number for number, each in enumerate(rivals) if each.role.leads or not snapshots_only]
        weights = opponent_weights(standings.results(side, side)[pool]) if standings.payoff else None
        return [rivals[each].id for each in rng.choice(pool, self._config.grpo.groups, p=weights)]

    def _adversaries(self, update: int, groups: Sequence[tuple[Game[Any, Any, Any], int, str]]) -> list[Player]:
        """For each group's game, world and opponent."""
        return [self._member(game, Side.ADVERSARY, name) for game, _, name in groups]

    def _learner(self, adapter: Adapter | None) -> Voice:
        """At the temperature of training."""
        settings = self._config.llm.model_copy(update={"temperature": self._config.grpo.temperature})
        return Voice(self._engine, settings.model_copy(update={"model": base_of(self._run)}), adapter)

    def _swarm_rewards(self, update: int, setups: Sequence[Setup], episodes: Sequence[Episode]) -> list[float]:
        terms = [
            swarm_reward.terms(setup.game, episode.outcome, self._config.swarm, update)
            for setup, episode in zip(setups, episodes, strict=True)
        ]
        self._points[update + 1] |= {f"swarm/{name}": fmean(each[name] for each in terms) for name in terms[0]}
        return [sum(each.values()) for each in terms]

    def _rollouts(
        self, conversations: Sequence[Conversation], rewards: Sequence[float], rng: np.random.Generator
    ) -> list[Rollout]:
        if not all(any(each.tokens.own) for each in conversations):
            raise InputError(f"llm.context = {self._config.llm.context} is too short for an episode's first message")
        paid = rng.permutation(rewards).tolist() if self._config.grpo.shuffle else rewards
        return [Rollout(each.tokens, reward) for each, reward in zip(conversations, paid, strict=True)]

    def _record(self, update: int, episodes: list[Episode], stats: EpisodeStats, seconds: float) -> None:
        point = {f"play/{name}": value for name, value in stats.means().items()} | self._curriculum.metrics()
        point[f"{Side.INVESTIGATOR}/reward"] = stats.reward(Side.INVESTIGATOR)
        point["throughput/tokens_per_second"] = stats.sums["sampled_tokens"] / seconds
        self._points[update + 1] |= point
        group = sorted(episodes[: self._config.grpo.group], key=lambda each: each.score)
        self._samples = [
            f"Score {each.score:.3f}, ended by {each.conversation.ending}\n\n{each.conversation.transcript()}\n"
            for each in (group[-1], group[0])
        ]

    def _progress(self) -> Progress:
        return self._curriculum.progress

    def _admit(self, members: Mapping[Side, Member]) -> dict[str, Any]:
        table, point, member = self._table, self._points[max(self._points)], members[self._side]
        table.admit(list(members.items()))
        table.retry(self._rng("retry", member.round))
        table.refine()
        table.retire(member.round)
        if self._config.curriculum.kind == "adaptive" and self._side is Side.INVESTIGATOR:
            seeds = world_seeds(
                Purpose.TRAINING, self._config.curriculum.episodes, self._config.seed, "probe", member.round
            )
            players = [{member.id: 1.0}, {"expert": 1.0}]
            point |= probe(self._curriculum, Executor(), self._member, players, table.champion(Side.ADVERSARY), seeds)
        ranked = {**table.ranking(), "curriculum": self._curriculum.progress}
        point |= arms_race(self._standings.model_copy(update=ranked | {"steps": max(self._points)}))
        return ranked

    def _load(self, game: Game[Any, Any, Any], side: Side, name: str) -> Player:
        if folder := self._run.adapter(name):
            settings, adapter = self._config.llm.model_copy(update={"model": base_of(self._run)}), Adapter.read(folder)
            return LanguagePlayer(game, self._engine, settings, adapter, members=self._members(game))
        return load_member(self._run, game, side, name)

    def _rng(self, *key: int | str) -> np.random.Generator:
        return np.random.default_rng(stream(self._config.seed, *key))
