"""One round of the league. It is the same for networks, which learn by PPO, and language models, by GRPO or SFT."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeAlias

from rt_league.population.league import League, Metrics
from rt_league.runs.atomic_io import Arrays
from rt_league.runtime import stopping

OnUpdate: TypeAlias = Callable[[int, Metrics], None]
"""Is given the number of updates made so far, and the last one's metrics."""


class Learner(Protocol):
    """A way to improve players against the league: the oracle of PSRO. It starts from `League.learner_state`."""

    updates_per_round: int

    def learn(self, updates: range) -> Iterator[Metrics]:
        """Make each update in turn, and yield its metrics. Updates count from 0 over the whole run."""

    def snapshot(self) -> Metrics:
        """Save frozen copies of the players, and have the league admit them."""

    def state(self, mid_round: bool) -> Arrays:
        """Everything that the next update depends on."""

    def close(self) -> None: ...


def play_round(league: League, learner: Learner, on_update: OnUpdate) -> None:
    """Learn, add snapshots to the population, solve the payoff table, and write a checkpoint."""
    updates = league.begin_round(learner.updates_per_round)
    for update, metrics in zip(updates, learner.learn(updates), strict=True):
        league.so_far.points[update + 1] = metrics
        on_update(update + 1, metrics)
        if stopping.asked() and update != updates[-1]:
            league.pause(learner.state(mid_round=True))
            stopping.obey()
    league.log(learner.snapshot())
    league.rank()
    league.checkpoint(learner.state(mid_round=False))
