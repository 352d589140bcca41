"""Small real models under awkward templates, the files that people train on, and the prompt that an adapter keeps."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoModelForCausalLM, GenerationConfig, LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from rt_core import InputError, Message, Side, load_player, make_game
from rt_core.protocol.protocols import COMPACT, PLAIN
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_llm.data.sft_dataset import write_data
from rt_llm.loops.sft import SftLearner
from rt_llm.model.base_model import Base
from rt_llm.rollout.demonstrations import demonstrate
from rt_llm.rollout.loading import loadable_config
from rt_llm.run_setup import create_run
from tests.language import episodes_of, gap, league_of, smoke_config
from tests.playing import seeds
from tests.templates import taught_text, tokenizer_under

FAULTS = Path(__file__).with_name("faults")
STORED = Path(__file__).parents[1] / "promises" / "formats" / "1"
PATH = make_game("path", nodes=8, queries=3)
STOP = '<tool_call>{"name": "stop"}</tool_call>'


def opening(protocol=PLAIN):
    sides = load_player("expert", PATH), load_player("random", PATH, Side.ADVERSARY)
    return demonstrate(PATH, *sides, seeds=seeds(1), protocol=protocol)[0].messages[0].content


def save_model(folder, tokenizer, ends=(), reply=""):
    """With a `reply`, it has learnt to give that to the game's first message."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=8192, **sizes))
    asked = [{"role": "user", "content": opening()}]
    prompt = tokenizer.apply_chat_template(asked, add_generation_prompt=True, return_dict=False)
    said = tokenizer.encode(reply, add_special_tokens=False)
    optimiser = torch.optim.AdamW(model.parameters(), 0.01)
    for _ in range(80 * bool(reply)):
        model(torch.tensor([prompt + said]), labels=torch.tensor([[-100] * len(prompt) + said])).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.generation_config = GenerationConfig(eos_token_id=tokenizer.convert_tokens_to_ids(list(ends)) or None)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def parrot(folder, name, reply=None):
    case = json.loads((FAULTS / f"{name}.json").read_text())
    inner = Tokenizer(models.BPE({byte: i for i, byte in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, []))
    inner.pre_tokenizer, inner.decoder = pre_tokenizers.ByteLevel(False, use_regex=False), decoders.ByteLevel()
    inner.add_special_tokens(case["special"])
    inner.add_tokens(case["plain"])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=inner, eos_token=case["eos_token"])
    tokenizer.chat_template = case["template"]
    return save_model(folder, tokenizer, case["generation_eos"], case["reply"] if reply is None else reply)


def played(source, **settings):
    options = {f"llm.{key}": value for key, value in ({"temperature": 0, "turns": 3} | settings).items()}
    return episodes_of(load_player(source, PATH, options=options), PATH, 1)[0].conversation


def taught_by(tmp_path, model, lines, **changes):
    """The run of `rt llm sft --data`, the whole text of its first example, and that which has a loss."""
    file = tmp_path / "data.jsonl"
    file.write_text(lines if isinstance(lines, str) else "".join(json.dumps({"messages": x}) + "\n" for x in lines))
    config = smoke_config(llm_model=model, data_file=str(file), llm_reply=256, **changes)
    run = create_run(tmp_path / "run", config, Kind.SFT)
    chat, example = Base(run.config.llm).format, SftLearner(league_of(run)).examples[0]
    return run, chat.tokenizer.decode(example.ids), taught_text(chat, example)


@pytest.fixture(autouse=True)
def brief_preflight(monkeypatch):
    monkeypatch.setattr("rt_llm.preflight.SAMPLE", 1)


@pytest.mark.parametrize(
    ("name", "reasoning", "end"),
    [("channels", "Nothing to ask.", "<|return|>"), ("observation", "", "<|observation|>")],
)
def test_a_reply_runs_to_an_end_token_of_the_generation_config_and_no_further(tmp_path, name, reasoning, end):
    seat = played(f"llm:{parrot(tmp_path, name)}")
    assert (seat.ending, seat.messages[1:]) == ("verdict", [Message("assistant", STOP, reasoning=reasoning)])
    assert PreTrainedTokenizerFast.from_pretrained(tmp_path).decode(seat.trajectory.ids[-1]) == end


def test_a_model_that_thinks_has_room_to_and_is_not_scored_without_it(tmp_path):
    source = f"llm:{parrot(tmp_path, 'thinking')}"
    with pytest.raises(InputError, match=r"cut off in its reasoning\. Raise llm\.reply"):
        played(f"llm:{parrot(tmp_path / 'long', 'thinking', 'So, then')}", reply=4)
    assert played(source, reply=1, thinking=True).ending == "verdict"


def test_an_untrained_model_reads_its_history_as_the_template_rewrites_it(tmp_path):
    folder = save_model(tmp_path, tokenizer := tokenizer_under("qwen3"))
    seat = played(f"llm:{folder}", reply=2, temperature=0.05)
    assert tokenizer.decode(seat.trajectory.ids).count("<think>\n\n</think>") == 1
    assert (seat.dialogue.turns, seat.forgotten + sum(seat.trajectory.loss_mask)) == (3, 6)
    assert gap(AutoModelForCausalLM.from_pretrained(folder), seat.trajectory, 0.05) < 1e-3


def test_sft_closes_the_reasoning_that_the_template_opens(tmp_path):
    messages = [{"role": "user", "content": "Go."}, {"role": "assistant", "content": STOP}]
    model = parrot(tmp_path / "model", "thinking", "")
    _, whole, taught = taught_by(tmp_path, model, [messages])
    assert whole + "\n" == PreTrainedTokenizerFast.from_pretrained(model).apply_chat_template(messages, tokenize=False)
    assert taught == f"\n</think>\n\n{STOP}<|im_end|>"


@pytest.mark.parametrize(
    ("template", "protocol", "call"),
    [
        ("smollm2", "plain", '<tool_call>{"name": "ask", "arguments": {"after": 4}}</tool_call>'),
        (
            "qwen3_coder",
            "native",
            "<tool_call>\n<function=ask>\n<parameter=after>\n4\n</parameter>\n</function>\n</tool_call>",
        ),
    ],
    ids=["plain", "native"],
)
def test_sft_trains_on_a_files_tool_calls(tmp_path, template, protocol, call):
    model = save_model(tmp_path / "model", tokenizer_under(template))
    run, _, taught = taught_by(tmp_path, model, (FAULTS / "native-calls.jsonl").read_text())
    assert (run.config.llm.protocol, taught) == (protocol, f"{call}<|im_end|>")


def test_sft_teaches_a_file_as_the_template_renders_it_and_plays_with_its_system_prompt(tmp_path):
    def call(name, after):
        return {"id": name, "type": "function", "function": {"name": "ask", "arguments": {"after": after}}}

    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Find them."},
        {"role": "assistant", "content": "Two.", "tool_calls": [call("a", 4), call("b", 2)], "weight": 0},
        {"role": "tool", "tool_call_id": "a", "content": "First."},
        {"role": "tool", "tool_call_id": "b", "content": "Second."},
        {"role": "assistant", "content": "Found."},
    ]
    parts = {"role": "user", "content": [{"type": "text", "text": "Find "}, {"type": "text", "text": "them."}]}
    given = [messages[0], parts, messages[2], messages[4], messages[3], messages[5], {"role": "user", "content": "OK"}]
    model = save_model(tmp_path / "model", tokenizer := tokenizer_under("qwen2_5"))
    run, whole, taught = taught_by(tmp_path, model, [given])
    seat = played(f"llm:{run.adapter('i0')}", turns=1, reply=1)
    assert whole + "\n" == tokenizer.apply_chat_template(messages, tools=seat.schemas, tokenize=False)
    assert taught == "Found.<|im_end|>"
    assert tokenizer.decode(seat.trajectory.ids).startswith(whole.partition("Find them.")[0])


def test_a_run_takes_the_protocol_of_its_file_and_refuses_another(tmp_path):
    model, lines = save_model(tmp_path / "model", tokenizer_under("smollm2")), {}
    for protocol in ("auto", "plain"):
        write_data(smoke_config(data_episodes=1, llm_protocol=protocol), tmp_path / protocol)
        lines[protocol] = (tmp_path / protocol).read_text()
    with pytest.raises(InputError, match="mixes the protocols compact and plain"):
        taught_by(tmp_path, model, lines["auto"] + lines["plain"])
    with pytest.raises(InputError, match=r"made with llm\.protocol = 'compact', and this run has 'plain'"):
        taught_by(tmp_path, model, lines["auto"], llm_protocol="plain")
    assert taught_by(tmp_path, model, lines["plain"])[0].config.llm.protocol == "plain"


def test_an_adapter_keeps_its_prompt_wherever_it_goes_and_whatever_the_options_say(sft, tmp_path):
    copy = shutil.copytree(sft.adapter("i3"), tmp_path / "copy")
    for source in (str(sft.folder), f"llm:{copy}"):
        seat = played(source, protocol="plain", system="Be brief.")
        assert (seat.messages[0].content, seat.settings.system) == (opening(COMPACT), "")


def test_a_stored_run_its_bare_adapter_and_a_run_that_starts_from_it_keep_the_first_releases_prompt(tmp_path):
    run = Run.open(shutil.copytree(STORED / "sft", tmp_path / "sft"))
    tokenizer, first = (
        Base(loadable_config(run).llm).format.tokenizer,
        json.loads((run.folder / "data.jsonl").read_text().splitlines()[0])["messages"][0]["content"],
    )
    prompt = tokenizer.encode(f"<|user|>{first}<|end|><|assistant|>", add_special_tokens=False)
    for source in (str(run.folder), f"llm:{run.adapter('i1')}"):
        seat = played(source, model=str(run.folder / "base"))
        assert (seat.settings.protocol, seat.trajectory.ids[: len(prompt)]) == ("legacy", prompt)
    later = create_run(tmp_path / "grpo", smoke_config(grpo_start=str(run.folder)), Kind.GRPO)
    assert later.config.llm.protocol == "legacy"


def test_a_teacher_of_another_protocol_lends_its_moves(tmp_path):
    teacher = load_player(str(shutil.copytree(STORED / "sft", tmp_path / "sft")), PATH)
    adversary = load_player("random", PATH, Side.ADVERSARY)
    own, lent = (demonstrate(PATH, teacher, adversary, seeds=seeds(3), protocol=each) for each in (PLAIN, COMPACT))
    tools = PATH.texts[Side.INVESTIGATOR].tools
    for plain, compact in zip(own, lent, strict=True):
        calls = [COMPACT.write(PLAIN.read(said, tools)) for said in plain.messages[1::2]]
        assert (compact.messages[1::2][: len(calls)], compact.score) == (calls, plain.score)
