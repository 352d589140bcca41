"""The base model: finding it, loading it, and putting adapters on it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig as PeftLora
from peft import PeftModel, get_peft_model, get_peft_model_state_dict
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, GenerationConfig
from transformers.utils import logging

from rt_core import InputError
from rt_league.config.llm import LlmConfig, LoraConfig
from rt_llm.model.chat_template import ChatFormat, Format
from rt_llm.model.grammar import Grammars
from rt_llm.model.legacy_format import LegacyFormat
from rt_llm.model.lora import Adapter

logging.disable_progress_bar()


def on_gpu(settings: LlmConfig) -> bool:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise InputError("llm.device = 'cuda', and torch finds no GPU; `--set llm.device=cpu` runs without one")
    return settings.device != "cpu" and torch.cuda.is_available()


def precision(settings: LlmConfig) -> str:
    if settings.precision != "auto":
        return settings.precision
    if not on_gpu(settings):
        return "float32"
    return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"


class Base:
    """Making one checks the name, and fetches no weights."""

    def __init__(self, settings: LlmConfig) -> None:
        self.settings, self.name = settings, settings.model
        try:
            self.config = AutoConfig.from_pretrained(self.name, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(self.name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(f"unknown model {self.name!r}: {str(error).strip().splitlines()[0]}") from None
        ends, is_legacy = self._end_tokens(), settings.protocol == "legacy"
        self.format: Format = LegacyFormat(tokenizer, ends) if is_legacy else ChatFormat(tokenizer, settings, ends)
        self.settings = settings.model_copy(update={"protocol": self.format.protocol})

    @property
    def text_config(self) -> Any:
        """Has the language model's sizes, which a multimodal model's own config lacks."""
        return self.config.get_text_config()

    @property
    def is_multimodal(self) -> bool:
        return self.text_config is not self.config

    @cached_property
    def context(self) -> int:
        return min(self.settings.context, getattr(self.text_config, "max_position_embeddings", self.settings.context))

    @cached_property
    def grammars(self) -> Grammars:
        return Grammars(self.format, self.text_config.vocab_size)

    def load(self, **options: Any) -> Any:
        # From Hopper on torch prefers cuDNN's attention, which builds and keeps a graph for every length that it meets.
        torch.backends.cuda.enable_cudnn_sdp(False)
        dtype = getattr(torch, precision(self.settings))
        if self.settings.four_bit:
            options["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
            )
        device = torch.cuda.current_device() if on_gpu(self.settings) else "cpu"
        return AutoModelForCausalLM.from_pretrained(self.name, dtype=dtype, device_map={"": device}, **options)

    def fresh_adapter(self, lora: LoraConfig, seed: int) -> Adapter:
        """One that changes nothing yet. Its random half depends on the seed alone."""
        config = PeftLora(task_type="CAUSAL_LM", r=lora.rank, lora_alpha=lora.alpha, target_modules=self._targets())
        model, generator = self._skeleton(config), torch.Generator().manual_seed(seed)
        for name, module in model.named_modules():
            if name.endswith(("lora_A.default", "lora_B.default")):
                module.to_empty(device="cpu").weight.data.zero_()
            if name.endswith("lora_A.default"):
                torch.nn.init.kaiming_uniform_(module.weight, a=5**0.5, generator=generator)
        return Adapter.of(model).on_base(self.name)

    def require_fit(self, adapter: Adapter, made_for: str, source: str) -> None:
        """vLLM would serve the base, without a word, for an adapter whose modules it does not find."""
        if made_for and Path(made_for).resolve() != Path(self.name).resolve():
            raise InputError(f"{source} is an adapter for another base: {made_for}, and not {self.name}")
        if self.settings.engine == "vllm":
            adapter.require_plain(source)
        try:
            weights = get_peft_model_state_dict(
                self._skeleton(PeftLora.from_peft_type(**adapter.on_base(self.name).config)),
                save_embedding_layers=False,
            )
        except ValueError:  # none of its modules exists
            weights = {}
        if adapter.shapes() != {name: list(weight.shape) for name, weight in weights.items()}:
            raise InputError(f"{source} is an adapter for another base: its weights do not fit {self.name}")

    def _targets(self) -> str | list[str]:
        """The language model's linear layers. `all-linear` would take in a vision tower, which gets no gradient."""
        if not self.is_multimodal:
            return "all-linear"
        with torch.device("meta"):
            model = AutoModelForCausalLM.from_config(self.config)
        linear = {module for module in model.get_decoder().modules() if isinstance(module, torch.nn.Linear)}
        linear.discard(model.get_output_embeddings())
        return [name for name, module in model.named_modules() if module in linear]

    def _end_tokens(self) -> list[int]:
        try:
            ends = GenerationConfig.from_pretrained(self.name).eos_token_id
        except OSError:  # it has no such file
            ends = GenerationConfig.from_model_config(self.config).eos_token_id
        return [ends] if isinstance(ends, int) else list(ends or ())

    def _skeleton(self, config: Any) -> Any:
        with torch.device("meta"):
            return get_peft_model(AutoModelForCausalLM.from_config(self.config), config)


def attach(model: Any, adapter: Adapter, trainable: bool) -> PeftModel:
    """An adapter learns in float32, and plays in the base's precision, as it does in vLLM."""
    with adapter.on_disk() as folder:
        return PeftModel.from_pretrained(model, folder, is_trainable=trainable, autocast_adapter_dtype=trainable)
