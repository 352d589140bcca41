"""Going on from the last checkpoint when a learner dies."""

import logging
from collections.abc import Callable

from rt_core import TrainingError
from rt_league.runs.run import Run
from rt_league.runtime import stopping

ATTEMPTS = 5
"""At one round. A learner that fails every time, as for want of memory, must not be restarted for ever."""


class LearnerLostError(TrainingError):
    """A learner in another process died or failed."""


def retry_from_checkpoint(run: Run, train: Callable[[], None]) -> None:
    """`train` goes from the last checkpoint to the end."""
    failed: list[int] = []
    while True:
        try:
            return train()
        except LearnerLostError as error:
            cause = str(error)
        stopping.obey()
        failed.append(after := run.standings().round)
        if failed.count(after) == ATTEMPTS:
            raise TrainingError(f"a learner failed {ATTEMPTS} times in round {after + 1}, the last time so: {cause}")
        logging.getLogger("recalltrace").warning(f"A learner was lost ({cause}). Round {after + 1} begins again.")


def cause_of(error: BaseException) -> str:
    """The cause in one line. Ray puts a worker's traceback before it, or advice after it."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return (lines[-1] if "Traceback" in str(error) or '  File "' in str(error) else lines[0]).strip()
