"""The driver's side of any training: it keeps the curves, and ends each round with a snapshot and a checkpoint."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from time import perf_counter, time
from typing import Any

import numpy as np
from safetensors.numpy import load

from rt_core import Side, TrainingError
from rt_league.config.roles import Role
from rt_league.runs.atomic_io import Arrays
from rt_league.runs.run import Run
from rt_league.runs.state import Member, Pause, Progress, RoundRecord, Standings
from rt_league.runtime import stopping
from rt_llm.loops.turns import Part, part_in, snapshot
from rt_llm.model.lora import Adapter
from rt_llm.trainer.job import Driver, Rollout

ADAPTER = "adapter"
"""Among a pause's arrays, the bytes of the adapter's weights."""
DIVERGED = "is not finite, and was not saved; a new run may need a lower learning rate or more precision"


@dataclass(frozen=True)
class Watcher:
    on_update: Callable[[int, dict[str, float]], None] = lambda done, metrics: None
    on_round: Callable[[Standings], None] = lambda standings: None


class Clerk(Driver):
    def __init__(self, run: Run, watcher: Watcher) -> None:
        self._run, self._watcher, self._standings = run, watcher, run.standings()
        paused = run.checkpoints.paused()
        self._so_far = (
            paused[0] if paused else Pause(after=self._standings.round, curriculum=self._standings.curriculum)
        )
        self._arrays = paused[1] if paused else run.checkpoints.arrays(self._standings.round)
        self._arrays.pop(ADAPTER, None)
        self._began = perf_counter() - self._so_far.seconds
        self._points: dict[int, dict[str, float]] = defaultdict(dict, self._so_far.points)
        self._samples: list[str] = []

    @property
    def _part(self) -> Part:
        return part_in(self._run.config, self._run.kind, self._standings.round + 1)

    @property
    def _side(self) -> Side:
        """The one that is learning."""
        return self._part.sides[0]

    def play(self, update: int, adapter: Adapter) -> list[Rollout]:
        raise TypeError("a clerk plays no episodes")

    def note(self, done: int, metrics: dict[str, float]) -> bool:
        if not isfinite(metrics["loss"]):
            raise TrainingError(f"the loss of update {done} {DIVERGED}")
        self._points[done] |= {f"{self._side}/{name}": value for name, value in metrics.items() if isfinite(value)}
        self._watcher.on_update(done, self._points[done])
        return stopping.asked()

    def pause(self, adapter: Adapter, optimiser: Arrays) -> None:
        _require_finite(adapter)
        seconds = perf_counter() - self._began
        pause = Pause(after=self._standings.round, points=self._points, seconds=seconds, curriculum=self._progress())
        weights: Any = np.frombuffer(adapter.weights, np.uint8)
        self._run.checkpoints.pause(pause, self._kept(optimiser) | {ADAPTER: weights})
        stopping.obey()

    def end_round(self, adapter: Adapter, optimiser: Arrays) -> None:
        _require_finite(adapter)
        before, number = self._standings, self._standings.round + 1
        members = {x: Member(id=snapshot(x, number), role=Role.MAIN, round=number, origin=x) for x in self._part.sides}
        for member in members.values():
            self._run.add_files(adapter.files(f"members/{member.id}/"))
        ranked, self._arrays = self._admit(members), self._kept(optimiser)
        seconds, self._began = before.seconds + perf_counter() - self._began, perf_counter()
        totals = {"round": number, "steps": max(self._points), "seconds": seconds}
        self._standings = before.model_copy(update=ranked | totals)
        record = RoundRecord(time=time(), points=self._points, samples=self._samples)
        self._run.commit(self._standings, record, self._arrays)
        self._points, self._samples = defaultdict(dict), []
        self._watcher.on_round(self._standings)
        stopping.obey()

    def _progress(self) -> Progress:
        return Progress()

    def _kept(self, optimiser: Arrays) -> Arrays:
        """A checkpoint's arrays. The other side's optimiser waits among them for its next round."""
        return self._arrays | {self._part.prefix + name: array for name, array in optimiser.items()}

    def _admit(self, members: Mapping[Side, Member]) -> dict[str, Any]:
        """What new snapshots change in the standings."""
        lists = zip(Side, ("investigators", "adversaries"), strict=True)
        return {name: [*self._standings.members(side), members[side]] for side, name in lists if side in members}


def _require_finite(adapter: Adapter) -> None:
    """The last gradient step can ruin the weights after a finite loss."""
    if not all(np.isfinite(each).all() for each in load(adapter.weights).values()):
        raise TrainingError(f"a weight of the adapter {DIVERGED}")
