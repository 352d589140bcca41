"""The network and the loss, as RLlib's `RLModule` and `Learner`."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, cast

import numpy as np
import torch
from gymnasium import spaces
from ray.rllib.algorithms.algorithm_config import AlgorithmConfig
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.policy.sample_batch import MultiAgentBatch, SampleBatch

from rt_core import Layout
from rt_league.config.league import NetworkConfig
from rt_league.models.device import prepare_process
from rt_league.models.network import HEADS, Network, network_type
from rt_league.models.policy import Weights
from rt_league.ppo.loss import evaluate_actions, imitation_loss, log_barrier, ppo_losses
from rt_league.ppo.muon import Muon
from rt_league.rollout.sample_batch import Array, Minibatch
from rt_league.runtime.ray_internals import quieten_rllib
from rt_league.runtime.train_internals import rllib_device

GRADIENT_CLIP = 1.0

quieten_rllib()


class LeagueModule(TorchRLModule):
    def setup(self) -> None:
        spec: Any = self.model_config
        self.network: Network = spec["network"].fresh(spec["layout"], spec["shape"], spec["seed"])
        self._precision = getattr(torch, spec["precision"])
        self._magnets: list[Network] = []  # in a list, so that it is no part of the module's weights

    def set_magnet(self, weights: Weights | None) -> None:
        self._magnets = [deepcopy(self.network).requires_grad_(False)] if weights else []
        if weights:
            self._magnets[0].load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        minibatch = batch["minibatch"][0].on(self.network.value_head.weight.device)
        now, *magnet = (evaluate_actions(each, minibatch, self._precision) for each in (self.network, *self._magnets))
        return {"steps": minibatch.steps, "now": now, "magnet": magnet[0] if magnet else None}


def as_batch(module: str, minibatches: Sequence[Minibatch[Array]]) -> MultiAgentBatch:
    """RLlib cuts a batch by rows, and a packed graph has none. So each of its rows holds a whole minibatch."""
    return MultiAgentBatch({module: SampleBatch({"minibatch": np.array(minibatches, object)})}, len(minibatches))


def module_spec(layout: Layout, shape: NetworkConfig, seed: int, precision: str) -> RLModuleSpec:
    """RLlib insists on spaces, and reads neither. The number of entities varies, so these describe one."""
    return RLModuleSpec(
        LeagueModule,
        observation_space=spaces.Box(-np.inf, np.inf, (len(layout.features),)),
        action_space=spaces.Discrete(len(layout.verbs)),
        model_config={
            "network": network_type(shape),
            "layout": layout,
            "shape": shape,
            "seed": seed,
            "precision": precision,
        },
    )


class LeagueLearner(TorchLearner):
    """Each update brings its own rates in `timesteps`, so the learner keeps no schedule to lose on resume."""

    def build(self) -> None:
        prepare_process(self.config.learner_config_dict["threads"])
        with rllib_device():
            super().build()

    def configure_optimizers_for_module(self, module_id: str, config: AlgorithmConfig | None = None) -> None:
        """Muon for the hidden matrices, which learns far more from each step, and Adam for the rest."""
        named = dict(cast(torch.nn.Module, self.module[module_id]).named_parameters())
        hidden = [name for name in named if named[name].ndim == 2 and not any(head in name for head in HEADS)]
        matrices, rest = [named[name] for name in hidden], [named[name] for name in named if name not in hidden]
        muon, adam = Muon(matrices), torch.optim.Adam(rest, betas=(0.9, 0.99), fused=True)
        self.register_optimizer(module_id=module_id, optimizer_name="muon", optimizer=muon, params=matrices)
        self.register_optimizer(module_id=module_id, optimizer_name="adam", optimizer=adam, params=rest)

    def before_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        super().before_gradient_based_update(timesteps=timesteps)
        self._rates = timesteps
        cast(LeagueModule, self.module[timesteps["module"]].unwrapped()).set_magnet(timesteps.get("magnet_weights"))
        self._active = [optimizer for _, optimizer in self.get_optimizers_for_module(timesteps["module"])]
        for optimizer in self._active:
            optimizer.param_groups[0]["lr"] = timesteps["learning_rate"]

    def compute_loss_for_module(
        self, *, module_id: str, config: AlgorithmConfig, batch: dict[str, Any], fwd_out: dict[str, Any]
    ) -> torch.Tensor:
        if weight := self._rates.get("imitation"):
            loss = imitation_loss(fwd_out["now"], fwd_out["steps"])
            self.metrics.log_value((module_id, "imitation_loss"), loss.item(), reduce="mean")
            return cast(torch.Tensor, weight * loss)
        clip, entropy, magnet = (self._rates[name] for name in ("clip", "entropy", "magnet"))
        losses = ppo_losses(fwd_out["now"], fwd_out["steps"], clip, entropy, fwd_out["magnet"], magnet)
        for name, value in losses._asdict().items():
            self.metrics.log_value((module_id, name), value.item(), reduce="mean")
        if weight := self._rates["log_barrier"]:
            return cast(torch.Tensor, losses.total + weight * log_barrier(fwd_out["now"], fwd_out["steps"]))
        return losses.total

    def postprocess_gradients(self, gradients_dict: dict[Any, Any]) -> dict[Any, Any]:
        """RLlib would clip, check and step every module of the league, a tensor at a time. One is learning."""
        for optimizer in self._active:
            torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], GRADIENT_CLIP, foreach=True)
        return gradients_dict

    def apply_gradients(self, gradients_dict: dict[Any, Any]) -> None:
        for optimizer in self._active:
            optimizer.step()
