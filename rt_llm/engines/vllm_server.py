"""One vLLM server, and the Ray actor that starts and watches it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from urllib.request import ProxyHandler, build_opener

from ray.util import get_node_ip_address

from rt_core.errors import MissingExtraError
from rt_league.runtime.ray_session import USER_HOME
from rt_llm.engines.base import EngineError
from rt_llm.model.base_files import BaseFiles
from rt_llm.model.lora import Adapter, AdapterStore

LIFELINE = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'
"""Ends the server's whole process group once its input closes, as it does however the actor ends.
An orphan of vLLM's would keep its GPU's memory."""
ENVIRONMENT = {"VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1", "VLLM_NO_USAGE_STATS": "1"}


def find_vllm() -> str:
    found = shutil.which("vllm") or shutil.which("vllm", path=Path(sys.executable).parent)
    if found is None:
        raise MissingExtraError("the vllm command", "vllm")
    return found


class Server:
    def __init__(self, model: BaseFiles, arguments: Sequence[str], key: str, timeout: float) -> None:
        self._model, self._arguments, self._key, self._timeout = model, arguments, key, timeout
        self._running, self._staged = ExitStack(), AdapterStore()
        self._process: subprocess.Popen[bytes] | None = None
        self._url = ""

    def serve(self, anew: bool) -> str:
        """Its URL, once it answers. It is started unless it is well, or `anew` in any case."""
        if anew or not self._is_well():
            self.stop()
            self._start()
        return f"{self._url}/v1"

    def stage(self, adapter: Adapter) -> str:
        """Write an adapter where the server can read it."""
        return self._staged.put(adapter)

    def unstage(self, name: str) -> None:
        self._staged.drop(name)

    def stop(self) -> None:
        self._running.close()
        self._staged.close()
        self._process = None

    def _start(self) -> None:
        host = get_node_ip_address()
        with socket.create_server((host, 0)) as free:
            port = free.getsockname()[1]
        model = self._running.enter_context(self._model.unpacked())
        command = [find_vllm(), "serve", model, *self._arguments, "--host", host, "--port", str(port)]
        home = os.environ.get(USER_HOME, str(Path.home()))
        log = self._running.enter_context(TemporaryFile("a+", errors="replace"))  # noqa: SIM115
        process = subprocess.Popen(
            ["sh", "-c", LIFELINE, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=os.environ | ENVIRONMENT | {"VLLM_API_KEY": self._key, "VLLM_HOST_IP": host, "HOME": home},
            start_new_session=True,
        )
        self._process, self._url = self._running.enter_context(process), f"http://{host}:{port}"
        deadline = time.monotonic() + self._timeout
        while not self._is_well():
            if process.poll() is not None or time.monotonic() > deadline:
                log.seek(0)
                how = "ended as it started" if process.poll() is not None else f"took over {self._timeout:g} s to start"
                raise EngineError(f"vLLM {how}. Its log ends:\n{_cause_in(log.read())}")
            time.sleep(0.25)

    def _is_well(self) -> bool:
        if self._process and self._process.poll() is None:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{self._url}/health", timeout=10):
                return True
        return False


def _cause_in(log: str) -> str:
    """The cause often stands far above the end, before the tracebacks of the processes that noticed."""
    lines = log.splitlines()
    return "\n".join(list(dict.fromkeys(line for line in lines if "Error:" in line))[-8:] or lines[-8:])
