import json
import subprocess
import sys

import pytest

from rt_app.cli import main


@pytest.fixture
def rt(monkeypatch, capsys):
    """Run the command in this process. Return its exit code, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rt", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """An undisturbed `smoke` run on local Ray with two actors, and what it printed."""
    folder = tmp_path_factory.mktemp("runs") / "smoke run"
    command = [sys.executable, "-m", "rt_app", "train", "smoke", "--out", folder, "--json"]
    return folder, json.loads(subprocess.check_output(command))
