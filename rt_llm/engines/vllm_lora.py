"""Loading an adapter into vLLM so that it computes what PEFT does, with proof that it is applied.

vLLM passes over modules whose names it does not know, and then serves the base under the adapter's name.
"""

import secrets
from math import sqrt
from statistics import fmean

import torch
from peft.utils.other import get_pattern_key
from safetensors.torch import load, save
from torch.nn.functional import pad

from rt_core import InputError
from rt_llm.engines.vllm_client import ServerError
from rt_llm.engines.vllm_replicas import Replica
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter

PREFIX = "base_model.model."
PROBE = 'Lot 7 left the farm on day 12, and two shops sold it. Which one is next? {"name": "inspect", "site": 3}'
CLEAR_CHANGE = 0.1
"""In a token's log-probability, on average. It is meant to lie above the rounding of 16-bit passes."""


def load_adapter(replica: Replica, base: Base, model: str, adapter: Adapter) -> None:
    """`model` is the server's name for the base. Raise `InputError` unless the server applies the adapter."""
    ids = base.format.tokenizer.encode(PROBE)[: base.context - 1]

    def change(name: str, loaded: Adapter) -> float:
        try:
            replica.call("load", name, loaded)
        except ServerError as error:
            replica.call("logprobs", model, ids)  # if this fails too, the fault is the server's
            raise InputError(f"vLLM cannot load this adapter, so set llm.engine=transformers. {error}") from None
        plain, adapted = (replica.call("logprobs", each, ids) for each in (model, name))
        return fmean(abs(before - after) for before, after in zip(plain, adapted, strict=False))

    converted = for_vllm(adapter, base)
    if change(adapter.name, converted) >= CLEAR_CHANGE:
        return
    # An adapter that has barely been trained changes too little to tell, so a strong one of its shape is tried.
    probe_name = f"rt-probe-{secrets.token_hex(8)}"
    is_applied = change(probe_name, _randomised(converted)) >= CLEAR_CHANGE
    replica.call("unload", probe_name)
    if not is_applied:
        replica.call("unload", adapter.name)
        raise InputError(
            f"vLLM would serve {base.name} in place of its adapter, whose modules it does not find, "
            f"such as {min(converted.shapes())}; set llm.engine=transformers"
        )


def for_vllm(adapter: Adapter, base: Base) -> Adapter:
    """The same function, under vLLM's names, and with one rank and one scale: vLLM ignores those of single modules."""
    adapter.require_plain()
    config, rank = adapter.config, adapter.rank
    alphas = config.get("alpha_pattern") or {}
    weights = {}
    for key, weight in load(adapter.weights).items():
        module = key.removeprefix(PREFIX).rpartition(".lora_")[0]
        if _is_output_half(key):
            own_rank = weight.shape[1]
            alpha = alphas.get(get_pattern_key(list(alphas), module), config["lora_alpha"])
            scale = alpha / (sqrt(own_rank) if config.get("use_rslora") else own_rank)
            weights[_vllm_name(key, base)] = pad(weight.float() * scale, (0, rank - own_rank))
        else:
            weights[_vllm_name(key, base)] = pad(weight.float(), (0, 0, 0, rank - weight.shape[0]))
    uniform = {"r": rank, "lora_alpha": rank, "use_rslora": False, "rank_pattern": {}, "alpha_pattern": {}}
    return Adapter(config | uniform, save(weights))


def _vllm_name(key: str, base: Base) -> str:
    """Of some multimodal models transformers loads the language model alone, and vLLM the whole."""
    if base.is_multimodal and "language_model." not in key:
        return key.replace(PREFIX + "model.layers.", PREFIX + "language_model.model.layers.", 1)
    return key


def _is_output_half(key: str) -> bool:
    return key.endswith(("lora_B.weight", "lora_embedding_B"))


def _randomised(adapter: Adapter) -> Adapter:
    """Each module adds noise that is as large as its input."""
    generator = torch.Generator().manual_seed(0)
    shapes = sorted(adapter.shapes().items())
    weights = {key: torch.randn(shape, generator=generator) / sqrt(shape[1]) for key, shape in shapes}
    return Adapter(adapter.config, save(weights))
