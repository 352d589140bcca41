"""What shows why GRPO does or does not learn: rewards and their spread, held-out scores, and the episodes."""

from collections.abc import Sequence
from statistics import fmean, pstdev

from rt_core import Purpose, Side, world_seeds
from rt_league.config.llm import GrpoConfig
from rt_league.population.league import League, Metrics
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.runs.episode_log import EpisodeRecord, SeatRecord, write_episodes
from rt_llm.engines import SamplingPolicy
from rt_llm.loops.groups import Group
from rt_llm.loops.solver import LoadSwarm
from rt_llm.rollout.episodes import Setup, play_episodes


def reward_metrics(played: Sequence[Group], kept: Sequence[Group]) -> Metrics:
    """Over all the groups that were played, dropped or not."""
    attempts = [attempt for group in played for attempt in group.attempts]
    names = dict.fromkeys(name for attempt in attempts for name in attempt.terms)
    return {f"reward_term/{name}": fmean(attempt.terms.get(name, 0) for attempt in attempts) for name in names} | {
        "reward_spread": fmean(pstdev(attempt.reward for attempt in group.attempts) for group in played),
        "no_signal": fmean(not group.has_spread for group in played),
        "groups_dropped": 1 - len(kept) / len(played),
        "episodes": len(attempts),
    }


def is_validated(config: GrpoConfig, update: int) -> bool:
    """The first update is, so that the curve begins near the start's score."""
    return bool(config.validation_episodes) and (update == 0 or (update + 1) % config.validation_every == 0)


def held_out_metrics(league: League, policy: SamplingPolicy, swarm: LoadSwarm) -> Metrics:
    """Against `random`, always on the same worlds. They are neither training's nor those of `rt eval`."""
    game, config = league.run.game, league.config
    worlds = world_seeds(Purpose.TABLE, config.grpo.validation_episodes, config.seed, "validation").tolist()
    adversary = league.member(game, Side.ADVERSARY, "random")
    episodes = play_episodes(policy, [Setup(game, adversary, world, swarm=swarm(game)) for world in worlds])
    stats = EpisodeStats.of_each(game, [episode.outcome for episode in episodes])
    return {"held_out/score": stats.reward(Side.INVESTIGATOR), "held_out/valid_calls": stats.means()["valid_calls"]}


def keep_episodes(league: League, update: int, played: Sequence[Group]) -> None:
    """All go into the run's log. The best and the worst of the first group are the round's transcripts."""
    grpo = league.config.grpo
    records = [
        EpisodeRecord(
            group=number,
            stage=group.matchup.stage.name,
            world=str(group.matchup.world),
            opponent=group.matchup.opponent,
            summary=attempt.summary,
            reward=attempt.reward,
            terms=attempt.terms,
            dropped=bool(grpo.refills) and not group.has_spread,
            seats=[
                SeatRecord(messages=[said.in_words() for said in seat.messages], advantages=by_turn)
                for seat, by_turn in zip(attempt.seats, by_seat, strict=True)
            ],
        )
        for number, group in enumerate(played)
        for attempt, by_seat in zip(group.attempts, group.advantages, strict=True)
    ]
    write_episodes(league.run.folder, update + 1, records, grpo.log_megabytes * 1e6)
    ranked = sorted(played[0].attempts, key=lambda attempt: attempt.reward)
    league.transcripts = [
        f"Reward {attempt.reward:.3f}: {attempt.summary}\n\n{attempt.seats[0].transcript()}\n"
        for attempt in (ranked[-1], ranked[0])
    ]
