"""What the trainers of SFT and GRPO share: a LoRA adapter, passes over prefix trees, and AdamW on its weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from peft import set_peft_model_state_dict
from peft.tuners.lora import LoraLayer
from safetensors.torch import load
from torch import Tensor, distributed

from rt_core.memory import keep_freed_memory
from rt_league.config.root import Config
from rt_league.runs.atomic_io import Arrays
from rt_llm.model.base_model import Base, attach, precision
from rt_llm.model.lora import Adapter
from rt_llm.trainer import prefix_tree
from rt_llm.trainer.logprobs import Scored, Target, target_logprobs
from rt_llm.trainer.prefix_tree import PrefixTree
from rt_llm.trajectory import Trajectory

GRADIENT_CLIP = 1.0


@dataclass(frozen=True)
class TrainerStart:
    config: Config
    """Its `llm.model` can be loaded as it stands."""
    reference: Adapter
    """Where the run began."""
    adapter: Adapter
    optimiser: Arrays


class Microbatch(NamedTuple):
    """One pass of the model."""

    tree: PrefixTree
    targets: list[Target]
    origins: list[tuple[int, int]]
    """For each target, the number of its trajectory and its place there."""


class AdapterTrainer:
    """It knows no game and writes no file, and each Ray Train worker may hold one."""

    def __init__(self, start: TrainerStart, keeps_reference: bool = False) -> None:
        keep_freed_memory()
        base = Base(start.config.llm)
        self._reads_trees = prefix_tree.can_read_trees(base.config)
        self._pass_tokens = int(base.settings.microbatch * base.context) if self._reads_trees else 0
        attention = {"attn_implementation": prefix_tree.ATTENTION} if self._reads_trees else {}
        self._model: Any = attach(base.load(**attention), start.reference, trainable=True).train()
        for module in self._model.modules():
            if isinstance(module, torch.nn.Dropout):  # the sampler has none
                module.eval()
            if isinstance(module, LoraLayer):  # autocast would only cast its input back again
                module.cast_input_dtype_enabled = False
        if base.settings.recompute:
            self._model.activation_checkpointing_enable()

        self._weights = {name: weight for name, weight in self._model.named_parameters() if weight.requires_grad}
        self._reference = {name: weight.detach().clone() for name, weight in self._weights.items() if keeps_reference}
        set_peft_model_state_dict(self._model, load(start.adapter.weights))
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0, fused=True)
        for key, array in start.optimiser.items():
            name, _, part = key.rpartition("/")
            self._optimiser.state[self._weights[name]][part] = torch.tensor(array, device=self._weights[name].device)
        self._device = self._model.device
        self._dtype = getattr(torch, precision(base.settings))
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=self._dtype is torch.float16)

    def adapter(self) -> Adapter:
        return Adapter.of(self._model)

    def optimiser_state(self) -> Arrays:
        return {
            f"{name}/{part}": tensor.cpu().numpy()
            for name, weight in self._weights.items()
            for part, tensor in self._optimiser.state[weight].items()
        }

    def _microbatches(self, trajectories: Sequence[Trajectory], places: Sequence[list[int]]) -> Iterator[Microbatch]:
        """This worker's passes. `places` have a loss, and a trajectory is read only as far as the last of its own."""
        with_loss = (number for number, own in enumerate(places) if own)
        numbers = _own_share(sorted(with_loss, key=lambda number: trajectories[number].ids))
        sequences = [trajectories[number].ids[: places[number][-1]] for number in numbers]
        for tree in prefix_tree.pack(sequences, self._pass_tokens):
            targets, origins = [], []
            for row, path in tree.paths.items():
                number = numbers[row]
                ids, masks = trajectories[number].ids, trajectories[number].masks
                targets += [Target(path[place - 1], ids[place], masks.get(place)) for place in places[number]]
                origins += [(number, place) for place in places[number]]
            yield Microbatch(tree, targets, origins)

    def _score(self, microbatch: Microbatch, temperature: float, as_reference: bool = False) -> Scored:
        tree, device = microbatch.tree, self._device
        model: Callable[..., Any] = self._as_reference if as_reference else self._model
        if self._reads_trees:
            model = partial(
                model, position_ids=torch.tensor([tree.positions], device=device), branches=tree.branches(device)
            )
        with torch.autocast(device.type, self._dtype, enabled=self._dtype is not torch.float32):
            return target_logprobs(model, tree, microbatch.targets, temperature, device)

    def _as_reference(self, **inputs: Any) -> Any:
        return torch.func.functional_call(self._model, self._reference, kwargs=inputs)

    def _descend(self, learning_rate: float) -> dict[str, float]:
        """One step of the optimiser, on the sum of all workers' gradients."""
        weights = list(self._weights.values())
        if distributed.is_initialized():
            parts = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
            distributed.all_reduce(total := torch.cat([part.flatten() for part in parts]))
            for weight, part in zip(weights, total.split([weight.numel() for weight in weights]), strict=True):
                weight.grad = part.view_as(weight)
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._scaler.unscale_(self._optimiser)
        norm = torch.nn.utils.clip_grad_norm_(weights, GRADIENT_CLIP)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        return {"gradient_norm": float(norm), "learning_rate": learning_rate}


def _own_share(numbers: list[int]) -> list[int]:
    """Neighbours share most, so each worker takes a run of them."""
    if not distributed.is_initialized():
        return numbers
    rank, workers = distributed.get_rank(), distributed.get_world_size()
    return numbers[len(numbers) * rank // workers : len(numbers) * (rank + 1) // workers]


def from_all_workers(passes: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Each figure's values, for the tokens of every worker's passes."""
    gathered: list[Any] = [[{name: values.detach().cpu() for name, values in each.items()} for each in passes]]
    if distributed.is_initialized():
        gathered *= distributed.get_world_size()
        distributed.all_gather_object(gathered, gathered[0])
    everyones = [each for own in gathered for each in own]
    return {name: torch.cat([each[name] for each in everyones]) for name in everyones[0]}
