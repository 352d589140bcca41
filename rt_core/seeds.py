"""World seeds. Each purpose owns a range, so no choice of seed can evaluate on a training world."""

import hashlib
from enum import IntEnum

import numpy as np

from rt_core.arrays import Seeds

RANGE = 2**60


class Purpose(IntEnum):
    TRAINING = 0
    TABLE = 1
    EVALUATION = 2


def stream(*key: int | str) -> int:
    """A number below `RANGE` that depends on the key alone."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:8]) % RANGE


def world_seeds(purpose: Purpose, count: int, *key: int | str) -> Seeds:
    """The first `count` seeds of the stream that `key` names, within the purpose's range."""
    offsets = (np.uint64(stream(*key)) + np.arange(count, dtype=np.uint64)) % np.uint64(RANGE)
    return offsets + np.uint64(purpose * RANGE)
