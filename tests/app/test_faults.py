"""Faults of the driver, its disk and MLflow. `tests/cluster` has those of nodes, learners and jobs."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from urllib.request import urlopen

import numpy as np
import pytest
from mlflow import MlflowClient

from benchmarks.loopback import family, kill
from rt_league.runs.atomic_io import files_in
from rt_league.runs.run import UNFINISHED, Run
from tests.leagues import finish, new_run
from tests.processes import RT, UNTRACKED, on_loopback_alone, wait_until

ALONE = ("--set=rollout.actors=0", "--no-exploit")


def contents(folder):
    return {path: path.read_bytes() for path in files_in(folder) if not path.name.startswith("mlflow")}


def played(folder):
    return Run.open(folder).standings().round if Run.exists(folder) else 0


def group_of(process):
    with suppress(ProcessLookupError):
        return os.getpgid(process.pid)


@pytest.fixture
def copy(smoke, tmp_path):
    return shutil.copytree(smoke[0], tmp_path / "run")


@pytest.mark.parametrize(
    ("number", "send", "actors"),
    [(signal.SIGTERM, os.kill, 0), (signal.SIGINT, os.killpg, 1), (signal.SIGTERM, os.killpg, 1)],
)
def test_a_signal_gives_a_checkpoint_and_the_command_to_resume(rt, tmp_path, number, send, actors):
    """A second driver is refused on the way. Ray is outside the driver's process group, so it outlives the signal."""
    folder, changes = tmp_path / "a run", {"game_name": "path", "league_updates": 12, "league_rounds": 1000}
    changes["learner_anneal_updates"] = 168  # or it would follow the rounds that each run begins with
    run = new_run(folder, **changes)
    command = [*RT, "resume", folder, f"--set=rollout.actors={actors}", UNTRACKED]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as driver:
        try:
            wait_until(lambda: played(folder), pause=0.05)
            assert "being trained by another process" in rt("resume", folder)[2]
            assert [each.pid for each in family(driver) if group_of(each) == driver.pid] == [driver.pid]
            send(driver.pid, number)
            err = driver.communicate(timeout=120)[1]
        finally:
            kill(family(driver))
    assert (driver.returncode, "Traceback" in err) == (128 + number, False), err
    assert shlex.split(err.partition("To go on: ")[2].splitlines()[0])[1:] == ["resume", str(folder)]

    rounds = played(folder) + 1
    with run.driving({"league.rounds": rounds}) as resumed:
        assert (
            finish(resumed).payoff == finish(new_run(tmp_path / "calm", **changes | {"league_rounds": rounds})).payoff
        )


@pytest.mark.parametrize(
    "name", ["checkpoints/000003.safetensors", "checkpoints/000003.json", "members/i3.safetensors"]
)
def test_one_flipped_bit_is_named_and_the_checkpoint_before_is_used(rt, smoke, copy, caplog, name):
    damaged = bytearray((copy / name).read_bytes())
    damaged[-20] ^= 1
    (copy / name).write_bytes(damaged)
    assert rt("resume", copy, *ALONE)[0] == 0
    assert f"{copy / name} is damaged" in caplog.text
    assert "the checkpoint of round 2 is used" in caplog.text
    assert Run.open(copy).standings().payoff == Run.open(smoke[0]).standings().payoff
    assert (copy / "members/i3.safetensors").read_bytes() == (smoke[0] / "members/i3.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda header: {"format": 3, "kind": "of a later version"},
            "has format 3, and this version reads formats 1 to 2",
        ),
        (lambda header: header | {"rules": {"recall": 999}}, "under recall rules 999"),
        (None, "no whole checkpoint"),
    ],
)
def test_a_run_that_cannot_be_continued_is_left_as_it_is(copy, change, cause):
    if change:
        (copy / "run.json").write_text(json.dumps(change(json.loads((copy / "run.json").read_text()))))
    for path in () if change else copy.glob("checkpoints/*.safetensors"):
        path.write_bytes(b"")
    before = contents(copy)
    ended = subprocess.run([*RT, "resume", copy, "--set=league.rounds=9"], capture_output=True, text=True)
    assert (ended.returncode, cause in ended.stderr, contents(copy)) == (2, True, before)


def test_weights_that_the_last_gradient_step_ruins_are_not_frozen(tmp_path):
    """With one gradient step in the round, every loss is finite."""
    changes = {"game_name": "path", "league_updates": 1, "learner_minibatch": 100_000, "league_scheme": "fixed"}
    finish(run := new_run(tmp_path, league_rounds=1, **changes))
    arrays = {name: x * np.nan if name.endswith("momentum") else x for name, x in run.checkpoints.arrays(1).items()}
    run.commit(run.standings(), run.record(1), arrays)
    command = [*RT, "resume", tmp_path, "--set=league.rounds=2", *ALONE, UNTRACKED]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False)
    assert "the weights of investigator are not finite at update 2" in ended.stderr
    assert (played(tmp_path), [path.stem for path in tmp_path.glob("members/*")]) == (1, ["i1"])


def test_a_full_disk_is_named_and_the_last_checkpoint_stays_whole(rt, smoke, tmp_path):
    """The disk has room for two checkpoints, the members and the records, and not for a third."""
    (disk := tmp_path / "disk").mkdir()
    files = [path for part in ("checkpoints", "members", "rounds") for path in files_in(smoke[0] / part)]
    size = sum(path.stat().st_size + 4096 for path in files)
    script = f'mount -t tmpfs -o size={size} none "$0" && "$@"; code=$?; cp -r "$0/run" "$0/../saved"; exit $code'
    train = [*RT, "train", "smoke", "--out", disk / "run", *ALONE, UNTRACKED]
    command = [*on_loopback_alone(), "unshare", "--mount", "sh", "-c", script, disk, *train]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False)
    assert "000003.safetensors: No space left on device\nThe last checkpoint is whole" in ended.stderr
    assert (played(tmp_path / "saved"), list(tmp_path.glob("saved/**/*.partial"))) == (2, [])
    assert rt("resume", tmp_path / "saved", *ALONE)[0] == 0
    assert Run.open(tmp_path / "saved").standings().payoff == Run.open(smoke[0]).standings().payoff


def test_the_same_command_continues_its_run_and_no_other(rt, copy, tmp_path):
    again = ("train", "smoke", "--or-resume", *ALONE, "--json", "--out")
    assert json.loads(rt(*again, copy, "--set=league.rounds=4")[1])["rounds"] == 4
    assert "holds a run with another seed, league.updates" in rt(*again, copy, "--seed=1", "--set=league.updates=3")[2]
    (half_made := tmp_path / "half").mkdir()
    for name in (UNFINISHED, "config.toml"):
        (half_made / name).touch()
    assert json.loads(rt(*again, half_made, "--set=league.rounds=1")[1])["rounds"] == 1


@contextmanager
def mlflow_server(folder, port):
    def answers():
        with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
            return True

    stores = [f"--backend-store-uri=sqlite:///{folder}/mlflow.db", f"--artifacts-destination={folder}/artifacts"]
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    command = [sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}", "--workers=1", *stores]
    with subprocess.Popen(command, env=env) as server:
        try:
            wait_until(answers, pause=0.5)
            yield
        finally:
            kill(family(server))


def test_mlflow_is_filled_in_after_an_outage_and_a_laptop_evaluates_the_run_by_its_id(rt, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri := f"http://127.0.0.1:{port}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    folder, log, client = tmp_path / "run", tmp_path / "log", MlflowClient(uri)
    new_run(folder, game_name="path", league_rounds=1000)

    def mirrored():
        entry = (folder / "mlflow.id").read_text().removeprefix("mlflow:") if (folder / "mlflow.id").exists() else None
        return int(client.get_run(entry).data.tags.get("recalltrace.checkpoint", 0)) if entry else 0

    def driver_plays(rounds):
        """It is held in between, so that the run stays short however long a server takes to start."""
        until = played(folder) + rounds
        driver.send_signal(signal.SIGCONT)
        wait_until(lambda: played(folder) >= until, pause=0.05)
        driver.send_signal(signal.SIGSTOP)

    with log.open("w") as file, subprocess.Popen([*RT, "resume", folder, *ALONE], stderr=file) as driver:
        try:
            driver.send_signal(signal.SIGSTOP)
            with mlflow_server(tmp_path, port):
                driver_plays(2)
                wait_until(mirrored, pause=0.5)
            driver_plays(3)
            wait_until(lambda: "MLflow failed" in log.read_text())
            with mlflow_server(tmp_path, port):
                driver_plays(1)
                driver.send_signal(signal.SIGTERM)
                driver.send_signal(signal.SIGCONT)
                driver.wait(120)
                name, standings = (folder / "mlflow.id").read_text(), Run.open(folder).standings()
                history = client.get_metric_history(name.removeprefix("mlflow:"), "investigator/reward")
                made = 2 * standings.round + bool(Run.open(folder).checkpoints.paused())
                assert sorted(point.step for point in history) == list(range(1, made + 1))

                scores = [json.loads(rt("eval", folder, "--json")[1])["score"]]
                shutil.rmtree(folder)
                assert [json.loads(rt("eval", name, "--json")[1])["score"]] == scores
                assert rt("eval", f"{name}:i1", "--against", f"{name}:a1")[0] == 0
                assert json.loads(rt("league", name, "--json")[1])["payoff"] == standings.payoff
                assert "has no run" in rt("eval", "mlflow:" + "0" * 32)[2]
            assert rt("eval", "mlflow:" + "1" * 32)[0] == 1
        finally:
            kill(family(driver))
