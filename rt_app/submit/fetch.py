"""Copying a job's run from the head node to this machine, through the dashboard alone."""

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from rt_app.places import unused
from rt_app.submit import archive
from rt_app.submit.client import JobClient
from rt_app.submit.jobs import Job, new_id, start_job
from rt_core import InputError


def fetch_run(job: Job, out: Path | None) -> Path:
    """Return the copy, which appears whole or not at all. Without `out` it lies under runs/."""
    if not (run := job.state().run):
        raise InputError(f"the job {job.id} was not started by `rt submit`, so its run is not known")
    name = PurePosixPath(run).name
    if out is None:
        out = unused(name) if Path("runs", name).exists() else Path("runs", name)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} already exists, and --fetch never overwrites; choose a new folder")
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".fetch-", dir=out.absolute().parent) as scratch:
        with _packed(job.client, run) as (node, file):
            job.client.download_log(node, file, download := Path(scratch, "run.zip"))
        (copy := Path(scratch, "run")).mkdir()
        try:
            with ZipFile(download) as zipped:
                zipped.extractall(copy)
        except BadZipFile:
            raise ConnectionError(f"the copy from {job.client.url} was cut short or damaged; try again") from None
        copy.replace(out)
    return out


@contextmanager
def _packed(client: JobClient, run: str) -> Iterator[tuple[str, str]]:
    """Yield the node that has the run's archive, and its name among the logs."""
    packer = Job(client, f"fetch-{new_id()}")
    start_job(packer, "exec " + shlex.join(["python", "-m", archive.__name__, run]))
    try:
        while True:
            state = packer.state()
            if ready := [line.removeprefix(archive.READY) for line in state.log if line.startswith(archive.READY)]:
                break
            if state.has_ended:
                raise InputError(f"{run} cannot be fetched: {(state.log or state.message.splitlines())[-1]}")
            time.sleep(0.5)
        yield client.find(packer.id).driver_node_id, ready[0]
    finally:
        with suppress(ConnectionError):
            packer.stop()
            packer.wait()
            client.delete_job(packer.id)
