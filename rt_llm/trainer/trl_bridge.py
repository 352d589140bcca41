"""Gradient steps on TRL's supervised loss, without its loop. Every use of a private name of TRL's stands here."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from tempfile import gettempdir
from typing import Any

from transformers import PrinterCallback
from trl.trainer import utils

from rt_core.memory import keep_freed_memory
from rt_league.config.llm import LlmConfig
from rt_llm.model.base_model import on_gpu, precision
from rt_llm.trainer.base import GRADIENT_CLIP, AdapterTrainer, TrainerStart


class TrlTrainer(AdapterTrainer):
    def __init__(self, trl: Any, start: TrainerStart, metric_names: Mapping[str, str]) -> None:
        """`trl` has the model and the loss. `metric_names` maps the names in its log to ours."""
        super().__init__(trl.model, start)
        self._trl, self._metric_names = trl, metric_names
        trl.remove_callback(PrinterCallback)
        self._distributed, self._optimiser = trl.accelerator.prepare(trl.model, self._optimiser)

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
                with nullcontext() if number == size else accelerator.no_sync(self._distributed):
                    loss += trl.training_step(self._distributed, microbatch, tokens)
            norm = accelerator.clip_grad_norm_(self._weights.values(), GRADIENT_CLIP)
            self._optimiser.step()
            self._optimiser.zero_grad()
        trl.log({})  # this averages what the losses have noted
        logged = trl.state.log_history.pop()
        metrics = {ours: logged[name] for name, ours in self._metric_names.items() if logged.get(name) is not None}
        mean_loss = float(accelerator.reduce(loss, "mean")) / steps
        return metrics | {"loss": mean_loss, "gradient_norm": float(norm), "learning_rate": learning_rate}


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
