"""Starting, following and stopping a job."""

import json
import logging
import re
import secrets
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rt_app.output import Result, notes
from rt_app.places import command
from rt_app.setting import configure
from rt_app.submit import parcel
from rt_app.submit.jobs import Jobs
from rt_league.config.root import parse_overrides
from rt_league.config.run_kind import Kind
from rt_league.run_setup import require_networks

GRACE = 600
"""Seconds that a stopped job has for its checkpoint. Ray would give it three."""
SETTLED = "0|1|2|130|143"
"""Exit codes that another try would not change: success, the errors that `rt` names, and a stop."""

logging.getLogger("ray.dashboard").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Terms:
    address: str
    overrides: Sequence[str]
    exploit: bool
    retries: int
    detach: bool
    as_json: bool

    @property
    def exploit_flag(self) -> str:
        return "--exploit" if self.exploit else "--no-exploit"


def start(source: str, kind: Kind, out: Path | None, seed: int | None, terms: Terms) -> Result:
    config, job = configure(source, terms.overrides, {"seed": seed}, kind), _new_id()
    if kind is Kind.LEAGUE:
        require_networks(config)
    run = str(out or Path("runs", f"{Path(source).stem}-{job}"))
    words = ["train", terms.exploit_flag] if kind is Kind.LEAGUE else ["llm", kind]
    files = parcel.config_and_files(config, kind)
    return _submit(job, run, [*words, parcel.CONFIG, f"--out={run}", "--or-resume"], files, terms)


def resume(run: str, terms: Terms) -> Result:
    parse_overrides(terms.overrides)
    flags = [*(f"--set={each}" for each in terms.overrides), terms.exploit_flag]
    return _submit(_new_id(), run, ["resume", run, *flags], {}, terms)


def status(job: str, address: str) -> Result:
    return _report(Jobs(address), job, with_log=True)


def logs(job: str, address: str) -> Result:
    (jobs := Jobs(address)).find(job)
    return _follow(jobs, job)


def stop(job: str, address: str) -> Result:
    (jobs := Jobs(address)).find(job)
    if jobs.stop_job(job):
        notes.print(f"Waiting for {job} to write its checkpoint...")
        while not jobs.get_job_status(job).is_terminal():
            time.sleep(0.5)
    return _report(jobs, job, with_log=True)


def _new_id() -> str:
    return secrets.token_hex(4)


def _submit(job: str, run: str, words: Sequence[str], files: parcel.Contents, terms: Terms) -> Result:
    """A driver that is killed, as for want of memory, is started again and goes on from its checkpoint."""
    flags = ["--json"] if terms.as_json else []
    tries, once = " ".join(map(str, range(terms.retries + 1))), shlex.join(["python", "-m", "rt_app", *words, *flags])
    entrypoint = f"for try in {tries}; do {once}; code=$?; case $code in {SETTLED}) break;; esac; done; exit $code"
    jobs = Jobs(terms.address)
    with TemporaryDirectory() as scratch:
        runtime: dict[str, Any] = {"env_vars": {"RAY_JOB_STOP_WAIT_TIME_S": str(GRACE)}}
        if contents := files | parcel.code():
            parcel.pack(archive := Path(scratch, "job.zip"), contents)
            runtime["working_dir"] = str(archive)
        jobs.submit_job(entrypoint=entrypoint, submission_id=job, runtime_env=runtime, metadata={"run": run})
    notes.print(f"Submitted the job {job}.")
    return _report(jobs, job, with_log=False) if terms.detach else _follow(jobs, job)


def _follow(jobs: Jobs, job: str) -> Result:
    try:
        jobs.follow(job, lambda text: print(text, end="", file=sys.stderr, flush=True))
    except KeyboardInterrupt:
        notes.print("\nDetached. The job goes on.")
    except ConnectionError as error:
        error.add_note(f"The job may still be running: {_again('--logs', job, jobs)}")
        raise
    return _report(jobs, job, with_log=False)


def _report(jobs: Jobs, job: str, with_log: bool) -> Result:
    info, lines = jobs.find(job), jobs.get_job_logs(job).splitlines()
    state, run = info.status.value.lower(), (info.metadata or {}).get("run")
    ids = [found[1] for line in lines if (found := re.fullmatch(r"In MLflow: (mlflow:\w+)", line))]
    data = {"job": job, "status": state, "run": run, "exit_code": info.driver_exit_code, "result": None}
    data["mlflow"] = ids[-1] if ids else None
    for line in (line for line in lines if line.startswith('{"')):
        with suppress(ValueError):
            data["result"] = json.loads(line)
    text = [
        f"The job {job}: {state}." + (f" Its run, on the cluster, is {run}." if run else ""),
        *lines[-5:] * with_log,
    ]
    if state == "failed" and info.driver_exit_code is None:  # it never ran, so its log has no cause
        text.append(str(info.message).strip().splitlines()[-1])
    if not info.status.is_terminal():
        text += [f"To follow it: {_again('--logs', job, jobs)}", f"To stop it:   {_again('--stop', job, jobs)}"]
    elif state == "stopped" and run:
        text.append(f"To go on: {_again('--resume', run, jobs)}")
    return Result(data, text)


def _again(flag: str, name: str, jobs: Jobs) -> str:
    return command("rt", "submit", flag, name, "--address", jobs.url)
