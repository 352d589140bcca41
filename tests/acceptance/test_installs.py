"""Installed from a wheel or from git, with each extra, the commands run outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from functools import cache

import pytest
import requests

from benchmarks.loopback import DASHBOARD, loopback_cluster
from rt_core.games.audit.domain import DOMAINS
from tests.acceptance.conftest import furnish
from tests.acceptance.environments import install
from tests.acceptance.manual import ROOT
from tests.language import hub_server, serving
from tests.processes import on_loopback_alone
from tests.promises.surface import commands

EXTRAS = ("", "llm", "serve")
COMMANDS = {
    "": (
        "train smoke --out run --set game.name=path --set rollout.actors=1",
        "resume run --no-exploit --set league.rounds=4 --set rollout.actors=0",
        *("league run", "eval run", "exploit run", "play run", "compare run expert", "report run", "check path"),
        "export run --out champion.safetensors",
        "sweep smoke --out study --seeds 1 --set game.name=path --set league.rounds=1",
        "trace examples/shipments.csv --lot 00420 --html trail.html",
    ),
    "llm": (
        "llm data llm-smoke --role both --out data.jsonl",
        "llm sft llm-smoke --role both --data data.jsonl --out sft",
        "llm grpo llm-smoke --start sft --out grpo",
        "llm selfplay llm-smoke --start sft --out duel",
        "llm tasks duel --episodes 20 --out tasks.jsonl",
        "llm push grpo me/seeker --episodes 4",
        "llm draft audit Screening --model api:any@{api} --out domain.yaml",
    ),
    "serve": ("serve --game path --port 0",),
}
DASHBOARD_OF = "dashboard stored"
SUBMIT = f"submit smoke --address {DASHBOARD} --set game.name=path --set rollout.actors=0 --no-exploit"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `rt` of each source and extra. Both sources are made of the files as they now stand."""
    folder = tmp_path_factory.mktemp("installs")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", f"--git-dir={folder}/repo.git", f"--work-tree={ROOT}"]
    subprocess.run(["git", "init", "-q", "--bare", folder / "repo.git"], check=True)
    for words in (["add", "--all"], ["commit", "-qm", "All"]):
        subprocess.run([*git, *words], check=True)
    sources = {"wheel": next(folder.glob("*.whl")).as_uri(), "git": f"git+file://localhost{folder}/repo.git"}
    return cache(lambda source, extra: install(folder / f"{source}-{extra}", sources[source], extra) / "rt")


@pytest.fixture
def outside(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))
    (tmp_path / "smoke").unlink()  # so that the installed preset is read
    monkeypatch.delenv("PYTHONPATH", raising=False)


def run(rt, command):
    return subprocess.run([rt, *shlex.split(command), "--json"], capture_output=True, text=True)


def contents(rt):
    files = [file for file in rt.parents[1].glob("lib/*/site-packages/rt_*/**/*") if file.is_file()]
    return {
        str(file).partition("site-packages/")[2]: file.read_bytes()
        for file in files
        if file.parent.name != "__pycache__"
    }


def test_no_command_is_left_out():
    tried = [f"rt {line} " for line in (*sum(COMMANDS.values(), ()), SUBMIT, DASHBOARD_OF)]
    assert [name for name, _ in commands() if not any(line.startswith(f"{name} ") for line in tried)] == []


@pytest.mark.parametrize("extra", EXTRAS)
def test_both_sources_install_every_file_of_the_packages_and_the_presets(installed, extra):
    files = [file for file in ROOT.glob("rt_*/**/*") if file.is_file() and file.parent.name != "__pycache__"]
    expected = {str(file.relative_to(ROOT)): file.read_bytes() for file in files}
    expected |= {f"rt_league/presets/{file.name}": file.read_bytes() for file in ROOT.glob("configs/*")}
    for source in ("wheel", "git"):
        assert contents(installed(source, extra)) == expected
        assert subprocess.check_output([installed(source, extra), "--version"], text=True)[0].isdigit()


@pytest.mark.usefixtures("outside")
@pytest.mark.parametrize(("source", "extra"), [("wheel", ""), ("git", "llm")])
def test_the_commands_of_an_extra_run(installed, monkeypatch, source, extra):
    reply = {"choices": [{"message": {"role": "assistant", "content": DOMAINS["hiring"].read_text()}}]}
    with hub_server() as (hub, _), serving(lambda *request: (200, reply)) as api:
        monkeypatch.setenv("HF_ENDPOINT", hub)
        monkeypatch.setenv("HF_TOKEN", "hf_right")
        for command in COMMANDS[extra]:
            ended = run(installed(source, extra), command.format(api=api))
            assert (ended.returncode, "warning" in ended.stderr.lower()) == (0, False), f"{command}\n{ended.stderr}"
            assert json.loads(ended.stdout)


@pytest.mark.usefixtures("outside")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_server_runs_with_its_extra(installed, source):
    with subprocess.Popen(
        [installed(source, "serve"), *COMMANDS["serve"][0].split(), "--json"], stdout=subprocess.PIPE
    ) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert "Investigate" in requests.get(url).text
            assert "hides" in requests.post(f"{url}/reset", json={}).json()["observation"]["text"]
        finally:
            server.terminate()


@pytest.mark.usefixtures("outside")
def test_the_dashboard_runs_without_any_extra(installed):
    shutil.copytree(ROOT / "tests/promises/formats/1/grpo", "stored")
    with subprocess.Popen([installed("wheel", ""), *DASHBOARD_OF.split(), "--json"], stdout=subprocess.PIPE) as server:
        try:
            assert "MLflow" in requests.get(json.loads(server.stdout.readline())["url"]).text
        finally:
            server.terminate()


def test_a_job_is_submitted_without_any_extra(installed, tmp_path):
    on_loopback_alone("nsenter")
    with loopback_cluster(tmp_path, 1) as cluster:
        code, out, errors = cluster.run("env", "-C", tmp_path, installed("git", ""), *SUBMIT.split(), "--json")
    assert code == 0, errors
    assert json.loads(out)["result"]["rounds"] == 3


@pytest.mark.usefixtures("outside")
@pytest.mark.parametrize(
    ("has", "command", "lacks"),
    [
        *(("", command, extra) for extra in ("llm", "serve") for command in COMMANDS[extra]),
        *(("serve", command, "llm") for command in ("eval llm:tiny", "eval stored", "resume stored", "report stored")),
        ("llm", "serve", "serve"),
        ("llm", "eval stored --set llm.engine=vllm", "vllm"),
    ],
)
def test_without_its_extra_a_command_exits_with_2_and_says_what_to_install(installed, monkeypatch, has, command, lacks):
    shutil.copytree(ROOT / "tests/promises/formats/1/grpo", "stored")
    monkeypatch.setenv("PATH", os.defpath)
    ended = run(installed("wheel", has), command.format(api="http://127.0.0.1:9"))
    assert (ended.returncode, ended.stdout) == (2, ""), ended.stderr
    assert ended.stderr.endswith(f"install the `{lacks}` extra, as in `pip install 'recalltrace[{lacks}]'`\n")
