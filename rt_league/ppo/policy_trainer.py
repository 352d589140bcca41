"""The learning networks' weights, averages and thresholds, trained through one RLlib `LearnerGroup`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from ray.rllib.core import COMPONENT_OPTIMIZER, COMPONENT_RL_MODULE

from rt_core import Side, TrainingError
from rt_core.arrays import Floats
from rt_core.contract.game import AnyGame
from rt_core.seeds import stream
from rt_league.config.root import Config
from rt_league.models.device import prepare_process
from rt_league.models.policy import UNFITTED, NetworkPlayer, Weights
from rt_league.models.thresholds import fit_thresholds
from rt_league.ppo.learner_group import LearnerGroup
from rt_league.ppo.rllib import module_spec
from rt_league.ppo.schedules import Rates
from rt_league.rollout.advantages import explained_variance
from rt_league.rollout.sample_batch import Array, Minibatch, standardised, taken
from rt_league.rollout.worker import Batch
from rt_league.runs.atomic_io import under


class PolicyTrainer:
    """A learning network for each name, on its side. The names and the config's seed fix weights and shuffling."""

    def __init__(self, game: AnyGame, sides: Mapping[str, Side], config: Config) -> None:
        self._designs = {name: (game.views[side].layout, config.of(side).network) for name, side in sides.items()}
        self._thresholds = {name: np.full(len(layout.fields), UNFITTED) for name, (layout, _) in self._designs.items()}
        self._temperatures = {name: config.of(side).temperature for name, side in sides.items()}
        self._seed = config.seed
        self._threshold_scores: dict[str, Floats] = {}
        self._averages: dict[str, Weights] = {}
        self._magnets: dict[str, Weights] = {}
        self._copies: dict[str, Weights] = {}
        prepare_process(config.learner.threads)

        modules = {
            name: module_spec(*design, stream(self._seed, name), config.learner.precision)
            for name, design in self._designs.items()
        }
        self._group = LearnerGroup(modules, config.learner)

    def close(self) -> None:
        self._group.close()

    def player(self, name: str) -> NetworkPlayer:
        """A frozen copy of a learning network. RLlib's arrays are views of the live weights."""
        if name not in self._copies:
            state = self._group.get_state(f"{COMPONENT_RL_MODULE}/{name}")[COMPONENT_RL_MODULE][name]
            self._copies[name] = {key.removeprefix("network."): array.copy() for key, array in state.items()}
        return NetworkPlayer(*self._designs[name], self._copies[name], self._thresholds[name])

    def average(self, name: str, rate: float) -> None:
        """Move a running average of the weights toward the live ones."""
        live = self.player(name).weights
        past = self._averages.get(name, live)
        self._averages[name] = {key: past[key] + rate * (array - past[key]) for key, array in live.items()}

    def averaged_policy(self, name: str) -> NetworkPlayer:
        """The averaged weights, if there are any. The last few updates leave quirks that an adversary would find."""
        player = self.player(name)
        return replace(player, weights=self._averages.get(name, player.weights), temperature=self._temperatures[name])

    def update(self, name: str, batches: Sequence[Batch], rates: Rates, update: int) -> dict[str, float]:
        """Learn from batches that the network asked for, and return the update's metrics."""
        minibatches = [minibatch for batch in batches for minibatch in batch.minibatches]
        if not minibatches:
            return {}
        for batch in batches:
            if batch.threshold_scores is not None:
                self._threshold_scores[name] = self._threshold_scores.get(name, 0) + batch.threshold_scores

        # RLlib leaves the first epoch unshuffled, and shuffles later ones with the global generator.
        rng = np.random.default_rng(stream(self._seed, name, update))
        scaled = standardised(minibatches)
        order = [scaled[i] for _ in range(rates.epochs) for i in rng.permutation(len(scaled))]
        if rates.magnet and (name not in self._magnets or update % rates.magnet_updates == 0):
            self._magnets[name] = self.player(name).weights
        losses = self._group.update(name, order, rates._asdict() | {"magnet_weights": self._magnets.get(name)})
        if not rates.magnet:
            del losses["magnet_kl"]
        self._copies.pop(name, None)
        # The last gradient step can ruin the weights after a finite loss, and RLlib's mean passes over a NaN.
        weights = self.player(name).weights.values()
        if not (np.isfinite(losses.pop("total")) and all(np.isfinite(each).all() for each in weights)):
            raise TrainingError(
                f"the loss or the weights of {name} are not finite at update {update + 1}, and were not saved; "
                "a new run may need a lower learning rate"
            )
        targets = taken(minibatches, "value_targets")
        explained = explained_variance(targets - taken(minibatches, "advantages"), targets)
        return losses | {"explained_variance": explained, "learning_rate": rates.learning_rate}

    def imitate(
        self, name: str, demonstrations: Sequence[Minibatch[Array]], weight: float, learning_rate: float
    ) -> dict[str, float]:
        """One gradient step on each minibatch of demonstrated moves."""
        self._copies.pop(name, None)
        return self._group.update(name, demonstrations, {"imitation": weight, "learning_rate": learning_rate})

    def refit_thresholds(self) -> None:
        """Fit the verdict's thresholds to the training games played since the last fit."""
        self._thresholds |= {name: fit_thresholds(scores) for name, scores in self._threshold_scores.items()}
        self._threshold_scores = {}

    def reset(self, name: str, start: NetworkPlayer | None, number: int) -> None:
        """Begin again with a new optimiser, from a frozen player or else from fresh weights, the `number`th such."""
        layout, shape = self._designs[name]
        if start is None:
            start = NetworkPlayer.untrained(layout, shape, stream(self._seed, name, "reset", number))
        self._restore(name, start.weights, start.thresholds, {})
        self._magnets.pop(name, None)

    def policies(self) -> Weights:
        """All that play depends on, as named arrays."""
        arrays = {}
        for name in self._designs:
            player = self.player(name)
            arrays[f"{name}/thresholds"] = player.thresholds
            arrays |= {f"{name}/weights/{key}": array for key, array in player.weights.items()}
            arrays |= {f"{name}/average/{key}": array for key, array in self._averages.get(name, {}).items()}
        return arrays

    def save(self) -> Weights:
        """Everything that the next update depends on."""
        arrays = self.policies() | {f"scores/{name}": scores for name, scores in self._threshold_scores.items()}
        for name in self._designs:
            arrays |= {f"{name}/magnet/{key}": array for key, array in self._magnets.get(name, {}).items()}
            for key, optimizer in self._optimizers(name).items():
                for index, state in optimizer["state"]["state"].items():
                    arrays |= {f"{key}/{index}/{part}": np.array(value) for part, value in state.items()}
        return arrays

    def load(self, arrays: Weights) -> None:
        self._threshold_scores = under("scores/", arrays)
        for name in self._designs:
            self._restore(name, under(f"{name}/weights/", arrays), arrays[f"{name}/thresholds"], arrays)
            if average := under(f"{name}/average/", arrays):
                self._averages[name] = average
            if magnet := under(f"{name}/magnet/", arrays):
                self._magnets[name] = magnet

    def _restore(self, name: str, weights: Weights, thresholds: Floats, moments: Weights) -> None:
        self._thresholds[name] = thresholds
        # RLlib would skip a missing name without a word.
        module = {f"network.{key}": weights[key].copy() for key in self.player(name).weights}
        optimizers = self._optimizers(name)
        for key, optimizer in optimizers.items():
            state: dict[int, Weights] = {}
            optimizer["state"]["state"] = state
            for path, array in under(f"{key}/", moments).items():
                index, part = path.split("/")
                state.setdefault(int(index), {})[part] = array.copy()
        parts = {COMPONENT_RL_MODULE: {name: module}, COMPONENT_OPTIMIZER: optimizers}
        self._group.set_state(parts)
        self._copies.pop(name, None)

    def _optimizers(self, name: str) -> dict[str, Any]:
        optimizers = self._group.get_state(COMPONENT_OPTIMIZER)[COMPONENT_OPTIMIZER]
        return {key: optimizer for key, optimizer in optimizers.items() if optimizer["module_id"] == name}
