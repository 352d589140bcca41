"""Where matches are played: on Ray actors or, with none, in this process.

A match is a pure task, so it does not matter which actor plays it, or whether it is played twice.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, TypeAlias, TypeVar, cast

import ray

from rt_core import InputError, Mixture
from rt_league.local_ray import ray_session
from rt_league.process import playing_device, prepare_process
from rt_league.rollout import Batch, Match, play_match

Pending: TypeAlias = Callable[[], Batch]

T = TypeVar("T")

CACHED_PLAYERS = 128


class Arena:
    """Plays in this process, when a batch is asked for."""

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


@dataclass(frozen=True)
class _Stored:
    """A game, a player, or the members of a mixture, in Ray's object store."""

    members: list[Any]
    weights: list[float] | None


class Actor:
    def __init__(self, device: str) -> None:
        prepare_process(threads=1)
        self._device = device
        self._fetch: Callable[[Any], Any] = lru_cache(CACHED_PLAYERS)(ray.get)

    def play(self, match: Match, stored: dict[str, _Stored]) -> Batch:
        playing_device.set(self._device)
        return play_match(replace(match, **{name: self._restore(part) for name, part in stored.items()}))

    def _restore(self, stored: _Stored) -> Any:
        members = [self._fetch(member) for member in stored.members]
        return members[0] if stored.weights is None else Mixture(members, stored.weights)


class RayArena(Arena):
    """Games and frozen players never change, so each is stored once and fetched once by each actor."""

    def __init__(self, actors: int, gpus: float = 0) -> None:
        if actors * gpus > (found := ray.cluster_resources().get("GPU", 0)):
            raise InputError(f"{actors} actors at rollout.gpus = {gpus:g} need more GPUs than Ray has: {found:g}")
        remote: Any = ray.remote(num_cpus=1, num_gpus=gpus, max_restarts=-1, max_task_retries=3)(Actor)
        self._queues: dict[Any, list[Any]] = {remote.remote("cuda" if gpus else "cpu"): [] for _ in range(actors)}
        self._stored: dict[int, tuple[object, Any]] = {}

    def submit(self, match: Match) -> Pending:
        for queue in self._queues.values():
            queue[:] = ray.wait(queue, num_returns=len(queue), timeout=0, fetch_local=False)[1] if queue else []
        actor = min(self._queues, key=lambda actor: len(self._queues[actor]))
        stored = {name: self._store(getattr(match, name)) for name in ("game", "investigator", "adversary")}
        bare: dict[str, Any] = dict.fromkeys(stored)
        result = actor.play.remote(replace(match, **bare), stored)
        self._queues[actor].append(result)
        return lambda: cast(Batch, ray.get(result))

    def close(self) -> None:
        for actor in self._queues:
            ray.kill(actor)

    def _store(self, part: object) -> _Stored:
        if isinstance(part, Mixture):
            return _Stored([self._put(member) for member in part.members], part.weights)
        return _Stored([self._put(part)], None)

    def _put(self, part: object) -> Any:
        """The least recently used are dropped. Holding a part keeps its id from being reused."""
        key = id(part)
        entry = self._stored[key] = self._stored.pop(key) if key in self._stored else (part, ray.put(part))
        if len(self._stored) > CACHED_PLAYERS:
            del self._stored[next(iter(self._stored))]
        return entry[1]


@contextmanager
def open_arena(actors: int, address: str | None = None, gpus: float = 0) -> Iterator[Arena]:
    if not actors:
        if gpus:
            raise InputError("rollout.gpus is for actors, and rollout.actors is 0")
        if address:
            raise InputError(f"rollout.actors = 0 plays in this process, so nothing would run at {address}")
        yield Arena()
        return
    with ray_session(address, actors):
        arena = RayArena(actors, gpus)
        try:
            yield arena
        finally:
            arena.close()
