"""Where matches are played: in this process or, in `actors.py`, on Ray.

A match is a pure task, so it does not matter who plays it, or whether it is played twice.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

from rt_league.rollout.worker import Batch, Match, play_match

Pending: TypeAlias = Callable[[], Batch]

T = TypeVar("T")

CACHED_PLAYERS = 128


class Executor:
    """Plays in this process, when a batch is asked for."""

    def __init__(self) -> None:
        self.played: Counter[str] = Counter()
        """Batches, by the id of the Ray node that played them."""

    def submit(self, match: Match) -> Pending:
        return partial(play_match, match)

    def play(self, matches: Sequence[Match]) -> list[Batch]:
        return [batch() for batch in [self.submit(match) for match in matches]]

    def overlap(
        self, schedule: Callable[[int], Sequence[tuple[T, Match]]], updates: range
    ) -> Iterator[tuple[int, list[tuple[T, Batch]]]]:
        """Yield each update's batches under the labels of their matches, while the next update's are being played.

        They are always scheduled exactly one update early, so timing cannot change the result.
        """

        def begin(update: int) -> list[tuple[T, Pending]]:
            return [(label, self.submit(match)) for label, match in schedule(update)] if update in updates else []

        ahead = begin(updates[0])
        for update in updates:
            current, ahead = ahead, begin(update + 1)
            yield update, [(label, batch()) for label, batch in current]

    def release_actors(self) -> None:
        """Free the actors. They come back when there is a match to play."""
