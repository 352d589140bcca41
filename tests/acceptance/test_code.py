"""The code and the files on the doc pages work as they are written."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from rt_core import Side, load_player, make_game
from rt_league import load_config
from rt_llm.data.sft_dataset import read_data
from tests.acceptance.manual import PAGES, ROOT, blocks
from tests.outside import save_smuggler

READERS = {
    ("config", "toml"): lambda file: load_config(file).game.build(),
    ("league", "toml"): load_config,
    ("recall", "csv"): lambda file: make_game("recall", network=file),
    ("mystery", "yaml"): lambda file: make_game("mystery", case=file),
    ("audit", "yaml"): lambda file: make_game("audit", domain_file=file),
    ("llm", "json"): read_data,
    ("selfplay", "json"): lambda file: load_player(f"tasks:{file}", make_game("path"), Side.ADVERSARY),
}
PROGRAMS = ("first-game", "methods", "new-game", "new-player", "python", "adapters", "architecture", "tour")
"""`test_commands.py` runs the tour's, which needs the files that its commands write.
`tests/league` runs the methods and the poker."""


def test_no_block_is_left_out():
    kinds = {(page, kind) for page, file in PAGES.items() for kind in re.findall(r"^```(\w+)", file.read_text(), re.M)}
    run = {*READERS, ("new-game", "toml"), ("new-player", "toml"), *((page, "python") for page in PROGRAMS)}
    assert {each for each in kinds if each[1] not in ("sh", "text")} == run


@pytest.mark.parametrize(("page", "kind"), READERS)
def test_a_file_on_a_page_is_accepted(tmp_path, page, kind):
    for block in blocks(page, kind):
        (file := tmp_path / f"file.{kind}").write_text(block)
        assert READERS[page, kind](file)


def test_the_first_game_is_one_short_file_and_is_checked_trained_attacked_and_played(rt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rt_llm.rollout.demonstrations.RANDOM_EPISODES", 128)
    assert len(save_smuggler(tmp_path).read_text().splitlines()) < 50
    attack = ["exploit.updates=1", "exploit.budget=4", "exploit.episodes=20", "rollout.actors=0"]
    brief = {"train": ["league.rounds=1", *attack], "exploit": attack, "play": ["llm.turns=6"]}
    results = []
    for _, *words in map(shlex.split, blocks("first-game", "sh")[0].splitlines()):
        monkeypatch.setenv("RECALLTRACE_TRUST", "")
        code, out, errors = rt(*words, *(f"--set={key}" for word in words for key in brief.get(word, ())), "--json")
        assert code == 0, errors
        results.append(json.loads(out))
    checked, trained, attacked, played = results
    assert checked["ok"]
    assert trained["settings"] == {"towns": 5}
    assert "search" in [each["name"] for each in attacked["attacks"]]
    assert "A parcel is hidden" in played["messages"][0]["content"]
    assert played["messages"][1]["role"] == "assistant"


def test_the_game_on_its_page_installs_passes_the_checks_and_trains(tmp_path):
    (tmp_path / "jars").mkdir()
    for block in blocks("new-game", "(?:toml|python)"):
        with (tmp_path / "jars" / block.partition("\n")[0].removeprefix("# ")).open("a") as file:
            file.write(block + "\n\n")
    install, *commands = map(shlex.split, blocks("new-game", "sh")[0].splitlines())
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", *install, *offline], cwd=tmp_path, check=True)

    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    checked, trained, played = (
        json.loads(
            subprocess.check_output([sys.executable, "-m", "rt_app", *command[1:], "--json"], cwd=tmp_path, env=env)
        )
        for command in commands
    )
    assert checked["ok"]
    assert [check["name"] for check in checked["checks"] if not check["applies"]] == ["accusing_everything", "farming"]
    assert trained["rounds"] == 3
    assert played["turns"][-1]["call"]["name"] == "accuse"


def test_the_player_on_its_page_is_found_by_its_name(rt, tmp_path, monkeypatch):
    (tmp_path / "hurried.py").write_text(*blocks("new-player", "python"))
    ((group, points),) = tomllib.loads(*blocks("new-player", "toml"))["project"]["entry-points"].items()
    (installed := tmp_path / "hurried-1.dist-info").mkdir()
    (installed / "entry_points.txt").write_text(f"[{group}]\nhurried = {points['hurried']}\n")
    monkeypatch.syspath_prepend(tmp_path)

    def score(player):
        return json.loads(rt("eval", player, "--episodes=100", "--json")[1])["score"]["mean"]

    assert score("hurried:0") == score("blind")
    assert score("blind") < score("hurried:3") < score("expert")
    assert score("hurried:99") == score("expert")
    assert rt("eval", "hurried:soon")[0] == 2


@pytest.mark.usefixtures("workplace")
def test_ten_lines_of_python_train_load_and_evaluate(capsys):
    first, *others = blocks("python", "python")
    assert len(first.splitlines()) <= 10
    exec("\n".join([first, *others]), {})
    printed = capsys.readouterr().out.splitlines()
    assert [bool(re.fullmatch(r"0\.\d{3} \(95%: .*\)", line)) for line in printed[:2]] == [True, True]
    assert printed[2].startswith("{'game.noise': 0.1} 1 expert 0.")
    assert printed[-2:] == ["['expert', 'i1', 'i2']", "['expert', 'i0', 'i2']"]


@pytest.mark.usefixtures("workplace")
def test_the_adapters_page_plays_an_episode_through_each(capsys):
    exec("\n".join(blocks("adapters", "python")), {})
    (reward, f1), *seats = map(str.split, capsys.readouterr().out.splitlines())
    assert 0 <= float(reward) <= float(f1) <= 1
    assert sorted(agent for agent, _ in seats) == ["adversary_0", "investigator_0"]
    assert sum(float(share) for _, share in seats) == pytest.approx(1)


def test_the_architecture_page_plays_a_batch(capsys):
    exec(*blocks("architecture", "python"), {})
    assert 0.5 < float(capsys.readouterr().out) < 1


@pytest.mark.usefixtures("workplace")
def test_the_notebook_runs_on_the_smoke_preset(tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "notebooks" / "language-model.ipynb", 4)
    (cell,) = (each for each in notebook.cells if "parameters" in each.metadata.get("tags", []))
    league = "smoke --set game.name=path --set game.nodes=8 --set game.queries=3 --set rollout.actors=0"
    cell.source += f"\nPRESET, LEAGUE, EPISODES = 'llm-smoke', {league!r}, 100"
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    printed = "".join(output.get("text", "") for each in notebook.cells for output in each.get("outputs", []))
    assert "Traceback" not in printed
    assert "error:" not in printed
    assert "Score: " in printed
    assert len((tmp_path / "scores.csv").read_text().splitlines()) == 6
