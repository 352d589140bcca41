"""What SFT and GRPO share: a TRL trainer that carries on from a job, and reports to the driver.

TRL's own checkpoints are pickles, and a kill can leave one half written, so they are turned off.
"""

from collections.abc import Callable, Mapping
from tempfile import gettempdir
from typing import Any

import torch
from peft import set_peft_model_state_dict
from safetensors.torch import load
from transformers import PrinterCallback, TrainerCallback
from trl.trainer import utils

from rt_core.memory import keep_freed_memory
from rt_league.config.llm import LlmConfig
from rt_llm.model.base_model import on_gpu, precision
from rt_llm.model.lora import Adapter
from rt_llm.trainer.job import Driver, Job


def arguments(kind: Any, settings: LlmConfig, batch: int, **own: Any) -> Any:
    """`batch` is the episodes in a gradient step, over all workers."""
    if not on_gpu(settings):
        keep_freed_memory()
        utils._CHUNKED_LOGPROB_CHUNK_SIZE = 1024  # TRL's tiles of logits are sized for a GPU, and miss a CPU's cache
    made = kind(
        output_dir=gettempdir(),
        save_strategy="no",
        report_to="none",
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        use_cpu=not on_gpu(settings),
        bf16=precision(settings) == "bfloat16",
        fp16=precision(settings) == "float16",
        activation_checkpointing=settings.recompute,
        per_device_train_batch_size=settings.microbatch,
        gradient_accumulation_steps=batch // settings.microbatch // max(settings.workers, 1),
        pad_to_multiple_of=None,
        dataloader_pin_memory=False,
        ddp_find_unused_parameters=False,
        **own,
    )
    made._n_gpu = min(made.n_gpu, 1)  # other GPUs are for workers and for vLLM
    return made


class Fitting(TrainerCallback):
    """The trainer must log once an update. `metrics` maps the names in its log to ours."""

    def __init__(self, trainer: Any, job: Job, driver: Driver, updates: int, metrics: Mapping[str, str]) -> None:
        self._trainer, self._driver, self._updates, self._metrics = trainer, driver, updates, metrics
        self._model = trainer.model
        self._weights = {name: weight for name, weight in self._model.named_parameters() if weight.requires_grad}
        for weight in self._weights.values():
            weight.data = weight.data.float()  # on a 4-bit base TRL halves them, and small updates would round away
        set_peft_model_state_dict(self._model, load(job.latest.weights))
        self._optimiser = torch.optim.AdamW(self._weights.values(), lr=1.0, weight_decay=0)
        for key, array in job.optimiser.items():
            name, _, part = key.rpartition("/")
            weight = self._weights[name]
            self._optimiser.state[weight][part] = torch.tensor(array, device="cpu" if part == "step" else weight.device)
        self.done = job.done

    def run(self, rate: Callable[[int], float]) -> None:
        """`rate` gives the learning rate, by the gradient steps since this call."""
        trainer = self._trainer
        trainer.optimizer, trainer.lr_scheduler = (
            self._optimiser,
            torch.optim.lr_scheduler.LambdaLR(self._optimiser, rate),
        )
        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(self)
        trainer.train()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        if "loss" not in logs:  # the closing summary
            return
        self.done += 1
        if state.is_world_process_zero:
            figures = {ours: float(logs[name]) for name, ours in self._metrics.items() if logs.get(name) is not None}
            pausing, whole = self._driver.note(self.done, figures), self.done % self._updates == 0
            if pausing or whole:
                moments = {
                    f"{name}/{part}": tensor.cpu().numpy()
                    for name, weight in self._weights.items()
                    for part, tensor in self._optimiser.state[weight].items()
                }
                (self._driver.end_round if whole else self._driver.pause)(Adapter.of(self._model), moments)
