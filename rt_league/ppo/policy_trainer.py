"""The learning networks' weights, optimisers, averages and thresholds, and the two ways to update them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from rt_core import Side, TrainingError
from rt_core.arrays import Floats
from rt_core.contract.game import AnyGame
from rt_core.seeds import stream
from rt_league.config.root import Config
from rt_league.models.device import prepare_process
from rt_league.models.network import network_type
from rt_league.models.policy import NetworkPlayer, Weights
from rt_league.models.thresholds import fit_thresholds
from rt_league.ppo.schedules import Rates
from rt_league.ppo.shard import Learned, Shard, Start
from rt_league.ppo.state import LearnerState, mean_of
from rt_league.ppo.steps import Design, Terms, critic_metrics, gradient_steps
from rt_league.rollout.worker import Batch, Match
from rt_league.runs.atomic_io import under

if TYPE_CHECKING:
    from rt_league.ppo.learner_group import LearnerGroup


class LearningNetwork:
    """All that one network's next update depends on. Its arrays are replaced, and never written to."""

    def __init__(self, start: NetworkPlayer, temperature: float) -> None:
        self.player = start
        self.moments: Weights = {}
        self.averaged = replace(start, temperature=temperature)
        self.is_averaged = False
        self.magnet: Weights = {}
        self.imitation: Weights = {}
        self.threshold_scores: Floats | None = None

    @property
    def state(self) -> LearnerState:
        return LearnerState(self.player.weights, self.moments)

    def set_policy(self, weights: Weights, thresholds: Floats, average: Weights | None = None) -> None:
        self.is_averaged |= bool(average)
        average = average or (self.averaged.weights if self.is_averaged else weights)
        self.player = replace(self.player, weights=weights, thresholds=thresholds)
        self.averaged = replace(self.averaged, weights=average, thresholds=thresholds)


class PolicyTrainer:
    """A learning network for each name, on its side. The names and the config's seed fix weights and shuffling.

    An update is either made of shards, which `merge` averages, or by `update`, through RLlib's `LearnerGroup`.
    """

    def __init__(self, game: AnyGame, sides: Mapping[str, Side], config: Config) -> None:
        prepare_process(config.learner.threads)
        self._config, self._seed = config, config.seed
        self._designs: dict[str, Design] = {}
        self._networks: dict[str, LearningNetwork] = {}
        for name, side in sides.items():
            layout, shape = game.views[side].layout, config.of(side).network
            start = NetworkPlayer.untrained(layout, shape, stream(self._seed, name))
            self._designs[name] = Design(network_type(shape), layout, shape, config.learner.precision)
            self._networks[name] = LearningNetwork(start, config.of(side).temperature)
        self._group: LearnerGroup | None = None

    def open_group(self) -> "LearnerGroup":
        from rt_league.ppo.learner_group import LearnerGroup  # RLlib takes seconds to import

        self._group = self._group or LearnerGroup(self._designs, self._config.learner)
        return self._group

    def close(self) -> None:
        if self._group:
            self._group.close()

    def player(self, name: str) -> NetworkPlayer:
        """The network as it is now. Later updates do not change it."""
        return self._networks[name].player

    def averaged_policy(self, name: str) -> NetworkPlayer:
        """The averaged weights, if there are any. The last few updates leave quirks that an adversary would find."""
        return self._networks[name].averaged

    def average(self, name: str, rate: float) -> None:
        """Move a running average of the weights toward the live ones."""
        network = self._networks[name]
        live, past = network.player.weights, network.averaged.weights
        average: Weights = {key: past[key] + rate * (array - past[key]) for key, array in live.items()}
        network.set_policy(live, network.player.thresholds, average)

    def shards(self, name: str, matches: Sequence[Match], rates: Rates, update: int) -> list[Shard]:
        """The tasks of playing the matches that the network asked for, and learning from them."""
        start = Start(self._designs[name], self._networks[name].state, self._terms(name, rates, update))
        return [Shard(match, start, stream(self._seed, name, update, number)) for number, match in enumerate(matches)]

    def merge(self, name: str, shards: Sequence[Learned], rates: Rates, update: int) -> dict[str, float]:
        """Go on from the mean of the states that an update's shards came to, and return its metrics."""
        states = [shard.state for shard in shards if shard.state]
        if not states:
            return {}
        measured = [shard.metrics for shard in shards if shard.state]
        metrics = {key: fmean(each[key] for each in measured) for key in measured[0]}
        state = LearnerState._make(map(mean_of, zip(*states, strict=True)))
        return self._accept(name, state, metrics, [shard.batch for shard in shards], rates, update)

    def update(self, name: str, batches: Sequence[Batch], rates: Rates, update: int) -> dict[str, float]:
        """Learn from batches that the network asked for, and return the update's metrics."""
        minibatches = [minibatch for batch in batches for minibatch in batch.minibatches]
        if not minibatches:
            return {}
        steps = gradient_steps(minibatches, rates.epochs, np.random.default_rng(stream(self._seed, name, update)))
        terms = self._terms(name, rates, update)
        state, losses = self.open_group().update(name, self._networks[name].state, steps, terms)
        return self._accept(name, state, losses | critic_metrics(minibatches), batches, rates, update)

    def imitate(self, name: str, gradients: Sequence[Weights]) -> None:
        """Have the network's next update begin with a step along the mean of some gradients."""
        self._networks[name].imitation = mean_of(gradients)

    def refit_thresholds(self) -> None:
        """Fit the verdict's thresholds to the training games played since the last fit."""
        for network in self._networks.values():
            if network.threshold_scores is not None:
                network.set_policy(network.player.weights, fit_thresholds(network.threshold_scores))
                network.threshold_scores = None

    def reset(self, name: str, start: NetworkPlayer | None, number: int) -> None:
        """Begin again with a new optimiser, from a frozen player or else from fresh weights, the `number`th such."""
        _, layout, shape, _ = self._designs[name]
        start = start or NetworkPlayer.untrained(layout, shape, stream(self._seed, name, "reset", number))
        fresh = NetworkPlayer(layout, shape, start.weights, start.thresholds)
        self._networks[name] = LearningNetwork(fresh, self._networks[name].averaged.temperature)

    def policies(self) -> Weights:
        """All that play depends on, as named arrays."""
        arrays = {}
        for name, network in self._networks.items():
            arrays[f"{name}/thresholds"] = network.player.thresholds
            arrays |= _prefixed(f"{name}/weights/", network.player.weights)
            arrays |= _prefixed(f"{name}/average/", network.averaged.weights if network.is_averaged else {})
        return arrays

    def save(self) -> Weights:
        """Everything that the next update depends on."""
        arrays = self.policies()
        for name, network in self._networks.items():
            arrays |= _prefixed(f"{name}_", network.moments) | _prefixed(f"{name}/magnet/", network.magnet)
            arrays |= _prefixed(f"{name}/imitation/", network.imitation)
            if network.threshold_scores is not None:
                arrays[f"scores/{name}"] = network.threshold_scores
        return arrays

    def load(self, arrays: Weights) -> None:
        for name, network in self._networks.items():
            weights = {key: arrays[f"{name}/weights/{key}"] for key in network.player.weights}
            network.set_policy(weights, arrays[f"{name}/thresholds"], under(f"{name}/average/", arrays))
            network.moments = under(f"{name}_", arrays)
            network.magnet = under(f"{name}/magnet/", arrays)
            network.imitation = under(f"{name}/imitation/", arrays)
            network.threshold_scores = arrays.get(f"scores/{name}")

    def _terms(self, name: str, rates: Rates, update: int) -> Terms:
        network = self._networks[name]
        if rates.magnet and (not network.magnet or update % rates.magnet_updates == 0):
            network.magnet = network.player.weights
        return Terms(rates, network.magnet or None, network.imitation or None)

    def _accept(
        self,
        name: str,
        state: LearnerState,
        metrics: dict[str, float],
        batches: Sequence[Batch],
        rates: Rates,
        update: int,
    ) -> dict[str, float]:
        # The last gradient step can ruin the weights after a finite loss.
        if not (np.isfinite(metrics.pop("total")) and all(np.isfinite(each).all() for each in state.weights.values())):
            raise TrainingError(
                f"the loss or the weights of {name} are not finite at update {update + 1}, and were not saved; "
                "a new run may need a lower learning rate"
            )
        network = self._networks[name]
        network.set_policy(state.weights, network.player.thresholds)
        network.moments, network.imitation = state.moments, {}
        for scores in (batch.threshold_scores for batch in batches if batch.threshold_scores is not None):
            network.threshold_scores = scores if network.threshold_scores is None else network.threshold_scores + scores
        unused = {"magnet_kl": not rates.magnet, "log_barrier": not rates.log_barrier}
        return {key: x for key, x in metrics.items() if not unused.get(key)} | {"learning_rate": rates.learning_rate}


def _prefixed(prefix: str, arrays: Weights) -> Weights:
    return {prefix + key: array for key, array in arrays.items()}
