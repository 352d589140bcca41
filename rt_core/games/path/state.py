"""The path game's settings, its truth and its notebook.

Places are numbered from 0 along a line. Edge `e` lies between places `e` and `e + 1`.
"""

from typing import Any, NamedTuple

from pydantic import Field

from rt_core.arrays import Ints
from rt_core.contract.game import Settings

MAX_NODES = 64
ASK = HIDE = 1
"""Each side's only verb, beside the one that stops."""


class PathSettings(Settings):
    """The defaults are the `hard` level."""

    nodes: int = Field(12, ge=2, le=MAX_NODES)
    queries: int = Field(3, ge=2, le=16)
    """Two suffice for one who knows the place, so every world has its witness."""


LEVELS: dict[str, dict[str, Any]] = {
    "easy": {"nodes": 5, "queries": 2},
    "hard": {},
    "large": {"nodes": 24, "queries": 4},
    "unseen": {"nodes": 13},
}


class Truth(NamedTuple):
    place: Ints


class Notebook(NamedTuple):
    """The hider is at a place from `low` to `high`."""

    low: Ints
    high: Ints
