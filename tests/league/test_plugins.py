"""Networks, matchmaking rules, meta-solvers and rewards from outside, and the trust that they need."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import rt_league
from rt_core import InputError, Side, trust
from rt_league import Run, load_champion, load_config
from tests.acceptance.manual import blocks
from tests.outside import save_methods, save_smuggler

SMALL = {"game.name": "path", "rollout.actors": 0, "league.rounds": 2, "learner.anneal_updates": 6}
SMALL |= {"investigator.main_exploiters": 0, "adversary.main_exploiters": 0, "adversary.league_exploiters": 0}
MINE = {
    "investigator.architecture": "mine.py:DeepSets",
    "league.matchmaking": "mine.py:hardest",
    "league.meta_solver": "mine.py:best_on_average",
    "investigator.reward": "mine.py:thrifty",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_methods(tmp_path)


def train(name, changes):
    return rt_league.train(load_config("smoke", SMALL | changes), name)


def result(run):
    weights = run.member(f"i{run.standings().round}")[1]
    return {key: array.tolist() for key, array in weights.items()}, run.standings().weights(Side.INVESTIGATOR).tolist()


def distrust(monkeypatch):
    monkeypatch.setenv("RECALLTRACE_TRUST", "")


def test_each_plug_in_and_each_of_our_own_variants_changes_a_run():
    batches = {"investigator.batches": 6, "league.table_episodes": 256}  # or a tie could give every rule one answer
    stock = result(train("stock", batches))
    ours = [("league.matchmaking", "champion"), ("league.meta_solver", "uniform")]
    for number, (key, name) in enumerate([*MINE.items(), *ours]):
        assert result(train(f"run-{number}", batches | {key: name})) != stock, name
    by_module = {"investigator.architecture": "rt_league.models.network:GraphNetwork"}
    by_module |= {"league.meta_solver": "rt_league.population.meta_solver:nash"}
    assert result(train("the same", batches | by_module)) == stock


def test_a_resumed_run_needs_trust_and_the_same_code_and_ends_as_an_unbroken_one(monkeypatch):
    whole = result(train("whole", MINE | {"league.rounds": 3}))
    train("parts", MINE)
    distrust(monkeypatch)
    with pytest.raises(InputError, match=r"rt --trust mine\.py"):
        rt_league.resume("parts", {"league.rounds": 3})
    Path("mine.py").write_text(Path("mine.py").read_text().replace("0.1", "0.2"))
    trust("mine.py")
    with pytest.raises(InputError, match=r"has changed since parts began, when it was as parts/code/mine\.py is"):
        rt_league.resume("parts", {"league.rounds": 3})
    trust("parts/code/mine.py")
    assert result(rt_league.resume("parts", {"league.rounds": 3})) == whole


def test_the_commands_and_the_callbacks_of_the_page_work(rt, monkeypatch, capsys):
    brief = [f"--set={key}={value}" for key, value in SMALL.items()]
    for line in blocks("methods", "sh")[0].splitlines():
        distrust(monkeypatch)
        _, *words = shlex.split(line)
        more = ["--episodes=50"] if "compare" in words else ["--no-exploit", *brief * ("train" in words)]
        code, out, errors = rt(*words, *more, "--json")
        assert code == 0, errors
    assert sorted(row["player"] for row in json.loads(out)["rows"]) == ["runs/mine", "runs/stock"]
    exec(blocks("methods", "python")[-1], {})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[:3]] == ["1", "2", "Round"]


def test_someone_elses_run_opens_and_runs_no_code(rt, monkeypatch):
    game = save_smuggler(Path())
    for file in (game, Path("mine.py")):
        file.write_text(file.read_text() + "\nopen('ran', 'w').close()\n")
    train("theirs", MINE | {"game.name": "smuggler.py:Smuggler", "league.rounds": 1})
    assert rt("export", "theirs", "--out=agent.safetensors")[0] == 0
    Path("ran").unlink()
    distrust(monkeypatch)
    monkeypatch.setattr("rt_core.plugins._run_file", lambda *file: pytest.fail("it ran"))

    assert Run.open("theirs").standings().round == 1
    assert rt("league", "theirs")[0] == 0
    for command in ("eval theirs", "resume theirs", "report theirs", "compare theirs", "export theirs --out=x"):
        code, _, errors = rt(*command.split())
        assert (code, "is not run unless you say so" in errors) == (2, True), command
    for load in (lambda: load_champion(Run.open("theirs")), lambda: rt_league.Agent.load("agent.safetensors")):
        with pytest.raises(InputError, match="is not run unless you say so"):
            load()
    assert not Path("ran").exists()


def test_an_edited_game_is_another_game_but_other_line_endings_are_not():
    game = save_smuggler(Path())
    train("run", {"game.name": "smuggler.py:Smuggler", "league.rounds": 1})
    game.write_bytes(b"\xef\xbb\xbf" + game.read_bytes().replace(b"\n", b"\r\n"))
    trust(game)
    assert Run.open("run").game.settings.towns == 6
    game.write_bytes(game.read_bytes().replace(b"towns=6", b"towns=7"))
    trust(game)
    with pytest.raises(InputError, match=r"its code was then as run/code/smuggler\.py is"):
        Run.open("run")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"league.meta_solver": "alpharank"}, "choose from nash, uniform"),
        ({"league.matchmaking": "uniform", "league.scheme": "psro"}, "no effect under the scheme psro"),
        ({"investigator.reward": "gone.py:pay"}, r"gone\.py: no such file"),
        ({"investigator.reward": "mine.py:thrift"}, "did you mean 'thrifty'"),
        ({"investigator.reward": "no_such_module:pay"}, "ModuleNotFoundError"),
        ({"investigator.reward": "broken.py:pay"}, r"NameError at broken\.py:1"),
        ({"investigator.reward": "bad.py:one"}, "a finite number for each of 32 episodes"),
        ({"league.matchmaking": "bad.py:negative"}, "none negative"),
        ({"league.meta_solver": "bad.py:one"}, "must give a pair"),
        ({"investigator.architecture": "mine.py:hardest"}, r"subclass of rt_league\.Network"),
        ({"investigator.architecture": "clash.py:DeepSets"}, "sets self.shortcut, which the heads use"),
    ],
)
def test_a_bad_plug_in_is_refused_by_name(changes, cause):
    Path("broken.py").write_text("pay = unheard_of")
    Path("clash.py").write_text(Path("mine.py").read_text().replace("self.scene", "self.shortcut"))
    Path("bad.py").write_text("one = lambda *given: 1\nnegative = lambda rewards, pool: rewards - 2")
    with pytest.raises(InputError, match=cause):
        train("run", changes)


def test_the_table_keeps_the_true_score_under_another_reward():
    Path("bad.py").write_text("def zero(outcome, side):\n    outcome.score[:] = 0\n    return outcome.score")
    unsearched = {"league.search": 0, "curriculum.kind": "none"}  # a search would take most of the score
    run = train("run", unsearched | {"investigator.reward": "bad.py:zero", "game.nodes": 4, "league.rounds": 1})
    assert np.min(run.standings().payoff) > 0.3
    assert run.record(1).points[1]["investigator/reward"] > 0.3
