"""The driver's side of any training: it keeps the curves, and ends each round with a snapshot and a checkpoint."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from time import perf_counter, time
from typing import Any

from rt_core import InputError, Side
from rt_league.roles import Role
from rt_league.run import Arrays, Run
from rt_league.standings import Member, RoundRecord, Standings
from rt_llm.adapter import Adapter
from rt_llm.job import Driver, Rollout

SIDE = Side.INVESTIGATOR


@dataclass(frozen=True)
class Watcher:
    on_update: Callable[[int, dict[str, float]], None] = lambda done, metrics: None
    on_round: Callable[[Standings], None] = lambda standings: None


class Clerk(Driver):
    def __init__(self, run: Run, watcher: Watcher) -> None:
        self._run, self._watcher, self._began = run, watcher, perf_counter()
        self._standings = run.standings()
        self._points: dict[int, dict[str, float]] = defaultdict(dict)
        self._samples: list[str] = []

    def play(self, update: int, adapter: Adapter) -> list[Rollout]:
        raise TypeError("a clerk plays no episodes")

    def note(self, done: int, metrics: dict[str, float]) -> None:
        if not isfinite(metrics["loss"]):
            raise InputError(f"the loss of update {done} is not finite; try a lower learning rate or more precision")
        self._points[done] |= {f"{SIDE}/{name}": value for name, value in metrics.items() if isfinite(value)}
        self._watcher.on_update(done, self._points[done])

    def end_round(self, adapter: Adapter, optimiser: Arrays) -> None:
        before, number = self._standings, self._standings.round + 1
        member = Member(id=f"i{number}", role=Role.MAIN, round=number, origin=SIDE)
        self._run.add_files(adapter.files(f"members/{member.id}/"))
        ranked = self._admit(member)
        seconds, self._began = before.seconds + perf_counter() - self._began, perf_counter()
        totals = {"round": number, "steps": max(self._points), "seconds": seconds}
        self._standings = before.model_copy(update=ranked | totals)
        self._run.commit(
            self._standings, RoundRecord(time=time(), points=self._points, samples=self._samples), optimiser
        )
        self._points, self._samples = defaultdict(dict), []
        self._watcher.on_round(self._standings)

    def _admit(self, member: Member) -> dict[str, Any]:
        """What a new snapshot changes in the standings."""
        return {"investigators": [*self._standings.investigators, member]}
