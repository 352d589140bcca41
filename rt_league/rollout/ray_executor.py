"""Matches on Ray actors, which may come and go.

As many actors are asked for as the config says. Those that Ray has no room for stay pending, which tells an
autoscaler to add nodes, and they are given matches as soon as they are up.

Ray's own retries cannot replace this pool. `max_task_retries` keeps a call with its actor, so once a node is lost the
call waits for room that may never come, while other actors stand idle. Plain tasks are retried anywhere, but would
take all of a shared cluster and not `rollout.actors`, and each new process would import torch and fetch its players.
"""

import gc
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import lru_cache, partial
from operator import length_hint
from typing import Any

import ray
from ray import exceptions

from rt_core import Game, InputError, Mixture, TrainingError
from rt_league.models.device import playing_device, prepare_process
from rt_league.rollout.executor import CACHED_PLAYERS, Executor, R, Shared, Task
from rt_league.runtime import stopping
from rt_league.runtime.fault_tolerance import cause_of
from rt_league.runtime.placement import PATIENCE, bundle, require
from rt_league.runtime.ray_session import on_cluster, ray_session

ATTEMPTS = 10
"""At one match. One that kills its actor every time, as for want of memory, must not go round for ever."""
DEATHS = (exceptions.RayActorError, exceptions.ObjectLostError, exceptions.NodeDiedError, exceptions.OutOfMemoryError)

log = logging.getLogger("recalltrace")


@dataclass(frozen=True)
class _Stored:
    """A game, a player, a shared part, or the members of a mixture, in Ray's object store."""

    members: list[Any]
    weights: list[float] | None


class Actor:
    def __init__(self, device: str) -> None:
        prepare_process(threads=1)
        gc.freeze()  # or a search's many small lists would have all of torch's objects scanned again and again
        gc.set_threshold(50_000)  # RLlib has yet to be imported
        self._device = device
        self._fetch: Callable[[Any], Any] = lru_cache(CACHED_PLAYERS)(ray.get)

    def node(self) -> str:
        return str(ray.get_runtime_context().get_node_id())

    def run(self, task: Task[R]) -> R:
        playing_device.set(self._device)
        restored: Task[R] = _with_parts(task, self._restore)
        return restored.run()

    def _restore(self, stored: Any) -> Any:
        members = [self._fetch(member) for member in stored.members]
        return members[0] if stored.weights is None else Mixture(members, stored.weights)


@dataclass(eq=False)
class _Worker:
    actor: Any
    node: str
    queue: list[Any] = field(default_factory=list)


class RayExecutor(Executor):
    """Games and frozen players never change, so each is stored once and fetched once by each actor."""

    def __init__(self, actors: int, gpus: float = 0) -> None:
        super().__init__()
        require([bundle(1, gpus)] * (1 if on_cluster() else actors), "the actors, with rollout.gpus,")
        remote: Any = ray.remote(num_cpus=1, num_gpus=gpus, scheduling_strategy="SPREAD")(Actor)
        self._wanted, self._new = actors, partial(remote.remote, "cuda" if gpus else "cpu")
        self._up: list[_Worker] = []
        self._pending: dict[Any, Any] = {}
        self._stored: dict[int, tuple[object, Any]] = {}
        self._request_actors()

    def submit(self, task: Task[R]) -> Callable[[], R]:
        return partial(self._collect, task, *self._send(task, self._least_busy()))

    def map(self, tasks: Iterable[Task[R]]) -> Iterator[R]:
        """Each task goes to the first actor that is free, so tasks may differ in length, and actors may join late."""
        sent: deque[tuple[Task[R], _Worker, Any]] = deque()
        for task in (left := iter(tasks)):
            ahead = int(length_hint(left) >= len(self._up))  # while many are left, no actor need wait for its next
            sent.append((task, *self._send(task, self._await_room(ahead))))
            while sent and sent[0][2] not in sent[0][1].queue:
                yield self._collect(*sent.popleft())
        while sent:
            yield self._collect(*sent.popleft())

    def release_actors(self) -> None:
        for actor in (*self._pending.values(), *(each.actor for each in self._up)):
            ray.kill(actor)
        self._up, self._pending = [], {}

    def _await_room(self, ahead: int) -> _Worker:
        while len((worker := self._least_busy()).queue) > ahead:
            ray.wait([*self._pending, *(each.queue[0] for each in self._up)], fetch_local=False)
        return worker

    def _least_busy(self) -> _Worker:
        """It also drops the finished tasks from every queue."""
        self._await_actors()
        unfinished = set(_unfinished([result for each in self._up for result in each.queue]))
        for each in self._up:
            each.queue = [result for result in each.queue if result in unfinished]
        return min(self._up, key=lambda each: len(each.queue))

    def _send(self, task: Task[Any], worker: _Worker) -> tuple[_Worker, Any]:
        worker.queue.append(worker.actor.run.remote(_with_parts(task, self._store)))
        return worker, worker.queue[-1]

    def _collect(self, task: Task[R], worker: _Worker, result: Any) -> R:
        for _ in range(ATTEMPTS):
            try:
                batch: R = ray.get(result)
            except DEATHS as error:
                cause = cause_of(error)
                stopping.obey()  # whatever signalled the driver may have ended Ray too
                if worker in self._up:
                    log.warning(f"An actor on node {worker.node[:8]} was lost. Its batches are played again.")
                    self._up.remove(worker)
                    ray.kill(worker.actor)
                worker, result = self._send(task, self._least_busy())
            else:
                self.played[worker.node] += 1
                return batch
        raise TrainingError(f"{ATTEMPTS} actors in turn died with one batch, the last so: {cause}")

    def _request_actors(self) -> None:
        while len(self._up) + len(self._pending) < self._wanted:
            actor = self._new()
            self._pending[actor.node.remote()] = actor

    def _await_actors(self) -> None:
        """Take up the actors that have come, and wait if there is none."""
        waited = 0
        while True:
            self._request_actors()
            if not self._up:
                ray.wait(list(self._pending), timeout=1)
            for reply in self._pending.keys() - _unfinished(list(self._pending)):
                self._add_worker(self._pending.pop(reply), reply)
            if self._up:
                return
            stopping.obey()
            if (waited := waited + 1) == 3 * PATIENCE:
                log.warning("Waiting for the cluster to have room for an actor.")

    def _add_worker(self, actor: Any, reply: Any) -> None:
        try:
            self._up.append(_Worker(actor, ray.get(reply)))
        except DEATHS as error:
            if getattr(error, "actor_init_failed", False):
                raise TrainingError(f"an actor cannot start: {cause_of(error)}") from None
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


def _with_parts(value: Any, change: Callable[[Any], Any]) -> Any:
    """A task, with each game, player and shared part changed, also those of the tasks and tuples in it."""
    if isinstance(value, Game | Shared | _Stored) or hasattr(value, "act"):
        return change(value)
    if type(value) is tuple:
        return tuple(_with_parts(each, change) for each in value)
    if is_dataclass(value) and hasattr(value, "run"):
        task: Any = value
        return replace(task, **{each.name: _with_parts(getattr(task, each.name), change) for each in fields(task)})
    return value


def _unfinished(results: list[Any]) -> list[Any]:
    return ray.wait(results, num_returns=len(results), timeout=0, fetch_local=False)[1] if results else []


@contextmanager
def open_executor(actors: int, address: str | None = None, gpus: float = 0) -> Iterator[Executor]:
    if not actors:
        if gpus:
            raise InputError("rollout.gpus is for actors, and rollout.actors is 0")
        if address:
            raise InputError(f"rollout.actors = 0 plays in this process, so nothing would run at {address}")
        yield Executor()
        return
    with ray_session(address, actors):
        executor = RayExecutor(actors, gpus)
        try:
            yield executor
        finally:
            executor.release_actors()
