"""A teacher's labels on the states that a model reaches."""

import signal

import pytest

from rt_core import InputError, Message, Side, load_player, make_game
from rt_core.protocol.protocols import COMPACT
from rt_league.config.llm import LlmConfig
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_llm.data.sft_dataset import read_data
from rt_llm.engines import SamplingPolicy
from rt_llm.launch import play_rounds
from rt_llm.loops.sft import SftLearner
from rt_llm.model.lora import Adapter
from rt_llm.rollout.dagger import label_episodes
from rt_llm.rollout.demonstrations import demonstrate
from rt_llm.run_setup import create_run
from rt_llm.trainer.sft import SftTrainer
from tests.language import Scripted, league_of, points, smoke_config, train
from tests.playing import seeds

PATH = make_game("path", nodes=8, queries=3)


def sides(game):
    return load_player("expert", game), load_player("random", game, Side.ADVERSARY)


def labelled(game, speak, **settings):
    policy = SamplingPolicy(Scripted(speak), LlmConfig(protocol="compact", **settings))
    return label_episodes(policy, game, *sides(game), seeds(1))


def taught(example):
    return [message.content for message in example.messages[1::2] if message.taught]


def test_a_label_answers_the_state_that_the_model_reached_and_its_mistakes_have_no_loss():
    said = ["ask 1", "Hm.", "stop"]
    first, second, third = labelled(PATH, lambda talk: said[talk.dialogue.turns]).examples
    assert "one of 2 to 8" in second.messages[2].content
    assert [taught(each) for each in (first, second, third)] == [["ask 4"], ["ask 5"], ["ask 5"]]
    assert [message.content for message in third.messages[1::2]] == ["ask 1", "Hm.", "ask 5"]
    assert third.messages[4].content.startswith("Error")


def test_a_model_that_is_stuck_is_corrected_only_twice():
    examples, score, agreement = labelled(PATH, lambda talk: "Hm.", turns=9)
    assert (len(examples), score, agreement) == (2, 0, 0)


@pytest.mark.parametrize("name", ["recall", "mystery", "osint", "audit"])
def test_a_model_that_plays_as_the_expert_is_labelled_with_its_own_episode(name):
    game = make_game(name)
    (shown,) = demonstrate(game, *sides(game), seeds=seeds(1), protocol=COMPACT)
    (example,), score, agreement = labelled(game, lambda talk: shown.messages[len(talk.messages)])
    assert (example.messages, score, agreement) == (shown.messages, shown.score, 1)


def test_the_labels_go_on_from_what_the_model_has_drafted():
    game = make_game("recall", "medium")
    (shown,) = demonstrate(game, *sides(game), seeds=seeds(1), protocol=COMPACT)
    *inquiries, notify, finalize = shown.messages[1::2]
    draft = next(place for place, message in enumerate(inquiries) if message.content.startswith("quarantine"))
    said = [*inquiries[:draft], notify, *inquiries[draft:], Message("assistant", "finalize")]
    examples = labelled(game, lambda talk: said[talk.dialogue.turns]).examples
    assert [example.messages[-1] for example in examples] == [inquiries[draft], finalize]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sft_epochs": 1}, "at least 2"),
        ({"llm_role": "both"}, "teaches a solver"),
        ({"data_teacher": "api:m@http://127.0.0.1:9/v1"}, "a script or a network"),
    ],
)
def test_what_cannot_be_labelled_is_refused_before_anything_is_written(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        create_run(tmp_path / "run", smoke_config(sft_dagger=4, **changes), Kind.SFT)
    assert not (tmp_path / "run").exists()


def test_the_labels_are_learnt_and_an_interrupted_run_ends_with_the_same_weights(tiny, tmp_path, monkeypatch):
    changes = {"llm_model": tiny, "data_teacher": "expert", "data_episodes": 32, "sft_dagger": 16}
    stepped, step = [], SftTrainer.step
    monkeypatch.setattr(SftTrainer, "step", lambda self, batch, rate: stepped.append(batch) or step(self, batch, rate))
    run = train(tmp_path / "whole", Kind.SFT, **changes)
    shown = SftLearner(league_of(run)).examples
    assert [any(example not in shown for example in batch) for batch in stepped] == [False] * 2 + [True] * 4
    counts = [len(read_data(run.folder / f"dagger-{epoch}.jsonl")) for epoch in (2, 3)]
    assert [point["dagger/examples"] for point in points(run) if "dagger/score" in point] == counts

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "cut", Kind.SFT, lambda done, _: done == 5 and signal.raise_signal(signal.SIGTERM), **changes)
    play_rounds(resumed := Run.open(tmp_path / "cut"))
    assert Adapter.read(resumed.adapter("i3")).weights == Adapter.read(run.adapter("i3")).weights
