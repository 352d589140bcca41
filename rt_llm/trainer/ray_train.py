"""A trainer on several Ray Train workers, which the driver calls as if it were local, through a pair of queues."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import ray
from ray.train import RunConfig, ScalingConfig, TrainingFailedError, get_context
from ray.train.torch import TorchTrainer
from ray.util.queue import Empty, Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
from torch import distributed

from rt_league.runtime.fault_tolerance import LearnerLostError, cause_of
from rt_league.runtime.placement import holding
from rt_league.runtime.process_group import LoopbackTorchConfig
from rt_llm.model.base_files import BaseFiles
from rt_llm.placement import placed_on_gpu, trainers
from rt_llm.trainer.base import AdapterTrainer, TrainerStart

PATIENCE = 86_400
"""Seconds. The other workers wait in a collective while the driver plays an update or fills the table."""


class RemoteTrainer:
    """Has the methods of the trainer that `build` makes on each worker. Ray must be connected."""

    def __init__(self, build: Callable[[TrainerStart], AdapterTrainer], start: TrainerStart) -> None:
        settings = start.config.llm
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._calls, self._answers = (
            Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here}) for _ in range(2)
        )
        self._held = ExitStack()
        self._held.enter_context(holding(trainers(settings)))
        scratch = self._held.enter_context(TemporaryDirectory(prefix="rt-train", ignore_cleanup_errors=True))
        self._ended: Future[object] = Future()
        self._idle = False
        workers = TorchTrainer(
            partial(_serve, build, ray.put((start, BaseFiles.of(settings.model))), self._calls, self._answers),
            torch_config=LoopbackTorchConfig(timeout_s=PATIENCE),
            scaling_config=ScalingConfig(num_workers=len(trainers(settings)), use_gpu=placed_on_gpu(settings)),
            run_config=RunConfig(storage_path=scratch),
        )
        Thread(target=self._fit, args=(workers,), daemon=True).start()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._call, name)

    def close(self) -> None:
        """Idle workers are waited for, so that the next ones find their room free."""
        if self._idle:
            self._calls.put(None)
            wait([self._ended])
        self._calls.shutdown(force=True)  # a worker that still uses a queue fails, and takes the others with it
        self._answers.shutdown(force=True)
        self._held.close()

    def _fit(self, workers: TorchTrainer) -> None:
        try:
            self._ended.set_result(workers.fit())
        except TrainingFailedError as error:
            self._ended.set_exception(LearnerLostError(cause_of(error)))
        except Exception as error:
            self._ended.set_exception(error)

    def _call(self, name: str, *arguments: Any) -> Any:
        self._idle = False
        self._calls.put((name, arguments))
        while not self._ended.done():
            with suppress(Empty):
                answer = self._answers.get(timeout=1)
                self._idle = True
                return answer
        return self._ended.result()


def _serve(build: Callable[[TrainerStart], AdapterTrainer], stored: Any, calls: Queue, answers: Queue) -> None:
    """The first worker passes each call on to the others, and answers for all."""
    start, base = ray.get(stored)
    is_first = get_context().get_world_rank() == 0
    with base.unpacked() as model:
        trainer = build(replace(start, config=start.config.changed({"llm.model": model})))
        while call := _broadcast(calls.get() if is_first else None):
            name, arguments = call
            answer = getattr(trainer, name)(*arguments)
            if is_first:
                answers.put(answer)


def _broadcast(call: Any) -> Any:
    """Give every worker the first one's call."""
    distributed.broadcast_object_list(box := [call], src=0)
    return box[0]
