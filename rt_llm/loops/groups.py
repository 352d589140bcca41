"""A group of episodes on one task, from its rewards to the samples that a trainer takes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rt_league.config.llm import GrpoConfig
from rt_league.population.curriculum import Stage
from rt_league.population.league import Metrics
from rt_llm.rollout.conversation import Conversation
from rt_llm.trainer.advantages import Step, group_advantages, turn_advantages
from rt_llm.trainer.grpo import Sample

INVALID = "invalid_calls"
"""The term of a reward that credit by turn takes from the episode, and gives to the turns that earned it."""


class Matchup(NamedTuple):
    """What the `grpo.group` episodes of one group share."""

    stage: Stage
    world: int
    opponent: str
    plan: tuple[int, ...] = ()
    """The opponent's opening moves, end to end, where the curriculum keeps worlds."""


class Attempt(NamedTuple):
    """An episode of either side, once it has been paid."""

    seats: Sequence[Conversation]
    """All that the learning model filled."""
    terms: Metrics
    """They add up to its reward."""
    summary: str

    @property
    def reward(self) -> float:
        return sum(self.terms.values())


@dataclass(frozen=True)
class Group:
    matchup: Matchup
    attempts: Sequence[Attempt]
    advantages: list[list[list[float]]]
    """By attempt, seat and turn."""

    @classmethod
    def credited(cls, matchup: Matchup, attempts: Sequence[Attempt], config: GrpoConfig) -> "Group":
        steps = [[step for seat in attempt.seats for step in _steps(seat)] for attempt in attempts]
        if config.credit == "turn":
            rewards = [attempt.reward - attempt.terms.get(INVALID, 0) for attempt in attempts]
            by_turn = turn_advantages(rewards, steps, 0 if config.shuffle else config.invalid_cost)
        else:
            overall = group_advantages([attempt.reward for attempt in attempts])
            by_turn = [[advantage] * len(turns) for advantage, turns in zip(overall, steps, strict=True)]
        by_seat = [
            [list(islice(turns, len(seat.prompts))) for seat in attempt.seats]
            for attempt, turns in zip(attempts, map(iter, by_turn), strict=True)
        ]
        return cls(matchup, attempts, by_seat)

    @property
    def has_spread(self) -> bool:
        return any(any(turns) for seats in self.advantages for turns in seats)

    def samples(self) -> Iterator[Sample]:
        """One for each seat. A token has the advantage of its turn."""
        for attempt, by_seat in zip(self.attempts, self.advantages, strict=True):
            for seat, by_turn in zip(attempt.seats, by_seat, strict=True):
                starts = [prompt.start for prompt in seat.prompts]
                turns = (bisect_right(starts, place) - 1 for place in seat.trajectory.sampled_places())
                yield Sample(seat.trajectory, [by_turn[turn] for turn in turns])


def _steps(seat: Conversation) -> list[Step]:
    dialogue = seat.dialogue
    said = (place for place, message in enumerate(dialogue.messages) if message.role == "assistant")
    return [Step(prompt.state, place not in dialogue.refused) for prompt, place in zip(seat.prompts, said, strict=True)]
