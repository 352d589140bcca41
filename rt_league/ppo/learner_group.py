"""RLlib's `LearnerGroup`: one learner in the driver, or several in a placement group that share each gradient step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from statistics import fmean
from typing import Any

import ray
import torch

from rt_core import InputError
from rt_league.config.league import LearnerConfig
from rt_league.ppo.placement import learner_bundles
from rt_league.ppo.rllib import as_batch, rllib_config
from rt_league.ppo.state import LearnerState
from rt_league.ppo.steps import Design, Terms
from rt_league.rollout.sample_batch import Array, Minibatch
from rt_league.runtime.fault_tolerance import LearnerLostError, cause_of
from rt_league.runtime.placement import reserve
from rt_league.runtime.process_group import LearnerTorchConfig
from rt_league.runtime.train_internals import rllib_process_group


class LearnerGroup:
    def __init__(self, designs: Mapping[str, Design], config: LearnerConfig) -> None:
        self._bundles = learner_bundles(config)
        settings = rllib_config(
            designs,
            config.threads,
            num_learners=len(self._bundles),
            num_cpus_per_learner=config.threads,
            num_gpus_per_learner=self._bundles[0].get("GPU", 0) if self._bundles else _own_gpus(config),
        )
        with ExitStack() as stack, self._watched(), rllib_process_group(LearnerTorchConfig()):
            group = stack.enter_context(reserve(self._bundles, "the learners")) if self._bundles else None
            self._group = settings.build_learner_group(rl_module_spec=settings.rl_module_spec, placement_group=group)
            self._placed = stack.pop_all()

    def update(
        self, name: str, start: LearnerState, minibatches: Sequence[Minibatch[Array]], terms: Terms
    ) -> tuple[LearnerState, dict[str, float]]:
        """Each learner takes one minibatch of a gradient step, so the last step is filled up from the first."""
        count = max(len(self._bundles), 1)
        filled = [minibatches[i % len(minibatches)] for i in range(len(minibatches) + -len(minibatches) % count)]
        shares = [as_batch(name, filled[i::count]) for i in range(count)]
        data: dict[str, Any] = {"batches": shares} if self._bundles else {"batch": shares[0]}
        self._ask(lambda learner: learner.load(name, start))
        with self._watched():
            self._group.update(**data, minibatch_size=1, timesteps={"module": name, "terms": terms})
        losses = self._ask(lambda learner: learner.mean_losses())
        (state,) = self._ask(lambda learner: learner.dump(name), [0])  # all hold the same
        return state, {part: fmean(each[part] for each in losses) for part in losses[0]}

    def close(self) -> None:
        """The placement group goes first and ends the learners, which may be stuck waiting for a dead one."""
        self._placed.close()
        with suppress(ray.exceptions.RayError):
            self._group.shutdown()

    def _ask(self, question: Callable[[Any], Any], which: Any = None) -> list[Any]:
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
