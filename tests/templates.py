"""Small tokenizers under the chat templates that TRL ships, or under any other."""

import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import trl
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

from rt_league.config.llm import LlmConfig
from rt_llm.engines.base import Engine, Reply, prompt, read_reply
from rt_llm.model.chat_template import ChatFormat

SHIPPED = {path.stem: path for path in sorted(Path(trl.__file__).with_name("chat_templates").glob("*.jinja"))}
SPECIAL = re.compile(
    r"<\|[\w ]+\|>|<｜[^<>｜]+｜>|<\|\w+>|<\w+\|>|\[/?[A-Z_]{4,}\]|\[gMASK\]|</?(?:assistant|user|system)>"  # noqa: RUF001
    r"|<(?:sop|start_of_turn|end_of_turn|end_of_utterance)>"
)
ENDS = ("<|return|>", "<|call|>", "<|observation|>", "<|eom_id|>", "<|eot_id|>", "<|tool_response>", "<turn|>")
ENDS += ("<|eot|>", "<|END_OF_TURN_TOKEN|>", "<|content_model_end_sampling|>")
"""Those that the models' generation configs list, beside the tokenizer's own."""


@cache
def _merges():
    """With merges across whitespace, so that a prompt and a reply may meet inside a token."""
    inner = Tokenizer(models.BPE())
    words = pre_tokenizers.Split(Regex(r" ?\w+| ?[^\s\w]+|\n+| +"), "isolated")
    inner.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.ByteLevel(False, use_regex=False)])
    inner.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=400, initial_alphabet=alphabet, show_progress=False)
    inner.train_from_iterator(["\n\n", 'The hider is at one of {"name": "ask", "arguments": {}}'], trainer)
    return inner.to_str()


def tokenizer_under(template):
    """`template` is one's text, or the name of one of TRL's."""
    template = SHIPPED[template].read_text(encoding="utf-8") if template in SHIPPED else template
    inner = Tokenizer.from_str(_merges())
    inner.add_special_tokens(sorted({*SPECIAL.findall(template), "<s>", "</s>", "<|constrain|>", "<|python_tag|>"}))
    inner.add_tokens([tag for tag in ("<think>", "</think>", "<tool_call>", "</tool_call>") if tag in template])
    return PreTrainedTokenizerFast(tokenizer_object=inner, bos_token="<s>", eos_token="</s>", chat_template=template)


def format_under(template, **settings):
    tokenizer = tokenizer_under(template)
    ends = tokenizer.convert_tokens_to_ids([token for token in ENDS if token in tokenizer.chat_template])
    return ChatFormat(tokenizer, LlmConfig(**settings), ends)


def taught_text(chat, trajectory):
    return chat.tokenizer.decode([x for x, own in zip(trajectory.ids, trajectory.loss_mask, strict=True) if own])


class Reciter(Engine):
    """Samples the tokens that SFT would teach for `say(chat)`, and is prompted and read as a real engine is."""

    def __init__(self, chat_format, say):
        self._base, self._say = SimpleNamespace(format=chat_format, context=10**6, name="reciter"), say
        self._ready, self.prompts = [], []

    def ask(self, chat):
        prompt(self._base, chat)
        self.prompts.append((list(chat.messages), list(chat.trajectory.ids)))
        ids = self._base.format.reply_ids(self._say(chat), chat.messages[-1].role == "tool")
        chat.trajectory.add_sampled(ids, [0.0] * len(ids))
        self._ready.append(Reply(chat, read_reply(self._base, chat, ids)))

    def replies(self):
        ready, self._ready = self._ready, []
        return ready

    def close(self):
        pass
