"""`rt report`, on leagues of networks."""

import json
import shutil
from contextlib import nullcontext

import pytest
from mlflow import MlflowClient
from PIL import Image

from rt_app.report.answer import Answer, Score
from rt_app.report.cast import Cast
from rt_app.report.headline import headline
from rt_league.evaluation.attack import Attacker
from rt_league.rollout.executor import Executor
from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import tracking_uri
from rt_league.stats import Interval
from tests.browsing import LAPTOP, MARKUP, PHONE, browsing, chromium, is_in_view, marked_up_network
from tests.leagues import finish, new_run

RANDOM, FRESH = "a random adversary", "a fresh adversary"
FIGURES = {"strength", "arms-race", "payoff", "tactics", "training", "calibration", "reward-terms", "kl", "curriculum"}


def report(rt, *arguments):
    code, out, errors = rt("report", *arguments, "--json")
    assert code == 0, errors
    return json.loads(out), errors


def test_its_figures_are_those_of_the_other_commands_and_it_goes_to_mlflow(rt, smoke, tmp_path):
    folder, _ = smoke
    terms = ("--episodes=50", "--seed=3")
    written, errors = report(
        rt, folder, "--out", tmp_path / "r.html", "--export", tmp_path / "x", "--replays=1", "--no-exploit", *terms
    )
    scores, run = written["scores"], Run.open(folder)
    assert scores[RANDOM]["champion"] == json.loads(rt("eval", folder, *terms, "--json")[1])["score"]
    rival = json.loads(rt("eval", "expert", "--against", folder, *terms, "--json")[1])
    assert scores["the league's adversary"]["expert"] == rival["score"]
    assert FRESH not in scores

    assert {path.stem for path in tmp_path.glob("x/*.png")} == FIGURES
    assert Image.open(tmp_path / "x/replay-1.gif").n_frames > 2
    client = MlflowClient(tracking_uri(run))
    (entry,) = client.search_runs([client.get_experiment_by_name("recalltrace").experiment_id])
    assert "r.html" in [artifact.path for artifact in client.list_artifacts(entry.info.run_id)]
    next(folder.glob("mlartifacts/**/r.html")).unlink()  # other tests share this run
    assert (entry.info.status, "warning" in errors) == ("FINISHED", False)


def test_the_expert_meets_the_attack_that_training_ended_with_and_nobody_is_attacked_twice(
    rt, smoke, tmp_path, monkeypatch
):
    folder, attack, attacked = shutil.copytree(smoke[0], tmp_path / "copy"), Attacker.attack, []
    monkeypatch.setattr(Attacker, "attack", lambda self, player: attacked.append(player) or attack(self, player))
    monkeypatch.setattr("rt_app.report.answer.lazy_executor", lambda actors: nullcontext(Executor))
    monkeypatch.setattr("rt_app.report.command._send_to_mlflow", lambda run, file: None)
    monkeypatch.setattr("rt_app.report.figures._as_png", lambda figure: b"")
    first, again = (report(rt, folder, "--replays=0")[0]["scores"][FRESH] for _ in range(2))
    assert first == again
    assert (list(first), len(attacked)) == (["champion", "expert"], 1)
    assert first["champion"] == smoke[1]["against_fresh"]
    assert "Under attack, the champion trails the expert by" in (folder / "report.html").read_text()

    report(rt, folder, "--replays=0", "--episodes=10")
    assert len(attacked) == 3  # on other terms


@pytest.mark.parametrize(
    ("lead", "told"),
    [
        ((0.112, 0.1, 0.124), "beats the expert by 0.11, and keeps a score of 0.72"),
        ((-0.004, -0.007, -0.001), "trails the expert by 0.004, and keeps a score of 0.72"),
        ((0.02, -0.01, 0.05), "is neither clearly ahead of the expert nor behind, with 0.72 to its 0.70"),
    ],
)
def test_the_first_sentence_claims_a_lead_only_if_its_interval_does(lead, told):
    def interval(mean, low=0, high=1):
        return Interval(mean=mean, low=low, high=high)

    scores = {FRESH: {"champion": Score(interval(0.72)), "expert": Score(interval(0.72 - lead[0]), interval(*lead))}}
    answer = Answer(["champion", "expert"], scores, {}, 1, 1, [])
    assert headline(Cast({"champion": None}, {}, {}), answer) == f"Under attack, the champion {told}"


def test_the_page_opens_with_the_attack_has_a_real_payoff_table_and_explains_a_replay(rt, tmp_path):
    changes = {"game_network": str(marked_up_network(tmp_path)), "curriculum_kind": "ladder", "league_rounds": 1}
    finish(run := new_run(tmp_path / "<i>run", league_updates=2, rollout_actors=0, **changes))
    written, errors = report(rt, run.folder, "--episodes=20", "--replays=2")
    assert "not in MLflow" in errors
    assert written["file"] == str(run.folder / "report.html")
    champion, expert = (each["mean"] for each in written["scores"][FRESH].values())
    with chromium() as browser:
        for width in (LAPTOP, PHONE):
            with browsing((run.folder / "report.html").as_uri(), width, browser) as page:
                assert page.inner_text("h1").startswith(
                    f"Under attack, the champion trails the expert by {expert - champion:.2f}"
                )
                assert page.inner_text(".eyebrow").endswith("<i>run")
                # The ladder's first rung has no concealments.
                images = {image.get_attribute("id") for image in page.locator("img").all()}
                assert images == FIGURES - {"tactics", "payoff"}
                cells = [f"{score:.3f}" for row in run.standings().payoff for score in row]
                assert page.locator("#payoff td").all_inner_texts() == cells
                step_to_the_truth(page)


def step_to_the_truth(page):
    page.get_by_role("button", name="World 2").click()
    assert [each.split()[0] for each in page.locator(".film h3").all_inner_texts()] == ["Untrained", "Champion"]
    assert "units on hand" in page.locator(".film .legend").first.inner_text()
    for turn in range(int(page.get_by_label("Turn").get_attribute("max"))):
        assert (page.inner_text(".counter").split()[1], page.locator(".truth").count()) == (str(turn), 0)
        page.get_by_role("button", name="Next").click()
    assert len(set(page.locator(".truth").all_inner_texts())) == 1
    assert MARKUP in page.text_content("#replay")
    assert is_in_view(page.locator(".parts tbody th").first)
    assert "never seen" in page.locator(".film .legend").first.inner_text()
    assert all(page.locator(".parts li").all_text_contents())
    assert page.locator(".parts li").count() > 0
    for told in page.locator(".film :is(.above, .below, .truth)").all():  # no box scrolls, or hides any of it
        assert told.evaluate("(box) => box.scrollHeight <= box.clientHeight + 1")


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
        "give one of them": [smoke[0], "--fresh", "--no-exploit"],
        "has no effect": [smoke[0], "--set=game.level=easy"],
    }
    for cause, arguments in cases.items():
        code, _, errors = rt("report", *arguments)
        assert (code, cause in errors, "Measuring" in errors) == (2, True, False), errors
    assert kept.read_text() == "mine"
