"""MLflow is a view of the run folder."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import requests
from mlflow import MlflowClient

from rt_league import resume
from rt_league.runs.run import Run
from rt_league.runs.sources import open_source
from rt_league.runs.tracking.layout import TITLES, run_page
from rt_league.runs.tracking.sidecar import PAGE, charts_url, sqlite_uri
from rt_league.runs.tracking.store import Store, artifact_root
from rt_league.runs.tracking.sync import attach
from rt_league.runs.tracking.views import RunView
from rt_league.runtime.job import HOME, MARK
from tests.browsing import chromium
from tests.leagues import finish, new_run
from tests.processes import RT, wait_until

CURVES = {
    *(f"league/{side}_vs_past" for side in ("investigator", "adversary")),
    *(f"{side}/{name}" for side in ("investigator", "adversary") for name in ("entropy", "kl", "policy_loss")),
    *("league/value", "play/tactic/mix", "play/f1", "investigator/belief_loss", "throughput/steps_per_second"),
}
FIGURES = {"arms-race.png", "payoff.png", "tactics.png", "training.png"}
PATH_GAME = {"game_name": "path", "rollout_actors": 0, "league_rounds": 2, "league_updates": 3}


def only_run(database):
    client = MlflowClient(sqlite_uri(database))
    (entry,) = client.search_runs([client.get_experiment_by_name("recalltrace").experiment_id])
    return client, entry


def steps(client, entry, name):
    return sorted(point.step for point in client.get_metric_history(entry, name))


@pytest.fixture
def store(smoke, tmp_path):
    """A copy of a database spares the seconds that a new one takes."""
    return Store(sqlite_uri(shutil.copy(smoke[0] / "mlflow.db", tmp_path / "other.db")), "another")


def test_mlflow_gets_the_config_the_arms_race_the_figures_and_the_final_scores(smoke):
    client, entry = only_run(smoke[0] / "mlflow.db")
    metrics, printed = entry.data.metrics, smoke[1]
    assert entry.info.status == "FINISHED"
    assert entry.data.params["league.scheme"] == "league"
    assert set(metrics) >= CURVES
    assert metrics["league/value"] == metrics[TITLES["league/value"]] == Run.open(smoke[0]).standings().value
    assert min(metrics).startswith("1. Arms race/")
    assert metrics["final/against_random"] == printed["against_random"]["mean"]
    assert metrics["final/under_attack"] == printed["against_fresh"]["mean"]
    assert metrics["final/under_attack_low"] == printed["against_fresh"]["low"]
    assert f"the champion scores {printed['against_fresh']['mean']:.3f}" in entry.data.tags["mlflow.note.content"]
    assert entry.data.tags["version.torch"] == Run.open(smoke[0]).versions().latest().packages["torch"]
    assert {artifact.path for artifact in client.list_artifacts(entry.info.run_id)} == FIGURES


def test_each_update_arrives_in_mid_round_and_once_even_if_the_round_is_played_again(store, tmp_path):
    run = new_run(tmp_path / "run", **PATH_GAME)
    view, seen = RunView(store, run, "run"), []

    def watch(update, metrics):
        view.refresh()
        seen.append(steps(store.client, view.id, "investigator/reward"))
        if len(seen) == 5:
            raise MemoryError

    with pytest.raises(MemoryError):
        resume(run.folder, on_update=watch)
    assert seen == [list(range(1, update + 1)) for update in range(1, 6)]
    assert store.client.get_run(view.id).info.status == "RUNNING"
    assert {"arms-race.png", "payoff.png"} <= {file.path for file in store.client.list_artifacts(view.id)}

    with run.updates.path.open("a") as log:
        log.write('{"number": 6, "ti')
    view = RunView(store, run, "run")
    resume(run.folder, on_update=watch)
    view.refresh(last=True)
    assert steps(store.client, view.id, "investigator/reward") == [1, 2, 3, 4, 5, 6]
    assert steps(store.client, view.id, "league/value") == [3, 6]
    assert "after 2 of 2 rounds" in store.client.get_run(view.id).data.tags["mlflow.note.content"]
    store.client.set_tag(view.id, "mlflow.note.content", "My own notes")
    RunView(store, run, "run").refresh(last=True)
    assert store.client.get_run(view.id).data.tags["mlflow.note.content"] == "My own notes"
    assert steps(store.client, view.id, "final/against_random") == [6]


@pytest.mark.tracked
def test_another_store_is_filled_in_on_resume_and_holds_a_whole_copy(rt, smoke, store, tmp_path, monkeypatch):
    folder, uri = shutil.copytree(smoke[0], tmp_path / "run"), store.client.tracking_uri
    changes = ("rollout.actors=0", "league.rounds=4", f"tracking.uri={uri}", "tracking.experiment=another")
    code, out, _ = rt("resume", folder, "--json", *(f"--set={pair}" for pair in changes))
    printed = json.loads(out)
    entry = printed["mlflow"].removeprefix("mlflow:")
    assert code == 0
    assert steps(store.client, entry, "play/f1") == list(range(1, 9))
    assert store.client.get_run(entry).data.tags["league.rounds"] == "4"

    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    fetched = open_source(printed["mlflow"])[0]
    assert fetched.attack().score.model_dump() == printed["against_fresh"]
    assert fetched.scores().against_random.model_dump() == printed["against_random"]
    assert fetched.versions() == Run.open(folder).versions()


def test_a_copy_of_a_run_keeps_its_artifacts_to_itself_whatever_its_name(smoke, tmp_path, monkeypatch):
    monkeypatch.setattr("mlflow.tracking._tracking_service.utils._artifact_repos_cache", {})
    first = shutil.copytree(smoke[0], tmp_path / "a")
    (note := tmp_path / "note.txt").touch()
    Store.of(Run.open(first))
    moved = first.rename(tmp_path / "why? 100%25 #b")
    attach(Run.open(moved), note)
    client, entry = only_run(moved / "mlflow.db")
    assert {artifact.path for artifact in client.list_artifacts(entry.info.run_id)} == {*FIGURES, "note.txt"}
    assert sorted(tmp_path.iterdir()) == [note, moved]
    assert list(smoke[0].rglob("note.txt")) == []


def test_a_jobs_artifacts_outlast_its_working_directory_under_any_database(tmp_path, monkeypatch):
    for name, value in {MARK: "{}", "RAY_ADDRESS": "127.0.0.1:6379", HOME: str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    assert artifact_root("postgresql+psycopg://user@127.0.0.1/mlflow") == (tmp_path / "mlartifacts").as_uri()
    assert artifact_root(sqlite_uri(tmp_path / "a?/b.db")) == (tmp_path / "a?/mlartifacts").as_uri()
    assert artifact_root("http://127.0.0.1:5000") is None


def test_the_address_of_the_charts_has_no_password(tmp_path):
    (tmp_path / PAGE).write_text("#/page")
    assert charts_url(tmp_path, "https://me:secret@127.0.0.1:5000/mlflow/") == "https://127.0.0.1:5000/mlflow/#/page"
    assert charts_url(tmp_path, "postgresql://me:secret@127.0.0.1/mlflow") is None


@pytest.mark.tracked
def test_a_broken_store_does_not_stop_training(rt, tmp_path):
    changes = ("tracking.uri=nonsense://", "rollout.actors=0", "league.rounds=1")
    assert rt("train", "smoke", "--out", tmp_path, "--no-exploit", *(f"--set={pair}" for pair in changes))[0] == 0
    assert Run.open(tmp_path).standings().round == 1


@contextmanager
def dashboard(*runs):
    """Yield its address. A SIGTERM ends it cleanly."""
    with subprocess.Popen([*RT, "dashboard", *runs, "--json"], stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()
    assert server.returncode == 0


def test_a_browser_lands_on_the_arms_race_of_several_runs_and_of_one(smoke, tmp_path):
    moved, live = shutil.copytree(smoke[0], tmp_path / "moved?"), new_run(tmp_path / "live", **PATH_GAME)
    with dashboard(moved, live.folder) as url, chromium() as browser:
        home, asked = f"http://{urlsplit(url).netloc}/", []
        client = MlflowClient(home)
        entries = {entry.info.run_name: entry.info for entry in client.search_runs(["1"])}
        assert set(entries) == {"moved?", "live"}
        finish(live)
        wait_until(lambda: client.get_run(entries["live"].run_id).info.status == "FINISHED", pause=0.5)
        assert requests.get(home, headers={"Host": "elsewhere.invalid"}).status_code == 403

        page = browser.new_page(viewport={"width": 1366, "height": 800})
        page.set_default_timeout(180_000)
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url)
        value = page.locator('[data-testid="experiment-view-compare-runs-card"]', has_text="Value of the table").first
        value.locator(".scatterlayer .trace").nth(1).wait_for()
        assert value.bounding_box()["y"] + value.bounding_box()["height"] < 800
        assert page.get_by_placeholder("Ask a question").count() == 0

        page.goto(home + run_page(Store(home, "recalltrace"), entries["moved?"].run_id))
        page.get_by_text("2. Value of the table", exact=True).wait_for()
        first = page.locator('[data-testid="experiment-view-compare-runs-card"]').first
        assert "1. Arms race/" in first.locator("text=moved?").inner_text()

        page.get_by_role("tab", name="Overview").click()
        page.get_by_text(f"the champion scores {smoke[1]['against_fresh']['mean']:.3f}").wait_for()
        page.get_by_text("Show more").click()
        for name in FIGURES - {"training.png"}:
            page.wait_for_function(f"document.querySelector('img[src*=\"{name}\"]')?.naturalWidth > 0")
        assert [each for each in asked if not each.startswith((home, "data:", "blob:"))] == []


def test_the_dashboard_refuses_what_is_no_whole_run(rt, smoke, tmp_path):
    assert "it has no run.json" in rt("dashboard", tmp_path)[2]
    assert "is a part of one" in rt("dashboard", f"{smoke[0]}:i1")[2]
