"""The path game, whose value is known. `docs/path.md` has the rules."""

from rt_core.games.path.game import Path

__all__ = ["Path"]
