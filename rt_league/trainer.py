"""The manager. `League.play_round` is the whole method."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import lru_cache, partial
from time import perf_counter, time
from typing import NamedTuple

import numpy as np

from rt_core import Mixture, Player, Purpose, Side, world_seeds
from rt_core.seeds import stream
from rt_league.config.roles import Role, Trainee, trainees
from rt_league.models.policy import NetworkPlayer
from rt_league.population.arms_race import arms_race, thresholds
from rt_league.population.curriculum import Curriculum, Stage
from rt_league.population.freezing import ruling_on
from rt_league.population.matchmaking import epsilon_mix, opponents
from rt_league.population.payoff_table import PayoffTable
from rt_league.population.probing import probe
from rt_league.ppo import schedules
from rt_league.ppo.policy_trainer import PolicyTrainer
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import CACHED_PLAYERS, Executor
from rt_league.rollout.worker import Batch, Match
from rt_league.runs.atomic_io import Arrays, under
from rt_league.runs.players import load_member, save_member
from rt_league.runs.run import Run
from rt_league.runs.state import Member, Pause, Progress, RoundRecord
from rt_league.runtime import stopping

Metrics = dict[str, float]


class Request(NamedTuple):
    """Who asked for a match, and at which stage."""

    trainee: Trainee
    stage: Stage


class League:
    def __init__(self, run: Run, executor: Executor) -> None:
        self._run, self._executor, self._config, game = run, executor, run.config, run.game
        self.standings = run.standings()
        self._member = lru_cache(CACHED_PLAYERS)(partial(load_member, run))
        self._trainees = trainees(run.config)
        self._table = PayoffTable(self.standings, run.config, game, executor, partial(self._member, game))
        self._curriculum = Curriculum(run.config, game, self.standings.curriculum)
        self._restarts = dict(self.standings.restarts)
        self._planned: list[tuple[Request, Match]] = []
        self._learner = PolicyTrainer(game, {each.name: each.side for each in self._trainees}, run.config)
        with ExitStack() as failure:
            failure.callback(self.close)
            self._so_far = self._restore()
            failure.pop_all()

    def close(self) -> None:
        self._learner.close()

    def play_round(self, on_update: Callable[[int, Metrics], None]) -> None:
        """Train, freeze, rank, and write the checkpoint. Nothing is in flight between rounds."""
        before, so_far, updates = self.standings, self._so_far, self._config.league.updates
        number, began, points = before.round + 1, perf_counter() - so_far.seconds, so_far.points
        left = range(before.round * updates + len(points), number * updates)
        self._executor.played.clear()
        for update, played in self._executor.overlap(self._schedule, left):
            pausing = stopping.asked() and update + 1 in left
            planned = (self._curriculum.progress, self._learner.save()) if pausing else None
            points[update + 1] = self._learn(played, update)
            so_far.steps += sum(batch.stats.steps for _, batch in played)
            on_update(update + 1, points[update + 1])
            if planned:
                self._pause(*planned, perf_counter() - began)

        self._learner.refit_thresholds()
        self._table.fill()  # in the first round, the fixed members have yet to meet
        for leads in (True, False):  # exploiters are judged against the snapshots that the mains have just left
            self._freeze([each for each in self._trainees if each.role.leads is leads], number)
        returned = self._table.retry(self._rng("retry", number))
        self._table.refine()
        self._table.retire(number)
        gains = self._probe(number) if self._config.curriculum.kind == "adaptive" else {}

        seconds = perf_counter() - began
        totals = {"round": number, "steps": before.steps + so_far.steps, "seconds": before.seconds + seconds}
        training = {"restarts": dict(self._restarts), "curriculum": self._curriculum.progress}
        self.standings = before.model_copy(update={**self._table.ranking(), **totals, **training})
        last = points[number * updates]
        last |= arms_race(self.standings) | thresholds(self._learner.player(self._trainees[0].name)) | gains
        last |= {"league/returned": returned, "throughput/steps_per_second": so_far.steps / seconds}
        record = RoundRecord(time=time(), points=points, batches=self._executor.played)
        self._run.commit(self.standings, record, self._learner.save())
        self._so_far = Pause(after=number)

    def _pause(self, curriculum: Progress, learner: Arrays, seconds: float) -> None:
        """Play runs an update ahead, so a resume needs the state that chose the next matches as well as today's."""
        now = {"seconds": seconds, "curriculum": self._curriculum.progress, "planned": curriculum}
        arrays = self._learner.save() | {f"planned/{name}": array for name, array in learner.items()}
        self._run.checkpoints.pause(self._so_far.model_copy(update=now), arrays)
        stopping.obey()

    def _restore(self) -> Pause:
        if paused := self._run.checkpoints.paused():
            pause, arrays = paused
            self._curriculum.restore(pause.planned)
            self._learner.load(under("planned/", arrays))
            self._planned = self._schedule(max(pause.points))
            self._curriculum.restore(pause.curriculum)
            self._learner.load(arrays)
            return pause
        if self.standings.round:
            self._learner.load(self._run.checkpoints.arrays(self.standings.round))
        return Pause(after=self.standings.round)

    def _schedule(self, update: int) -> list[tuple[Request, Match]]:
        if self._planned:
            matches, self._planned = self._planned, []
            return matches
        config, matches = self._config, []
        leaders = [(each.side, self._learner.averaged_policy(each.name)) for each in self._trainees if each.role.leads]
        for trainee in self._trainees:
            side, advantage_config = (
                trainee.side,
                schedules.advantage_config(config, trainee.side, self._progress(trainee, update)),
            )
            live, mains = self._learner.player(trainee.name), [player for its, player in leaders if its is side.other]
            for number in range(trainee.batches):
                key = (trainee.name, update, number)
                rng, seeds = self._rng(*key), world_seeds(Purpose.TRAINING, config.rollout.episodes, config.seed, *key)
                stage, drawn = self._curriculum.draw(side, rng), opponents(config, self.standings, trainee, rng)
                rivals: list[tuple[Player, float]] = [(main, drawn.live / len(mains)) for main in mains if drawn.live]
                rivals += [(self._member(stage.game, side.other, name), x) for name, x in drawn.members.items()]
                rival, others = Mixture(*zip(*rivals, strict=True)), epsilon_mix(config.league, stage.game, trainee)
                match = Match.of(stage.game, side, live, rival, seeds, advantage_config, others)
                matches.append((Request(trainee, stage), match))
        return matches

    def _learn(self, played: Sequence[tuple[Request, Batch]], update: int) -> Metrics:
        """A trainee learns only from the matches that it asked for."""
        asked: dict[Trainee, list[Batch]] = defaultdict(list)
        for request, batch in played:
            asked[request.trainee].append(batch)
        metrics = self._curriculum.metrics()
        for trainee, batches in asked.items():
            rates = schedules.rates(self._config, trainee.side, self._progress(trainee, update))
            figures = self._learner.update(trainee.name, batches, rates, update)
            if trainee.role is Role.MAIN and (share := self._config.of(trainee.side).averaging):
                self._learner.average(trainee.name, 1 / (1 + share * update))
            figures["reward"] = EpisodeStats.total([batch.stats for batch in batches]).reward(trainee.side)
            metrics |= {f"{trainee.name}/{name}": value for name, value in figures.items()}
        first = self._trainees[0]
        self._curriculum.climb([(each.stage, batch.stats) for each, batch in played if each.trainee is first])
        return metrics | {
            f"play/{name}": x for name, x in EpisodeStats.total([b.stats for b in asked[first]]).means().items()
        }

    def _freeze(self, candidates: Sequence[Trainee], number: int) -> None:
        """A snapshot is always saved before its trainee is reset."""
        newcomers = []
        for trainee in candidates:
            name, age = trainee.name, number - self._restarts.get(trainee.name, 0)
            rng = self._rng("freeze", name, number)
            snapshot, reset = ruling_on(
                trainee, self._learner.averaged_policy(name), age, self._config.league, self._table, rng
            )
            if snapshot is not None:
                member = Member(id=trainee.snapshot(number), role=trainee.role, round=number, origin=name)
                save_member(self._run, member.id, snapshot)
                newcomers.append((trainee.side, member))
                if trainee.role is not Role.MAIN:
                    self._restarts[name] = number
            if reset:
                self._learner.reset(name, self._start(trainee.side, number), number)
        self._table.admit(newcomers)

    def _start(self, side: Side, number: int) -> NetworkPlayer | None:
        """Where a reset leads, after round `number`."""
        if self._config.league.reset == "fresh":
            return None
        name = self._leader(side).snapshot(1 if self._config.league.reset == "first" else number)
        start = self._member(self._run.game, side, name)
        assert isinstance(start, NetworkPlayer)
        return start

    def _probe(self, number: int) -> Metrics:
        """The newest investigator is judged beside the expert and the last champion."""
        side = Side.INVESTIGATOR
        last_champion = {member.id: member.weight for member in self.standings.members(side) if member.weight}
        players = [{self._leader(side).snapshot(number): 1.0}, {"expert": 1.0}, last_champion]
        seeds = world_seeds(Purpose.TRAINING, self._config.curriculum.episodes, self._config.seed, "probe", number)
        return probe(self._curriculum, self._executor, self._member, players, self._table.champion(side.other), seeds)

    def _progress(self, trainee: Trainee, update: int) -> float:
        """How far a trainee is through its annealing. All but the mains begin again when they are frozen."""
        league = self._config.league
        if trainee.role is Role.MAIN:
            return update / self._config.learner.anneal_updates
        rounds = 1 if trainee.role is Role.RESPONSE else league.patience
        return (update / league.updates - self._restarts.get(trainee.name, 0)) / rounds

    def _leader(self, side: Side) -> Trainee:
        return next(each for each in self._trainees if each.side is side)

    def _rng(self, *key: int | str) -> np.random.Generator:
        return np.random.default_rng(stream(self._config.seed, *key))
