"""`rt llm push`, to a hub of the test's own."""

import pytest
from huggingface_hub import ModelCard, constants
from peft import PeftModel
from transformers import AutoModelForCausalLM

from rt_core import load_player
from rt_llm.hub.model_card import licence_of
from tests.language import episodes_of, gap, hub_server


@pytest.fixture
def hub(monkeypatch):
    with hub_server() as (url, sent):
        monkeypatch.setattr(constants, "ENDPOINT", url)
        yield sent


def test_the_card_has_the_measured_scores_and_plain_peft_loads_the_upload(rt, sft, tiny, hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_right")
    (tmp_path / "README.md").write_text("---\nlicense: other\nlicense_name: research-only\n---\nA base.")
    monkeypatch.setattr("rt_llm.hub.upload.licence_of", lambda base: licence_of(str(tmp_path)))
    assert licence_of(tiny) == {}
    assert rt("llm", "push", sft.folder, "me/seeker", "--episodes=40")[0] == 0
    for name, content in hub["files"].items():
        assert str(sft.folder.parent).encode() not in content
        (tmp_path / name).write_bytes(content)
    assert hub["repo"].get("private") or hub["repo"]["visibility"] == "private"

    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.library_name == "peft"
    assert (card.data.license, card.data.license_name) == ("other", "research-only")
    assert "under the licence `research-only`" in card.text
    for row, player in (("adapter", sft.folder), ("expert", "expert")):
        printed = rt("eval", player, "--game=path", "--set=game.nodes=8", "--set=game.queries=3", "--episodes=40")[1]
        assert f"| {row} | {printed.splitlines()[1].removeprefix('Score: ')} |" in card.text
    assert "constrained" not in card.text
    assert rt("llm", "push", sft.folder, "me/seeker", "--episodes=2", "--set=llm.constrained=true")[0] == 0
    assert b"decoding is constrained" in hub["files"]["README.md"]
    model = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(tiny), tmp_path)
    (episode,) = episodes_of(load_player(str(sft.folder), sft.game), sft.game, 1)
    assert gap(model, episode.conversation.trajectory, 0.3) < 1e-3


@pytest.mark.parametrize(
    ("token", "repo", "cause"),
    [("hf_wrong", "me/seeker", "401"), ("", "me/seeker", "needs a token"), ("hf_right", "a/b/c", "a/b/c")],
)
def test_a_refusal_is_named_before_anything_is_measured(rt, sft, hub, tmp_path, monkeypatch, token, repo, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    code, _, errors = rt("llm", "push", sft.folder, repo)
    assert (code, hub) == (2, {})
    assert cause in errors
    assert "Measuring" not in errors
