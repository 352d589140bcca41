"""`rt report`, on leagues of networks."""

import json
import shutil

import pytest
from mlflow import MlflowClient
from PIL import Image

from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import tracking_uri
from tests.browsing import LAPTOP, MARKUP, PHONE, browsing, marked_up_network
from tests.leagues import finish, new_run

RANDOM, FRESH = "a random adversary", "a fresh adversary"
FIGURES = {"strength", "arms-race", "payoff", "tactics", "training", "calibration", "reward-terms", "kl"}


def report(rt, *arguments):
    code, out, errors = rt("report", *arguments, "--json")
    assert code == 0, errors
    return json.loads(out), errors


def test_its_figures_are_those_of_the_other_commands_and_it_goes_to_mlflow(rt, smoke, tmp_path):
    folder, trained = smoke
    terms = ("--episodes=50", "--seed=3")
    written, errors = report(
        rt, folder, "--out", tmp_path / "r.html", "--export", tmp_path / "x", "--replays=1", *terms
    )
    scores, run = written["scores"], Run.open(folder)
    assert scores[RANDOM]["champion"] == json.loads(rt("eval", folder, *terms, "--json")[1])["score"]
    rival = json.loads(rt("eval", "expert", "--against", folder, *terms, "--json")[1])
    assert scores["the league's adversary"]["expert"] == rival["score"]
    assert scores[FRESH] == {"champion": trained["against_fresh"]}

    assert {path.stem for path in tmp_path.glob("x/*.png")} == FIGURES
    assert Image.open(tmp_path / "x/replay-1.gif").n_frames > 2
    client = MlflowClient(tracking_uri(run))
    (entry,) = client.search_runs([client.get_experiment_by_name("recalltrace").experiment_id])
    assert "r.html" in [artifact.path for artifact in client.list_artifacts(entry.info.run_id)]
    next(folder.glob("mlartifacts/**/r.html")).unlink()  # other tests share this run
    assert (entry.info.status, "warning" in errors) == ("FINISHED", False)


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_a_replay_steps_to_the_truth_and_markup_stays_text(rt, tmp_path, width):
    changes = {"game_network": str(marked_up_network(tmp_path)), "curriculum_kind": "ladder", "league_rounds": 1}
    finish(run := new_run(tmp_path / "<i>run", league_updates=2, **changes))
    written, errors = report(rt, run.folder, "--episodes=20", "--replays=2")
    assert "not in MLflow" in errors
    with browsing((run.folder / "report.html").as_uri(), width) as page:
        assert written["file"] == str(run.folder / "report.html")
        assert page.inner_text("h1").startswith(
            f"The champion scores {written['scores'][RANDOM]['champion']['mean']:.2f}"
        )
        assert page.inner_text(".eyebrow").endswith("<i>run")
        # The ladder's first rung has no concealments.
        assert {image.get_attribute("id") for image in page.locator("img").all()} == FIGURES ^ {"curriculum", "tactics"}
        page.get_by_role("button", name="World 2").click()
        assert [each.split()[0] for each in page.locator(".film h3").all_inner_texts()] == ["Untrained", "Champion"]
        for turn in range(int(page.get_by_label("Turn").get_attribute("max"))):
            assert (page.inner_text(".counter").split()[1], page.locator(".truth").count()) == (str(turn), 0)
            page.get_by_role("button", name="Next").click()
        assert len(set(page.locator(".truth").all_inner_texts())) == 1
        assert MARKUP in page.text_content("#replay")


def test_fresh_attacks_the_baselines_too_and_an_old_attack_is_not_quoted(rt, smoke, tmp_path):
    finish(run := new_run(tmp_path / "path", "path", league_rounds=1, league_updates=2, game_nodes=8, game_queries=3))
    attacked = report(rt, run.folder, "--fresh", "--episodes=20")[0]["scores"][FRESH]
    assert (attacked["expert"]["mean"], attacked["blind"]["mean"], len(attacked)) == (1, 0, 4)

    copy = Run.open(shutil.copytree(smoke[0], tmp_path / "copy"))
    copy.add_attack(copy.attack().model_copy(update={"round": 1}))
    assert copy.attack() is None


def test_bad_input_is_refused_before_anything_is_played(rt, smoke, tmp_path):
    (kept := tmp_path / "notes.txt").write_text("mine")
    cases = {
        "is not a run": [tmp_path],
        "has not finished a round": [new_run(tmp_path / "new").folder],
        "a whole run": [f"{smoke[0]}:i1"],
        "must end in .html": [smoke[0], "--out", kept],
        "File exists": [smoke[0], "--export", kept],
        "has no effect": [smoke[0], "--set=game.level=easy"],
    }
    for cause, arguments in cases.items():
        code, _, errors = rt("report", *arguments)
        assert (code, cause in errors, "Measuring" in errors) == (2, True, False), errors
    assert kept.read_text() == "mine"
