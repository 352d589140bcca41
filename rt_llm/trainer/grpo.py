"""The gradient steps of multi-turn GRPO. A step's loss is the mean over its sampled tokens."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, distributed

from rt_core.memory import keep_freed_memory
from rt_llm.model.base_model import Base, attach, precision
from rt_llm.trainer import prefix_tree
from rt_llm.trainer.base import GRADIENT_CLIP, AdapterTrainer, TrainerStart
from rt_llm.trainer.logprobs import Target, target_logprobs
from rt_llm.trainer.loss import Tokens, grpo_loss
from rt_llm.trainer.prefix_tree import PrefixTree
from rt_llm.trajectory import Trajectory


class Sample(NamedTuple):
    trajectory: Trajectory
    advantages: Sequence[float]
    """One for each sampled token."""


@dataclass
class Microbatch:
    """One pass of the model."""

    tree: PrefixTree
    targets: list[Target]
    tokens: Tokens


class GrpoTrainer(AdapterTrainer):
    def __init__(self, start: TrainerStart) -> None:
        keep_freed_memory()
        base = Base(start.config.llm)
        self._config = start.config.grpo
        self._reads_trees = prefix_tree.can_read_trees(base.config)
        self._pass_tokens = base.settings.microbatch * base.context if self._reads_trees else 0
        attention = {"attn_implementation": prefix_tree.ATTENTION} if self._reads_trees else {}
        model: Any = attach(base.load(**attention), start.reference, trainable=True).train()
        for module in model.modules():
            if isinstance(module, torch.nn.Dropout):  # the sampler had none
                module.eval()
            if isinstance(module, LoraLayer):  # autocast would only cast its input back again
                module.cast_input_dtype_enabled = False
        trained = ((name, weight) for name, weight in model.named_parameters() if weight.requires_grad)
        self._reference = {name: weight.detach().clone() for name, weight in trained if self._config.kl}
        super().__init__(model, start)
        self._device, self._dtype = model.device, getattr(torch, precision(base.settings))
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=self._dtype is torch.float16)

    def step(self, samples: Sequence[Sample], seed: int) -> dict[str, float]:
        """Learn from one update's samples, in `grpo.minibatches` gradient steps that `seed` deals them into."""
        order = torch.randperm(len(samples), generator=torch.Generator().manual_seed(seed))
        dealt = ([samples[number] for number in part] for part in order.tensor_split(self._config.minibatches))
        minibatches = [minibatch for minibatch in dealt if any(map(self._scored, minibatch))]
        if not minibatches:
            return {"loss": 0.0}
        passes = [self._prepare(minibatch, is_first=not number) for number, minibatch in enumerate(minibatches)]

        figures: dict[str, list[Tensor]] = defaultdict(list)
        for minibatch, microbatches in zip(minibatches, passes, strict=True):
            sampled = sum(len(sample.advantages) for sample in minibatch)
            for microbatch in microbatches:
                logprobs, entropies = self._logprobs(self._model, microbatch)
                losses, described = grpo_loss(logprobs, microbatch.tokens, self._config)
                self._scaler.scale(losses.sum() / sampled).backward()
                for name, values in (described | {"entropy": entropies, "loss": losses / sampled}).items():
                    figures[name].append(values.detach().cpu())
            last_step = self._descend()

        joined = _from_all_workers(figures)
        return {name: float(values.mean()) for name, values in joined.items()} | {
            "loss": float(joined["loss"].sum()) / len(minibatches),
            "widest_sampler_gap": float(joined["sampler_gap"].max()),
            **last_step,
        }

    def _scored(self, sample: Sample) -> list[tuple[int, float]]:
        """The places that have a loss, with their advantages."""
        sampled = zip(sample.trajectory.sampled_places(), sample.advantages, strict=True)
        return [(place, advantage) for place, advantage in sampled if advantage or self._config.kl]

    @torch.no_grad()
    def _prepare(self, minibatch: Sequence[Sample], is_first: bool) -> list[Microbatch]:
        """This worker's passes. A trajectory is read only as far as its last token with a loss."""
        rows = [(sample.trajectory, scored) for sample in minibatch if (scored := self._scored(sample))]
        rows = _own_share(sorted(rows, key=lambda row: row[0].ids))
        microbatches = []
        for tree in prefix_tree.pack([row.ids[: scored[-1][0]] for row, scored in rows], self._pass_tokens):
            targets, advantages, sampler = [], [], []
            for number, path in tree.paths.items():
                trajectory, scored = rows[number]
                for place, advantage in scored:
                    targets.append(Target(path[place - 1], trajectory.ids[place], trajectory.masks.get(place)))
                    advantages.append(advantage)
                    sampler.append(trajectory.logprobs[place])
            known = torch.tensor([advantages, sampler], dtype=torch.float32, device=self._device)
            microbatch = Microbatch(tree, targets, Tokens(known[0], known[1], None, None))
            old = None if is_first else self._logprobs(self._model, microbatch)[0]
            reference = self._logprobs(self._as_reference, microbatch)[0] if self._config.kl else None
            microbatch.tokens = microbatch.tokens._replace(old=old, reference=reference)
            microbatches.append(microbatch)
        return microbatches

    def _as_reference(self, **inputs: Any) -> Any:
        return torch.func.functional_call(self._model, self._reference, kwargs=inputs)

    def _logprobs(self, model: Callable[..., Any], microbatch: Microbatch) -> tuple[Tensor, Tensor]:
        tree, device = microbatch.tree, self._device
        if self._reads_trees:
            model = partial(
                model, position_ids=torch.tensor([tree.positions], device=device), branches=tree.branches(device)
            )
        with torch.autocast(device.type, self._dtype, enabled=self._dtype is not torch.float32):
            return target_logprobs(model, tree, microbatch.targets, self._config.temperature, device)

    def _descend(self) -> dict[str, float]:
        """One step of the optimiser, on the sum of all workers' gradients."""
        weights = list(self._weights.values())
        if distributed.is_initialized():
            parts = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
            distributed.all_reduce(total := torch.cat([part.flatten() for part in parts]))
            for weight, part in zip(weights, total.split([weight.numel() for weight in weights]), strict=True):
                weight.grad = part.view_as(weight)
        steps = max((int(state["step"]) for state in self._optimiser.state.values() if state), default=0)
        rate = self._config.learning_rate * min((steps + 1) / max(self._config.warmup, 1), 1)
        self._optimiser.param_groups[0]["lr"] = rate
        self._scaler.unscale_(self._optimiser)
        norm = torch.nn.utils.clip_grad_norm_(weights, GRADIENT_CLIP)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        return {"gradient_norm": float(norm), "learning_rate": rate}


def _own_share(rows: list[Any]) -> list[Any]:
    """Neighbours share most, so each worker takes a run of them."""
    if not distributed.is_initialized():
        return rows
    rank, workers = distributed.get_rank(), distributed.get_world_size()
    return rows[len(rows) * rank // workers : len(rows) * (rank + 1) // workers]


def _from_all_workers(figures: dict[str, list[Tensor]]) -> dict[str, Tensor]:
    gathered: list[Any] = [figures]
    if distributed.is_initialized():
        gathered *= distributed.get_world_size()
        distributed.all_gather_object(gathered, figures)
    names = dict.fromkeys(name for each in gathered for name in each)
    return {name: torch.cat([part for each in gathered for part in each[name]]) for name in names}
