import json
import signal
from dataclasses import replace
from statistics import fmean

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from safetensors.torch import load, save

from rt_core import InputError, TrainingError
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_llm.data.sft_dataset import read_data, write_data
from rt_llm.launch import play_rounds
from rt_llm.loops.sft import SftLearner
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.trainer.sft import SftTrainer
from tests.language import league_of, points, smoke_config, train
from tests.leagues import finish, new_run

LINE = '{"messages": [{"role": "user", "content": "é\u2028"}, {"role": "assistant", "content": "b"}]}'


def test_only_the_high_scoring_episodes_are_kept(tmp_path):
    config = smoke_config(data_min_score=0.7)
    played, kept, score = write_data(config, tmp_path / "some.jsonl")
    write_data(config.changed({"data.min_score": 0}), tmp_path / "all.jsonl")
    some, every = (
        list(map(json.loads, (tmp_path / name).read_text().splitlines())) for name in ("some.jsonl", "all.jsonl")
    )
    assert some == [line for line in every if line["score"] == 1]
    assert (played, kept, score) == (len(every), len(some), 1)
    assert 0 < kept < played


def test_a_leagues_champion_demonstrates(tmp_path):
    finish(league := new_run(tmp_path / "league", league_rounds=1))
    config = smoke_config(data_teacher=str(league.folder), data_episodes=5, data_min_score=0)
    write_data(config.model_copy(update={"game": league.config.game}), tmp_path / "data.jsonl")
    assert ["finalize" in talk[-1].content for talk in read_data(tmp_path / "data.jsonl").values()] == [True] * 5


def test_a_file_as_an_editor_saves_it_reads_the_same(tmp_path):
    (tmp_path / "saved").write_bytes(f"\ufeff{LINE}\r\n\r\n {LINE} ".encode())
    assert {line: talk[0].content for line, talk in read_data(tmp_path / "saved").items()} == {
        1: "é\u2028",
        3: "é\u2028",
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "holds no conversation"),
        (LINE.encode("utf-16"), "not UTF-8"),
        (f"{LINE}\n{LINE[:30]}".encode(), "line 2: .*JSON"),
        (b'{"text": "a"}', "line 1: messages is missing"),
        (LINE.replace("assistant", "user").encode(), "line 1: it has no message of the assistant's"),
        (LINE.replace("user", "system").encode(), "line 1: .* must follow the user's or a tool's"),
        (LINE.replace("user", "human").encode(), "line 1: messages.0.role = 'human'"),
        (LINE.replace('"b"', "null").encode(), "line 1: .* neither an answer nor a call"),
        (LINE.replace('"b"', '[{"type": "image_url"}]').encode(), "line 1: .*image_url"),
        (LINE.replace('"b"', '"", "tool_calls": [{"name": "a", "arguments": "{"}]').encode(), "not a JSON object"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_data(tmp_path / "bad")


def test_the_loss_is_that_of_the_assistants_tokens_alone(tiny, tmp_path):
    run = train(tmp_path, Kind.SFT, llm_model=tiny, data_episodes=8, data_min_score=0, sft_epochs=1, llm_microbatch=2)
    untrained, losses = AutoPeftModelForCausalLM.from_pretrained(run.adapter("i0")), []
    for tokens in SftLearner(league_of(run)).examples:
        ids = torch.tensor(tokens.ids)
        each = torch.nn.functional.cross_entropy(untrained(ids[None]).logits[0, :-1], ids[1:], reduction="none")
        losses += each[torch.tensor(tokens.loss_mask[1:])].tolist()
    assert [point["investigator/loss"] for point in points(run)] == pytest.approx([fmean(losses)], rel=1e-4)


def test_an_interrupted_run_ends_with_the_weights_of_an_undisturbed_one(sft, tiny, tmp_path):
    halfway = sft.standings().steps // 2

    def interrupt(done, metrics):
        if done == halfway:
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, Kind.SFT, interrupt, llm_model=tiny)
    run = Run.open(tmp_path)
    assert (run.standings().round, max(run.checkpoints.paused()[0].points)) == (1, halfway)
    play_rounds(run)
    assert Adapter.read(run.adapter("i3")).weights == Adapter.read(sft.adapter("i3")).weights


def test_an_adapter_that_is_not_finite_is_not_frozen(sft, tiny, tmp_path, monkeypatch):
    adapter = Adapter.read(sft.adapter("i3"))
    ruined = replace(adapter, weights=save({name: x * torch.nan for name, x in load(adapter.weights).items()}))
    monkeypatch.setattr(SftTrainer, "adapter", lambda trainer: ruined)
    with pytest.raises(TrainingError, match="not finite"):
        train(tmp_path, Kind.SFT, llm_model=tiny, data_episodes=8)
    assert Run.open(tmp_path).standings().round == 0
    assert Run.open(tmp_path).adapter("i1") is None


def test_qlora_learns(tiny, tmp_path):
    changes = {"data_teacher": "expert", "data_episodes": 192, "llm_recompute": True, "llm_precision": "bfloat16"}
    first, *_, last = points(run := train(tmp_path, Kind.SFT, llm_model=tiny, llm_four_bit=True, **changes))
    assert Base(run.config.llm).load().model.layers[0].mlp.up_proj.weight.quant_type == "nf4"
    assert last["investigator/loss"] < first["investigator/loss"] / 2
