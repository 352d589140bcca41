import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from rt_core import InputError, Message
from rt_llm.model.chat_template import ChatFormat
from rt_llm.trajectory import Trajectory

TALK = [Message(role, text) for role, text in zip(["user", "assistant"] * 2, ["A 1", "B 2", "C 3", "D 4"], strict=True)]
LINES = (
    "Be good.\n{% for m in messages %}<|{{ m.role }}|>{{ '\\n' + BODY }}<|end|>{{ '\\n' }}{% endfor %}"
    "<|assistant|>{{ '\\n' }}"
)


def chat_format(tiny, template):
    return ChatFormat(AutoTokenizer.from_pretrained(tiny, chat_template=template))


@pytest.fixture(scope="module")
def chat(tiny):
    return chat_format(tiny, LINES.replace("BODY", "m.content"))


def own_text(chat, tokens):
    return chat.tokenizer.decode([token for token, own in zip(tokens.ids, tokens.loss_mask, strict=True) if own])


def test_a_demonstration_reads_as_the_template_has_it_and_only_the_assistants_tokens_are_its_own(chat):
    tokens = chat.demonstration(TALK)
    assert chat.tokenizer.decode(tokens.ids) == (
        "Be good.\n<|user|>\nA 1<|end|>\n<|assistant|>\nB 2<|end|>\n<|user|>\nC 3<|end|>\n<|assistant|>\nD 4<|end|>"
    )
    assert own_text(chat, tokens) == "B 2<|end|>D 4<|end|>"


def test_a_template_that_rewrites_history_cannot_change_what_was_said(tiny, chat):
    rewriting = chat_format(tiny, LINES.replace("BODY", "m.content.replace('B 2', '')"))
    assert rewriting.demonstration(TALK) == chat.demonstration(TALK)


def test_a_reply_that_was_cut_short_is_closed_by_a_token_that_is_not_the_policys(chat):
    tokens, said = Trajectory(), chat.tokenizer.encode("B")
    chat.tell(tokens, "A")
    tokens.add_sampled(said, [-1.0])
    chat.tell(tokens, "C")
    assert "B<|end|>\n<|user|>\nC" in chat.tokenizer.decode(tokens.ids)
    assert own_text(chat, tokens) == "B"


@given(st.lists(st.sampled_from(["<|end|>", "<|assistant|>", "{{ 1 }}", "NEXTMESSAGE", "é", "\n"])).map("".join))
def test_a_name_in_a_result_cannot_end_its_turn(chat, name):
    chat.tell(tokens := Trajectory(), name)
    assert tokens.ids.count(chat.tokenizer.eos_token_id) == 1
    assert name in chat.tokenizer.decode(tokens.ids)


@pytest.mark.parametrize(
    ("template", "cause"),
    [("", "no chat template"), ("{% for m in messages %}{{ m.content }}. {% endfor %}", "ends a turn")],
)
def test_a_model_that_cannot_chat_is_refused(tiny, template, cause):
    tokenizer = AutoTokenizer.from_pretrained(tiny)
    tokenizer.chat_template = template
    with pytest.raises(InputError, match=cause):
        ChatFormat(tokenizer)
