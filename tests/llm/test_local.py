"""The `transformers` engine, against plain passes of the same models."""

import pytest
import torch
from peft import AutoPeftModelForCausalLM, LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from rt_core import InputError, Side, load_player, make_game, play
from rt_llm.engines import attention, open_engine
from rt_llm.engines.vllm_lora import for_vllm
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.rollout.player import LanguagePlayer
from tests.language import episodes_of, gap, smoke_config
from tests.playing import seeds


def test_a_run_plays_as_plain_peft_loads_it(sft):
    model = AutoPeftModelForCausalLM.from_pretrained(sft.adapter("i3"))
    played = [each.conversation for each in episodes_of(load_player(str(sft.folder), sft.game), sft.game, 8)]
    assert max(gap(model, each.trajectory, 0.3) for each in played) < 1e-3
    assert min(each.dialogue.turns for each in played) > 1
    with model.disable_adapter():
        assert max(gap(model, each.trajectory, 0.3) for each in played) > 0.1


def test_a_base_takes_no_kernels_from_the_hub(tiny):
    assert not Base(smoke_config(llm_model=tiny).llm).load().use_kernels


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


def multimodal(tiny, folder, kind, vision, **text):
    tokenizer = AutoTokenizer.from_pretrained(tiny)
    text |= {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 2}
    text |= {"head_dim": 8, "num_hidden_layers": 2, "vocab_size": len(tokenizer), "max_position_embeddings": 3000}
    config = AutoConfig.for_model(kind, text_config=text | {"initializer_range": 0.3}, vision_config=vision)
    config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    settings = smoke_config(llm_model=str(folder), llm_turns=2, llm_reply=6, llm_temperature=1)
    return Base(settings.llm), settings.lora


def test_a_model_with_a_vision_tower_plays_and_learns_as_its_language_model(sft, tiny, tmp_path):
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    base, lora = multimodal(tiny, tmp_path, "gemma3", vision, sliding_window=9)
    model = AutoModelForCausalLM.from_config(base.config).eval()
    model.save_pretrained(tmp_path)
    adapter = base.fresh_adapter(lora, 0)
    base.require_fit(adapter, "", "it")
    assert base.context == 3000
    assert len(adapter.shapes()) == 2 * 7 * 2
    assert for_vllm(adapter, base).shapes() == adapter.shapes()
    (episode,) = episodes_of(LanguagePlayer(sft.game, open_engine(base, 0), base.settings, adapter), sft.game, 1)
    assert gap(model, episode.conversation.trajectory, 1) < 1e-3
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_a_language_model_that_is_loaded_alone_gets_vllms_names(tiny, tmp_path):
    base, lora = multimodal(tiny, tmp_path, "qwen3_5", {}, layer_types=["linear_attention", "full_attention"])
    adapter = base.fresh_adapter(lora, 0)
    assert "base_model.model.model.layers.1.self_attn.q_proj.lora_A.weight" in adapter.shapes()
    names = for_vllm(adapter, base).shapes()
    assert {name.partition(".layers.")[0] for name in names} == {"base_model.model.language_model.model"}


@pytest.mark.parametrize("variant", [{"use_dora": True}, {"modules_to_save": ["norm"]}, {"init_lora_weights": "pissa"}])
def test_an_adapter_beyond_lora_leaves_the_base_as_it_was_and_is_refused_for_vllm(sft, tiny, tmp_path, variant):
    model = get_peft_model(AutoModelForCausalLM.from_pretrained(tiny), LoraConfig(target_modules=["v_proj"], **variant))
    for weight in model.parameters():
        weight.data += 0.1 * weight.requires_grad
    model.save_pretrained(tmp_path)
    base = Base(smoke_config(llm_model=tiny, llm_turns=1, llm_temperature=1).llm)
    engine = open_engine(base, 0)
    for adapter, plain in ((Adapter.read(tmp_path), model), (None, AutoModelForCausalLM.from_pretrained(tiny))):
        (episode,) = episodes_of(LanguagePlayer(sft.game, engine, base.settings, adapter), sft.game, 1)
        assert gap(plain, episode.conversation.trajectory, 1) < 1e-3
    with pytest.raises(InputError, match=f"only plain LoRA.* has {next(iter(variant))}"):
        load_player(f"llm:{tmp_path}", sft.game, options={"llm.engine": "vllm", "llm.url": "http://127.0.0.1:1/v1"})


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
