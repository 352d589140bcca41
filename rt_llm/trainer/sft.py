"""The gradient step of supervised fine-tuning, with the loss on the assistant's tokens alone."""

from collections.abc import Sequence

from datasets import Dataset
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from rt_llm.model.base_model import Base, attach
from rt_llm.trainer.base import TrainerStart
from rt_llm.trainer.trl_bridge import TrlTrainer, trl_arguments
from rt_llm.trajectory import Trajectory

METRICS = {"mean_token_accuracy": "accuracy", "entropy": "entropy"}


class SftTrainer(TrlTrainer):
    def __init__(self, start: TrainerStart) -> None:
        base = Base(start.config.llm)
        tokenised = {"skip_prepare_dataset": True}
        trl = SFTTrainer(
            attach(base.load(), start.reference, trainable=True),
            trl_arguments(SFTConfig, base.settings, start.config.sft.batch, max_length=None, dataset_kwargs=tokenised),
            train_dataset=Dataset.from_dict({"input_ids": [[0]], "labels": [[0]]}),  # TRL insists on one
            processing_class=base.format.tokenizer,
        )
        super().__init__(trl, start, METRICS)

    def step(self, examples: Sequence[Trajectory], learning_rate: float) -> dict[str, float]:
        rows = [{"input_ids": example.ids, "labels": example.labels()} for example in self._share(examples)]
        size = self._trl.args.per_device_train_batch_size
        microbatches = [self._trl.data_collator(rows[first : first + size]) for first in range(0, len(rows), size)]
        return self._descend(microbatches, learning_rate)
