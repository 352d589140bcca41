"""Where an engine's vLLM servers run: beside this process, in Ray actors on a cluster, or at the user's URL."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any, Protocol

import ray
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from rt_league.config.llm import LlmConfig
from rt_league.runtime.placement import require, reserve
from rt_league.runtime.ray_session import cluster_session, on_cluster
from rt_llm.engines.base import EngineError
from rt_llm.engines.openai_api import read_key
from rt_llm.engines.vllm_client import Client
from rt_llm.engines.vllm_server import RunningServer, Server
from rt_llm.model.base_files import BaseFiles
from rt_llm.model.base_model import Base
from rt_llm.placement import local_gpus, placed_on_gpu, servers

KEY_VARIABLE = "VLLM_API_KEY"
RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
"""The values that `--max-lora-rank` takes."""
CONSTRAINING = ("--logprobs-mode=processed_logprobs", "--structured-outputs-config.backend=guidance")
"""Under these a server masks tokens as the trainer does, and gives log-probabilities within the mask."""
LOADED = 2
"""The adapters that a server holds at once: a generator and a solver, or an orchestrator and its members."""
SPARE_THREADS = 4
"""Of an actor, so that it can restart a server on which every request hangs."""


class Replica(Protocol):
    """`Server` says what each method does."""

    def start(self, anew: bool) -> None: ...

    def wait(self) -> str: ...

    def call(self, method: str, *arguments: Any) -> Any: ...

    def link(self) -> "Replica": ...


class ActorServer:
    """A `Server` in a Ray actor. Requests travel through Ray, under the cluster's token."""

    def __init__(self, actor: Any, recipe: Sequence[Any], timeout: float) -> None:
        self._recipe = list(map(ray.put, recipe))  # Ray needs them again to restart the actor
        self._actor, self._timeout = actor.remote(*self._recipe), timeout

    def start(self, anew: bool) -> None:
        self._get(self._actor.start.remote(anew), None)  # after the loss of a node, it waits for another

    def wait(self) -> str:
        return str(self._get(self._actor.wait.remote(), None))

    def call(self, method: str, *arguments: Any) -> Any:
        return self._get(self._actor.call.remote(method, *arguments), self._timeout)

    def link(self) -> "ActorServer":
        return self

    def close(self) -> None:
        if ray.is_initialized():
            with suppress(ray.exceptions.RayError):
                ray.get(self._actor.close.remote(), timeout=5)
            ray.kill(self._actor)

    @staticmethod
    def _get(result: Any, timeout: float | None) -> Any:
        try:
            return ray.get(result, timeout=timeout)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            raise EngineError(f"vLLM's actor gave no answer: {type(error).__name__}") from None


@contextmanager
def open_replicas(base: Base, rank: int) -> Iterator[list[Replica]]:
    """They have their places, and have not been started."""
    settings = base.settings
    with ExitStack() as stack:
        if settings.url:
            client = Client(settings.url, read_key(KEY_VARIABLE), settings.timeout, settings.retries)
            yield [RunningServer(stack.enter_context(closing(client)))]
            return
        stack.enter_context(cluster_session(None))
        recipe = BaseFiles.of(base.name), server_arguments(base, rank), secrets.token_hex(16), settings.timeout
        if on_cluster():
            yield _actors(stack, settings, recipe)
        else:
            places = stack.enter_context(local_gpus(settings))
            yield [stack.enter_context(closing(Server(*recipe, gpus))) for gpus in places]


def server_arguments(base: Base, rank: int) -> list[str]:
    settings = base.settings
    gpu = placed_on_gpu(settings)
    dtype = "float32" if settings.precision == "auto" and not gpu else settings.precision
    arguments = [f"--served-model-name={base.name}", f"--dtype={dtype}", f"--max-model-len={base.context}"]
    arguments += [*CONSTRAINING, "--generation-config=vllm", "--disable-uvicorn-access-log"]
    if base.is_multimodal:
        arguments += ["--language-model-only"]
    if rank:
        arguments += ["--enable-lora", f"--max-loras={LOADED}"]
        arguments += [f"--max-lora-rank={next(each for each in RANKS if each >= rank)}"]
    if gpu:
        arguments += [
            f"--gpu-memory-utilization={settings.memory}",
            f"--tensor-parallel-size={max(int(settings.gpus), 1)}",
        ]
    return arguments


def _actors(stack: ExitStack, settings: LlmConfig, recipe: Sequence[Any]) -> list[Replica]:
    require(bundles := servers(settings), "llm.replicas and llm.gpus")
    group = stack.enter_context(reserve(bundles, "vLLM"))
    actor: Any = ray.remote(num_cpus=1, num_gpus=bundles[0].get("GPU", 0), max_restarts=-1, max_task_retries=3)(Server)
    replicas: list[Replica] = []
    for place in range(len(bundles)):
        placed = actor.options(
            scheduling_strategy=PlacementGroupSchedulingStrategy(group, place),
            max_concurrency=settings.concurrency + SPARE_THREADS,
        )
        replicas.append(stack.enter_context(closing(ActorServer(placed, recipe, settings.timeout))))
    return replicas
