"""RLlib's own multi-agent PPO and env runners, on the PettingZoo adapter, with our network.

It is spared what it has no place for: the belief's loss, and a score at every step. The expert gives its verdicts.
"""

from typing import Any

import numpy as np
import torch
from ray.rllib.algorithms.algorithm import Algorithm
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import MultiRLModuleSpec, RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import Tensor

from rt_core import Observation, Side
from rt_core.adapters import ZooEnv
from rt_league.config.root import Config
from rt_league.models.batching import Packed, locate, pack
from rt_league.models.compaction import focus_on
from rt_league.models.network import MASKED, GraphNetwork, Reading


class Module(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        spec: Any = self.model_config
        self.network = GraphNetwork.fresh(spec["layout"], spec["shape"], seed=0)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        seen, reading = batch[Columns.OBS], self._read(batch)
        mask = seen["action_mask"].bool()
        picked, verbs, graph = seen["picked"].long(), len(self.network.layout.verbs), reading.graph
        spare, (verb, slot) = mask.shape[1], locate(graph.legal.numpy(), graph.slots.numpy())
        picks = torch.where(graph.legal > 0, torch.from_numpy(verb * (spare // verbs) + slot), spare)
        logits = torch.full((len(mask), spare + 1), MASKED).scatter(1, picks.long(), reading.opening)[:, :spare]
        for position in range(1, self.network.layout.arity):
            if (asked := (picked >= 0).sum(1) == 1 + position).any():
                options = mask.unflatten(1, (verbs, -1)).any(1) & asked[:, None]
                later = self.network.argument(reading, picked.clamp(min=0), position, options).repeat(1, verbs)
                logits = torch.where(asked[:, None] & mask, later, logits)
        return {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: reading.outlook}

    def compute_values(self, batch: dict[str, Any], embeddings: Tensor | None = None) -> Tensor:
        return (self._read(batch).outlook if embeddings is None else embeddings)[:, 0]

    def _read(self, batch: dict[str, Any]) -> Reading:
        """Padding is taken out here too."""
        seen, layout = {name: tensor.numpy() for name, tensor in batch[Columns.OBS].items()}, self.network.layout
        rows, slots, _ = seen["features"].shape
        observation = Observation(
            seen["features"],
            seen["entities"][:, 0],
            seen.get("links", np.zeros((rows, 0, 3), np.int16)),
            seen.get("link_counts", np.zeros((rows, 1), np.int32))[:, 0],
            seen.get("summary", np.zeros((rows, 0), np.float32)),
            seen["action_mask"].reshape(rows, -1, slots) > 0,
            seen.get("eligible", np.zeros((rows, 0, slots))) > 0,
            seen["idle"] > 0,
        )
        return self.network.read(Packed._make(map(torch.from_numpy, pack(focus_on(observation, layout), layout))))


def build(config: Config, batch: int, runners: int, envs: int) -> Algorithm:
    """`batch` is the steps behind an update. Each runner steps `envs` episodes side by side."""
    game, own = config.game.build(), config.investigator
    register_env("game", lambda _: PettingZooEnv(ZooEnv(config.game.build())))
    modules = {
        side.value: RLModuleSpec(
            Module, model_config={"layout": game.views[side].layout, "shape": config.of(side).network}
        )
        for side in Side
    }
    algorithm: Algorithm = (
        PPOConfig()
        .environment("game", disable_env_checking=True)
        .env_runners(num_env_runners=runners, num_envs_per_env_runner=envs, batch_mode="truncate_episodes")
        .multi_agent(policies=set(modules), policy_mapping_fn=lambda agent, *_, **__: agent.partition("_")[0])
        .rl_module(rl_module_spec=MultiRLModuleSpec(rl_module_specs=modules))
        .training(
            train_batch_size_per_learner=batch,
            minibatch_size=config.learner.minibatch,
            num_epochs=own.epochs,
            lr=1e-3,
            gamma=1.0,
            lambda_=0.9,
            entropy_coeff=0.01,
            use_kl_loss=False,
        )
        .debugging(log_level="ERROR", seed=0)
        .build_algo()
    )
    return algorithm
