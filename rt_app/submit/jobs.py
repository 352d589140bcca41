"""Training as a Ray job: submitting one, stopping it, and reading how it stands. Nothing here prints."""

import json
import re
import secrets
import shlex
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rt_app.setting import read_sweeps
from rt_app.submit import tracking, upload
from rt_app.submit.client import JobClient
from rt_core import plugins
from rt_league import Config
from rt_league.config.root import parse_overrides
from rt_league.config.run_kind import Kind
from rt_league.run_setup import require_networks
from rt_league.runtime.job import DASHBOARD
from rt_league.studies.plan import variants_of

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


class ListedJob(NamedTuple):
    job: str
    status: str
    run: str
    started: datetime


def list_jobs(address: str) -> list[ListedJob]:
    """Those that `rt submit` started, oldest first."""
    ours = [info for info in JobClient(address).list_jobs() if info.submission_id and "run" in (info.metadata or {})]
    return sorted(map(_listed, ours), key=lambda job: job.started)


def _listed(info: Any) -> ListedJob:
    started = datetime.fromtimestamp(info.start_time / 1000, UTC)
    return ListedJob(info.submission_id, info.status.value.lower(), info.metadata["run"], started)


def submit_training(config: Config, name: str, kind: Kind, out: Path | None, options: JobOptions) -> Job:
    """Without `out`, the run's folder is named after `name` and the job."""
    if kind is Kind.LEAGUE:
        require_networks(config)
    job_id = new_id()
    run = str(out or Path("runs", f"{name}-{job_id}"))
    command = ["train", options.exploit_flag] if kind is Kind.LEAGUE else ["llm", kind]
    words = [*command, upload.CONFIG, f"--out={run}", "--or-resume"]
    return _submit(job_id, run, words, upload.config_and_files(config, kind), options)


def submit_study(
    config: Config, name: str, vary: Sequence[str], seeds: int, out: Path | None, options: JobOptions
) -> Job:
    require_networks(config)
    variants_of(config, read_sweeps(vary), seeds)  # a malformed one fails here, and not on the cluster
    job_id = new_id()
    study = str(out or Path("runs", f"{name}-sweep-{job_id}"))
    words = ["sweep", upload.CONFIG, *(f"--vary={each}" for each in vary), f"--seeds={seeds}", f"--out={study}"]
    return _submit(job_id, study, words, upload.config_and_files(config, Kind.LEAGUE), options)


def submit_resume(run: str, overrides: Sequence[str], options: JobOptions) -> Job:
    parse_overrides(overrides)  # a malformed one fails here, and not on the cluster
    words = ["resume", run, *(f"--set={override}" for override in overrides), options.exploit_flag]
    return _submit(new_id(), run, words, {}, options)


def new_id() -> str:
    return secrets.token_hex(4)


def _submit(job_id: str, run: str, words: Sequence[str], files: upload.Contents, options: JobOptions) -> Job:
    job = Job(JobClient(options.address), job_id)
    pad, sealed = tracking.seal()
    entrypoint = f"{tracking.EXPORT}; " * bool(sealed) + _entrypoint(words, options)
    variables = pad | {"RAY_JOB_STOP_WAIT_TIME_S": str(STOP_SECONDS), DASHBOARD: job.client.url}
    start_job(job, entrypoint, {**files, **sealed}, variables, {"run": run})
    return job


def start_job(
    job: Job,
    entrypoint: str,
    files: upload.Contents | None = None,
    variables: Mapping[str, str] | None = None,
    metadata: dict[str, str] | None = None,
) -> None:
    """It also gets the code that the cluster may lack."""
    with TemporaryDirectory() as scratch:
        runtime: dict[str, Any] = {"env_vars": dict(variables or {})}
        own_code, trusted = upload.trusted_code()
        if trusted:
            runtime["env_vars"][plugins.TRUSTED] = ":".join(trusted)
        if contents := (files or {}) | own_code | upload.code():
            archive = Path(scratch, "job.zip")
            upload.pack(archive, contents)
            runtime["working_dir"] = str(archive)
        job.client.submit_job(entrypoint=entrypoint, submission_id=job.id, runtime_env=runtime, metadata=metadata)


def _entrypoint(words: Sequence[str], options: JobOptions) -> str:
    """A driver that is killed, as for want of memory, is started again and goes on from its checkpoint."""
    once = shlex.join(["python", "-m", "rt_app", *words, *(["--json"] if options.as_json else [])])
    tries = " ".join(map(str, range(options.retries + 1)))
    return f"for try in {tries}; do {once}; code=$?; case $code in {FINAL_EXIT_CODES}) break;; esac; done; exit $code"
