import json
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """An undisturbed `smoke` run on local Ray with two actors, and what it printed."""
    folder = tmp_path_factory.mktemp("runs") / "smoke run"
    command = [sys.executable, "-m", "rt_app", "train", "smoke", "--out", folder, "--json"]
    return folder, json.loads(subprocess.check_output(command))
