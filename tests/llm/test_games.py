"""The trainers know no game by name."""

import json

import pytest

from rt_core import Side, load_player
from rt_league.config.llm import LlmConfig
from rt_league.rollout.executor import Executor
from rt_league.runs.run import Run
from rt_llm.engines import SamplingPolicy
from rt_llm.loops.groups import Matchup
from rt_llm.loops.solver import SolverEnvironment
from rt_llm.rollout.demonstrations import demonstrate
from tests.language import BRIEF, Scripted, flags, league_of
from tests.playing import seeds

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

    # So small a model scores next to nothing. The expert's calls show that a score becomes the reward.
    league, world = league_of(run), seeds(1)
    sides = load_player("expert", run.game), load_player("random", run.game, Side.ADVERSARY)
    (shown,) = demonstrate(run.game, *sides, seeds=world)

    def recite(conversation):
        conversation.trajectory.add_sampled([0], [0.0])
        return shown.messages[len(conversation.messages)].content

    environment = SolverEnvironment(league, lambda game: None, Executor())
    matchups = [Matchup(league.curriculum.stages[-1], int(world[0]), "random")]
    attempts, _ = environment.play(SamplingPolicy(Scripted(recite), LlmConfig()), matchups, 0)
    assert shown.score > 0.5
    assert [attempt.reward for attempt in attempts] == pytest.approx([shown.score] * 8)
