"""A trainer on several Ray Train workers. The first of them calls the driver through a pair of queues."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, cast

import ray
from ray.train import RunConfig, ScalingConfig, TrainingFailedError
from ray.train.torch import TorchConfig, TorchTrainer
from ray.util.queue import Empty, Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from rt_league.runtime.fault_tolerance import LearnerLostError, cause_of
from rt_llm.model.base_files import Luggage
from rt_llm.trainer.job import Driver, Job
from rt_llm.trainer.placement import placed_on_gpu, trainers

Fit = Callable[[Job, Driver], None]

PATIENCE = 86_400
"""Seconds. The other workers wait in a collective while the driver plays an update or fills the table."""


class _RemoteDriver:
    def __init__(self, calls: Queue, answers: Queue) -> None:
        self._calls, self._answers = calls, answers

    def __getattr__(self, name: str) -> Any:
        def call(*arguments: Any) -> Any:
            self._calls.put((name, arguments))
            return self._answers.get()

        return call


def _work(fit: Fit, stored: Any, calls: Queue, answers: Queue) -> None:
    job, luggage = ray.get(stored)
    with luggage.unpacked() as model:
        fit(replace(job, config=job.config.changed({"llm.model": model})), cast(Driver, _RemoteDriver(calls, answers)))


def spread(fit: Fit, job: Job, driver: Driver) -> None:
    """Ray must be connected. The driver answers on this thread, so that Ctrl-C and its own errors end it as usual."""
    settings = job.config.llm
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    calls, answers = (Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here}) for _ in range(2))
    ended: Future[None] = Future()
    with TemporaryDirectory(prefix="rt-train", ignore_cleanup_errors=True) as scratch:
        trainer = TorchTrainer(
            partial(_work, fit, ray.put((job, Luggage.of(settings.model))), calls, answers),
            torch_config=TorchConfig(timeout_s=PATIENCE),
            scaling_config=ScalingConfig(num_workers=len(trainers(settings)), use_gpu=placed_on_gpu(settings)),
            run_config=RunConfig(storage_path=scratch),
        )

        def train() -> None:
            try:
                trainer.fit()
                ended.set_result(None)
            except Exception as error:
                ended.set_exception(error)

        Thread(target=train, daemon=True).start()
        try:
            while not ended.done():
                with suppress(Empty):
                    name, arguments = calls.get(timeout=1)
                    answers.put(getattr(driver, name)(*arguments))
            ended.result()
        except TrainingFailedError as error:
            raise LearnerLostError(cause_of(error)) from None
        finally:  # a worker that is waiting for an answer fails, and takes the others with it
            calls.shutdown(force=True)
            answers.shutdown(force=True)
