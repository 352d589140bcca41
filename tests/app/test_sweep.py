"""A study on real Ray Tune. `benchmarks/sweep.py` takes one through a cluster."""

import csv
import json
import subprocess

from mlflow import MlflowClient

from rt_league import Run, Study, load_config, train
from rt_league.runs.tracking.sidecar import sqlite_uri
from rt_league.studies.plan import claim, lay_out, variants_of
from tests.processes import RT

SMALL = {"league.rounds": 2, "league.updates": 4, "exploit.episodes": 200}
SCHEMES = {"league.scheme": ["psro", "fixed"]}


def test_a_failed_run_loses_no_other_and_is_tried_again(rt, tmp_path):
    """Another driver holds one of the runs, so it fails."""
    folder, config = tmp_path / "a study", load_config("path", SMALL)
    with claim(folder):
        held = Run.open(folder / lay_out(folder, variants_of(config, SCHEMES, 1), 1).trials[1].folder)
    flags = ["--vary=league.scheme=psro,fixed", "--seeds=1", *(f"--set={key}={x}" for key, x in SMALL.items())]
    with held.driving({}):
        ended = subprocess.run(
            [*RT, "sweep", "path", *flags, "--out", folder, "--json"], capture_output=True, text=True
        )
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False), ended.stderr
    done, failed = json.loads(ended.stdout)["runs"]
    assert (failed["variant"], failed["score"]) == ("league.scheme=fixed", None)
    assert "being trained by another process" in failed["error"]
    alone = train(config.changed({"league.scheme": "psro", "rollout.actors": 0}), tmp_path / "alone", attack=True)
    assert done["score"]["mean"] > 0
    assert done["score"] == alone.attack().score.model_dump()
    assert Run.open(done["run"]).standings().payoff == alone.standings().payoff

    client = MlflowClient(sqlite_uri(folder / "mlflow.db"))
    entries = {entry.info.run_name: entry for entry in client.search_runs(["1"])}
    child = entries["scheme-psro-seed0"]
    assert child.data.tags["mlflow.parentRunId"] == entries["a study"].info.run_id
    assert (child.data.tags["variant"], child.data.tags["seed"]) == ("league.scheme=psro", "0")
    assert child.data.metrics["final/under_attack"] == done["score"]["mean"]
    assert [entries[name].info.status for name in sorted(entries)] == ["FAILED", "FAILED", "FINISHED"]
    assert {file.path for file in client.list_artifacts(entries["a study"].info.run_id)} == {"study.csv", "study.png"}

    attacked = (folder / "scheme-psro-seed0/exploit.json").stat().st_mtime_ns
    code, out, _ = rt("resume", folder)
    assert code == 0
    assert (folder / "scheme-psro-seed0/exploit.json").stat().st_mtime_ns == attacked
    results = Study.open(folder).results()
    assert all(f"{variant.score.mean:.3f}" in out for variant in results.variants)
    rows = list(csv.DictReader((folder / "study.csv").read_text("utf-8-sig").splitlines()))
    assert [(float(row["score"]), row["error"]) for row in rows] == [(run.score.mean, "") for run in results.runs]
    assert not [
        path for path in folder.rglob("*") if path.is_file() and path.read_bytes()[:2] in (b"\x80\x04", b"\x80\x05")
    ]


def test_a_bad_study_is_refused_before_a_cluster_is_asked(rt):
    assert "the same attack" in rt("submit", "smoke", "--vary=exploit.budget=8,16")[2]
    assert "--vary and --seeds go with" in rt("submit", "llm-smoke", "--trainer=sft", "--seeds=2")[2]
