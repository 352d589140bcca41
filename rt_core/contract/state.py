"""The state of a batch of episodes."""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from rt_core.arrays import Ints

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
