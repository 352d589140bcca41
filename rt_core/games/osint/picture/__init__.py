"""The game as people see it. It is a folder of its own, so that an edit here compiles no kernel again."""

from rt_core.games.osint.picture.explanation import explain
from rt_core.games.osint.picture.guide import GUIDE
from rt_core.games.osint.picture.scene import draw

__all__ = ["GUIDE", "draw", "explain"]
