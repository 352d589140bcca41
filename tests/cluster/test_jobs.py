"""Jobs on a real cluster of three nodes, whose workers cannot see the head's disk."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from benchmarks.loopback import DASHBOARD, HEAD, kill, loopback_cluster
from rt_league.runs.run import Run
from tests.language import BRIEF
from tests.language import flags as flags_of
from tests.leagues import finish, new_run
from tests.outside import save_methods
from tests.processes import RT, UNTRACKED, on_loopback_alone, wait_until

DRIVER = "python -m rt_app"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    on_loopback_alone("nsenter")
    with loopback_cluster(tmp_path_factory.mktemp("head"), 1, 1, 1) as cluster:
        yield cluster


@pytest.fixture
def own_game(tmp_path, monkeypatch):
    """The environment of a laptop that has a game which the cluster lacks."""
    (info := tmp_path / "site" / "own_game-1.dist-info").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "relay.py", info.parent / "own_game.py")
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: own-game\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[recalltrace.games]\nrelay = own_game:Relay\n")
    monkeypatch.syspath_prepend(info.parent)
    return {"PYTHONPATH": str(info.parent)}


def submit(cluster, *words, env=None):
    code, out, err = cluster.run(*RT, "submit", *words, "--address", DASHBOARD, "--json", env=env)
    assert code == 0, err
    return json.loads(out), err


def latest(folder):
    """The newest round's number, and the nodes that played its batches."""
    number = Run.open(folder).standings().round if Run.exists(folder) else 0
    return number, set(Run.open(folder).record(number).batches if number else ())


def test_a_job_outlives_a_node_a_driver_and_a_stop_and_gets_the_table_of_a_local_run(cluster, own_game, tmp_path):
    finish(guest := new_run(tmp_path / "guest", game_name="relay", league_rounds=1))
    changes = {"game_name": "relay", "league_adversaries": [f"{guest.folder}:a1"], "league_active": 5}
    changes["learner_anneal_updates"] = 20  # the same for an endless run and a short one
    flags = [f"--set={key.replace('_', '.', 1)}={json.dumps(value)}" for key, value in changes.items()]
    endless = ("--set=league.rounds=10000", "--set=rollout.actors=3", UNTRACKED)
    started, _ = submit(cluster, "smoke", "--out", "it's a $run", "--detach", *flags, *endless, env=own_game)
    folder = cluster.disk / "it's a $run"

    def until(condition):
        wait_until(lambda: condition() or re.search("Traceback|error: ", cluster.log(started["job"])), 300, 0.5)
        assert not re.search("Traceback|error: ", log := cluster.log(started["job"])), log

    until(lambda: len(latest(folder)[1]) == 3)
    first = latest(folder)[1]
    cluster.kill_node(1)
    cluster.add_node()
    until(lambda: len(nodes := latest(folder)[1]) == 3 and nodes != first)

    (driver,) = cluster.processes(DRIVER)
    kill([driver])
    killed_at = latest(folder)[0]
    until(lambda: latest(folder)[0] > killed_at)
    midway = Run.open(submit(cluster, "--fetch", started["job"], "--out", tmp_path / "midway", env=own_game)[0]["run"])
    assert midway.standings().round > killed_at
    (listed,) = submit(cluster, "--list")[0]["jobs"]
    assert (listed["job"], listed["status"], listed["run"]) == (started["job"], "running", started["run"])
    assert submit(cluster, "--stop", started["job"])[0]["status"] == "stopped"
    log = cluster.run(*RT, "submit", "--logs", started["job"])[2]
    assert "was lost" in log
    assert re.search(f"To go on: rt submit --resume .* --address {DASHBOARD}", log)
    assert "Traceback" not in log

    rounds = latest(folder)[0] + 1
    more = (f"--set=league.rounds={rounds}", "--set=rollout.actors=1", "--no-exploit")
    ended, log = submit(cluster, "--resume", started["run"], *more, env=own_game)
    assert (ended["status"], ended["result"]["rounds"]) == ("succeeded", rounds)
    assert f"Round {rounds}/{rounds}" in log
    local = finish(new_run(tmp_path / "local", league_rounds=rounds, **changes))
    assert Run.open(folder).standings().model_dump(exclude={"seconds"}) == local.model_dump(exclude={"seconds"})


def test_plug_ins_reach_a_job_and_its_resume_and_give_the_table_of_a_local_run(cluster, tmp_path):
    file = save_methods(tmp_path)
    changes = {
        "investigator_architecture": "DeepSets",
        "league_matchmaking": "hardest",
        "investigator_reward": "thrifty",
    }
    changes = {key: f"{file}:{name}" for key, name in changes.items()} | {
        "game_name": "path",
        "learner_anneal_updates": 4,
    }
    first = ("--set=league.rounds=1", "--set=rollout.actors=1", "--no-exploit", UNTRACKED)
    assert submit(cluster, "smoke", "--out=plugged", *flags_of(changes), *first)[0]["status"] == "succeeded"
    more = ("--resume=plugged", "--set=league.rounds=2", "--set=rollout.actors=0", "--no-exploit")
    assert submit(cluster, *more, env={"RECALLTRACE_TRUST": str(file)})[0]["status"] == "succeeded"
    local = finish(new_run(tmp_path / "local", league_rounds=2, **changes))
    assert Run.open(cluster.disk / "plugged").standings().payoff == local.payoff


def test_a_plain_ray_job_trains_a_language_model_on_workers_that_lack_its_base(cluster):
    changes = BRIEF | {"grpo_minibatches": 1, "llm_workers": 2}
    flags = [f"--set={key.replace('_', '.', 1)}={value}" for key, value in changes.items()]
    job = ("ray", "job", "submit", "--address", DASHBOARD, "--", "rt", "llm", "grpo", "llm-smoke", *flags, UNTRACKED)
    code, *log = cluster.run(*job)
    assert code == 0, log
    assert Run.open(cluster.disk / "runs" / "llm-smoke-grpo-1").standings().steps == 2


def test_a_submitted_trainer_takes_its_data_and_its_store_along_and_its_run_is_fetched(cluster, tmp_path, monkeypatch):
    messages = [{"role": "user", "content": "Where?"}, {"role": "assistant", "content": "Here."}]
    (data := tmp_path / "mine.jsonl").write_text(json.dumps({"messages": messages}))
    monkeypatch.chdir(tmp_path)
    store = {"MLFLOW_TRACKING_URI": "sqlite:///mine.db", "MLFLOW_TRACKING_PASSWORD": "it's a $ecret"}
    words = ("llm-smoke", "--trainer=sft", "--out=runs/taught", f"--set=data.file={data}", "--set=sft.epochs=1")
    code, out, log = cluster.run(*RT, "submit", *words, env=store)
    assert code == 0, log
    assert "In MLflow: mlflow:" in log
    assert (tmp_path / "mine.db").exists()
    assert "rt eval" not in log  # it would name a folder of the head node's
    assert subprocess.run(["grep", "-rqF", "a $ecret", cluster.scratch, cluster.disk]).returncode == 1

    fetch = shlex.split(re.search("To copy its run here: .*rt (submit .*)", out)[1])
    code, out, log = cluster.run(*RT, *fetch)
    assert "rt eval runs/taught" in out, log
    copy = Run.open(tmp_path / "runs" / "taught")
    assert copy.standings() == Run.open(cluster.disk / "runs" / "taught").standings()
    assert copy.standings().steps == 1
    assert not copy.config.data.file.startswith(str(tmp_path))
    assert not list(cluster.scratch.glob("session_latest/logs/*.zip"))
    assert "never overwrites" in cluster.run(*RT, *fetch, "--out=runs/taught")[2]


def test_a_request_that_the_cluster_can_never_meet_is_named(cluster):
    code, _, err = cluster.run(*RT, "submit", "smoke", "--set=learner.device=cuda", "--set=game.name=path")
    assert code == 1
    assert err.count("the learners and an actor need 2 CPUs and 1 GPUs at once, and the cluster has 3 CPUs and 0") == 1


def test_a_request_is_refused_once_an_autoscaler_gives_up_on_it(tmp_path, monkeypatch):
    on_loopback_alone("nsenter")
    monkeypatch.setenv("RAY_enable_autoscaler_v2", "1")
    ask = (
        f"import ray, rt_league.runtime.placement as r; ray.init('{HEAD}'); r.require([r.bundle(1, 1)], 'the learners')"
    )
    with loopback_cluster(tmp_path, 1) as growing:
        assert "its autoscaler cannot add enough" in growing.run("python", "-c", ask)[2]


@pytest.mark.parametrize(
    ("words", "token", "code", "cause"),
    [
        (("submit", "smoke"), "wrong", 2, "refused the token"),
        (("submit", "smoke"), "", 2, "no token"),
        (("submit", "--status", "nothing"), None, 2, "has no job 'nothing'"),
        (("submit", "smoke", "--address", "http://127.0.0.1:9"), None, 1, "no Ray dashboard answers"),
        (("submit", "smoke", "--address", HEAD), None, 1, "no Ray dashboard answers"),
        (("exploit", "expert", "--address", HEAD), "wrong", 2, "token for Ray"),
    ],
)
def test_a_wrong_token_or_address_is_one_line_that_says_which(cluster, words, token, code, cause):
    found = cluster.run(*RT, *words, env={} if token is None else {"RAY_AUTH_TOKEN": token})
    assert found[:2] == (code, "")
    ours = [line for line in found[2].splitlines() if "gcs_client.cc" not in line]  # Ray's core logs one of its own
    assert [cause in line for line in ours] == [True], found[2]


def test_an_address_that_never_answers_is_given_up(rt):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        # In a process of its own, since Ray keeps the first token that it reads.
        words, env = [*RT, "submit", "smoke", "--address", address], os.environ | {"RAY_AUTH_TOKEN": "any"}
        assert "no Ray dashboard answers" in subprocess.run(words, env=env, capture_output=True, text=True).stderr
    assert f"no Ray answers at {address}" in rt("exploit", "expert", "--address", address)[2]
    assert "`rt submit` takes a URL" in rt("exploit", "expert", "--address", f"http://{address}")[2]
