"""Playing a run's rounds from its last checkpoint, whichever kind of run it is."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, TypeAlias

from rt_core import TrainingError
from rt_league.population.league import League, Metrics
from rt_league.population.round import Learner, OnUpdate, play_round
from rt_league.runs.run import Run
from rt_league.runs.state import Standings
from rt_league.runs.tracking.sidecar import tracker
from rt_league.runtime import stopping
from rt_league.runtime.fault_tolerance import LearnerLostError

OnRound: TypeAlias = Callable[[Standings], None]

ATTEMPTS = 5
"""At one round. A learner that fails every time, as for want of memory, must not be restarted for ever."""


def ignore(*reported: Any) -> None:
    """The default for a callback."""


@contextmanager
def resuming(saved: Run, changes: Mapping[str, Any]) -> Iterator[Run]:
    """Yield the run, locked and changed, while MLflow follows it."""
    with saved.driving(changes) as run, tracker(run.folder):
        yield run


def train_rounds(
    open_league: Callable[[], League], open_learner: Callable[[League], Learner], on_update: OnUpdate, on_round: OnRound
) -> Standings:
    """Play to the last round. If a learner's process dies, go back to the last checkpoint."""
    failed: list[int] = []

    def report(update: int, metrics: Metrics) -> None:
        league.run.updates.add(update, metrics)
        on_update(update, metrics)

    with stopping.deferred():
        while True:
            league = open_league()
            try:
                with closing(open_learner(league)) as learner:
                    while league.round <= league.run.rounds:
                        stopping.obey()
                        play_round(league, learner, report)
                        on_round(league.standings)
                return league.standings
            except LearnerLostError as error:
                cause = str(error)
            stopping.obey()
            failed.append(number := league.round)
            if failed.count(number) == ATTEMPTS:
                raise TrainingError(f"a learner failed {ATTEMPTS} times in round {number}, the last time so: {cause}")
            logging.getLogger("recalltrace").warning(f"A learner was lost ({cause}). Round {number} begins again.")
