"""What a release has stored opens, whole, and goes on. Never rewrite a file under `formats/`: add the new format's."""

import json
import shutil
from pathlib import Path

import pytest

from rt_core import InputError
from rt_core.adapters import GymEnv
from rt_league import Agent, Study, load_champion
from rt_league.ppo import loss
from rt_league.runs.atomic_io import files_in
from rt_league.runs.formats import FORMAT
from rt_league.runs.run import Run
from tests.language import result
from tests.promises.store import FORMATS

RUNS = pytest.mark.parametrize("name", ["league", "sft", "grpo", "selfplay"])
SINCE_2 = pytest.mark.parametrize("printed", range(2, FORMAT + 1), indirect=True)


@pytest.fixture(params=range(1, FORMAT + 1), ids="format {}".format)
def printed(request, tmp_path, monkeypatch):
    """What commands printed when the files were made. The working directory is a copy of those files."""
    monkeypatch.chdir(shutil.copytree(FORMATS / str(request.param), tmp_path / "stored"))
    return json.loads(Path("printed.json").read_text())


@RUNS
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_run_has_the_table_and_the_strength_that_it_had(rt, printed, name):
    assert printed[f"league {name}"].items() <= result(rt, "league", name).items()
    before, now = printed[f"eval {name}"], result(rt, "eval", name, "--episodes=100")
    assert now["score"] == pytest.approx(before["score"], abs=0.011)  # another processor may tip one episode
    assert now["steps"] == pytest.approx(before["steps"], rel=0.02)


@RUNS
def test_a_run_that_was_stopped_in_mid_round_goes_on_from_there(rt, printed, name, monkeypatch):
    stopped = Run.open(name)
    if json.loads(Path(name, "run.json").read_text())["format"] == 1:  # its figure is of that release's loss
        monkeypatch.setattr(loss, "fraction_error", lambda x, y: (x - y).abs() * ((y < 1) | (x < 1)))
    pause, history = (
        stopped.checkpoints.paused()[0],
        {file: file.read_bytes() for file in files_in(Path(name, "members"))},
    )
    assert result(rt, "resume", name, "--no-exploit")["rounds"] == pause.after + 1
    points = Run.open(name).record(pause.after + 1).points
    assert pause.points.items() < points.items()
    assert {file: file.read_bytes() for file in history} == history
    # The next update's loss or KL depends on the weights, the optimiser's state and the data that were stored.
    assert printed[f"resume {name}"] == pytest.approx(
        {key: points[max(points)][key] for key in printed[f"resume {name}"]}, rel=0.05
    )


def test_the_command_that_began_a_run_continues_it_only_with_the_values_that_it_trains_by(printed):
    run, asked = Run.open("league"), json.loads(Path("league/run.json").read_text())["asked"]
    shutil.copy(run.config.game.files()["network"], asked["game.network"])
    config = run.config.changed(asked)
    assert run.changes_to(config, run.kind)["league.rounds"] == run.config.league.rounds
    with pytest.raises(InputError, match=r"another league\.search;"):
        run.changes_to(config.changed({"league.search": 0 if run.config.league.search else 6}), run.kind)


@RUNS
def test_a_run_is_reported(rt, printed, name):
    report = result(rt, "report", name, "--no-exploit", "--episodes=100", "--replays=1")
    assert f"round {printed[f'league {name}']['round']} of" in Path(report["file"]).read_text()


@SINCE_2
def test_a_study_has_the_results_that_it_had(printed):
    runs = Study.open("study").results().runs
    assert [run.model_dump(include=set(printed["study"][0])) for run in runs] == printed["study"]


@SINCE_2
def test_an_exported_champion_plays_as_its_run_does(printed):
    run = Run.open("league")

    def moves(agent):
        env, made, ended = GymEnv(run.game), [], False
        seen, _ = env.reset(seed=1)
        while not ended:
            made.append(agent.act(seen))
            seen, _, ended, _, _ = env.step(made[-1])
        return made

    assert moves(Agent.load("champion.safetensors", seed=0)) == moves(Agent(load_champion(run), seed=0))


def test_a_leaderboard_takes_a_new_entry_and_a_set_of_tasks_is_played(rt, printed):
    rows = {row["player"]: row["score"] for row in result(rt, "compare", "blind", "--board=board")["rows"]}
    assert set(rows) == {"blind", "expert", "league"}
    assert all(rows[row["player"]] == pytest.approx(row["score"]) for row in printed["compare"]["rows"])
    assert result(rt, "eval", "expert", "--against=tasks:tasks.jsonl")["score"] == pytest.approx(
        printed["tasks"]["score"]
    )
