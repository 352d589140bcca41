"""What the trainers of SFT and GRPO share: a LoRA adapter, and AdamW on its weights."""

from dataclasses import dataclass
from typing import Any

import torch
from peft import set_peft_model_state_dict
from safetensors.torch import load

from rt_league.config.root import Config
from rt_league.runs.atomic_io import Arrays
from rt_llm.model.lora import Adapter

GRADIENT_CLIP = 1.0


@dataclass(frozen=True)
class TrainerStart:
    config: Config
    """Its `llm.model` can be loaded as it stands."""
    reference: Adapter
    """Where the run began."""
    adapter: Adapter
    optimiser: Arrays


class AdapterTrainer:
    """It knows no game and writes no file, and each Ray Train worker may hold one."""

    def __init__(self, model: Any, start: TrainerStart) -> None:
        """`model` has a trainable adapter, which is given the weights of `start`."""
        self._model = model
        self._weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        for weight in self._weights.values():
            weight.data = weight.data.float()  # on a 4-bit base TRL halves them, and small updates would round away
        set_peft_model_state_dict(model, load(start.adapter.weights))
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0)
        for key, array in start.optimiser.items():
            name, _, part = key.rpartition("/")
            weight = self._weights[name]
            self._optimiser.state[weight][part] = torch.tensor(array, device="cpu" if part == "step" else weight.device)
        if start.config.llm.recompute:
            model.activation_checkpointing_enable()

    def adapter(self) -> Adapter:
        return Adapter.of(self._model)

    def optimiser_state(self) -> Arrays:
        return {
            f"{name}/{part}": tensor.cpu().numpy()
            for name, weight in self._weights.items()
            for part, tensor in self._optimiser.state[weight].items()
        }
