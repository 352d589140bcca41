"""Product recall: find where contaminated stock went, while an adversary tampers with its trail."""

from rt_core.games.recall.game import Recall

__all__ = ["Recall"]
