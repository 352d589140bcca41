"""The learning players, trained through one RLlib `LearnerGroup`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import COMPONENT_LEARNER, COMPONENT_OPTIMIZER, COMPONENT_RL_MODULE
from ray.rllib.core.rl_module import MultiRLModuleSpec
from ray.rllib.policy.sample_batch import MultiAgentBatch, SampleBatch

from rt_core import InputError, Layout, Side
from rt_core.arrays import Floats
from rt_core.seeds import stream
from rt_league.columns import join
from rt_league.config import Config, LearnerConfig
from rt_league.loss import Losses
from rt_league.policy import NetworkPlayer, Weights
from rt_league.process import prepare_process
from rt_league.rllib import LeagueLearner, module_spec
from rt_league.rollout import Batch, Lesson, fit_thresholds

FINAL_RATE = 0.1
"""The share of the learning rate that annealing leaves."""


class Learner:
    """A learning network for each side in `layouts`. `key` seeds their weights and their shuffling."""

    def __init__(self, layouts: Mapping[Side, Layout], config: Config, key: str) -> None:
        self._layouts, self._shape, self._config = layouts, config.network, config
        self._key = (config.seed, key)
        self._thresholds = {side: np.full(len(layout.fields), 0.5) for side, layout in layouts.items()}
        self._threshold_scores: dict[Side, Floats] = {}
        prepare_process(config.learner.threads)

        modules = {
            side.value: module_spec(layout, self._shape, stream(*self._key, side.value))
            for side, layout in layouts.items()
        }
        spec = MultiRLModuleSpec(rl_module_specs=modules)
        self._group = (
            PPOConfig()
            .training(grad_clip=1.0, grad_clip_by="global_norm")
            .learners(learner_class=LeagueLearner, num_learners=0, num_gpus_per_learner=_gpus(config.learner))
            .multi_agent(policies=set(modules))
            .rl_module(rl_module_spec=spec)
            .build_learner_group(rl_module_spec=spec)
        )

    @property
    def sides(self) -> tuple[Side, ...]:
        return tuple(self._layouts)

    def player(self, side: Side) -> NetworkPlayer:
        """A frozen copy of a side's learner. RLlib's arrays are views of the live weights."""
        state = self._group.get_weights([side.value])[side.value]
        weights = {name.removeprefix("network."): array.copy() for name, array in state.items()}
        return NetworkPlayer(self._layouts[side], self._shape, weights, self._thresholds[side])

    def lesson(self, side: Side, update: int) -> Lesson:
        own, shared = self._config.of(side), self._config.learner
        return Lesson(side, own.discount, own.gae_lambda, self._anneal(shared.dense, 0, update), shared.shuffle)

    def update(self, side: Side, batches: Sequence[Batch], update: int) -> dict[str, float]:
        """Learn from batches that the side asked for, and return the mean losses."""
        parts = [batch.columns for batch in batches if batch.columns is not None]
        if not parts:
            return {}
        for batch in batches:
            if batch.threshold_scores is not None:
                self._threshold_scores[side] = self._threshold_scores.get(side, 0) + batch.threshold_scores

        own, shared, rows = self._config.of(side), self._config.learner, sum(len(part.acted) for part in parts)
        rates = {
            "learning_rate": self._anneal(own.learning_rate, FINAL_RATE * own.learning_rate, update),
            "entropy": self._anneal(own.entropy, own.final_entropy, update),
            "clip": shared.clip,
        }
        rng = np.random.default_rng(stream(*self._key, side.value, update))
        for _ in range(own.epochs):
            # RLlib leaves the first epoch unshuffled, and shuffles later ones with the global generator.
            steps = join(parts, rng.permutation(rows))
            if steps.acted.any():
                advantages = steps.advantages[steps.acted]
                steps.advantages[:] = (steps.advantages - advantages.mean()) / (advantages.std() + 1e-6)
            result = self._group.update(
                batch=MultiAgentBatch({side.value: SampleBatch(steps._asdict())}, rows),
                minibatch_size=-(-rows // max(round(rows / shared.minibatch), 1)),
                timesteps=rates | {"module": side.value},
            )
        losses = {name: float(result[0][side.value][name].peek()) for name in Losses._fields}
        if not np.isfinite(losses.pop("total")):
            raise FloatingPointError(f"the {side}'s loss is not finite at update {update}")
        return losses

    def refit_thresholds(self) -> None:
        """Fit the verdict's thresholds to the training games played since the last fit."""
        self._thresholds |= {side: fit_thresholds(scores) for side, scores in self._threshold_scores.items()}
        self._threshold_scores = {}

    def save(self) -> Weights:
        """Everything that the next update depends on, as named arrays."""
        arrays = {}
        for side in self.sides:
            player = self.player(side)
            arrays[f"{side}/thresholds"] = player.thresholds
            arrays |= {f"{side}/weights/{name}": array for name, array in player.weights.items()}
        for name, optimizer in self._optimizers().items():
            for index, state in optimizer["state"]["state"].items():
                arrays |= {f"{name}/{index}/{part}": np.array(value) for part, value in state.items()}
        return arrays

    def load(self, arrays: Weights) -> None:
        def under(prefix: str) -> Weights:
            return {name.removeprefix(prefix): a.copy() for name, a in arrays.items() if name.startswith(prefix)}

        weights = {}
        for side in self.sides:
            self._thresholds[side] = arrays[f"{side}/thresholds"]
            saved = under(f"{side}/weights/")
            # RLlib would skip a missing name without a word.
            weights[side.value] = {f"network.{name}": saved[name] for name in self.player(side).weights}
        optimizers = self._optimizers()
        for name, optimizer in optimizers.items():
            state: dict[int, Weights] = {}
            optimizer["state"]["state"] = state
            for path, array in under(f"{name}/").items():
                index, part = path.split("/")
                state.setdefault(int(index), {})[part] = array
        self._group.set_state({COMPONENT_LEARNER: {COMPONENT_RL_MODULE: weights, COMPONENT_OPTIMIZER: optimizers}})

    def _optimizers(self) -> dict[str, Any]:
        state = self._group.get_state(f"{COMPONENT_LEARNER}/{COMPONENT_OPTIMIZER}")
        optimizers: dict[str, Any] = state[COMPONENT_LEARNER][COMPONENT_OPTIMIZER]
        return optimizers

    def _anneal(self, first: float, last: float, update: int) -> float:
        return last + (first - last) * max(1 - update / self._config.learner.anneal_updates, 0)


def _gpus(config: LearnerConfig) -> int:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError("learner.device is 'cuda', but torch finds no GPU")
    return int(config.device != "cpu" and torch.cuda.is_available())
