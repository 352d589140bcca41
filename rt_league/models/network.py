"""One network for every game: an encoder, by default of messages along links, then a pointer, a value and a belief.

The policy picks a verb and its first argument together, in one softmax, so that it weighs every
inquiry against every other. Later arguments are picked in turn, each knowing the earlier ones.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from rt_core import InputError, Layout, plugins
from rt_league.config.league import NetworkConfig
from rt_league.models.batching import Packed, outputs_of
from rt_league.models.message_passing import exchange, spread, total

HEADS = ("attend", "entity_head", "shortcut", "choice_head", "value_head")
RESERVED = ("entity_head", "shortcut", "choice_head", "value_head", "argument_points", "choices", "asks", "queries")
MASKED = -1e9
GAIN = 2.0
"""Features are sparse and within about 1, and logits must grow sharp. Doubling both speeds learning."""


class Reading(NamedTuple):
    """What the network makes of a batch of observations."""

    graph: Packed[Tensor]
    entities: Tensor  # [entities, width]
    context: Tensor  # [rows, width]
    opening: Tensor  # logits of a verb with its first argument, as the legal list
    outlook: Tensor  # [rows, (intercept, slope)]
    belief: Tensor  # logits that the truth names a slot, as the eligible lists
    fraction: Tensor  # how much of it, if so

    def value(self, standing: Tensor) -> Tensor:
        """The reward still to come, given what the belief would score now.

        That score depends on the truth, so only the critic is told it. Without it, the critic could not
        tell a world in which much is still hidden from one in which nothing is.
        """
        return self.outlook[:, 0] + self.outlook[:, 1] * (1 - standing)


class Layer(nn.Module):
    """Message passing. Runs store the weights of its message, aggregation and update as speak, listen and think."""

    def __init__(self, width: int, ports: int) -> None:
        super().__init__()
        self.ports = ports
        self.speak = nn.Linear(width, ports * max(width // 8, 1), bias=False)
        self.listen = nn.Linear(ports * max(width // 8, 1), width, bias=False)
        self.think = nn.Linear(width, width)

    def forward(self, entities: Tensor, graph: Packed[Tensor]) -> Tensor:
        messages = exchange(graph, self.speak(entities).unflatten(1, (self.ports, -1))).flatten(1)
        updated: Tensor = self.think(entities)
        return entities + updated.addmm_(messages, self.listen.weight.T).relu_()


class Network(nn.Module, ABC):
    """The heads, over an encoder that a subclass supplies. Every `nn.Linear` in it is initialised orthogonally."""

    total, spread, exchange = staticmethod(total), staticmethod(spread), staticmethod(exchange)

    def __init__(self, layout: Layout, shape: NetworkConfig) -> None:
        super().__init__()
        self.layout, width = layout, shape.width
        verbs, outputs = len(layout.verbs), outputs_of(layout)
        self.build(layout, shape)
        if taken := [name for name in RESERVED if hasattr(self, name)]:
            raise InputError(f"{type(self).__name__} sets self.{taken[0]}, which the heads use; give it another name")
        self.entity_head = nn.Linear(width, outputs)
        # Lets a head copy a feature exactly, which matters for fractions.
        self.shortcut = nn.Linear(len(layout.features), outputs, bias=False)
        self.choice_head = nn.Linear(width, outputs * layout.choices)
        self.value_head = nn.Linear(width, 2)
        self.argument_points: Tensor = nn.Buffer(torch.tensor(layout.argument_is_entity), persistent=False)

        if layout.arity > 1:
            self.choices = nn.Parameter(torch.randn(verbs, layout.arity, layout.choices, width) / width**0.5)
            self.asks = nn.Parameter(torch.zeros(verbs, layout.arity, width))
            self.queries = nn.ModuleList(nn.Linear((1 + n) * width, width) for n in range(1, layout.arity))

    @abstractmethod
    def build(self, layout: Layout, shape: NetworkConfig) -> None:
        """Make the encoder's layers."""

    @abstractmethod
    def encode(self, graph: Packed[Tensor]) -> tuple[Tensor, Tensor]:
        """A vector for each entity, [entities, width], and one for each scene as a whole, [scenes, width]."""

    @classmethod
    def fresh(cls, layout: Layout, shape: NetworkConfig, seed: int) -> "Network":
        """An untrained network that depends on the seed alone."""
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            torch.manual_seed(seed)
            network = cls(layout, shape)
            for name, module in network.named_modules():
                if isinstance(module, nn.Linear):
                    nn.init.orthogonal_(module.weight, 2**0.5 * (0.1 if name in HEADS else 1))
                    if module.bias is not None:
                        nn.init.zeros_(module.bias)
        return network

    def forward(self, graph: Packed[Tensor]) -> Reading:
        features, summary = (part.to(self.value_head.weight.dtype) for part in (graph.features, graph.summary))
        entities, context = self.encode(graph._replace(features=features, summary=summary))

        # With few outputs, a product is twice as fast this way round.
        by_entity = torch.addmm(self.entity_head.bias[:, None], self.entity_head.weight, entities.T)
        by_entity.addmm_(self.shortcut.weight, features.T, alpha=GAIN)
        by_choice = self.choice_head(context).view(-1, len(by_entity)).T
        table = torch.cat([by_entity.new_full((len(by_entity), 1), MASKED), by_choice, by_entity], dim=1)
        places = (graph.legal, graph.eligible, graph.eligible + len(self.layout.fields) * table.shape[1])
        found = table.flatten().index_select(0, torch.cat([each.flatten() for each in places])).float()
        opening, belief, fraction = map(Tensor.view_as, found.split([each.numel() for each in places]), places)
        context = context.index_select(0, graph.scenes)
        outlook = self.value_head(context).float()
        return Reading(graph, entities.float(), context.float(), GAIN * opening, outlook, GAIN * belief, fraction + 0.5)

    def read(self, graph: Packed[Tensor], precision: torch.dtype = torch.float32) -> Reading:
        """Mixed precision by casting the weights, since autocast passes over the in-place products."""
        if precision is torch.float32:
            return cast(Reading, self(graph))
        weights = {name: weight.to(precision) for name, weight in self.named_parameters()}
        return cast(Reading, torch.func.functional_call(self, weights, (graph,)))

    def argument(self, reading: Reading, actions: Tensor, position: int, options: Tensor) -> Tensor:
        """Masked logits [rows, slots] of argument `position` (1 or 2), given the start of each action."""
        graph, verbs, slots = reading.graph, actions[:, 0], options.shape[1]
        # An idle entity, like a slot that holds a choice, is read as zeros.
        entities = functional.pad(reading.entities, (0, 0, 1, 0))
        numbers = graph.first.new_zeros(len(graph.first), slots)
        numbers[graph.owners, graph.entity_slots.long()] = torch.arange(1, len(entities), device=options.device)

        def named(rows: Tensor, slot: Tensor, position: int) -> Tensor:
            is_entity = self.argument_points[verbs[rows], position]
            choices = self.choices[:, position].flatten(0, 1)
            choice = choices.index_select(0, verbs[rows] * self.layout.choices + slot * ~is_entity)
            return torch.where(is_entity[:, None], entities.index_select(0, numbers[graph.scenes[rows], slot]), choice)

        every = torch.arange(len(actions), device=options.device)
        earlier = [named(every, actions[:, 1 + before], before) for before in range(position)]
        query = self.queries[position - 1](torch.cat([reading.context, *earlier], dim=1))
        query = query + self.asks[:, position].index_select(0, verbs)
        rows, slot = options.nonzero(as_tuple=True)
        fits: Tensor = (named(rows, slot, position) * query.index_select(0, rows)).sum(1)
        return fits.new_full(options.shape, MASKED).masked_scatter(options, fits)


class GraphNetwork(Network):
    """It embeds each entity, passes messages along the links, pools a context, and tells each entity that."""

    def build(self, layout: Layout, shape: NetworkConfig) -> None:
        width = shape.width
        self.embed = nn.Linear(len(layout.features), width)
        self.layers = nn.ModuleList(Layer(width, layout.ports) for _ in range(shape.layers))
        self.attend = nn.Linear(width, 1)
        self.summarise = nn.Sequential(
            nn.Linear(width + len(layout.summary), 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.ReLU()
        )
        self.inform = nn.Linear(width, width)
        self.conclude = nn.Linear(width, width, bias=False)

    def encode(self, graph: Packed[Tensor]) -> tuple[Tensor, Tensor]:
        entities = torch.addmm(self.embed.bias, graph.features, self.embed.weight.T, alpha=GAIN).relu_()
        for layer in self.layers:
            entities = layer(entities, graph)
        # A gated mean: idle entities can be ignored, so a larger world does not dilute it.
        gate = self.attend(entities).sigmoid()
        pooled = total(graph, gate * entities) / (1 + total(graph, gate))
        context = self.summarise(torch.cat([pooled, graph.summary], dim=1))
        return spread(graph, self.inform(context)).addmm_(entities, self.conclude.weight.T).relu_(), context


def network_type(shape: NetworkConfig) -> type[Network]:
    kind: type[Network] = plugins.choose(shape.architecture, {"gnn": GraphNetwork})
    if not (isinstance(kind, type) and issubclass(kind, Network)) or kind.__abstractmethods__:
        raise InputError(f"{shape.architecture} must be a subclass of rt_league.Network, with `build` and `encode`")
    return kind
