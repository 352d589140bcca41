"""`tiny`: a Llama of about 150,000 weights, made on the spot from one game's text.

It is briefly trained on random play. Like a small chat model, it then makes some valid calls and has no skill.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from torch.nn.utils.rnn import pad_sequence
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from rt_core import Message
from rt_llm.model.chat_template import ChatFormat

EPOCHS, BATCH = 8, 8
NAME = r"\s?\b[A-Z]{1,2}\b"
SPECIAL = ["<|pad|>", "<|end|>", "<|user|>", "<|assistant|>"]
TEMPLATE = (
    "{% for message in messages %}<|{{ message.role }}|>{{ message.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)


def make_tiny(folder: Path, conversations: Sequence[Sequence[Message]]) -> None:
    tokenizer = train_tokenizer([message.content for messages in conversations for message in messages])
    texts = list(map(ChatFormat(tokenizer).demonstration, conversations))
    config: Any = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    config |= {"head_dim": 32, "initializer_range": 0.05}
    config |= {"vocab_size": len(tokenizer), "max_position_embeddings": 2**15}
    config |= {"pad_token_id": 0, "bos_token_id": None, "eos_token_id": 1}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = LlamaForCausalLM(LlamaConfig(**config))
    optimiser = torch.optim.AdamW(model.parameters())
    starts = [*range(0, len(texts), BATCH)] * EPOCHS
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, len(starts), pct_start=0.1)
    for start in starts:
        batch = texts[start : start + BATCH]
        ids = pad_sequence([torch.tensor(each.ids) for each in batch], batch_first=True)
        loss_mask = pad_sequence([torch.tensor(each.loss_mask) for each in batch], batch_first=True)
        model(ids, labels=ids.masked_fill(~loss_mask, -100)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def train_tokenizer(texts: list[str]) -> PreTrainedTokenizerFast:
    """Digits and names stand alone, so that they can be copied. Phrases between them merge, so episodes are short."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Digits(True),
            pre_tokenizers.Split(Regex(NAME), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        texts,
        trainers.BpeTrainer(vocab_size=1024, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False),
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token=SPECIAL[0], eos_token=SPECIAL[1], chat_template=TEMPLATE
    )
