"""Conversations as token ids, and replies as messages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rt_core import InputError, Message
from rt_core.games.recall.text import InvestigatorText
from rt_core.games.recall.tools import Finalize, Quarantine
from rt_core.protocol.protocols import NATIVE
from rt_core.protocol.schemas import function_schema
from rt_llm.model.legacy_format import LegacyFormat
from rt_llm.trajectory import Trajectory
from tests.templates import format_under, taught_text, tokenizer_under

TALK = [Message(role, text) for role, text in zip(["user", "assistant"] * 2, ["A 1", "B 2", "C 3", "D 4"], strict=True)]
LINES = (
    "Be good.\n{% for m in messages %}<|{{ m.role }}|>{{ '\\n' + m.content }}<|end|>{{ '\\n' }}{% endfor %}"
    "<|assistant|>{{ '\\n' }}{# <|user|> #}"
)
TOOLS = list(map(function_schema, InvestigatorText.tools))
HOLD = '{"lot": "L1", "site": ["a", "b"]}'
HELD = Quarantine(lot="L1", site=["a", "b"])
FINAL = '<tool_call>\n{"name": "finalize", "arguments": {}}\n</tool_call>'


@pytest.fixture(scope="module")
def chat():
    return format_under(LINES)


def read(template, reply, **settings):
    chat, trajectory = format_under(template, **settings), Trajectory()
    chat.tell(trajectory, TALK[:1], TOOLS)
    return chat.read(chat.tokenizer.encode(reply, add_special_tokens=False), trajectory.ids, TOOLS)


def test_a_demonstration_reads_as_the_template_has_it_and_only_the_assistants_tokens_are_its_own(chat):
    tokens = chat.demonstration(TALK)
    assert chat.tokenizer.decode(tokens.ids) == (
        "Be good.\n<|user|>\nA 1<|end|>\n<|assistant|>\nB 2<|end|>\n<|user|>\nC 3<|end|>\n<|assistant|>\nD 4<|end|>"
    )
    assert taught_text(chat, tokens) == "B 2<|end|>D 4<|end|>"


def test_a_template_that_rewrites_history_cannot_change_what_was_taught():
    chat = format_under("qwen3", protocol="plain")
    assert chat.rewrites_history
    assert chat.tokenizer.decode(chat.demonstration(TALK).ids).count("<think>\n\n</think>\n\n") == 2
    assert chat.tokenizer.decode(chat.rewritten(TALK[:3])).count("<think>") == 1


def test_a_reply_that_was_cut_short_is_closed_by_a_token_that_is_not_the_policys(chat):
    tokens, said = Trajectory(), chat.tokenizer.encode("B")
    chat.tell(tokens, TALK[:1])
    tokens.add_sampled(said, [-1.0])
    chat.tell(tokens, TALK[:3])
    assert "B<|end|>\n<|user|>\nC" in chat.tokenizer.decode(tokens.ids)
    assert taught_text(chat, tokens) == "B"


@given(st.lists(st.sampled_from(["<|end|>", "<|assistant|>", "{{ 1 }}", "PROBEMARK", "é", "\n"])).map("".join))
def test_a_name_in_a_result_cannot_end_its_turn(chat, name):
    tokens = chat.demonstration([Message("user", name), TALK[1], Message("user", name), TALK[3]])
    assert tokens.ids.count(chat.tokenizer.convert_tokens_to_ids("<|end|>")) == 4
    assert chat.tokenizer.decode(tokens.ids).count(f"<|user|>\n{name}<|end|>") == 2


@pytest.mark.parametrize(
    ("template", "settings", "cause"),
    [
        ("", {}, "no chat template"),
        ("{% for m in messages %}{{ m.content }}. {% endfor %}", {}, "ends a turn"),
        (LINES.replace("m.content", "m.get('reasoning', '') + m.content"), {}, "marks reasoning in an unknown way"),
        ("gemma", {"system": "Be brief."}, "System role not supported"),
        ("smollm2", {"protocol": "native"}, "has no tools"),
    ],
    ids=range(5),
)
def test_a_model_that_cannot_be_played_as_asked_is_refused(template, settings, cause):
    with pytest.raises(InputError, match=cause):
        format_under(template, **settings)


@pytest.mark.parametrize(
    ("template", "reply"),
    [
        ("qwen3", f'<think>{FINAL}</think><tool_call>{{"name": "quarantine", "parameters": {HOLD}}}</tool_call></s>'),
        ("llama3_1", f'<|python_tag|>{{"type": "function", "name": "quarantine", "parameters": {HOLD}}}<|eom_id|>'),
        ("mistral_medium_3_5", f"[THINK][TOOL_CALLS]finalize[ARGS]{{}}[/THINK][TOOL_CALLS]quarantine[ARGS]{HOLD}</s>"),
        (
            "gptoss",
            "<|channel|>analysis<|message|>Hold.<|end|><|start|>assistant<|channel|>commentary "
            f"to=functions.quarantine <|constrain|>json<|message|>{HOLD}<|call|>",
        ),
    ],
    ids=lambda given: given[:12],
)
def test_a_call_is_read_as_models_write_it_and_not_only_as_their_templates_do(template, reply):
    message = read(template, reply, thinking=True)
    assert message.calls
    assert NATIVE.read(message, InvestigatorText.tools) == HELD


def test_the_list_of_calls_that_earlier_mistral_models_write_is_read():
    template = (
        "{% for m in messages %}{% if m.tool_calls %}"
        "[TOOL_CALLS]{{ m.tool_calls|map(attribute='function')|list|tojson }}</s>"
        "{% elif m.role == 'assistant' %}{{ m.content }}</s>"
        "{% elif m.role == 'tool' %}[TOOL_RESULTS]{{ m.content }}[/TOOL_RESULTS]"
        "{% else %}{{ tools|tojson if tools }}[INST]{{ m.content }}[/INST]{% endif %}{% endfor %}"
    )
    message = read(template, f'[TOOL_CALLS] [{{"name": "quarantine", "arguments": {HOLD}, "id": "abc123def"}}]</s>')
    assert NATIVE.read(message, InvestigatorText.tools) == HELD


@pytest.mark.parametrize(
    ("template", "reply"),
    [
        ("qwen3", f"<think>Perhaps {FINAL}"),
        ("qwen3_thinking_2507", f"Perhaps {FINAL}<|im_end|>"),
        ("glm4_7", "Perhaps <tool_call>finalize</tool_call><|observation|>"),
        ("gptoss", f"<|channel|>analysis<|message|>{FINAL}<|return|>"),
        ("muse_glimmer", f" to=self<|message|>{FINAL}"),
        (
            "qwen3_coder",
            "<tool_call>\n<function=finalize>\n<parameter=source>\nplant-2\n</function>\n</tool_call><|im_end|>",
        ),
        ("qwen3_coder", "<tool_call>\n<function=finalize>\n"),
    ],
    ids=range(7),
)
def test_neither_reasoning_nor_part_of_a_call_is_played(template, reply):
    assert NATIVE.read(Message("assistant", FINAL), InvestigatorText.tools) == Finalize()
    with pytest.raises(ValueError, match=r"no tool call found|not JSON"):
        NATIVE.read(read(template, reply, thinking=True), InvestigatorText.tools)


@pytest.mark.parametrize(
    ("template", "settings", "text"),
    [
        ("qwen3", {}, "assistant\n<think>\n\n</think>\n\n"),
        ("qwen3_5_nothink", {"thinking": True}, "assistant\n<think>\n"),
        ("gptoss", {}, "Current date: 2026-01-01\n\nReasoning: low"),
        ("mistral_medium_3_5", {"thinking": True}, '"reasoning_effort": "high"'),
        ("smollm2", {"system": "Be brief."}, "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user"),
    ],
    ids=range(5),
)
def test_the_settings_reach_the_template_and_the_day_does_not(template, settings, text):
    chat, trajectory = format_under(template, **settings), Trajectory()
    chat.tell(trajectory, TALK[:1])
    assert text in chat.tokenizer.decode(trajectory.ids)


def test_an_adapter_without_a_record_keeps_the_ids_that_it_was_trained_on():
    chat = LegacyFormat(tokenizer_under("qwen3_thinking_2507"))
    turn = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n<think>\n{}<|im_end|>"
    ids = chat.demonstration(TALK).ids
    assert chat.tokenizer.decode(ids) == turn.format("A 1", "B 2") + "\n" + turn.format("C 3", "D 4")
    assert chat.read(chat.tokenizer.encode("B 2<|im_end|>"), ids) == TALK[1]
