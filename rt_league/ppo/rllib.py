"""The network and the loss, as RLlib's `RLModule` and `Learner`."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, cast

import numpy as np
import torch
from gymnasium import spaces
from ray.rllib.algorithms.algorithm_config import AlgorithmConfig
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from ray.rllib.core.rl_module import MultiRLModuleSpec, RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.policy.sample_batch import MultiAgentBatch, SampleBatch
from torch import Tensor

from rt_league.models.device import prepare_process
from rt_league.models.network import HEADS, Network
from rt_league.models.policy import Weights
from rt_league.ppo.loss import Losses, evaluate_actions, ppo_losses
from rt_league.ppo.muon import Muon
from rt_league.ppo.state import LearnerState
from rt_league.ppo.steps import Design, Terms
from rt_league.rollout.sample_batch import Array, Minibatch
from rt_league.runs.atomic_io import under
from rt_league.runtime.ray_internals import quieten_rllib
from rt_league.runtime.train_internals import rllib_device

GRADIENT_CLIP = 1.0

quieten_rllib()


class LeagueModule(TorchRLModule):
    def setup(self) -> None:
        design: Design = cast(Any, self.model_config)["design"]
        self.network: Network = design.architecture.fresh(design.layout, design.shape, 0)
        self._precision = getattr(torch, design.precision)
        self._magnets: list[Network] = []  # in a list, so that it is no part of the module's weights

    def set_magnet(self, weights: Weights | None) -> None:
        self._magnets = [deepcopy(self.network).requires_grad_(False)] if weights else []
        if weights:
            self._magnets[0].load_state_dict(_tensors(weights))

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        minibatch = batch["minibatch"][0].on(self.network.value_head.weight.device)
        now, *magnet = (evaluate_actions(each, minibatch, self._precision) for each in (self.network, *self._magnets))
        return {"steps": minibatch.steps, "now": now, "magnet": magnet[0] if magnet else None}


class LeagueLearner(TorchLearner):
    """It is given a network's state before each update, so it does not matter which learner makes the next."""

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

    def load(self, module_id: str, state: LearnerState) -> None:
        self._module_of(module_id).network.load_state_dict(_tensors(state.weights))
        for name, optimizer in self.get_optimizers_for_module(module_id):
            parameters = optimizer.param_groups[0]["params"]
            optimizer.state.clear()
            for path, array in under(f"{name}/", state.moments).items():
                index, part = path.split("/")
                optimizer.state[parameters[int(index)]][part] = torch.tensor(array, device=parameters[0].device)

    def dump(self, module_id: str) -> LearnerState:
        moments = {
            f"{name}/{index}/{part}": tensor
            for name, optimizer in self.get_optimizers_for_module(module_id)
            for index, parameter in enumerate(optimizer.param_groups[0]["params"])
            for part, tensor in optimizer.state.get(parameter, {}).items()
        }
        return LearnerState(_arrays(self._module_of(module_id).network.state_dict()), _arrays(moments))

    def learn(self, module_id: str, minibatches: Sequence[Minibatch[Array]], terms: Terms) -> dict[str, float]:
        """As `update`, for a learner on its own. RLlib's batching and logging would add 2 ms to each small step."""
        self._begin(module_id, terms)
        for minibatch in minibatches:
            read = self.module[module_id].forward_train({"minibatch": [minibatch]})
            gradients = self.compute_gradients({module_id: self._loss(read)})
            self.apply_gradients(self.postprocess_gradients(gradients))
        return self.mean_losses()

    def mean_losses(self) -> dict[str, float]:
        """Over the last update's steps."""
        return dict(zip(Losses._fields, torch.stack(self._losses).mean(0).tolist(), strict=True))

    def before_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        super().before_gradient_based_update(timesteps=timesteps)
        self._begin(timesteps["module"], timesteps["terms"])

    def compute_loss_for_module(
        self, *, module_id: str, config: AlgorithmConfig, batch: dict[str, Any], fwd_out: dict[str, Any]
    ) -> Tensor:
        return self._loss(fwd_out)

    def postprocess_gradients(self, gradients_dict: dict[Any, Any]) -> dict[Any, Any]:
        """RLlib would clip, check and step every module of the league, a tensor at a time. One is learning."""
        for optimizer in self._active:
            torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], GRADIENT_CLIP, foreach=True)
        return gradients_dict

    def apply_gradients(self, gradients_dict: dict[Any, Any]) -> None:
        for optimizer in self._active:
            optimizer.step()

    def _begin(self, module_id: str, terms: Terms) -> None:
        module = self._module_of(module_id)
        module.set_magnet(terms.magnet)
        self._rates = terms.rates
        self._losses: list[Tensor] = []
        self._active = [optimizer for _, optimizer in self.get_optimizers_for_module(module_id)]
        for optimizer in self._active:
            optimizer.param_groups[0]["lr"] = terms.rates.learning_rate
            if isinstance(optimizer, Muon):
                optimizer.param_groups[0]["weight_decay"] = terms.rates.weight_decay
        if terms.imitation:
            gradients = _tensors(terms.imitation)
            for name, parameter in module.network.named_parameters():
                parameter.grad = gradients[name].to(parameter.device) if name in gradients else None
            self.apply_gradients(self.postprocess_gradients({}))

    def _loss(self, read: dict[str, Any]) -> Tensor:
        losses = ppo_losses(read["now"], read["steps"], self._rates, read["magnet"])
        self._losses.append(torch.stack(losses).detach())
        return losses.total

    def _module_of(self, module_id: str) -> LeagueModule:
        return cast(LeagueModule, self.module[module_id].unwrapped())


def as_batch(module: str, minibatches: Sequence[Minibatch[Array]]) -> MultiAgentBatch:
    """RLlib cuts a batch by rows, and a packed graph has none. So each of its rows holds a whole minibatch."""
    return MultiAgentBatch({module: SampleBatch({"minibatch": np.array(minibatches, object)})}, len(minibatches))


def rllib_config(designs: Mapping[str, Design], threads: int, **placement: float) -> PPOConfig:
    """RLlib insists on spaces, and reads neither. The number of entities varies, so these describe one."""
    modules = {
        name: RLModuleSpec(
            LeagueModule,
            observation_space=spaces.Box(-np.inf, np.inf, (len(design.layout.features),)),
            action_space=spaces.Discrete(len(design.layout.verbs)),
            model_config={"design": design},
        )
        for name, design in designs.items()
    }
    return (
        PPOConfig()
        .learners(learner_class=LeagueLearner, learner_config_dict={"threads": threads}, **cast(Any, placement))
        # Not every head has a part in every loss. This also keeps the order of DDP's sums across a resume.
        .framework("torch", torch_ddp_kwargs={"find_unused_parameters": True})
        .multi_agent(policies=set(designs))
        .rl_module(rl_module_spec=MultiRLModuleSpec(rl_module_specs=modules))
    )


def local_learner(module: str, design: Design) -> LeagueLearner:
    """One that learns in this process, on one thread of its CPU."""
    config = rllib_config({module: design}, threads=1)
    learner: LeagueLearner = cast(Any, LeagueLearner)(config=config, module_spec=config.rl_module_spec)
    learner.build()
    return learner


def _tensors(arrays: Weights) -> dict[str, Tensor]:
    """Copies, since arrays in Ray's object store are read-only."""
    return {name: torch.tensor(array) for name, array in arrays.items()}


def _arrays(tensors: Mapping[str, Tensor]) -> Weights:
    return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}
