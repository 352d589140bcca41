"""Language models at the command line."""

import json
import shlex
import shutil

import pytest
import torch
from mlflow import MlflowClient

from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import tracking_uri
from rt_llm.rollout.loading import find_origin
from tests.language import BRIEF, flags, result

FLAGS = flags(BRIEF)


@pytest.mark.tracked
def test_grpo_resumes_after_a_move_and_mlflow_gets_its_curves_and_transcripts(rt, sft, tmp_path):
    result(rt, "llm", "grpo", "llm-smoke", "--start", sft.folder, "--out", tmp_path / "first", *FLAGS)
    run = Run.open(shutil.move(tmp_path / "first", tmp_path / "moved"))
    assert find_origin(str(run.adapter("i1")), "path").base == str(run.folder / "base")
    assert result(rt, "resume", run.folder, "--set=league.rounds=2")["steps"] == 4
    assert [each["id"] for each in result(rt, "league", run.folder)["investigators"]] == ["expert", "i1", "i2"]

    client = MlflowClient(tracking_uri(run))
    (entry,) = client.search_runs([client.get_experiment_by_name("recalltrace").experiment_id])
    own = ("reward", "kl", "clip_fraction", "entropy", "no_signal")
    for name in (*(f"investigator/{each}" for each in own), "play/valid_calls", "throughput/tokens_per_second"):
        assert [point.step for point in client.get_metric_history(entry.info.run_id, name)] == [1, 2, 3, 4]
    assert (entry.info.status, entry.data.params["llm.model"]) == ("FINISHED", "tiny")
    assert "rollout.episodes" not in entry.data.params
    (sample,) = tmp_path.glob("*/mlartifacts/**/transcripts/round-0002-1.txt")
    assert "[assistant]\nask " in sample.read_text()


def test_a_run_is_a_player_in_every_command(rt, sft):
    scored = result(rt, "eval", sft.folder, "--episodes=20")
    assert 0 < scored["metrics"]["valid_calls"] <= 1
    assert result(rt, "eval", f"llm:{sft.folder}:i3", "--episodes=20") == scored
    shown = result(rt, "play", sft.folder, "--episodes=20")
    assert shown["score"] == pytest.approx(scored["score"]["mean"])
    assert sum(each["role"] == "assistant" for each in shown["messages"]) == round(20 * scored["metrics"]["calls"])

    attacked = result(rt, "exploit", sft.folder, "--episodes=20", "--set=exploit.trials=4")
    assert (attacked["exact"], attacked["best_of_pool"], attacked["converged"]) == (False, "random", False)
    assert [each["name"] for each in attacked["attacks"]] == ["random", "exact, against expert", "search"]
    assert attacked["score"]["mean"] <= scored["score"]["mean"]
    rows = result(rt, "compare", "expert", f"{sft.folder}:*", "--episodes=20")["rows"]
    assert {row["player"]: row["valid_calls"] for row in rows}[f"{sft.folder}:i3"] == scored["metrics"]["valid_calls"]
    assert (len(rows), rows[0]["valid_calls"]) == (4, None)
    table = rt("compare", "expert", sft.folder, "--against=fresh", "--episodes=4", "--set=exploit.trials=2")[1]
    assert "Every player meets the plans that were found against expert." in table


@pytest.fixture(scope="module")
def strangers(sft, tiny, tmp_path_factory):
    """A second base, and an adapter that claims the first but has another's shapes."""
    folder = tmp_path_factory.mktemp("strangers")
    shutil.copytree(tiny, folder / "other")
    config = shutil.copytree(sft.adapter("i3"), folder / "misfit") / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"target_modules": ["q_proj"]}))
    (folder / "long.jsonl").write_text(
        json.dumps({"messages": [{"role": x, "content": "1" * 5000} for x in ("user", "assistant")]})
    )
    return folder


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sft llm-smoke --set llm.model=/no/such/model", "unknown model '/no/such/model'"),
        ("sft llm-smoke --set llm.model=.", "unknown model"),
        ("grpo llm-smoke --set llm.device=cuda", "torch finds no GPU"),
        ("sft llm-small", "torch finds no GPU"),
        ("grpo llm-smoke --start {sft} --set llm.engine=vllm", "install the `vllm` extra"),
        ("grpo llm-smoke --start {sft} --set llm.context=20", "llm.context = 20 is too short for path at hard"),
        ("grpo llm-smoke --start {sft} --set llm.turns=2", "llm.turns = 2 is too short"),
        ("grpo llm-smoke --start {sft} --set llm.reply=2", "llm.reply = 2 is too short"),
        ("grpo llm-smoke --start {sft} --set llm.model=other", "is an adapter for another base"),
        ("grpo llm-smoke --start misfit", "is an adapter for another base"),
        ("grpo llm-smoke --start misfit --set llm.model={tiny}", "its weights do not fit"),
        ("grpo llm-smoke --start other", "neither a language model's run nor an adapter's folder"),
        ("grpo llm-smoke --league {sft}", "takes a league of networks"),
        ("grpo llm-smoke --set grpo.top_p=0.9", "unknown key 'grpo.top_p'"),
        ("grpo llm-smoke --set rollout.actors=3", "has no effect on a language model"),
        (
            "sft llm-smoke --set llm.model={tiny} --set llm.reply=64 --data long.jsonl",
            "long.jsonl, line 1: llm.context = 8192",
        ),
        ("sft llm-smoke --set llm.model={tiny} --data absent.jsonl", "absent.jsonl: No such file"),
        ("data llm-smoke --teacher blind --set data.min_score=0.5", "no episode of blind reached data.min_score"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(rt, sft, tiny, strangers, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(strangers)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    arguments = shlex.split(command.format(sft=shlex.quote(str(sft.folder)), tiny=shlex.quote(tiny)))
    code, _, errors = rt("llm", *arguments, "--out", tmp_path / "out")
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert cause in errors


def test_leagues_and_language_models_do_not_take_each_others_place(rt, sft, tmp_path):
    game = ("--set=game.name=path", f"--set=league.investigators=['{sft.folder}']")
    assert "`rt llm` trains" in rt("train", "llm-smoke", "--out", tmp_path)[2]
    assert "only scripts and networks" in rt("train", "smoke", *game, "--out", tmp_path)[2]
    assert "has trained no adversary" in rt("eval", "expert", "--against", sft.folder)[2]
    assert "sft.epochs cannot change" in rt("resume", sft.folder, "--set=sft.epochs=9")[2]
