"""The peak GPU memory and the speed of GRPO's trainer under each GPU preset, with no download.

The weights are random, in the shape of the preset's model. Every conversation fills the context and shares no prefix,
and the KL term is on, so this is the most that the trainer can need.
"""

import gc
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
import torch
import typer
from transformers import AutoConfig, AutoModelForCausalLM

from rt_league import load_config
from rt_llm.model.base_model import Base
from rt_llm.model.tiny_model import train_tokenizer
from rt_llm.trainer.base import TrainerStart
from rt_llm.trainer.grpo import GrpoTrainer, Sample
from rt_llm.trajectory import Trajectory

QWEN3 = {"vocab_size": 151_936, "num_key_value_heads": 8, "head_dim": 128, "tie_word_embeddings": True}
SIZES = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
SHAPES = {"llm-small": (1024, 3072, 28, 16), "llm-audit": (2048, 6144, 28, 16), "llm-large": (2560, 9728, 36, 32)}
CONVERSATIONS = 4
SAMPLED = 0.25
"""The share of a conversation's tokens that have a loss."""


def save_random_model(folder: Path, preset: str) -> None:
    config = AutoConfig.for_model("qwen3", **QWEN3, **dict(zip(SIZES, SHAPES[preset], strict=True)))
    with torch.device("cuda"):
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    train_tokenizer([]).save_pretrained(folder)


def random_sample(length: int, rng: np.random.Generator) -> Sample:
    ids, read = rng.integers(QWEN3["vocab_size"], size=length).tolist(), int(length * (1 - SAMPLED))
    trajectory = Trajectory()
    trajectory.add_read(ids[:read])
    trajectory.add_sampled(ids[read:], [-np.log(QWEN3["vocab_size"])] * (length - read))
    return Sample(trajectory, rng.normal(size=length - read).tolist())


def measure(folder: Path, preset: str, four_bit: bool) -> dict[str, Any]:
    config = load_config(preset, {"llm.model": str(folder), "llm.four_bit": four_bit, "grpo.kl": 0.02})
    adapter = Base(config.llm).fresh_adapter(config.lora, 0)
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    trainer, rng = GrpoTrainer(TrainerStart(config, adapter, adapter, {})), np.random.default_rng(0)
    samples = [random_sample(config.llm.context, rng) for _ in range(CONVERSATIONS)]
    trainer.step(samples, 0)  # the optimiser's moments exist from here on
    began = perf_counter()
    trainer.step(samples, 1)
    return {
        "preset": preset,
        "four_bit": four_bit,
        "tokens_per_second": CONVERSATIONS * config.llm.context / (perf_counter() - began),
        "allocated_gib": torch.cuda.max_memory_allocated() / 2**30,
        "reserved_gib": torch.cuda.max_memory_reserved() / 2**30,
    }


def main(presets: str = ",".join(SHAPES)) -> None:
    if not torch.cuda.is_available():
        raise typer.BadParameter("torch finds no GPU")
    rows = []
    for preset in presets.split(","):
        with TemporaryDirectory() as scratch:
            save_random_model(Path(scratch), preset)
            rows += [measure(Path(scratch), preset, four_bit) for four_bit in (False, True)]
    print(json.dumps({"device": torch.cuda.get_device_name(), "rows": rows}))


if __name__ == "__main__":
    typer.run(main)
