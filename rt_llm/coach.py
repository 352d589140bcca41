"""The driver's side of GRPO: it picks worlds and opponents, has them played, and ranks the snapshots."""

from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from rt_core import Game, InputError, Player, Purpose, Side, world_seeds
from rt_core.seeds import stream
from rt_league.arena import Arena
from rt_league.arms_race import arms_race
from rt_league.curriculum import Curriculum
from rt_league.matchmaking import opponent_weights
from rt_league.members import load_member
from rt_league.metrics import Tally
from rt_league.probing import probe
from rt_league.run import Run
from rt_league.standings import Member, Progress
from rt_league.table import Table
from rt_llm.adapter import Adapter
from rt_llm.clerk import SIDE, Clerk, Watcher
from rt_llm.engines import Engine
from rt_llm.episodes import Episode, Setup, play_episodes
from rt_llm.job import Rollout
from rt_llm.player import LanguagePlayer


class Coach(Clerk):
    def __init__(self, run: Run, watcher: Watcher, engine: Engine) -> None:
        super().__init__(run, watcher)
        self._config, self._engine = run.config, engine
        self._member = lru_cache(16)(self._load)
        self._curriculum = Curriculum(run.config, run.game, self._so_far.curriculum)
        self._table = Table(self._standings, run.config, run.game, Arena(), lambda *who: self._member(run.game, *who))

    def play(self, update: int, adapter: Adapter) -> list[Rollout]:
        config, own, rng = self._config, self._config.grpo, self._rng("update", update)
        stages = [self._curriculum.draw(SIDE, rng) for _ in range(own.groups)]
        worlds = world_seeds(Purpose.TRAINING, own.groups, config.seed, "grpo", update).tolist()
        refusing = config.curriculum.refuse_early_stops
        setups = [
            Setup(stage.game, self._member(stage.game, SIDE.other, rival), world, stream(world, attempt), refusing)
            for stage, rival, world in zip(stages, self._opponents(rng), worlds, strict=True)
            for attempt in range(own.group)
        ]
        began, settings = perf_counter(), config.llm.model_copy(update={"temperature": own.temperature})
        episodes = play_episodes(self._engine, adapter, setups, settings)
        if not all(any(each.conversation.tokens.own) for each in episodes):
            raise InputError(f"llm.context = {settings.context} is too short for an episode's first message")
        seconds, tallies = perf_counter() - began, [Tally.of(self._run.game, each.outcome) for each in episodes]
        self._record(update, episodes, Tally.total(tallies), seconds)

        self._curriculum.climb([(stages[number // own.group], tally) for number, tally in enumerate(tallies)])
        rewards = np.array([each.score - own.invalid_cost * each.conversation.dialogue.invalid for each in episodes])
        if own.shuffle:
            rng.shuffle(rewards)
        return [Rollout(each.conversation.tokens, x) for each, x in zip(episodes, rewards.tolist(), strict=True)]

    def _opponents(self, rng: np.random.Generator) -> list[str]:
        """One for each group. Those that the newest snapshot does worst against come up most."""
        standings = self._standings
        weights = opponent_weights(standings.results(SIDE, SIDE)) if standings.payoff else None
        drawn = rng.choice(len(standings.adversaries), self._config.grpo.groups, p=weights)
        return [standings.adversaries[each].id for each in drawn]

    def _record(self, update: int, episodes: list[Episode], tally: Tally, seconds: float) -> None:
        point = {f"play/{name}": value for name, value in tally.means().items()} | self._curriculum.metrics()
        point[f"{SIDE}/reward"] = tally.reward(SIDE)
        point["throughput/tokens_per_second"] = tally.sums["sampled_tokens"] / seconds
        self._points[update + 1] |= point
        group = sorted(episodes[: self._config.grpo.group], key=lambda each: each.score)
        self._samples = [
            f"Score {each.score:.3f}, ended by {each.conversation.ending}\n\n{each.conversation.transcript()}\n"
            for each in (group[-1], group[0])
        ]

    def _progress(self) -> Progress:
        return self._curriculum.progress

    def _admit(self, member: Member) -> dict[str, Any]:
        table, point = self._table, self._points[max(self._points)]
        table.admit([(SIDE, member)])
        table.retry(self._rng("retry", member.round))
        table.refine()
        table.retire(member.round)
        if self._config.curriculum.kind == "adaptive":
            seeds = world_seeds(
                Purpose.TRAINING, self._config.curriculum.episodes, self._config.seed, "probe", member.round
            )
            players = [{member.id: 1.0}, {"expert": 1.0}]
            point |= probe(self._curriculum, Arena(), self._member, players, table.champion(SIDE.other), seeds)
        ranked = {**table.ranking(), "curriculum": self._curriculum.progress}
        point |= arms_race(self._standings.model_copy(update=ranked | {"steps": max(self._points)}))
        return ranked

    def _load(self, game: Game[Any, Any, Any], side: Side, name: str) -> Player:
        if folder := self._run.adapter(name):
            return LanguagePlayer(game, self._engine, self._config.llm, Adapter.read(folder))
        return load_member(self._run, game, side, name)

    def _rng(self, *key: int | str) -> np.random.Generator:
        return np.random.default_rng(stream(self._config.seed, *key))
