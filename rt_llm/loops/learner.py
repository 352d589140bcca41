"""What SFT and GRPO share as the league's learners: a trainer, and its adapter's snapshots and checkpoints."""

import gc
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from math import isfinite
from typing import Any, TypeVar, cast

import numpy as np
from safetensors.numpy import load

from rt_core import TrainingError
from rt_league.config.roles import Role
from rt_league.population.league import League, Metrics
from rt_league.rollout.executor import Executor
from rt_league.runs.atomic_io import Arrays, under
from rt_league.runs.state import Member
from rt_llm.model.lora import Adapter
from rt_llm.model.prompt_record import record_file
from rt_llm.placement import trainers
from rt_llm.roles import Trained, snapshot_id, trained_in
from rt_llm.rollout.loading import loadable_config
from rt_llm.trainer.base import AdapterTrainer, TrainerStart

T = TypeVar("T", bound=AdapterTrainer)

ADAPTER = "adapter"
"""Among a pause's arrays, the bytes of the adapter's weights."""
PLANNED = "planned_adapter"
"""The same for the adapter that has already played the next update's groups."""
DIVERGED = "is not finite, and was not saved; a new run may need a lower learning rate or more precision"


def trainer_start(league: League) -> TrainerStart:
    """The weights and the optimiser that the round under way goes on from."""
    run, state = league.run, league.learner_state
    trained = trained_in(run, league.round)
    first, newest = snapshot_id(trained.continues[0], 0), league.standings.newest(*trained.continues)
    reference = Adapter.read(run.folder / "members" / first)
    adapter = Adapter.read(run.folder / "members" / newest.id) if newest else reference
    if ADAPTER in state:
        adapter = replace(adapter, weights=state[ADAPTER].tobytes())
    config = loadable_config(run)
    return TrainerStart(config, reference.on_base(config.llm.model), adapter, under(trained.prefix, state))


class AdapterLearner:
    def __init__(self, league: League, actors: Executor) -> None:
        self._league, self._config = league, loadable_config(league.run)
        self._actors = actors
        self._trainer: Any = None
        self._workers = ExitStack()
        self._trained: Trained = trained_in(league.run, league.round)

    def snapshot(self) -> Metrics:
        league, adapter = self._league, self._finite_adapter()
        newcomers = []
        for side in self._trained.sides:
            member = Member(id=snapshot_id(side, league.round), role=Role.MAIN, round=league.round, origin=side)
            folder = f"members/{member.id}/"
            league.run.add_files(adapter.files(folder) | record_file(self._config.llm, folder))
            newcomers.append((side, member))
        league.admit(newcomers)
        return {}

    def state(self, mid_round: bool) -> Arrays:
        """In self-play, the other side's optimiser waits among the arrays for its next round."""
        arrays = {name: array for name, array in self._league.learner_state.items() if name not in (ADAPTER, PLANNED)}
        arrays |= {self._trained.prefix + name: array for name, array in self._trainer.optimiser_state().items()}
        return arrays | ({ADAPTER: np.frombuffer(self._finite_adapter().weights, np.uint8)} if mid_round else {})

    def close(self) -> None:
        self._workers.close()
        self._trainer = None

    def _open_trainer(self, build: Callable[[TrainerStart], T]) -> T:
        """The last round's trainer goes on, unless this round trains another adapter."""
        before, self._trained = self._trained, trained_in(self._league.run, self._league.round)
        if before.continues != self._trained.continues:
            self.close()
            gc.collect()  # a trainer lies in reference cycles, and holds a copy of the base
        if self._trainer is None and trainers(self._config.llm):
            from rt_llm.trainer.ray_train import RemoteTrainer

            self._actors.release_actors()  # they would take the trainer's room
            self._trainer = self._workers.enter_context(closing(RemoteTrainer(build, trainer_start(self._league))))
        elif self._trainer is None:
            self._trainer = build(trainer_start(self._league))
        return cast(T, self._trainer)

    def _named(self, update: int, metrics: Metrics) -> Metrics:
        """A trainer's metrics, under the name of the side that is learning."""
        if not isfinite(metrics["loss"]):
            raise TrainingError(f"the loss of update {update + 1} {DIVERGED}")
        return {f"{self._trained.sides[0]}/{name}": value for name, value in metrics.items() if isfinite(value)}

    def _finite_adapter(self) -> Adapter:
        """The last gradient step can ruin the weights after a finite loss."""
        adapter: Adapter = self._trainer.adapter()
        if not all(np.isfinite(weight).all() for weight in load(adapter.weights).values()):
            raise TrainingError(f"a weight of the adapter {DIVERGED}")
        return adapter
