"""The gradient steps of multi-turn GRPO (Shao and others, 2024). Each sampled token has the loss

    min(trainer / sampler, cap) * clipped surrogate + kl * divergence from the start,

whose first factor is truncated importance sampling. The mean is over all of a step's sampled tokens, so that long
episodes are not diluted. Tool results have no loss.
"""

from collections.abc import Sequence
from typing import Any

import torch
from datasets import Dataset
from trl.trainer.grpo_config import GRPOConfig

from rt_llm.model.base_model import Base, attach
from rt_llm.trainer.trl_bridge import AdapterTrainer, GrpoLoss, TrainerStart, trl_arguments
from rt_llm.trajectory import Trajectory

METRICS = {
    "kl": "kl",
    "entropy": "entropy",
    "clip_ratio/region_mean": "clip_fraction",
    "frac_reward_zero_std": "no_signal",
    "sampling/sampling_logp_difference/mean": "sampler_gap",
    "sampling/sampling_logp_difference/max": "widest_sampler_gap",
}


class GrpoTrainer(AdapterTrainer):
    def __init__(self, start: TrainerStart) -> None:
        self._config = grpo = start.config.grpo
        base = Base(start.config.llm)
        arguments = trl_arguments(
            GRPOConfig,
            base.settings,
            grpo.groups * grpo.group // grpo.minibatches,
            generation_batch_size=grpo.groups * grpo.group,
            num_generations=grpo.group,
            temperature=grpo.temperature,
            epsilon=grpo.clip,
            beta=grpo.kl,
            loss_type="dapo",
            disable_dropout=True,
            vllm_importance_sampling_mode="token_truncate",
            vllm_importance_sampling_clip_max=grpo.correction,
        )
        self._columns: dict[str, Any] = {}
        trl = GrpoLoss(
            attach(base.load(), start.reference, trainable=True),  # TRL keeps a copy of this adapter for the KL
            lambda advantage, **others: advantage,
            arguments,
            Dataset.from_dict({"prompt": [""]}),
            processing_class=base.format.tokenizer,
            rollout_func=lambda prompts, trainer: self._columns,
        )
        super().__init__(trl, start, METRICS)

    def step(self, trajectories: Sequence[Trajectory], advantages: Sequence[float], seed: int) -> dict[str, float]:
        """Learn from one update's trajectories, in `grpo.minibatches` gradient steps that `seed` deals them into."""
        self._columns = columns(self._share(trajectories))
        rows = [{"prompt": "", "advantage": advantage} for advantage in self._share(advantages)]
        torch.manual_seed(seed)
        # TRL is handed the whole batch at every pass, and takes its next microbatch from it.
        return self._descend([rows] * self._trl.args.steps_per_generation, self._config.learning_rate)


def columns(trajectories: Sequence[Trajectory]) -> dict[str, Any]:
    """As TRL takes them. A completion runs from the first sampled token to the last, with tool results masked."""
    rows = []
    for trajectory in trajectories:
        sampled = [place for place, masked_in in enumerate(trajectory.loss_mask) if masked_in]
        span = slice(sampled[0], sampled[-1] + 1)
        mask = list(map(int, trajectory.loss_mask[span]))
        rows.append((trajectory.ids[: span.start], trajectory.ids[span], trajectory.logprobs[span], mask))
    return dict(zip(("prompt_ids", "completion_ids", "logprobs", "env_mask"), zip(*rows, strict=True), strict=True))
