"""The death of another process, as an error of ours."""

from rt_core import TrainingError


class LearnerLostError(TrainingError):
    """A learner in another process died or failed."""


def cause_of(error: BaseException) -> str:
    """The cause in one line. Ray puts a worker's traceback before it, or advice after it."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return (lines[-1] if "Traceback" in str(error) or '  File "' in str(error) else lines[0]).strip()
