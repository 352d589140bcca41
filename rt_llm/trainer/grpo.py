"""The gradient steps of multi-turn GRPO. A step's loss is the mean over its sampled tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from rt_llm.trainer.base import AdapterTrainer, Microbatch, TrainerStart, from_all_workers
from rt_llm.trainer.loss import Tokens, grpo_loss
from rt_llm.trajectory import Trajectory


class Sample(NamedTuple):
    trajectory: Trajectory
    advantages: Sequence[float]
    """One for each sampled token."""


class GrpoTrainer(AdapterTrainer):
    def __init__(self, start: TrainerStart) -> None:
        self._config = start.config.grpo
        super().__init__(start, keeps_reference=bool(self._config.kl))

    def step(self, samples: Sequence[Sample], seed: int) -> dict[str, float]:
        """Learn from one update's samples, in `grpo.minibatches` gradient steps that `seed` deals them into."""
        order = torch.randperm(len(samples), generator=torch.Generator().manual_seed(seed))
        dealt = ([samples[number] for number in part] for part in order.tensor_split(self._config.minibatches))
        minibatches = [minibatch for minibatch in dealt if any(map(self._advantages, minibatch))]
        if not minibatches:
            return {"loss": 0.0}
        passes = [self._prepare(minibatch, is_first=not number) for number, minibatch in enumerate(minibatches)]

        figures = []
        for minibatch, microbatches in zip(minibatches, passes, strict=True):
            sampled = sum(len(sample.advantages) for sample in minibatch)
            for microbatch, tokens in microbatches:
                scored = self._score(microbatch, self._config.temperature)
                losses, described = grpo_loss(scored.logprobs, tokens, self._config)
                self._scaler.scale(losses.sum() / sampled).backward()
                figures.append(described | {"entropy": scored.entropies, "loss": losses.detach() / sampled})
            last_step = self._descend(self._learning_rate())

        joined = from_all_workers(figures)
        return {name: float(values.mean()) for name, values in joined.items()} | {
            "loss": float(joined["loss"].sum()) / len(minibatches),
            "widest_sampler_gap": float(joined["sampler_gap"].max()),
            **last_step,
        }

    def _advantages(self, sample: Sample) -> dict[int, float]:
        """By place, for the tokens that have a loss."""
        sampled = zip(sample.trajectory.sampled_places(), sample.advantages, strict=True)
        return {place: advantage for place, advantage in sampled if advantage or self._config.kl}

    @torch.no_grad()
    def _prepare(self, minibatch: Sequence[Sample], is_first: bool) -> list[tuple[Microbatch, Tokens]]:
        """This worker's passes, with what is known of their tokens before the update's first step."""
        config = self._config
        trajectories = [sample.trajectory for sample in minibatch]
        advantages = list(map(self._advantages, minibatch))
        prepared = []
        for microbatch in self._microbatches(trajectories, list(map(list, advantages))):
            known = [(advantages[row][place], trajectories[row].logprobs[place]) for row, place in microbatch.origins]
            advantage, sampler = torch.tensor(known, dtype=torch.float32, device=self._device).T
            old = None if is_first else self._score(microbatch, config.temperature).logprobs
            reference = self._score(microbatch, config.temperature, as_reference=True).logprobs if config.kl else None
            prepared.append((microbatch, Tokens(advantage, sampler, old, reference)))
        return prepared

    def _learning_rate(self) -> float:
        steps = max((int(state["step"]) for state in self._optimiser.state.values() if state), default=0)
        return self._config.learning_rate * min((steps + 1) / max(self._config.warmup, 1), 1)
