"""The `vllm` engine. It sends and receives token ids, to servers that Ray actors run or to one at a URL."""

import logging
import secrets
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import openai
import ray
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from rt_core import InputError
from rt_league.runtime.placement import require, reserve
from rt_league.runtime.ray_session import ray_session
from rt_llm.engines.base import Chat, Engine, EngineError, Reply, Requests, prompt
from rt_llm.engines.openai_api import NO_KEY, describe, read_key
from rt_llm.engines.vllm_server import Server
from rt_llm.model.base_files import BaseFiles
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter, AdapterStore
from rt_llm.placement import placed_on_gpu, servers

KEY_VARIABLE = "VLLM_API_KEY"
RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
"""The values that `--max-lora-rank` takes."""
LOADED = 2
"""The adapters that a server holds at once: a generator and a solver, or an orchestrator and its members."""
UNFILTERED = {"top_p": 1.0, "top_k": 0, "min_p": 0.0, "repetition_penalty": 1.0}
"""A server may default to a model's own filters, which would change the distribution that the trainer assumes."""

log = logging.getLogger("recalltrace")


def server_arguments(base: Base, rank: int) -> list[str]:
    settings = base.settings
    gpu = placed_on_gpu(settings)
    dtype = "float32" if settings.precision == "auto" and not gpu else settings.precision
    arguments = [f"--served-model-name={base.name}", f"--dtype={dtype}", f"--max-model-len={base.context}"]
    arguments += ["--logprobs-mode=processed_logprobs", "--generation-config=vllm", "--disable-uvicorn-access-log"]
    if rank:
        arguments += ["--enable-lora", f"--max-loras={LOADED}"]
        arguments += [f"--max-lora-rank={next(each for each in RANKS if each >= rank)}"]
    if gpu:
        arguments += [
            f"--gpu-memory-utilization={settings.memory}",
            f"--tensor-parallel-size={max(int(settings.gpus), 1)}",
        ]
    return arguments


class VllmEngine(Engine):
    """`rank` is that of the adapters to come, or 0 if none will."""

    def __init__(self, base: Base, rank: int) -> None:
        self._base, self._settings = base, base.settings
        self._key = read_key(KEY_VARIABLE) if base.settings.url else secrets.token_hex(16)
        self._loaded: list[str] = []
        self._servers: list[Any] = []
        self._clients: list[openai.OpenAI] = []
        self._failed: set[openai.OpenAI] = set()
        self._homes: WeakKeyDictionary[Chat, int] = WeakKeyDictionary()
        self._staged = AdapterStore()
        with ExitStack() as stack:
            if not base.settings.url:
                self._start_actors(stack, rank)
            stack.callback(self._staged.close)
            self._connect()
            self._model = self._served_base()
            self._open = stack.pop_all()

    def ask(self, chat: Chat) -> None:
        """A conversation stays with one replica, which has its prefix cached."""
        if chat.policy.adapter:
            self._load(chat.policy.adapter)
        if chat not in self._homes:
            busy = [home for each, home in self._homes.items() if each.ending is None]
            self._homes[chat] = min(range(len(self._clients)), key=busy.count)
        client, room = self._clients[self._homes[chat]], prompt(self._base, chat)
        self._requests.start(partial(self._complete, client, room), chat)

    def replies(self) -> list[Reply]:
        return self._requests.finished()

    def revive(self) -> bool:
        if not self._servers:
            return False
        log.warning("vLLM failed. It is being restarted, and its episodes will be played again.")
        self._disconnect()
        self._connect()
        return True

    def close(self) -> None:
        if self._settings.url:
            with suppress(EngineError, InputError):
                for name in list(self._loaded):
                    self._unload(name)
        self._disconnect()
        self._open.close()

    def _start_actors(self, stack: ExitStack, rank: int) -> None:
        settings = self._settings
        stack.enter_context(ray_session(None, settings.replicas))
        require(bundles := servers(settings), "llm.replicas and llm.gpus")
        group, model = stack.enter_context(reserve(bundles, "vLLM")), BaseFiles.of(self._base.name)
        actor: Any = ray.remote(num_cpus=1, num_gpus=bundles[0].get("GPU", 0), max_restarts=-1, max_task_retries=3)(
            Server
        )
        for place in range(settings.replicas):
            placed = actor.options(scheduling_strategy=PlacementGroupSchedulingStrategy(group, place))
            self._servers.append(placed.remote(model, server_arguments(self._base, rank), self._key, settings.timeout))
            stack.callback(_dismiss, self._servers[-1])

    def _connect(self) -> None:
        """A server that failed a request is restarted even if it says that it is well: it may hang."""
        failed = {number for number, client in enumerate(self._clients) if client in self._failed}
        try:
            urls = ray.get([each.serve.remote(number in failed) for number, each in enumerate(self._servers)])
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        self._clients = [
            openai.OpenAI(
                base_url=url,
                api_key=self._key or NO_KEY,
                timeout=self._settings.timeout,
                max_retries=0 if self._servers else self._settings.retries,
                http_client=openai.DefaultHttpxClient(trust_env=not self._servers),
            )
            for url in urls or [self._settings.url]
        ]
        self._requests, self._loaded = Requests(self._settings.concurrency), []
        self._failed, self._homes = set(), WeakKeyDictionary()

    def _disconnect(self) -> None:
        self._requests.abandon()
        for client in self._clients:
            client.close()

    def _served_base(self) -> str:
        """The name under which the servers know the base."""
        models = [each for each in self._call(self._clients[0], "/models")["data"] if not each.get("parent")]
        for model in models:
            if self._base.name in (model["id"], model.get("root")):
                if (most := model["max_model_len"]) < self._base.context:
                    raise InputError(f"the server's context is {most} tokens; set llm.context to at most that")
                return str(model["id"])
        raise InputError(f"{self._settings.url} serves {', '.join(m['id'] for m in models)}, and not {self._base.name}")

    def _load(self, adapter: Adapter) -> None:
        """It takes the place of those that have been unused for longest."""
        if adapter.name in self._loaded:
            self._loaded.remove(adapter.name)
        else:
            busy = {each.policy.adapter.name for each in self._requests.waiting() if each.policy.adapter}
            for name in self._loaded[: 1 - LOADED]:
                if name not in busy:
                    self._unload(name)
            paths = ray.get([each.stage.remote(adapter) for each in self._servers]) if self._servers else []
            for client, path in zip(self._clients, paths or [self._staged.put(adapter)], strict=True):
                if adapter.name not in [each["id"] for each in self._call(client, "/models")["data"]]:
                    self._call(client, "/load_lora_adapter", {"lora_name": adapter.name, "lora_path": path})
        self._loaded.append(adapter.name)

    def _unload(self, name: str) -> None:
        self._loaded.remove(name)
        for client in self._clients:
            self._call(client, "/unload_lora_adapter", {"lora_name": name})
        self._staged.drop(name)
        for server in self._servers:
            server.unstage.remote(name)

    def _complete(self, client: openai.OpenAI, room: int, chat: Chat) -> str | None:
        if room <= 0:
            return None
        adapter = chat.policy.adapter
        request = UNFILTERED | {
            "model": adapter.name if adapter else self._model,
            "prompt": chat.trajectory.ids,
            "max_tokens": room,
            "temperature": chat.settings.temperature,
            "seed": chat.next_seed,
            "stop_token_ids": sorted(self._base.format.stops),
            "logprobs": 0,
            "return_token_ids": True,
        }
        (choice,) = self._call(client, "/completions", request)["choices"]
        if choice["finish_reason"] not in ("stop", "length"):  # a dying server cuts its replies short
            self._failed.add(client)
            raise EngineError(f"vLLM at {client.base_url} broke off a reply: {choice['finish_reason']}")
        chat.trajectory.add_sampled(choice["token_ids"], choice["logprobs"]["token_logprobs"])
        return self._base.format.decode(choice["token_ids"])

    def _call(self, client: openai.OpenAI, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            return client.post(path, body=body, cast_to=object) if body else client.get(path, cast_to=object)
        except openai.APIError as error:
            cause = f"vLLM at {client.base_url} failed on {path}: {describe(error, self._key)}"
            if isinstance(error, openai.APIStatusError) and error.status_code < 500:
                raise InputError(cause) from None
            self._failed.add(client)
            raise EngineError(cause) from None


def _dismiss(server: Any) -> None:
    if ray.is_initialized():
        with suppress(ray.exceptions.RayError):
            ray.get(server.stop.remote(), timeout=5)
        ray.kill(server)
