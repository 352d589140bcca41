"""A network as a player."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from rt_core import Form, Layout, Player, Turn, Verdict
from rt_core.arrays import Bools, Floats, Ints
from rt_core.dice import draw, uniforms
from rt_core.layout import MAX_ARGUMENTS
from rt_core.turn import Fields, stops
from rt_league.config import NetworkConfig
from rt_league.graph import Seen
from rt_league.network import Network, Reading

Weights: TypeAlias = dict[str, Floats]


class Choice(NamedTuple):
    actions: Ints
    logp: Floats
    options: Bools  # [rows, later arguments, slots]


class Belief(NamedTuple):
    chances: Fields
    fractions: Fields


@dataclass(frozen=True, eq=False)
class NetworkPlayer(Player):
    """Frozen weights. The verdict is the belief, cut at one threshold for each field."""

    layout: Layout
    shape: NetworkConfig
    weights: Weights
    thresholds: Floats
    greedy: bool = False
    """Play the likeliest action instead of sampling one."""

    @cached_property
    def network(self) -> Network:
        network = Network(self.layout, self.shape)
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        return network.requires_grad_(False)

    def act(self, turn: Turn[Any]) -> Ints:
        return self.choose(turn, self.read(Seen.of(turn.observation))).actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        belief = self.believe(turn, self.read(Seen.of(turn.observation)))
        return Verdict(self.cut(belief, self.thresholds), belief.chances)

    @torch.inference_mode()
    def read(self, seen: Seen) -> Reading:
        reading: Reading = self.network(seen)
        return reading

    @torch.inference_mode()
    def choose(self, turn: Turn[Any], reading: Reading) -> Choice:
        rolls, actions = uniforms(turn.dice(), MAX_ARGUMENTS), stops(len(turn))
        opening, logp = self._pick(reading.opening, rolls[:, 0])
        actions[:, 0], actions[:, 1] = np.divmod(opening, reading.graph.slots)
        options = np.zeros((len(turn), max(self.layout.arity - 1, 0), reading.graph.slots), np.bool_)
        for position in range(1, self.layout.arity):
            allowed = options[:, position - 1] = turn.options(actions, position)
            logits = self.network.argument(reading, torch.from_numpy(actions), position, torch.from_numpy(allowed))
            actions[:, 1 + position], more = self._pick(logits, rolls[:, position])
            logp += more
        return Choice(actions, logp, options)

    @torch.inference_mode()
    def believe(self, turn: Turn[Any], reading: Reading) -> Belief:
        chances, fractions = turn.view.blank_fields(len(turn)), turn.view.blank_fields(len(turn))
        for i, field in enumerate(self.layout.fields):
            slots = len(field.choices) or reading.graph.slots
            logits = reading.belief[:, i, :slots]
            chance = logits.softmax(1) if field.form is Form.ONE else logits.sigmoid()
            chances[field.name][:, :slots] = chance.numpy() * turn.observation.eligible[:, i, :slots]
            fraction = reading.fraction[:, i, :slots].clamp(0, 1).numpy() if field.form is Form.FRACTION else 1
            fractions[field.name][:, :slots] = fraction
        return Belief(chances, fractions)

    def cut(self, belief: Belief, thresholds: Floats) -> Fields:
        verdict = {}
        for field, threshold in zip(self.layout.fields, thresholds, strict=True):
            chance = belief.chances[field.name]
            if field.form is Form.ONE:
                named = (np.arange(chance.shape[1]) == chance.argmax(axis=1)[:, None]) & (chance > 0)
            else:
                named = chance > threshold
            verdict[field.name] = named * belief.fractions[field.name]
        return verdict

    def _pick(self, logits: Tensor, rolls: Floats) -> tuple[Ints, Floats]:
        logp = logits.log_softmax(1)
        picked = logp.argmax(1).numpy() if self.greedy else draw(logits.softmax(1).numpy(), rolls)
        return picked, logp.numpy()[np.arange(len(picked)), picked]
