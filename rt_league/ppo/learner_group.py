"""RLlib's `LearnerGroup`: one learner in the driver, or several in a placement group that share each gradient step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from statistics import fmean
from typing import Any

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import MultiRLModuleSpec, RLModuleSpec

from rt_core import InputError
from rt_league.config.league import LearnerConfig
from rt_league.ppo.loss import Losses
from rt_league.ppo.rllib import LeagueLearner, as_batch
from rt_league.rollout.sample_batch import Array, Minibatch
from rt_league.runtime.fault_tolerance import LearnerLostError, cause_of
from rt_league.runtime.placement import Bundle, bundle, reserve, wants_gpus
from rt_league.runtime.process_group import LearnerTorchConfig
from rt_league.runtime.ray_session import on_cluster
from rt_league.runtime.train_internals import rllib_process_group


def learner_bundles(config: LearnerConfig) -> list[Bundle]:
    """None, if the driver learns. A learner that must have a GPU leaves a head node that has none."""
    count = config.count or int(config.device == "cuda" and on_cluster() and not torch.cuda.is_available())
    return [bundle(config.threads, wants_gpus(config.device) * 1) for _ in range(count)]


class LearnerGroup:
    def __init__(self, modules: Mapping[str, RLModuleSpec], config: LearnerConfig) -> None:
        self._bundles, spec = learner_bundles(config), MultiRLModuleSpec(rl_module_specs=dict(modules))
        settings = (
            PPOConfig()
            .learners(
                learner_class=LeagueLearner,
                learner_config_dict={"threads": config.threads},
                num_learners=len(self._bundles),
                num_cpus_per_learner=config.threads,
                num_gpus_per_learner=self._bundles[0].get("GPU", 0) if self._bundles else _own_gpus(config),
            )
            # Not every head has a part in every loss. This also keeps the order of DDP's sums across a resume.
            .framework("torch", torch_ddp_kwargs={"find_unused_parameters": True})
            .multi_agent(policies=set(modules))
            .rl_module(rl_module_spec=spec)
        )
        with ExitStack() as stack, self._watched(), rllib_process_group(LearnerTorchConfig()):
            group = stack.enter_context(reserve(self._bundles, "the learners")) if self._bundles else None
            self._group = settings.build_learner_group(rl_module_spec=spec, placement_group=group)
            self._placed = stack.pop_all()

    def update(self, name: str, minibatches: Sequence[Minibatch[Array]], terms: dict[str, Any]) -> dict[str, float]:
        """Each learner takes one minibatch of a gradient step, so the last step is filled up from the first."""
        count = max(len(self._bundles), 1)
        filled = [minibatches[i % len(minibatches)] for i in range(len(minibatches) + -len(minibatches) % count)]
        shares = [as_batch(name, filled[i::count]) for i in range(count)]
        data: dict[str, Any] = {"batches": shares} if self._bundles else {"batch": shares[0]}
        with self._watched():
            results = self._group.update(**data, minibatch_size=1, timesteps=terms | {"module": name})
        parts = ("imitation_loss",) if "imitation" in terms else Losses._fields
        return {part: fmean(float(result[name][part].peek()) for result in results) for part in parts}

    def get_state(self, component: str) -> Any:
        """All learners hold the same."""
        return self._ask(lambda learner: learner.get_state(component), [0])[0]

    def set_state(self, state: dict[str, Any]) -> None:
        self._ask(lambda learner: learner.set_state(state), None)

    def close(self) -> None:
        """The placement group goes first and ends the learners, which may be stuck waiting for a dead one."""
        self._placed.close()
        with suppress(ray.exceptions.RayError):
            self._group.shutdown()

    def _ask(self, question: Callable[[Any], Any], which: Any) -> list[Any]:
        """The group's own `set_state` would pass over a dead learner without a word."""
        with self._watched():
            answers = list(self._group.foreach_learner(question, healthy_only=False, remote_actor_ids=which))
            if failed := [answer.get() for answer in answers if not answer.ok]:
                raise failed[0]
        return [answer.get() for answer in answers]

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except (ray.exceptions.RayError, RuntimeError) as error:
            if not self._bundles:
                raise
            raise LearnerLostError(cause_of(error)) from None


def _own_gpus(config: LearnerConfig) -> int:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError("learner.device is 'cuda', but torch finds no GPU")
    return int(config.device != "cpu" and torch.cuda.is_available())
