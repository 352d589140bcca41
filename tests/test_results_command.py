import json
import re
from importlib import import_module
from pathlib import Path

import pytest
import typer

from rt_core import InputError
from rt_league import load_config
from rt_league.run_setup import create_run
from rt_league.runs.versions import Versions

ROOT = Path(__file__).parents[1]
NO_FIGURES = {"command.py", "loopback.py", "results.py", "stock_rllib.py", "tune_expert.py"}


@pytest.fixture
def results(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("results")


def at_commit(monkeypatch, results, commit):
    monkeypatch.setattr(results, "installed", lambda: Versions(commit=commit, packages={}))


def test_every_benchmark_is_run_or_listed_and_the_results_cite_no_other(results):
    scripts = {file.name for file in ROOT.glob("benchmarks/*.py")}
    named = {command.split()[0] for command in (*results.MINUTES.values(), *results.HOURS)} - {"rt"}
    assert named == scripts - NO_FIGURES
    assert set(re.findall(r"benchmarks/(\w+\.py)", (ROOT / "docs/results.md").read_text())) <= scripts


def test_it_resumes_at_its_own_commit_alone(results, monkeypatch, tmp_path, capsys):
    (tmp_path / "count.py").write_text("import os, sys; os.mkdir(sys.argv[1]); print('{\"made\": 1}')")
    monkeypatch.setattr(results, "HERE", tmp_path)
    monkeypatch.setattr(results, "MINUTES", {"first": "count.py first", "second": "count.py second"})
    at_commit(monkeypatch, results, "abc")
    results.main(folder := tmp_path / "figures", only="first")
    (folder / "first/kept").touch()
    (folder / "second").mkdir()  # as a step that was cut short leaves it

    results.main(folder)
    printed = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert printed["commit"] == "abc"
    assert printed["figures"]["second"] == {"command": "count.py second", "result": {"made": 1}}
    assert (folder / "first/kept").exists()

    for commit, cause in (("def", "another commit"), ("abc-dirty", "no changes")):
        at_commit(monkeypatch, results, commit)
        with pytest.raises(typer.BadParameter, match=cause):
            results.main(folder)
    at_commit(monkeypatch, results, "abc")
    with pytest.raises(typer.BadParameter, match="other files"):
        results.main(tmp_path)


@pytest.mark.slow
def test_a_kept_figure_is_never_given_for_another_command(results, tmp_path):
    rt, saved = import_module("command").rt, tmp_path / "eval.json"
    first = rt(saved, "eval", "random", "--game=path", "--episodes", 8)
    assert rt(saved, "eval", "random", "--game=path", "--episodes", 8) == first
    with pytest.raises(typer.BadParameter, match="another command"):
        rt(saved, "eval", "expert", "--game=path", "--episodes", 8)


def test_a_trial_of_other_settings_does_not_resume_the_last(results, tmp_path):
    create_run(tmp_path, config := load_config("smoke"))
    with pytest.raises(InputError, match=r"another investigator\.epochs"):
        import_module("strength").train(tmp_path, config.changed({"investigator.epochs": 5}))
