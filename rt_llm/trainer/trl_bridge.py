"""Gradient steps on TRL's losses, without its training loop. Every use of a private name of TRL's stands here."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from tempfile import gettempdir
from typing import Any

import torch
from peft import set_peft_model_state_dict
from safetensors.torch import load
from transformers import PrinterCallback
from trl.trainer import utils
from trl.trainer.grpo_trainer import GRPOTrainer

from rt_core.memory import keep_freed_memory
from rt_league.config.llm import LlmConfig
from rt_league.config.root import Config
from rt_league.runs.atomic_io import Arrays
from rt_llm.model.base_model import on_gpu, precision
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
    """AdamW on a LoRA adapter. It knows no game and writes no file, and each Ray Train worker may hold one."""

    def __init__(self, trl: Any, start: TrainerStart, metric_names: Mapping[str, str]) -> None:
        """`trl` has the model and the loss. `metric_names` maps the names in its log to ours."""
        self._trl, self._metric_names = trl, metric_names
        trl.remove_callback(PrinterCallback)
        self._weights = {name: weight for name, weight in trl.model.named_parameters() if weight.requires_grad}
        for weight in self._weights.values():
            weight.data = weight.data.float()  # on a 4-bit base TRL halves them, and small updates would round away
        set_peft_model_state_dict(trl.model, load(start.adapter.weights))
        optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0)
        for key, array in start.optimiser.items():
            name, _, part = key.rpartition("/")
            weight = self._weights[name]
            optimiser.state[weight][part] = torch.tensor(array, device="cpu" if part == "step" else weight.device)
        if start.config.llm.recompute:
            trl.model.activation_checkpointing_enable()
        self._model, self._optimiser = trl.accelerator.prepare(trl.model, optimiser)

    def adapter(self) -> Adapter:
        return Adapter.of(self._trl.model)

    def optimiser_state(self) -> Arrays:
        return {
            f"{name}/{part}": tensor.cpu().numpy()
            for name, weight in self._weights.items()
            for part, tensor in self._optimiser.state[weight].items()
        }

    def _share(self, rows: Sequence[Any]) -> Sequence[Any]:
        """This worker's part of a batch."""
        size = len(rows) // self._trl.accelerator.num_processes
        return rows[self._trl.accelerator.process_index * size :][:size]

    def _descend(self, microbatches: Sequence[Any], learning_rate: float) -> dict[str, float]:
        """Make a gradient step on each minibatch among the microbatches, and give the metrics of them all."""
        trl, accelerator = self._trl, self._trl.accelerator
        size = trl.current_gradient_accumulation_steps = trl.args.gradient_accumulation_steps
        self._optimiser.param_groups[0]["lr"] = learning_rate
        stream, steps, loss = iter(microbatches), len(microbatches) // size, 0.0
        for _ in range(steps):
            minibatch, tokens = trl.get_batch_samples(stream, size, accelerator.device)
            for number, microbatch in enumerate(minibatch, 1):
                with nullcontext() if number == size else accelerator.no_sync(self._model):
                    loss += trl.training_step(self._model, microbatch, tokens)
            norm = accelerator.clip_grad_norm_(self._weights.values(), GRADIENT_CLIP)
            self._optimiser.step()
            self._optimiser.zero_grad()
        trl.log({})  # this averages what the losses have noted
        logged = trl.state.log_history.pop()
        metrics = {ours: logged[name] for name, ours in self._metric_names.items() if logged.get(name) is not None}
        mean_loss = float(accelerator.reduce(loss, "mean")) / steps
        return metrics | {"loss": mean_loss, "gradient_norm": float(norm), "learning_rate": learning_rate}


class GrpoLoss(GRPOTrainer):
    """TRL's GRPO, on advantages that it is given and with truncated importance sampling."""

    def _generate_and_score_completions(self, inputs: Any) -> Any:
        """TRL has no public way to take advantages: it would centre them again, as rewards."""
        batch = super()._generate_and_score_completions(inputs)
        advantages = torch.tensor([row["advantage"] for row in inputs], device=self.accelerator.device)
        return batch | {"advantages": advantages}

    def compute_loss(self, *arguments: Any, **options: Any) -> Any:
        """TRL corrects for the sampler only while `use_vllm` is set, and anywhere else that flag wants a server."""
        self.use_vllm = True
        try:
            return super().compute_loss(*arguments, **options)
        finally:
            self.use_vllm = False


def trl_arguments(kind: Any, settings: LlmConfig, batch: int, **others: Any) -> Any:
    """`batch` is the episodes in a gradient step, over all workers."""
    if not on_gpu(settings):
        keep_freed_memory()
        utils._CHUNKED_LOGPROB_CHUNK_SIZE = 1024  # TRL's tiles of logits are sized for a GPU, and miss a CPU's cache
    arguments = kind(
        output_dir=gettempdir(),
        report_to="none",
        disable_tqdm=True,
        use_cpu=not on_gpu(settings),
        bf16=precision(settings) == "bfloat16",
        fp16=precision(settings) == "float16",
        activation_checkpointing=settings.recompute,
        per_device_train_batch_size=settings.microbatch,
        gradient_accumulation_steps=batch // settings.microbatch // max(settings.workers, 1),
        pad_to_multiple_of=None,
        ddp_find_unused_parameters=False,
        **others,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # other GPUs are for workers and for vLLM
    return arguments
