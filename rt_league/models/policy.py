"""A network as a player."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from rt_core import Form, Layout, Player, Turn, Verdict
from rt_core.arrays import Bools, Floats, Ints
from rt_core.contract.layout import MAX_ARGUMENTS
from rt_core.contract.turn import Fields, stops
from rt_core.dice import draw, uniforms
from rt_league.config.league import NetworkConfig
from rt_league.models.batching import Packed, locate, pack, to_slots
from rt_league.models.compaction import Focus, focus_on
from rt_league.models.device import one_thread, playing_device
from rt_league.models.network import Network, Reading, network_type

Weights: TypeAlias = dict[str, Floats]

THRESHOLDS = "thresholds"
"""What they are stored as, beside the weights."""
UNFITTED = 0.5
COLDEST = 1e-6
"""A temperature below this counts as 0, before dividing by it could overflow."""


class Choice(NamedTuple):
    opening: Ints
    actions: Ints
    logp: Floats
    options: Bools  # [rows, later arguments, slots]


class Belief(NamedTuple):
    """[rows, fields, most], as the eligible lists."""

    chances: Floats
    fractions: Floats
    places: Ints
    slots: Ints  # [lines]


@dataclass(frozen=True, eq=False)
class NetworkPlayer(Player):
    """Frozen weights. The verdict is the belief, cut at one threshold for each field."""

    layout: Layout
    shape: NetworkConfig
    weights: Weights
    thresholds: Floats
    temperature: float = 1.0
    """Below 1, likely actions grow likelier. At 0, it always plays the likeliest."""

    @classmethod
    def untrained(cls, layout: Layout, shape: NetworkConfig, seed: int) -> "NetworkPlayer":
        network = network_type(shape).fresh(layout, shape, seed)
        weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        return cls(layout, shape, weights, np.full(len(layout.fields), UNFITTED))

    @classmethod
    def fits(cls, layout: Layout, shape: NetworkConfig, stored: Weights) -> bool:
        """Whether some stored arrays are the weights of such a network, and its `THRESHOLDS`."""
        blank = cls.untrained(layout, shape, 0)
        shapes = {key: array.shape for key, array in (blank.weights | {THRESHOLDS: blank.thresholds}).items()}
        return {key: array.shape for key, array in stored.items()} == shapes

    @cached_property
    def architecture(self) -> type[Network]:
        return network_type(self.shape)

    @cached_property
    def network(self) -> Network:
        network = self.architecture(self.layout, self.shape)
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        return network.requires_grad_(False).eval()

    @cached_property
    def _moved(self) -> Callable[[str], Network]:
        return cache(partial(_copy_to, self.network))

    def __getstate__(self) -> dict[str, Any]:
        """The weights travel to an actor, and their class, since the actor trusts no code by its name."""
        return {name: getattr(self, name) for name in ("architecture", *(field.name for field in fields(self)))}

    def act(self, turn: Turn[Any]) -> Ints:
        return self.choose(turn, self.read(self.focus(turn))).actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self.conclude(turn, self.believe(self.read(self.focus(turn))))

    def chances(self, turn: Turn[Any]) -> Floats:
        reading = self.read(self.focus(turn))
        listed, places, slots = self._temper(reading.opening), reading.graph.legal.numpy(), reading.graph.slots.numpy()
        chances = np.zeros(turn.observation.legal.shape, np.float32)
        for verb in range(len(self.layout.verbs)):
            to_slots(listed, places, slots, verb, chances[:, verb])
        return chances

    def focus(self, turn: Turn[Any]) -> Focus:
        seen = turn.observation
        return focus_on(seen if self.shape.skip_idle else seen._replace(idle=np.zeros_like(seen.idle)), self.layout)

    @torch.inference_mode()
    @one_thread()
    def read(self, focus: Focus) -> Reading:
        """On a GPU, the whole batch goes over and comes back at once. Picking needs the game's masks, here."""
        graph: Packed[Tensor] = Packed._make(map(torch.from_numpy, pack(focus, self.layout)))
        device = playing_device.get()
        network = self.network if device == "cpu" else self._moved(device)
        _, *parts = network(Packed._make(tensor.to(device) for tensor in graph))
        return Reading(graph, *(tensor.cpu() for tensor in parts))

    @torch.inference_mode()
    @one_thread()
    def choose(self, turn: Turn[Any], reading: Reading) -> Choice:
        randoms, actions = uniforms(turn.dice(), MAX_ARGUMENTS), stops(len(turn))
        opening, logp = _pick(self._temper(reading.opening), randoms[:, 0])
        places = reading.graph.legal.numpy()[np.arange(len(turn)), opening]
        actions[:, 0], actions[:, 1] = locate(places, reading.graph.slots.numpy())
        options = no_options(turn)
        for position in range(1, self.layout.arity):
            allowed = options[:, position - 1] = turn.options(actions, position)
            chances = self.argument_chances(reading, actions, position, allowed)
            actions[:, 1 + position], more = _pick(chances, randoms[:, position])
            logp += more
        return Choice(opening, actions, logp, options)

    @torch.inference_mode()
    def argument_chances(self, reading: Reading, actions: Ints, position: int, allowed: Bools) -> Floats:
        """Of argument `position` (1 or 2), given the start of each action: [rows, slots]."""
        logits = self.network.argument(reading, torch.from_numpy(actions), position, torch.from_numpy(allowed))
        return self._temper(logits)

    @torch.inference_mode()
    def believe(self, reading: Reading) -> Belief:
        chances, fractions = reading.belief.sigmoid(), torch.ones_like(reading.fraction)
        for i, field in enumerate(self.layout.fields):
            if field.form is Form.ONE:
                chances[:, i] = reading.belief[:, i].softmax(1)
            elif field.form is Form.FRACTION:
                fractions[:, i] = reading.fraction[:, i].clamp(0, 1)
        return Belief(chances.numpy(), fractions.numpy(), reading.graph.eligible.numpy(), reading.graph.slots.numpy())

    def conclude(self, turn: Turn[Any], belief: Belief) -> Verdict:
        return Verdict(self.cut(turn, belief, self.thresholds), _by_field(turn, belief, belief.chances))

    def cut(self, turn: Turn[Any], belief: Belief, thresholds: Floats) -> Fields:
        named = belief.chances > thresholds[:, None]
        for i, field in enumerate(self.layout.fields):
            if field.form is Form.ONE:
                named[:, i] = np.arange(named.shape[2]) == belief.chances[:, i].argmax(axis=1)[:, None]
        return _by_field(turn, belief, named * belief.fractions)

    def _temper(self, logits: Tensor) -> Floats:
        if self.temperature < COLDEST:
            return torch.zeros_like(logits).scatter_(1, logits.argmax(1, keepdim=True), 1).numpy()
        return (logits / self.temperature).softmax(1).numpy()


def no_options(turn: Turn[Any]) -> Bools:
    """The options of a verb without later arguments, slot 0 alone: [rows, later arguments, slots]."""
    options = np.zeros((len(turn), max(turn.view.layout.arity - 1, 0), turn.observation.legal.shape[2]), np.bool_)
    options[..., 0] = True
    return options


def _pick(chances: Floats, randoms: Floats) -> tuple[Ints, Floats]:
    picked = draw(chances, randoms)
    return picked, np.log(chances[np.arange(len(picked)), picked])


def _copy_to(network: Network, device: str) -> Network:
    return deepcopy(network).to(device)


def _by_field(turn: Turn[Any], belief: Belief, listed: Floats) -> Fields:
    named = turn.view.blank_fields(len(turn))
    for i, spread in enumerate(named.values()):
        to_slots(listed[:, i], belief.places[:, i], belief.slots, len(turn.view.layout.verbs) + i, spread)
    return named
