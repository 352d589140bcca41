"""PPO as the league's learner: it trains the mains and the exploiters of both sides."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rt_core import Form, Mixture, Player, Purpose, Side, world_seeds
from rt_league.config.roles import Role, Trainee, trainees
from rt_league.models.policy import NetworkPlayer
from rt_league.population.curriculum import Stage
from rt_league.population.freezing import decide_freeze
from rt_league.population.league import League, Metrics
from rt_league.population.matchmaking import epsilon_mix, opponents
from rt_league.population.search_exploiter import SearchExploiter
from rt_league.ppo import schedules
from rt_league.ppo.policy_trainer import PolicyTrainer
from rt_league.ppo.shard import Shard
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.worker import Batch, Match
from rt_league.runs.atomic_io import Arrays, under
from rt_league.runs.players import save_member
from rt_league.runs.state import Member
from rt_league.search.imitation import Lesson
from rt_league.search.match import SearchedBatch
from rt_league.search.plans import Openings

PLANNED = "planned/"
"""Without shards, play runs an update ahead. A pause then keeps the weights that were given the next matches."""


class Request(NamedTuple):
    """Who asked for a match, and at which stage."""

    trainee: Trainee
    stage: Stage


class Update(NamedTuple):
    """One that has been played and learned from."""

    number: int
    played: list[tuple[Request, Batch]]
    losses: dict[Trainee, Metrics]


class PpoLearner:
    def __init__(self, league: League) -> None:
        self._league, self._config = league, league.config
        self.updates_per_round = league.config.league.updates
        self._trainees = trainees(league.config)
        self._is_sharded = league.config.learner.learns_in_shards
        self._planned_with: Arrays = {}
        self._resumed_matches: list[tuple[Request, Match]] = []
        sides = {trainee.name: trainee.side for trainee in self._trainees}
        self._trainer = PolicyTrainer(league.run.game, sides, league.config)
        with ExitStack() as failure:
            failure.callback(self.close)
            self._restore()
            failure.pop_all()

    def learn(self, updates: range) -> Iterator[Metrics]:
        """A trainee learns only from the matches that it asked for."""
        league, first = self._league, self._trainees[0]
        for update, played, losses in (self._in_shards if self._is_sharded else self._in_one_place)(updates):
            metrics = league.curriculum.metrics()
            for trainee in self._trainees:
                stats = EpisodeStats.total([batch.stats for asked, batch in played if asked.trainee is trainee])
                league.so_far.steps += stats.steps
                own = losses[trainee] | {"reward": stats.reward(trainee.side)}
                metrics |= {f"{trainee.name}/{name}": value for name, value in own.items()}
                if trainee is first:
                    metrics |= {f"play/{name}": value for name, value in stats.means().items()}
                if trainee.role is Role.MAIN and (share := self._config.of(trainee.side).averaging):
                    self._trainer.average(trainee.name, 1 / (1 + share * update))
            searched = [(asked, batch) for asked, batch in played if isinstance(batch, SearchedBatch)]
            for stage in league.curriculum.stages:
                if found := [(*batch.found, batch.regrets) for asked, batch in searched if asked.stage is stage]:
                    worlds, plans, regrets = map(np.concatenate, zip(*found, strict=True))
                    league.curriculum.remember(stage, Openings(worlds, plans), regrets)
            league.curriculum.climb([(asked.stage, batch.stats) for asked, batch in played if asked.trainee is first])
            yield metrics | self._teach([batch.lessons for _, batch in searched if batch.lessons])

    def snapshot(self) -> Metrics:
        self._trainer.refit_thresholds()
        self._league.table.fill()  # in the first round, the fixed members have yet to meet
        for leads in (True, False):  # exploiters are tried against the snapshots that the mains have just left
            self._freeze([trainee for trainee in self._trainees if trainee.role.leads is leads])
        investigator = self._trainer.player(self._trainees[0].name)
        cuts = zip(investigator.layout.fields, investigator.thresholds, strict=True)
        return {f"investigator/threshold/{field.name}": float(cut) for field, cut in cuts if field.form is not Form.ONE}

    def state(self, mid_round: bool) -> Arrays:
        planned = {PLANNED + name: array for name, array in self._planned_with.items() if mid_round}
        return self._trainer.save() | planned

    def close(self) -> None:
        self._trainer.close()

    def shards(self, update: int) -> tuple[list[Request], list[Shard]]:
        """An update's tasks, and who asked for each."""
        requests, shards = list[Request](), []
        for trainee in self._trainees:
            asked, matches = zip(*self._matches(trainee, update), strict=True)
            requests += asked
            shards += self._trainer.shards(trainee.name, matches, self._rates(trainee, update), update)
        return requests, shards

    def _in_shards(self, updates: range) -> Iterator[Update]:
        """All trainees' batches are played and learned from side by side, wherever the executor has room."""
        trainer = self._trainer
        for update in updates:
            requests, shards = self.shards(update)
            done = list(zip(requests, self._league.executor.map(shards), strict=True))
            losses = {}
            for trainee in self._trainees:
                own = [learned for asked, learned in done if asked.trainee is trainee]
                losses[trainee] = trainer.merge(trainee.name, own, self._rates(trainee, update), update)
            yield Update(update, [(asked, learned.batch) for asked, learned in done], losses)

    def _in_one_place(self, updates: range) -> Iterator[Update]:
        """The batches go to one group of learners, while the next update's are played."""
        for update, played in self._league.executor.overlap(self._schedule, updates):
            losses = {}
            for trainee in self._trainees:
                own = [batch for asked, batch in played if asked.trainee is trainee]
                losses[trainee] = self._trainer.update(trainee.name, own, self._rates(trainee, update), update)
            yield Update(update, played, losses)

    def _restore(self) -> None:
        league = self._league
        if not self._is_sharded:
            self._trainer.open_group()  # before actors take the room
        if not self._is_sharded and under(PLANNED, league.learner_state):
            league.curriculum.restore(league.so_far.planned)
            self._trainer.load(under(PLANNED, league.learner_state))
            self._resumed_matches = self._schedule(max(league.so_far.points))
            league.curriculum.restore(league.so_far.curriculum)
        if league.learner_state:
            self._trainer.load(league.learner_state)

    def _schedule(self, update: int) -> list[tuple[Request, Match]]:
        if self._resumed_matches:
            matches, self._resumed_matches = self._resumed_matches, []
            return matches
        self._league.so_far.planned = self._league.curriculum.progress
        self._planned_with = self._trainer.policies()
        return [match for trainee in self._trainees for match in self._matches(trainee, update)]

    def _matches(self, trainee: Trainee, update: int) -> Iterator[tuple[Request, Match]]:
        """The curriculum draws each batch's stage, and matchmaking its opponents."""
        league, config, side = self._league, self._config, trainee.side
        policy = self._trainer.player(trainee.name)
        advantages = schedules.advantage_config(config, side, self._progress(trainee, update))
        met = self._trainer.player if config.league.opponent_weights == "live" else self._trainer.averaged_policy
        mains = [met(main.name) for main in self._leaders(side.other)]
        exploiter = None
        if (side, trainee.role) == (Side.INVESTIGATOR, Role.MAIN) and config.league.scheme != "fixed":
            adversaries = [self._trainer.player(main.name) for main in self._leaders(Side.ADVERSARY)]
            exploiter = SearchExploiter(config, league.curriculum, policy, adversaries)
        for number in range(trainee.batches):
            key = (trainee.name, update, number)
            rng = league.rng(*key)
            stage = league.curriculum.draw(side, rng)
            drawn = opponents(config, league.standings, trainee, rng)
            rivals: list[tuple[Player, float]] = [(main, drawn.live / len(mains)) for main in mains if drawn.live]
            rivals += [(league.member(stage.game, side.other, name), share) for name, share in drawn.members.items()]
            rival = Mixture(*zip(*rivals, strict=True))
            seeds = world_seeds(Purpose.TRAINING, config.rollout.episodes, config.seed, *key)
            mixed_in = epsilon_mix(config.league, stage.game, trainee)
            match = Match.of(stage.game, side, policy, rival, seeds, advantages, mixed_in)
            yield Request(trainee, stage), exploiter.join(match, stage, rng) if exploiter else match

    def _teach(self, lessons: Sequence[list[Lesson]]) -> Metrics:
        """Expert iteration: the adversaries' mains learn what the search found."""
        metrics: Metrics = {}
        for main, own in zip(self._leaders(Side.ADVERSARY), zip(*lessons, strict=True), strict=False):
            self._trainer.imitate(main.name, [lesson.gradient for lesson in own])
            metrics[f"{main.name}/imitation_loss"] = fmean(lesson.loss for lesson in own)
        return metrics

    def _rates(self, trainee: Trainee, update: int) -> schedules.Rates:
        return schedules.rates(self._config, trainee.side, self._progress(trainee, update))

    def _freeze(self, candidates: Sequence[Trainee]) -> None:
        """A snapshot is always saved before its trainee is reset."""
        league, newcomers = self._league, []
        for trainee in candidates:
            name = trainee.name
            snapshot, reset = decide_freeze(league, trainee, self._trainer.averaged_policy(name))
            if snapshot is not None:
                member = Member(id=trainee.snapshot(league.round), role=trainee.role, round=league.round, origin=name)
                save_member(league.run, member.id, snapshot)
                newcomers.append((trainee.side, member))
                if trainee.role is not Role.MAIN:
                    league.restarts[name] = league.round
            if reset:
                self._trainer.reset(name, self._reset_point(trainee.side), league.round)
        league.admit(newcomers)

    def _reset_point(self, side: Side) -> NetworkPlayer | None:
        """The snapshot that a reset goes back to, or None for fresh weights."""
        league, reset = self._league, self._config.league.reset
        if reset == "fresh":
            return None
        name = self._leaders(side)[0].snapshot(1 if reset == "first" else league.round)
        start = league.member(league.run.game, side, name)
        assert isinstance(start, NetworkPlayer)
        return start

    def _progress(self, trainee: Trainee, update: int) -> float:
        """How far a trainee is through its annealing. All but the mains begin again when they are frozen."""
        if trainee.role is Role.MAIN:
            return update / self._config.learner.anneal_updates
        rounds = 1 if trainee.role is Role.RESPONSE else self._config.league.patience
        return (update / self.updates_per_round - self._league.restarts.get(trainee.name, 0)) / rounds

    def _leaders(self, side: Side) -> list[Trainee]:
        return [trainee for trainee in self._trainees if trainee.side is side and trainee.role.leads]
