"""GRPO's environment for a solver or an orchestrator: episodes against the league's adversaries, and their rewards."""

from collections.abc import Callable, Sequence
from statistics import fmean
from time import perf_counter
from typing import TypeAlias

from rt_core import Player, Side
from rt_core.contract.game import AnyGame
from rt_core.seeds import stream
from rt_league.population.league import League, Metrics
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import Executor
from rt_league.rollout.rewards import pay, reward_named
from rt_llm.engines import SamplingPolicy
from rt_llm.loops.groups import INVALID, Attempt, Matchup
from rt_llm.loops.replay import adversary_of
from rt_llm.rewards.swarm import swarm_terms
from rt_llm.rollout.episodes import Episode, Setup
from rt_llm.rollout.on_actors import play_on_actors

LoadSwarm: TypeAlias = Callable[[AnyGame], Player | None]


class SolverEnvironment:
    def __init__(self, league: League, swarm: LoadSwarm, actors: Executor) -> None:
        self._league, self._config, self._swarm = league, league.config, swarm
        self._actors = actors

    def play(self, policy: SamplingPolicy, matchups: Sequence[Matchup], update: int) -> tuple[list[Attempt], Metrics]:
        """The reward is the score less a cost for each invalid call, and for an orchestrator the swarm's terms."""
        episodes, metrics = self._roll_out(policy, matchups)
        grpo, attempts, bonuses = self._config.grpo, [], []
        for number, episode in enumerate(episodes):
            invalid = sum(seat.dialogue.invalid for seat in episode.conversations)
            (paid,) = pay(reward_named(grpo.reward), episode.outcome, Side.INVESTIGATOR).tolist()
            terms = {"score": paid, INVALID: -grpo.invalid_cost * invalid}
            if self._config.llm.role == "orchestrator":
                game = matchups[number // grpo.group].stage.game
                bonuses.append(swarm_terms(game, episode.outcome, self._config.swarm, update))
                terms |= bonuses[-1]
            attempts.append(Attempt(episode.conversations, terms, episode.summary))
        return attempts, metrics | mean_terms("swarm", bonuses)

    def _roll_out(self, policy: SamplingPolicy, matchups: Sequence[Matchup]) -> tuple[list[Episode], Metrics]:
        size, curriculum = self._config.grpo.group, self._league.curriculum
        adversaries, metrics = self._adversaries(policy, matchups)
        refusing = self._config.curriculum.refuse_early_stops
        setups = [
            Setup(stage.game, adversary, world, stream(world, attempt), refusing, self._swarm(stage.game))
            for (stage, world, *_), adversary in zip(matchups, adversaries, strict=True)
            for attempt in range(size)
        ]
        began = perf_counter()
        episodes = play_on_actors(self._actors, policy, setups)
        seconds = perf_counter() - began

        stats = [EpisodeStats.of(self._league.run.game, episode.outcome) for episode in episodes]
        total = EpisodeStats.total(stats)
        metrics |= {f"play/{name}": value for name, value in total.means().items()} | curriculum.metrics()
        metrics["investigator/reward"] = total.reward(Side.INVESTIGATOR)
        metrics["throughput/tokens_per_second"] = total.sums["sampled_tokens"] / seconds
        curriculum.climb([(matchups[number // size].stage, played) for number, played in enumerate(stats)])
        return episodes, metrics

    def _adversaries(self, policy: SamplingPolicy, matchups: Sequence[Matchup]) -> tuple[list[Player], Metrics]:
        return [adversary_of(self._league, matchup) for matchup in matchups], {}


def mean_terms(prefix: str, terms: Sequence[Metrics]) -> Metrics:
    """The mean of each term of a reward, over the episodes that have it."""
    names = dict.fromkeys(name for earned in terms for name in earned)
    return {f"{prefix}/{name}": fmean(earned[name] for earned in terms if name in earned) for name in names}
