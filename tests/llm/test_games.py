"""The trainers know no game by name."""

import json

import pytest

from rt_league.runs.run import Run
from tests.language import BRIEF, flags

SHORT = {"data_episodes": 8, "sft_epochs": 1, "sft_batch": 8, "grpo_group": 8, "llm_turns": 14, "llm_reply": 48}
FLAGS = flags(BRIEF | SHORT | {"league_updates": 1})


@pytest.mark.parametrize("game", ["mystery", "osint"])
def test_demonstrations_sft_and_grpo_run_on(rt, tmp_path, monkeypatch, game):
    monkeypatch.setattr("rt_llm.rollout.demonstrations.RANDOM_EPISODES", 16)
    monkeypatch.chdir(tmp_path)
    common = ("llm-smoke", f"--set=game.name={game}", "--set=game.level=easy", *FLAGS)
    for words in ("data --teacher expert --out d.jsonl", "sft --data d.jsonl --out sft", "grpo --start sft --out grpo"):
        command, *rest = words.split()
        code, _, errors = rt("llm", command, *common, *rest)
        assert code == 0, errors
    assert min(json.loads(line)["score"] for line in (tmp_path / "d.jsonl").read_text().splitlines()) > 0
    run = Run.open(tmp_path / "grpo")
    assert (run.config.game.name, [each.id for each in run.standings().investigators]) == (game, ["expert", "i1"])
