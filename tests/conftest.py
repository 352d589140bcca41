import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from rt_app.cli import main
from tests.tiers import LONGEST, is_slow

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # some tests read MLflow in this process
# Two files run side by side. Ray's workers would give way to the other, and torch's threads would spin.
os.environ |= {"RAY_worker_niceness": "0", "OMP_NUM_THREADS": "1"}
# On a GPU, models default to bfloat16 and runs do not repeat exactly. `benchmarks/gpu.py` checks one.
os.environ["CUDA_VISIBLE_DEVICES"] = ""

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

gc.set_threshold(50_000)  # with torch, Ray and Gradio loaded, the default spends much time rescanning them


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """Mark the slow tier. The longest files go first and the shortest last, so that both workers end together."""
    for item in items:
        if is_slow(item):
            item.add_marker("slow")
    items.sort(key=lambda item: (not item.nodeid.removeprefix("tests/").startswith(LONGEST), "/core/" in item.nodeid))


@pytest.fixture(autouse=True)
def untracked(request, monkeypatch):
    """MLflow takes seconds for each run, so one in this process is copied there only if its test is marked."""
    if not request.node.get_closest_marker("tracked"):
        monkeypatch.setattr("rt_league.runs.tracking.sidecar.VIEW", ("true",))


@pytest.fixture(autouse=True)
def distrustful(monkeypatch):
    """Trust lasts as long as a process, and must not pass from one test to the next."""
    monkeypatch.setenv("RECALLTRACE_TRUST", "")


@pytest.fixture
def rt(monkeypatch, capsys):
    """Run the command in this process. Return its exit code, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rt", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the folder of public data, ../shared, is absent")
    return folder
