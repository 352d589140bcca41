"""An MLflow server on loopback, for any runs and studies.

One server reads one store, and runs may each have their own, or none. So it fills a scratch store from their folders.
"""

import json
import logging
import os
import socket
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import uvicorn
from mlflow.entities import Run as Entry
from mlflow.exceptions import MlflowException

from rt_core import InputError
from rt_league.runs.run import Run
from rt_league.runs.study import Study
from rt_league.runs.tracking import layout
from rt_league.runs.tracking.store import Store, database_in
from rt_league.runs.tracking.sync import POLL
from rt_league.runs.tracking.views import RUN_TAG, RunView, StudyView

BROWSER_SETTINGS = {
    "mlflow.workflowType_v1": layout.CLASSIC["workflowType"],
    "mlflow.assistant.fab.autoOpenedOnFirstLoad_v1": True,
}
"""At each new address, MLflow would open an experiment on its traces, and lay a chat over a quarter of the page."""


class ScratchStore(Store):
    follows_driver = False

    def find(self, tag: str, identity: str) -> Entry | None:
        """A run and its copy have one id, and each is shown."""
        return None


def serve(
    shown: Mapping[str, Run | Study],
    listener: socket.socket,
    on_read: Callable[[str], None],
    on_ready: Callable[[str], None],
) -> None:
    """Until it is interrupted. `on_read` is given each name as it is read, and `on_ready` the address of the charts."""
    with TemporaryDirectory(prefix="rt-dashboard") as scratch:
        uri = database_in(Path(scratch))
        store, views = ScratchStore(uri, "recalltrace"), []
        for name, each in shown.items():
            on_read(name)
            views.append(StudyView(store, each, name) if isinstance(each, Study) else RunView(store, each, name))
            views[-1].refresh()
        page = _page_of_all(store, views) if views[1:] else views[0].page()
        server = uvicorn.Server(uvicorn.Config(_application(uri), log_level="error", lifespan="off"))
        with _following(views):
            on_ready("http://{}:{}/{}".format(*listener.getsockname(), page))
            server.run([listener])


def _page_of_all(store: Store, views: list[RunView | StudyView]) -> str:
    """A study's own entry has no curves, so the search leaves it out."""
    if any(isinstance(view, StudyView) for view in views):
        return layout.comparison_page(store, "all", "All", f"tags.`{RUN_TAG}` != ''", ["study", "variant"])
    return layout.comparison_page(store, "all", "All", "", [])


@contextmanager
def _following(views: list[RunView | StudyView]) -> Iterator[None]:
    done = Event()

    def follow() -> None:
        while not done.wait(POLL):
            for view in list(views):
                try:
                    view.refresh()
                except (InputError, OSError, MlflowException) as error:
                    views.remove(view)
                    logging.getLogger("recalltrace").warning(f"warning: {error}, so its charts stay as they are")

    thread = Thread(target=follow)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _application(uri: str) -> Any:
    """MLflow's own command would start two more Pythons, which outlive a kill, and cannot take a socket.

    Its application is told of the store by variables that MLflow calls internal, and reads some as it is imported.
    """
    os.environ |= {"_MLFLOW_SERVER_FILE_STORE": uri, "_MLFLOW_SERVER_REGISTRY_STORE": uri}
    os.environ |= {"MLFLOW_TRACKING_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with warnings.catch_warnings(action="ignore"):  # of MLflow's use of Starlette
        from mlflow.server import app as pages
        from mlflow.server.fastapi_app import app

    index = Path(pages.static_folder or "", "index.html").read_text()
    settings = "".join(f"localStorage.setItem({key!r}, {json.dumps(x)!r});" for key, x in BROWSER_SETTINGS.items())
    pages.view_functions["serve"] = lambda: index.replace("<head>", f"<head><script>{settings}</script>", 1)
    return app
