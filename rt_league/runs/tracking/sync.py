"""Run as a module, this copies a run or a study to its MLflow store as it grows, until its input closes."""

import gc
import signal
import sys
from pathlib import Path
from select import select

from filelock import FileLock

from rt_league.runs.atomic_io import write_whole
from rt_league.runs.run import Run
from rt_league.runs.study import Study
from rt_league.runs.tracking.sidecar import DATABASE, MLFLOW, PAGE, charts_url, given_uri, store_folder
from rt_league.runs.tracking.store import Store
from rt_league.runs.tracking.views import RUN_TAG, RunView, StudyView

POLL, RETRY = 2, 30
"""Seconds."""


def open_view(folder: Path) -> RunView | StudyView:
    """In the store that it trains into. A store that others can reach is told of."""
    study = Study.open(folder) if Study.exists(folder) else None
    run = Run.open(folder / study.trials[0].folder if study else folder)
    store, name = Store.of(run), folder.resolve().name
    view = StudyView(store, study, name) if study else RunView(store, run, name)
    page = view.page()
    if store.is_shared:
        write_whole(folder / PAGE, page.encode())
        if not study:
            print(f"In MLflow: {MLFLOW}{view.id}", file=sys.stderr)
        if url := charts_url(folder, given_uri(run)):
            print(f"Watch it at {url}", file=sys.stderr)
    return view


def attach(run: Run, file: Path) -> None:
    """Add a file to the run's artifacts, beside any driver that is at work."""
    if given_uri(run) or (store_folder(run) / DATABASE).exists():
        store = Store.of(run)
        if entry := store.find(RUN_TAG, run.id):
            store.client.log_artifact(entry.info.run_id, str(file))
            return
    raise LookupError("it does not have the run, which `rt resume` would fill in")


def main(folder: Path) -> None:
    """The process of a killed driver may still be catching up, so it takes a lock."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a scheduler sends it to every process; this one follows the driver
    view, pause, last = None, 0, False
    with FileLock(folder / "mlflow.lock"):
        while not last:
            last = bool(select([sys.stdin], [], [], pause)[0])
            try:
                view = view or open_view(folder)
                view.refresh(last)
                pause = POLL
            except Exception as error:  # each of MLflow's stores raises its own kinds
                cause = str(error).strip().partition("\n")[0]
                if last:
                    sys.exit(f"warning: MLflow is behind ({cause}). The run is whole; `rt resume` fills MLflow in.")
                if pause != RETRY:
                    print(
                        f"warning: MLflow failed ({cause}). Training goes on, and it is tried again.", file=sys.stderr
                    )
                view, pause = None, RETRY


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    gc.freeze()  # the driver is waiting, and would wait for a last search for cycles too
