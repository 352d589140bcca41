"""Where matches are played: on Ray actors or, with none, in this process.

A match is a pure task, so it does not matter which actor plays it, or whether it is played twice.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, TypeAlias, cast

import ray

from rt_core import Game, InputError, Mixture, Player
from rt_league.local_ray import ray_session
from rt_league.process import prepare_process
from rt_league.rollout import Batch, Match, play_match

Pending: TypeAlias = Callable[[], Batch]

CACHED_PLAYERS = 64


class Arena:
    """Plays in this process, when a batch is asked for."""

    def __init__(self, game: Game[Any, Any, Any]) -> None:
        self.game = game

    def submit(self, match: Match) -> Pending:
        return partial(play_match, self.game, match)

    def play(self, matches: Sequence[Match]) -> list[Batch]:
        return [batch() for batch in [self.submit(match) for match in matches]]

    def overlap(self, schedule: Callable[[int], list[Match]], updates: range) -> Iterator[tuple[int, list[Batch]]]:
        """Yield each update's batches, while the next update's are being played.

        They are always scheduled exactly one update early, so timing cannot change the result.
        """
        ahead = [self.submit(match) for match in schedule(updates[0])]
        for update in updates:
            current = ahead
            ahead = [self.submit(match) for match in schedule(update + 1)] if update + 1 in updates else []
            yield update, [batch() for batch in current]


@dataclass(frozen=True)
class _Stored:
    """A player, or the members of a mixture, in Ray's object store."""

    members: list[Any]
    weights: list[float] | None


class Actor:
    def __init__(self, game: Game[Any, Any, Any]) -> None:
        prepare_process(threads=1)
        self._game = game
        self._fetch: Callable[[Any], Any] = lru_cache(CACHED_PLAYERS)(ray.get)

    def play(self, match: Match, investigator: _Stored, adversary: _Stored) -> Batch:
        match = replace(match, investigator=self._restore(investigator), adversary=self._restore(adversary))
        return play_match(self._game, match)

    def _restore(self, stored: _Stored) -> Player:
        members: list[Player] = [self._fetch(member) for member in stored.members]
        return members[0] if stored.weights is None else Mixture(members, stored.weights)


class RayArena(Arena):
    """A frozen player never changes, so each is stored once and fetched once by each actor."""

    def __init__(self, game: Game[Any, Any, Any], actors: int) -> None:
        super().__init__(game)
        remote: Any = ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=3)(Actor)
        self._queues: dict[Any, list[Any]] = {remote.remote(game): [] for _ in range(actors)}
        self._stored: dict[int, tuple[Player, Any]] = {}

    def submit(self, match: Match) -> Pending:
        for queue in self._queues.values():
            queue[:] = ray.wait(queue, num_returns=len(queue), timeout=0, fetch_local=False)[1] if queue else []
        actor = min(self._queues, key=lambda actor: len(self._queues[actor]))
        bare: Any = None
        result = actor.play.remote(
            replace(match, investigator=bare, adversary=bare),
            self._store(match.investigator),
            self._store(match.adversary),
        )
        self._queues[actor].append(result)
        return lambda: cast(Batch, ray.get(result))

    def close(self) -> None:
        for actor in self._queues:
            ray.kill(actor)

    def _store(self, player: Player) -> _Stored:
        if isinstance(player, Mixture):
            return _Stored([self._put(member) for member in player.members], player.weights)
        return _Stored([self._put(player)], None)

    def _put(self, player: Player) -> Any:
        """Least recently used players are dropped. Holding a player keeps its id from being reused."""
        key = id(player)
        entry = self._stored[key] = self._stored.pop(key) if key in self._stored else (player, ray.put(player))
        if len(self._stored) > CACHED_PLAYERS:
            del self._stored[next(iter(self._stored))]
        return entry[1]


@contextmanager
def open_arena(game: Game[Any, Any, Any], actors: int, address: str | None = None) -> Iterator[Arena]:
    if not actors:
        if address:
            raise InputError(f"rollout.actors = 0 plays in this process, so nothing would run at {address}")
        yield Arena(game)
        return
    with ray_session(address, actors):
        arena = RayArena(game, actors)
        try:
            yield arena
        finally:
            arena.close()
