"""The state of a batch of episodes."""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import numpy.rec  # until it is imported, Ray pickles numpy's record arrays with a broken copy of their class

from rt_core.arrays import Ints, Seeds
from rt_core.dice import branch

T = TypeVar("T")
N = TypeVar("N")


class State(NamedTuple, Generic[T, N]):
    """A batch of episodes. Each half is a named tuple of arrays whose first axis is the episode."""

    truth: T
    notebook: N


def take_episodes(state: State[Any, Any], rows: Ints, episodes: int) -> State[Any, Any]:
    """A copy of `rows` out of a batch of `episodes`. Rows may repeat.

    An array may hold several blocks of `episodes` rows, as a swarm's notebooks do, and each block keeps its place.
    """

    def take(array: Any) -> Any:
        if len(array) == episodes:
            return array.take(rows, axis=0)
        if len(array) % episodes:
            raise ValueError(f"an array of the state has {len(array)} rows, in a batch of {episodes} episodes")
        blocks = np.arange(len(array)).reshape(-1, episodes)
        return array.take(blocks[:, rows].ravel(), axis=0)

    return State._make(half._make(map(take, half)) for half in state)


def reseed(arrays: Any, rows: Ints, seeds: Seeds) -> None:
    """Replace the dice of `rows` in a named tuple: each array of `uint64`, and each such field of its records."""
    columns = [array[name] if name else array for array in arrays for name in array.dtype.names or [""]]
    for number, dice in enumerate(column for column in columns if column.dtype == np.uint64):
        own = dice[rows]
        each_die = branch(seeds, number).repeat(own.size // len(rows))
        dice[rows] = branch(each_die, np.arange(own.size) % (own.size // len(rows))).reshape(own.shape)
