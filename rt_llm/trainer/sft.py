"""Supervised fine-tuning on demonstrations, with the loss on the assistant's tokens alone."""

from math import ceil
from typing import Any

import numpy as np
from datasets import Dataset
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from rt_core.seeds import stream
from rt_llm.model.base_model import Base, attach
from rt_llm.rollout.conversation import Tokens
from rt_llm.trainer.job import Driver, Job
from rt_llm.trainer.trl_bridge import Fitting, arguments

IGNORED = -100
WARM_UP = 0.05
METRICS = {"loss": "loss", "mean_token_accuracy": "accuracy", "entropy": "entropy", "learning_rate": "learning_rate"}


def labelled(tokens: Tokens) -> dict[str, Any]:
    labels = [token if own else IGNORED for token, own in zip(tokens.ids, tokens.own, strict=True)]
    return {"input_ids": tokens.ids, "labels": labels}


def fit_sft(job: Job, driver: Driver) -> None:
    config, own, base = job.config, job.config.sft, Base(job.config.llm)
    steps = ceil(len(job.examples) / own.batch)
    # Each epoch has an order of its own and is filled up to whole batches, so that a run can resume at any step.
    orders = (np.random.default_rng(stream(config.seed, "sft", epoch)) for epoch in range(own.epochs))
    order = np.concatenate([np.resize(each.permutation(len(job.examples)), steps * own.batch) for each in orders])
    trainer = SFTTrainer(
        attach(base.load(), job.start, trainable=True),
        arguments(
            SFTConfig,
            config.llm,
            own.batch,
            num_train_epochs=1,
            logging_steps=1,
            max_length=None,
            train_sampling_strategy="sequential",
            dataset_kwargs={"skip_prepare_dataset": True},
        ),
        train_dataset=Dataset.from_list(list(map(labelled, job.examples))).select(order[job.done * own.batch :]),
        processing_class=base.format.tokenizer,
    )

    def rate(step: int) -> float:
        done, total = job.done + step, own.epochs * steps
        return own.learning_rate * min((done + 1) / (WARM_UP * total), (1 - done / total) / (1 - WARM_UP), 1)

    Fitting(trainer, job, driver, steps, METRICS).run(rate)
