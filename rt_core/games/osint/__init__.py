"""OSINT: search a noisy world, build a working graph, and name one node."""

from rt_core.games.osint.game import Osint

__all__ = ["Osint"]
