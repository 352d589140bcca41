"""Training as a Ray job: submitting one, stopping it, and reading how it stands. Nothing here prints."""

import json
import re
import secrets
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rt_app.submit import upload
from rt_app.submit.client import JobClient
from rt_league import Config
from rt_league.config.root import parse_overrides
from rt_league.config.run_kind import Kind
from rt_league.run_setup import require_networks

STOP_SECONDS = 600
"""What a stopped job has for its checkpoint. Ray would give it three."""
FINAL_EXIT_CODES = "0|1|2|130|143"
"""Those that another try would not change: success, the errors that `rt` names, and a stop."""


@dataclass(frozen=True)
class JobOptions:
    address: str
    exploit: bool
    retries: int
    as_json: bool

    @property
    def exploit_flag(self) -> str:
        return "--exploit" if self.exploit else "--no-exploit"


@dataclass(frozen=True)
class JobState:
    status: str
    has_ended: bool
    run: str | None
    """Its folder on the head node."""
    exit_code: int | None
    message: str
    """Ray's own account of the status."""
    log: list[str]

    @property
    def mlflow(self) -> str | None:
        """The run's name as a player."""
        names = [found[1] for line in self.log if (found := re.fullmatch(r"In MLflow: (mlflow:\w+)", line))]
        return names[-1] if names else None

    @property
    def result(self) -> Any:
        """The last JSON object that the job printed."""
        for line in reversed(self.log):
            if line.startswith('{"'):
                with suppress(ValueError):
                    return json.loads(line)
        return None


@dataclass(frozen=True)
class Job:
    client: JobClient
    id: str

    @classmethod
    def find(cls, job_id: str, address: str) -> "Job":
        client = JobClient(address)
        client.find(job_id)
        return cls(client, job_id)

    def state(self) -> JobState:
        info = self.client.find(self.id)
        return JobState(
            status=info.status.value.lower(),
            has_ended=info.status.is_terminal(),
            run=(info.metadata or {}).get("run"),
            exit_code=info.driver_exit_code,
            message=str(info.message),
            log=self.client.get_job_logs(self.id).splitlines(),
        )

    def stop(self) -> bool:
        """Ask it to write a checkpoint and end. Return whether it was still running."""
        return bool(self.client.stop_job(self.id))

    def wait(self) -> None:
        while not self.client.get_job_status(self.id).is_terminal():
            time.sleep(0.5)


def submit_training(config: Config, name: str, kind: Kind, out: Path | None, options: JobOptions) -> Job:
    """Without `out`, the run's folder is named after `name` and the job."""
    if kind is Kind.LEAGUE:
        require_networks(config)
    job_id = _new_id()
    run = str(out or Path("runs", f"{name}-{job_id}"))
    command = ["train", options.exploit_flag] if kind is Kind.LEAGUE else ["llm", kind]
    words = [*command, upload.CONFIG, f"--out={run}", "--or-resume"]
    return _submit(job_id, run, words, upload.config_and_files(config, kind), options)


def submit_resume(run: str, overrides: Sequence[str], options: JobOptions) -> Job:
    parse_overrides(overrides)  # a malformed one fails here, and not on the cluster
    words = ["resume", run, *(f"--set={override}" for override in overrides), options.exploit_flag]
    return _submit(_new_id(), run, words, {}, options)


def _new_id() -> str:
    return secrets.token_hex(4)


def _submit(job_id: str, run: str, words: Sequence[str], files: upload.Contents, options: JobOptions) -> Job:
    client = JobClient(options.address)
    with TemporaryDirectory() as scratch:
        runtime: dict[str, Any] = {"env_vars": {"RAY_JOB_STOP_WAIT_TIME_S": str(STOP_SECONDS)}}
        if contents := files | upload.code():
            archive = Path(scratch, "job.zip")
            upload.pack(archive, contents)
            runtime["working_dir"] = str(archive)
        entrypoint = _entrypoint(words, options)
        client.submit_job(entrypoint=entrypoint, submission_id=job_id, runtime_env=runtime, metadata={"run": run})
    return Job(client, job_id)


def _entrypoint(words: Sequence[str], options: JobOptions) -> str:
    """A driver that is killed, as for want of memory, is started again and goes on from its checkpoint."""
    once = shlex.join(["python", "-m", "rt_app", *words, *(["--json"] if options.as_json else [])])
    tries = " ".join(map(str, range(options.retries + 1)))
    return f"for try in {tries}; do {once}; code=$?; case $code in {FINAL_EXIT_CODES}) break;; esac; done; exit $code"
