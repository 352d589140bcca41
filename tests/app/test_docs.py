"""The code on the doc pages runs as it is written."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import rt_core
import rt_league
import rt_llm

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_game_on_its_page_installs_passes_the_checks_and_trains(tmp_path):
    (tmp_path / "jars").mkdir()
    for block in blocks("new-game.md", "(?:toml|python)"):
        with (tmp_path / "jars" / block.partition("\n")[0].removeprefix("# ")).open("a") as file:
            file.write(block + "\n\n")
    install, *commands = map(shlex.split, blocks("new-game.md", "sh")[0].splitlines())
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


def test_ten_lines_of_python_train_load_and_evaluate(tmp_path):
    first, second = blocks("python.md", "python")
    assert len(first.splitlines()) <= 10
    printed = subprocess.check_output([sys.executable, "-c", first + second], cwd=tmp_path, text=True).splitlines()
    assert [bool(re.fullmatch(r"0\.\d{3} \(95%: .*\)", line)) for line in printed[:2]] == [True, True]
    assert printed[2].startswith("{'game.noise': 0.1} 1 expert 0.")


def test_the_adapters_page_plays_an_episode_through_each(capsys):
    exec(blocks("adapters.md", "python")[0], {})
    (reward, f1), *seats = map(str.split, capsys.readouterr().out.splitlines())
    assert 0 <= float(reward) <= float(f1) <= 1
    assert sorted(agent for agent, _ in seats) == ["adversary_0", "investigator_0"]
    assert sum(float(share) for _, share in seats) == pytest.approx(1)


def test_every_public_name_exists_and_the_leagues_are_documented():
    assert all(hasattr(package, name) for package in (rt_core, rt_league, rt_llm) for name in package.__all__)
    assert [name for name in rt_league.__all__ + rt_llm.__all__ if name not in (DOCS / "python.md").read_text()] == []
