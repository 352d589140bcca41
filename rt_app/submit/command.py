"""What `rt submit` prints about a job."""

import sys

from rt_app.output import Result, notes
from rt_app.places import command
from rt_app.submit.jobs import Job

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
    return Result(data, text)


def _line_to_paste(job: Job, flag: str, value: str) -> str:
    return command("rt", "submit", flag, value, "--address", job.client.url)
