"""A real Ray cluster on this machine, in a network namespace that has only loopback. The tests use it too."""

import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from rt_league.runs.tracking.sidecar import QUIET
from rt_league.runtime.job import HOME
from rt_league.runtime.ray_session import LOOPBACK

ISOLATE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
HEAD, DASHBOARD = "127.0.0.1:6379", "http://127.0.0.1:8265"
NODE: dict[str, Any] = {"node_ip_address": "127.0.0.1", "num_gpus": 0, "object_store_memory": 200_000_000}
NODE |= {"min_worker_port": 0, "max_worker_port": 0}
STARTED = "Ray runtime started"


class Cluster:
    """Only the head node sees `disk`, where jobs keep their runs. Each node unpacks a job's files for itself."""

    def __init__(self, scratch: Path, namespace: int, disk: Path) -> None:
        self.disk, self.scratch = disk, scratch
        self.nodes: list[subprocess.Popen[bytes]] = []
        self._enter = ["nsenter", f"--target={namespace}", "--user", "--net", "--preserve-credentials"]
        (scratch / "ray_bootstrap_config.yaml").write_text("{}\n")
        own = {"HOME": str(scratch), HOME: str(disk), "RAY_AUTH_TOKEN": secrets.token_hex(16)}
        own |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "GLOO_SOCKET_IFNAME": "lo"}
        own |= {"RAY_health_check_initial_delay_ms": "0", "RAY_health_check_period_ms": "1000"}
        self._environment = os.environ | LOOPBACK | QUIET | own

    def start(self, *command: object, env: Mapping[str, str] | None = None, **options: Any) -> subprocess.Popen[Any]:
        """A program in the cluster's namespace, with its token."""
        words = [*self._enter, *map(str, command)]
        return subprocess.Popen(words, env=self._environment | dict(env or {}), **options)

    def run(self, *command: object, env: Mapping[str, str] | None = None) -> tuple[int, str, str]:
        with self.start(*command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                output = process.communicate(timeout=900)
            finally:
                process.kill()
        return process.returncode, *output

    def add_node(self, cpus: int = 1) -> None:
        """The first is the head."""
        if self.nodes:
            hide = 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"'
            unpacked = str(self.scratch / "session_latest" / "runtime_resources")
            ray = [
                "unshare",
                "--mount",
                "sh",
                "-c",
                hide,
                str(self.disk),
                unpacked,
                sys.executable,
                __file__,
                str(cpus),
            ]
        else:
            ray = ["ray", "start", "--head", "--block", f"--temp-dir={self.scratch}", f"--num-cpus={cpus}"]
            ray += [f"--{name.replace('_', '-')}={value}" for name, value in NODE.items()]
        log = self.scratch / f"node-{secrets.token_hex(4)}.log"
        with log.open("w") as file:
            self.nodes.append(
                self.start(*ray, stdout=file, stderr=file, cwd=self.scratch, env={"PYTHONUNBUFFERED": "1"})
            )
        while STARTED not in log.read_text():
            if self.nodes[-1].poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.1)

    def kill_node(self, index: int) -> None:
        """As a power cut would."""
        node = self.nodes.pop(index)
        kill(family(node))
        node.wait()

    def log(self, job: str) -> str:
        return "".join(path.read_text() for path in self.scratch.glob(f"session_latest/logs/job-driver-{job}.log"))

    def processes(self, title: str) -> list[psutil.Process]:
        """Those on any node whose command line begins so."""
        found = []
        for process in (each for node in self.nodes for each in family(node)):
            with suppress(psutil.Error):
                found += [process] * " ".join(process.cmdline()).startswith(title)
        return found


def family(parent: subprocess.Popen[Any]) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent.pid)
        return [process, *process.children(recursive=True)]
    return []


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@contextmanager
def loopback_cluster(disk: Path, *cpus: int) -> Iterator[Cluster]:
    """With a node for each count of CPUs."""
    with ExitStack() as stack:
        scratch = stack.enter_context(TemporaryDirectory(prefix="rt", ignore_cleanup_errors=True))
        holder = subprocess.Popen([*ISOLATE, "sh", "-c", "echo; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        stack.enter_context(holder)
        if not (holder.stdout and holder.stdout.readline()):
            raise RuntimeError("a network namespace cannot be made")
        cluster = Cluster(Path(scratch), holder.pid, disk)
        try:
            for count in cpus:
                cluster.add_node(count)
            yield cluster
        finally:
            while cluster.nodes:
                cluster.kill_node(-1)


def serve_as_worker(cpus: int) -> None:
    """`ray start --address` refuses to run under the setting that keeps Ray on loopback."""
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    own: dict[str, Any] = NODE | {"include_log_monitor": False, "node_manager_port": 0}
    settings = RayParams(gcs_address=HEAD, num_cpus=cpus, **own)
    settings.dashboard_agent_listen_port = None
    Node(settings, head=False)
    print(STARTED)
    signal.pause()


if __name__ == "__main__":
    serve_as_worker(int(sys.argv[1]))
