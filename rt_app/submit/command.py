"""What `rt submit` prints about a job."""

import sys
from pathlib import Path

from rt_app.output import Result, notes
from rt_app.places import command
from rt_app.submit.fetch import fetch_run
from rt_app.submit.jobs import Job, list_jobs
from rt_league import Run
from rt_league.config.run_kind import Kind

LOG_LINES = 5


def submitted(job: Job, detach: bool) -> Result:
    notes.print(f"Submitted the job {job.id}.")
    return describe(job, with_log=False) if detach else follow(job)


def follow(job: Job) -> Result:
    try:
        job.client.follow(job.id, lambda text: print(text, end="", file=sys.stderr, flush=True))
    except KeyboardInterrupt:
        notes.print("\nDetached. The job goes on.")
    except ConnectionError as error:
        error.add_note(f"The job may still be running: {_line_to_paste(job, '--logs', job.id)}")
        raise
    return describe(job, with_log=False)


def stop(job: Job) -> Result:
    if job.stop():
        notes.print(f"Waiting for {job.id} to write its checkpoint...")
        job.wait()
    return describe(job, with_log=True)


def listing(address: str) -> Result:
    jobs = list_jobs(address)
    data = [job._asdict() | {"started": job.started.isoformat(timespec="seconds")} for job in jobs]
    text = [f"{job.job}  {job.started.astimezone():%Y-%m-%d %H:%M}  {job.status:<9}  {job.run}" for job in jobs]
    return Result({"jobs": data}, text or [f"The cluster at {address} has no job from `rt submit`."])


def fetch(job: Job, out: Path | None) -> Result:
    notes.print(f"Copying the run of {job.id}...")
    has_ended = job.state().has_ended
    folder = fetch_run(job, out)
    text = [f"The run is in {folder}" + ("." if has_ended else ", as of its last checkpoint. The job goes on.")]
    if Run.exists(folder):
        text.append(f"Its score:  {command('rt', 'eval', str(folder))}")
        if Run.open(folder).kind is Kind.LEAGUE:
            text.append(f"The report: {command('rt', 'report', str(folder))}")
    text.append(f"The curves: {command('rt', 'dashboard', str(folder))}")
    return Result({"job": job.id, "run": str(folder)}, text)


def describe(job: Job, with_log: bool) -> Result:
    state = job.state()
    data = {
        "job": job.id,
        "status": state.status,
        "run": state.run,
        "exit_code": state.exit_code,
        "result": state.result,
        "mlflow": state.mlflow,
    }
    text = [f"The job {job.id}: {state.status}." + (f" Its run, on the cluster, is {state.run}." if state.run else "")]
    if with_log:
        text += state.log[-LOG_LINES:]
    if state.status == "failed" and state.exit_code is None:  # it never ran, so its log has no cause
        text.append(state.message.strip().splitlines()[-1])
    if not state.has_ended:
        text.append(f"To follow it: {_line_to_paste(job, '--logs', job.id)}")
        text.append(f"To stop it:   {_line_to_paste(job, '--stop', job.id)}")
    elif state.status == "stopped" and state.run:
        text.append(f"To go on: {_line_to_paste(job, '--resume', state.run)}")
    if state.status in ("succeeded", "stopped") and state.run:
        text.append(f"To copy its run here: {_line_to_paste(job, '--fetch', job.id)}")
    return Result(data, text)


def _line_to_paste(job: Job, flag: str, value: str) -> str:
    return command("rt", "submit", flag, value, "--address", job.client.url)
