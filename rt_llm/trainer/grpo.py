"""Multi-turn GRPO (Shao and others, 2024) on TRL's trainer.

An episode's advantage is its reward less the mean of its group, which shares one world and one concealment. It is
not divided by the group's spread, or a group of near-equal rewards would count as much as one with a real lesson.
Each sampled token has the loss

    min(trainer / sampler, cap) * clipped surrogate + kl * divergence from the start,

and the mean is over all of a step's sampled tokens, so that long episodes are not diluted. Tool results have no loss.
"""

from collections.abc import Sequence
from typing import Any

import torch
from accelerate.utils import broadcast_object_list
from datasets import Dataset
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

from rt_core.seeds import stream
from rt_llm.model.base_model import Base, attach
from rt_llm.model.lora import Adapter
from rt_llm.trainer.job import Driver, Job, Rollout
from rt_llm.trainer.trl_bridge import Fitting, arguments

METRICS = {
    "loss": "loss",
    "kl": "kl",
    "entropy": "entropy",
    "grad_norm": "gradient_norm",
    "clip_ratio/region_mean": "clip_fraction",
    "frac_reward_zero_std": "no_signal",
    "sampling/sampling_logp_difference/mean": "sampler_gap",
    "sampling/sampling_logp_difference/max": "widest_sampler_gap",
}


class CorrectedTrainer(GRPOTrainer):
    """TRL corrects for the sampler only while `use_vllm` is set, and anywhere else that flag wants its own server."""

    def _compute_loss(self, model: Any, inputs: Any) -> Any:
        self.use_vllm = True
        try:
            return super()._compute_loss(model, inputs)  # type: ignore[no-untyped-call]
        finally:
            self.use_vllm = False


def columns(rollouts: Sequence[Rollout]) -> dict[str, Any]:
    """A completion runs from the first sampled token to the last, with tool results masked."""
    rows = []
    for tokens, reward in rollouts:
        sampled = [place for place, own in enumerate(tokens.own) if own]
        span = slice(sampled[0], sampled[-1] + 1)
        rows.append(
            {
                "prompt_ids": tokens.ids[: span.start],
                "completion_ids": tokens.ids[span],
                "logprobs": tokens.logprobs[span],
                "env_mask": list(map(int, tokens.own[span])),
                "reward": reward,
            }
        )
    return {name: [row[name] for row in rows] for name in rows[0]}


def score(reward: list[float], **others: Any) -> list[float]:
    return reward


def build_trainer(job: Job, driver: Driver) -> CorrectedTrainer:
    config, own, base = job.config, job.config.grpo, Base(job.config.llm)
    first, episodes = job.done, own.groups * own.group
    updates = job.until - first

    def rollouts(prompts: list[str], trainer: Any) -> dict[str, Any]:
        """The prompts are blanks, one for each of this worker's episodes. The first worker asks for everyone's."""
        update, rank = first + trainer.state.global_step // own.minibatches, trainer.accelerator.process_index
        (played,) = broadcast_object_list([None if rank else driver.play(update, Adapter.of(trainer.model))])
        torch.manual_seed(stream(config.seed, "minibatches", update))  # TRL is about to shuffle them
        return columns(played[rank * len(prompts) : (rank + 1) * len(prompts)])

    return CorrectedTrainer(
        attach(base.load(), job.start, trainable=True),  # TRL keeps a copy of this adapter as the reference
        score,  # type: ignore[arg-type]
        arguments(
            GRPOConfig,
            config.llm,
            episodes // own.minibatches,
            max_steps=updates * own.minibatches,
            logging_steps=own.minibatches,
            generation_batch_size=episodes,
            num_generations=own.group,
            temperature=own.temperature,
            epsilon=own.clip,
            beta=own.kl,
            loss_type="dapo",
            scale_rewards="none",
            disable_dropout=True,
            vllm_importance_sampling_mode="token_truncate",
            vllm_importance_sampling_clip_max=own.correction,
        ),
        Dataset.from_dict({"prompt": [""] * updates * own.groups}),
        processing_class=base.format.tokenizer,
        rollout_func=rollouts,
    )


def fit_grpo(job: Job, driver: Driver) -> None:
    fitting = Fitting(build_trainer(job, driver), job, driver, job.config.league.updates, METRICS)
    fitting.run(lambda step: job.config.grpo.learning_rate)
