"""A trainer on several Ray Train workers. The first of them calls the driver through a pair of queues."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, cast

import ray
from ray.train import RunConfig, ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer
from ray.util.queue import Empty, Queue

from rt_llm.base import on_gpu
from rt_llm.job import Driver, Job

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


def _work(fit: Fit, job: Any, calls: Queue, answers: Queue) -> None:
    fit(ray.get(job), cast(Driver, _RemoteDriver(calls, answers)))


def spread(fit: Fit, job: Job, driver: Driver) -> None:
    """Ray must be connected. The driver answers on this thread, so that Ctrl-C and its own errors end it as usual."""
    settings = job.config.llm
    calls, answers = (Queue(actor_options={"num_cpus": 0}) for _ in range(2))
    ended: Future[None] = Future()
    with TemporaryDirectory(prefix="rt-train", ignore_cleanup_errors=True) as scratch:
        trainer = TorchTrainer(
            partial(_work, fit, ray.put(job), calls, answers),
            torch_config=TorchConfig(timeout_s=PATIENCE),
            scaling_config=ScalingConfig(num_workers=settings.workers, use_gpu=on_gpu(settings)),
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
        finally:  # a worker that is waiting for an answer fails, and takes the others with it
            calls.shutdown(force=True)
            answers.shutdown(force=True)
