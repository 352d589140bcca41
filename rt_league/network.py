"""One network for every game: messages along links, then a pointer, a value and a belief.

The policy picks a verb and its first argument together, in one softmax, so that it weighs every
inquiry against every other. Later arguments are picked in turn, each knowing the earlier ones.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rt_core import Layout
from rt_core.layout import MAX_ARGUMENTS
from rt_league.config import NetworkConfig
from rt_league.graph import Graph, Seen

HEADS = ("attend", "entity_head", "shortcut", "choice_head", "value_head")
MASKED = -1e9
GAIN = 2.0
"""Features are sparse and within about 1, and logits must grow sharp. Doubling both speeds learning."""


class Reading(NamedTuple):
    """What the network makes of a batch of observations."""

    graph: Graph
    entities: Tensor  # [entities, width]
    context: Tensor  # [rows, width]
    opening: Tensor  # [rows, verbs * slots], masked logits of a verb with its first argument
    outlook: Tensor  # [rows, (intercept, slope)]
    belief: Tensor  # [rows, fields, slots], logits that the truth names a slot
    fraction: Tensor  # [rows, fields, slots], how much of it, if so

    def value(self, standing: Tensor) -> Tensor:
        """The reward still to come, given what the belief would score now.

        That score depends on the truth, so only the critic is told it. Without it, the critic could not
        tell a world in which much is still hidden from one in which nothing is.
        """
        return self.outlook[:, 0] + self.outlook[:, 1] * (1 - standing)


class Layer(nn.Module):
    def __init__(self, width: int, ports: int) -> None:
        super().__init__()
        self.speak = nn.Linear(width, ports * max(width // 8, 1), bias=False)
        self.listen = nn.Linear(ports * max(width // 8, 1), width, bias=False)
        self.think = nn.Linear(width, width)

    def forward(self, entities: Tensor, graph: Graph) -> Tensor:
        heard = graph.exchange(self.speak(entities))
        return entities + torch.addmm(self.think(entities), heard, self.listen.weight.T).relu_()


class Network(nn.Module):
    def __init__(self, layout: Layout, shape: NetworkConfig) -> None:
        super().__init__()
        self.layout, width = layout, shape.width
        verbs, fields = len(layout.verbs), len(layout.fields)
        outputs = verbs + 2 * fields
        self.embed = nn.Linear(len(layout.features), width)
        self.layers = nn.ModuleList(Layer(width, 2 * len(layout.links)) for _ in range(shape.layers))
        self.attend = nn.Linear(width, 1)
        self.summarise = nn.Sequential(
            nn.Linear(width + len(layout.summary), 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.ReLU()
        )
        self.inform = nn.Linear(width, width)
        self.conclude = nn.Linear(width, width, bias=False)
        self.entity_head = nn.Linear(width, outputs)
        # Lets a head copy a feature exactly, which matters for fractions.
        self.shortcut = nn.Linear(len(layout.features), outputs, bias=False)
        self.choice_head = nn.Linear(width, outputs * layout.choices)
        self.value_head = nn.Linear(width, 2)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.orthogonal_(module.weight, 2**0.5)
                if module.bias is not None:
                    nn.init.zeros_(module.bias)
        with torch.no_grad():
            for head in HEADS:
                getattr(self, head).weight.mul_(0.1)

        # Whether each argument, and each of the heads' outputs, points at an entity or at a choice.
        arguments = torch.zeros(verbs, MAX_ARGUMENTS, dtype=torch.bool)
        for i, verb in enumerate(layout.verbs):
            for position, argument in enumerate(verb.arguments):
                arguments[i, position] = not argument.choices
        named = torch.tensor([not field.choices for field in layout.fields] * 2, dtype=torch.bool)
        self.argument_points: Tensor = nn.Buffer(arguments, persistent=False)
        self.output_points: Tensor = nn.Buffer(torch.cat([arguments[:, 0], named]), persistent=False)

        if layout.arity > 1:
            self.choices = nn.Parameter(torch.randn(verbs, layout.arity, layout.choices, width) / width**0.5)
            self.asks = nn.Parameter(torch.zeros(verbs, layout.arity, width))
            self.queries = nn.ModuleList(nn.Linear((1 + n) * width, width) for n in range(1, layout.arity))

    def forward(self, seen: Seen) -> Reading:
        graph = Graph(seen, len(self.layout.links))
        features = graph.features.mul_(GAIN)
        entities = self.embed(features).relu_()
        for layer in self.layers:
            entities = layer(entities, graph)
        # A gated mean: idle entities can be ignored, so a larger world does not dilute it.
        gate = self.attend(entities).sigmoid()
        pooled = graph.total(gate * entities) / (1 + graph.total(gate))
        context = self.summarise(torch.cat([pooled, seen.summary], dim=1))
        informed = graph.spread(self.inform(context))
        entities = torch.addmm(informed, entities, self.conclude.weight.T).relu_()

        by_entity = torch.addmm(self.entity_head(entities), features, self.shortcut.weight.T)
        by_choice = self.choice_head(context).view(graph.rows, -1, self.layout.choices)
        outputs = graph.pad(by_entity).transpose(1, 2).contiguous()
        # Choices fill only the first few slots, and the masks hide the rest.
        front = outputs[..., : self.layout.choices]
        front.copy_(torch.where(self.output_points[:, None], front, by_choice))
        fields = len(self.layout.fields)
        opening, belief, fraction = outputs.split([len(self.layout.verbs), fields, fields], dim=1)
        return Reading(
            graph,
            entities,
            context,
            _mask(opening, seen.legal).flatten(1),
            self.value_head(context),
            _mask(belief, seen.eligible),
            fraction + 0.5,
        )

    def argument(self, reading: Reading, actions: Tensor, position: int, options: Tensor) -> Tensor:
        """Masked logits [rows, slots] of argument `position` (1 or 2), given the start of each action."""
        graph, verbs = reading.graph, actions[:, 0]
        earlier = [self._picked(reading, actions, before) for before in range(position)]
        query = self.queries[position - 1](torch.cat([reading.context, *earlier], dim=1)) + self.asks[verbs, position]
        by_entity = graph.pad((reading.entities * graph.spread(query)).sum(1, keepdim=True))[..., 0]
        by_choice = _widen((self.choices[verbs, position] * query[:, None]).sum(2), graph.slots)
        logits = torch.where(self.argument_points[verbs, position, None], by_entity, by_choice)
        return logits.masked_fill(~options, MASKED)

    def _picked(self, reading: Reading, actions: Tensor, position: int) -> Tensor:
        verbs, slot = actions[:, 0], actions[:, 1 + position]
        points = self.argument_points[verbs, position]
        entity = reading.entities.index_select(0, (reading.graph.first + slot) * points)
        return torch.where(points[:, None], entity, self.choices[verbs, position, slot * ~points])


def _widen(by_choice: Tensor, slots: int) -> Tensor:
    return functional.pad(by_choice, (0, slots - by_choice.shape[-1]))


def _mask(logits: Tensor, allowed: Tensor) -> Tensor:
    """Plain arithmetic is vectorised, where `masked_fill` is not."""
    return torch.add((allowed.view(torch.uint8).float() - 1).mul_(-MASKED), logits, alpha=GAIN)
