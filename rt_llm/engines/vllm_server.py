"""One vLLM server, as a child of this process.

It listens on loopback alone, on a cluster too, because its key guards only some of its routes.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from urllib.request import ProxyHandler, build_opener

from rt_core.errors import MissingExtraError
from rt_league.runtime.sockets import LOOPBACK_COLLECTIVES, socket_folder
from rt_llm.engines.base import EngineError
from rt_llm.engines.vllm_client import Client
from rt_llm.model.base_files import BaseFiles

HOST = "127.0.0.1"
LIFELINE = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'
"""Ends the server's whole process group once its input closes, as it does however this process ends.
An orphan of vLLM's would keep its GPU's memory."""
ENVIRONMENT = LOOPBACK_COLLECTIVES | {
    "VLLM_HOST_IP": HOST,
    "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1",
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_WSL2_ENABLE_PIN_MEMORY": "1",  # it is read only under WSL2, where vLLM does not start without it
    # By default both ends drop an idle connection after 5 s, so a request could be sent on one that is closing.
    "VLLM_HTTP_TIMEOUT_KEEP_ALIVE": "600",
}
SOCKET_NAME = 37
"""The bytes that vLLM adds to a folder for a socket: a slash and a UUID."""


def find_vllm() -> str:
    found = shutil.which("vllm") or shutil.which("vllm", path=Path(sys.executable).parent)
    if found is None:
        raise MissingExtraError("the vllm command", "vllm")
    return found


class RunningServer:
    """One that is someone else's to start: a user's, or another process's."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def start(self, anew: bool) -> None:
        """There is nothing to do."""

    def wait(self) -> str:
        return self._client.url

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._client, method)(*arguments)

    def link(self) -> "RunningServer":
        return self


class Server:
    """`gpus` are its CUDA_VISIBLE_DEVICES. Without any, it sees those of this process."""

    def __init__(
        self, model: BaseFiles, arguments: Sequence[str], key: str, timeout: float, gpus: Sequence[str] = ()
    ) -> None:
        self._model, self._arguments, self._timeout, self._key = model, arguments, timeout, key
        self._environment = ENVIRONMENT | {"VLLM_API_KEY": key}
        if gpus:
            self._environment["CUDA_VISIBLE_DEVICES"] = ",".join(gpus)
        self._running = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, anew: bool = False) -> None:
        """Start it without waiting, unless it is well. With `anew`, start it in any case."""
        if self._is_well() and not anew:
            return
        self.close()
        with socket.create_server((HOST, 0)) as free:
            port = free.getsockname()[1]
        model = self._running.enter_context(self._model.unpacked())
        sockets = self._running.enter_context(socket_folder(SOCKET_NAME))
        command = [find_vllm(), "serve", model, *self._arguments, "--host", HOST, "--port", str(port)]
        self._log = self._running.enter_context(TemporaryFile("a+", errors="replace"))  # noqa: SIM115
        process = subprocess.Popen(
            ["sh", "-c", LIFELINE, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | self._environment | {"VLLM_RPC_BASE_PATH": sockets},
            start_new_session=True,
        )
        self._running.enter_context(process)
        self._origin = f"http://{HOST}:{port}"
        client = Client(f"{self._origin}/v1", self._key, self._timeout, retries=0, use_proxies=False)
        self._client = self._running.enter_context(closing(client))
        self._process = process

    def wait(self) -> str:
        """Its URL, once it answers."""
        process, deadline = self._started(), time.monotonic() + self._timeout
        while not self._is_well():
            if process.poll() is not None or time.monotonic() > deadline:
                self._log.seek(0)
                how = "ended as it started" if process.poll() is not None else f"took over {self._timeout:g} s to start"
                raise EngineError(f"vLLM {how}. Its log ends:\n{_cause_in(self._log.read())}")
            time.sleep(0.25)
        return self._client.url

    def call(self, method: str, *arguments: Any) -> Any:
        """Call a method of its `Client`."""
        self._started()
        return getattr(self._client, method)(*arguments)

    def link(self) -> RunningServer:
        """What another process can be sent, to reach it until it is next started."""
        self._started()
        return RunningServer(self._client)

    def close(self) -> None:
        self._process = None
        self._running.close()

    def _started(self) -> "subprocess.Popen[bytes]":
        if self._process is None:  # as in an actor that Ray has restarted
            raise EngineError("vLLM is not running")
        return self._process

    def _is_well(self) -> bool:
        if self._process and self._process.poll() is None:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{self._origin}/health", timeout=10):
                return True
        return False


def _cause_in(log: str) -> str:
    """The cause often stands far above the end, before the tracebacks of the processes that noticed."""
    lines = log.splitlines()
    return "\n".join(list(dict.fromkeys(line for line in lines if "Error:" in line))[-8:] or lines[-8:])
