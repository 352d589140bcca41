"""MLflow is a view of the run folder."""

import shutil

import pytest
from mlflow import MlflowClient

from rt_league.runs.run import Run
from rt_league.runs.tracking.sync import ROUND_TAG

pytestmark = pytest.mark.tracked
CURVES = {
    *(f"league/{side}_vs_past" for side in ("investigator", "adversary")),
    *(f"{side}/{name}" for side in ("investigator", "adversary") for name in ("entropy", "kl", "policy_loss")),
    *("league/value", "play/tactic/mix", "play/f1", "investigator/belief_loss", "throughput/steps_per_second"),
}


def only_run(database):
    client = MlflowClient(f"sqlite:///{database}")
    (entry,) = client.search_runs([client.get_experiment_by_name("recalltrace").experiment_id])
    return client, entry


def test_mlflow_gets_the_config_the_arms_race_and_the_figures(smoke):
    client, entry = only_run(smoke[0] / "mlflow.db")
    assert entry.info.status == "FINISHED"
    assert entry.data.params["league.scheme"] == "league"
    assert set(entry.data.metrics) >= CURVES
    assert entry.data.metrics["league/value"] == Run.open(smoke[0]).standings().value
    assert {artifact.path for artifact in client.list_artifacts(entry.info.run_id)} == {"payoff.png", "training.png"}


def test_another_store_is_filled_in_on_resume_and_no_point_is_doubled(rt, smoke, tmp_path):
    folder, database = shutil.copytree(smoke[0], tmp_path / "run"), tmp_path / "other.db"
    resume = ("resume", folder, "--no-exploit", "--set=rollout.actors=0")
    assert rt(*resume, f"--set=tracking.uri=sqlite:///{database}")[0] == 0
    client, entry = only_run(database)
    client.set_tag(entry.info.run_id, ROUND_TAG, 1)  # as if a kill had come between the points and their receipt

    assert rt(*resume, "--set=league.rounds=4")[0] == 0
    assert [point.step for point in client.get_metric_history(entry.info.run_id, "play/f1")] == list(range(1, 9))
    assert only_run(database)[1].data.tags["league.rounds"] == "4"


def test_a_broken_store_does_not_stop_training(rt, tmp_path):
    changes = ("tracking.uri=nonsense://", "rollout.actors=0", "league.rounds=1")
    assert rt("train", "smoke", "--out", tmp_path, "--no-exploit", *(f"--set={pair}" for pair in changes))[0] == 0
    assert Run.open(tmp_path).standings().round == 1
