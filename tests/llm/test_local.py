"""The `transformers` engine, against plain passes of the same models."""

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from rt_core import InputError, Side, load_player, make_game, play
from rt_llm.engines import attention
from tests.language import episodes_of, gap
from tests.playing import seeds


def test_a_run_plays_as_plain_peft_loads_it(sft):
    model = AutoPeftModelForCausalLM.from_pretrained(sft.adapter("i3"))
    played = [each.conversation for each in episodes_of(load_player(str(sft.folder), sft.game), sft.game, 8)]
    assert max(gap(model, each.trajectory, 0.3) for each in played) < 1e-3
    assert min(each.dialogue.turns for each in played) > 1
    with model.disable_adapter():
        assert max(gap(model, each.trajectory, 0.3) for each in played) > 0.1


def test_an_episode_is_the_same_alone_in_a_crowd_and_move_by_move(sft):
    def load(concurrency):
        return load_player(str(sft.folder), sft.game, options={"llm.temperature": 1, "llm.concurrency": concurrency})

    alone, crowded = ([each.conversation for each in episodes_of(load(most), sft.game, 12)] for most in (1, 8))
    assert [each.trajectory.ids for each in alone] == [each.trajectory.ids for each in crowded]
    assert len({each.dialogue.messages[1].content for each in alone}) > 2  # equal prompts, and unequal samples
    play(sft.game, stepwise := load(2), load_player("random", sft.game, Side.ADVERSARY), seeds(12))
    assert [stepwise.messages(row)[1::2] for row in range(12)] == [each.dialogue.messages[1::2] for each in alone]


def random_model(tiny, folder, kind, **options):
    tokenizer = AutoTokenizer.from_pretrained(tiny)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 2}
    tokens = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 1}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, num_hidden_layers=2, initializer_range=0.3, **shape, **tokens, **options)
    model = AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


@pytest.mark.parametrize(("kind", "options"), [("qwen2", {}), ("mistral", {"sliding_window": 9})])
def test_shared_keys_and_sliding_windows_give_the_models_own_chances(tiny, tmp_path, monkeypatch, kind, options):
    monkeypatch.setattr(attention, "GROWTH", 8)
    model, game = random_model(tiny, tmp_path, kind, **options), make_game("recall", "easy")
    player = load_player(f"llm:{tmp_path}", game, options={"llm.turns": 3, "llm.reply": 6, "llm.temperature": 1})
    assert max(gap(model, each.conversation.trajectory, 1) for each in episodes_of(player, game, 3)) < 1e-3


def test_a_model_that_the_engine_would_get_wrong_is_refused(sft, tiny, tmp_path):
    random_model(tiny, tmp_path, "gemma2", head_dim=8)
    with pytest.raises(InputError, match="only plain attention"):
        episodes_of(load_player(f"llm:{tmp_path}", sft.game), sft.game, 1)


def test_a_full_context_ends_the_episode_and_is_never_passed(sft):
    (whole,) = episodes_of(load_player(str(sft.folder), sft.game), sft.game, 1)
    room = whole.conversation.trajectory.loss_mask.index(True) + 2
    (cut,) = episodes_of(load_player(str(sft.folder), sft.game, options={"llm.context": room}), sft.game, 1)
    assert (cut.conversation.ending, sum(cut.conversation.trajectory.loss_mask)) == ("context", 2)


def test_a_base_in_four_bits_still_plays_though_not_quite_the_same(sft):
    played = episodes_of(load_player(str(sft.folder), sft.game, options={"llm.four_bit": True}), sft.game, 8)
    model = AutoPeftModelForCausalLM.from_pretrained(sft.adapter("i3"))
    assert max(gap(model, each.conversation.trajectory, 0.3) for each in played) > 1e-2
    assert sum(each.outcome.metrics["valid_calls"][0] for each in played) >= 8
