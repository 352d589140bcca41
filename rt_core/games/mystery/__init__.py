"""Mystery: unlock the evidence, rule out all but the culprit, and cite what was seen."""

from rt_core.games.mystery.game import Mystery

__all__ = ["Mystery"]
