"""Teaching an adversary network the plans that a search has found, as in expert iteration.

What worked on some worlds is then proposed on the others.
"""

from copy import deepcopy
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import torch

from rt_core import Side
from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.turn import stops
from rt_league.models.batching import Packed, locate, pack
from rt_league.models.compaction import Focus
from rt_league.models.device import one_thread
from rt_league.models.network import Network
from rt_league.models.policy import NetworkPlayer, Weights, no_options
from rt_league.rollout.sample_batch import concatenate
from rt_league.search.plans import Openings, first_slots

MINIBATCH = 256
EPOCHS = 6
MOST_STEPS = 120
RATE = 0.006


class Lesson(NamedTuple):
    """The loss of a network on some demonstrated plans, and its gradient."""

    gradient: Weights
    loss: float


@one_thread()
def imitate(
    player: NetworkPlayer, game: AnyGame, worlds: Seeds, plans: Ints, rng: np.random.Generator
) -> NetworkPlayer:
    """The player after it has been fitted, by maximum likelihood, to one plan for each of `worlds`."""
    _, focus, actions, options = _demonstrations(player, Episodes(game, worlds), plans)
    network = deepcopy(player.network).requires_grad_(True)
    steps = min(ceil(EPOCHS * len(actions) / MINIBATCH), MOST_STEPS)
    optimiser = torch.optim.Adam(network.parameters(), RATE)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / steps)
        rows = rng.integers(len(actions), size=MINIBATCH)
        optimiser.zero_grad()
        _loss(network, pack(focus, player.layout, rows), actions[rows], options[rows]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    return replace(player, weights={name: tensor.numpy() for name, tensor in network.state_dict().items()})


@one_thread()
def lesson(player: NetworkPlayer, game: AnyGame, openings: Openings, weights: Floats) -> Lesson:
    """Each plan counts by its weight."""
    rows, focus, actions, options = _demonstrations(player, Episodes(game, openings.worlds), openings.plans)
    network = deepcopy(player.network).requires_grad_(True)
    scaled = torch.from_numpy(weights / weights.mean()).float()[rows]
    loss = _loss(network, pack(focus, player.layout), actions, options, scaled)
    loss.backward()
    gradient = {name: each.grad.numpy() for name, each in network.named_parameters() if each.grad is not None}
    return Lesson(gradient, loss.item())


def _demonstrations(player: NetworkPlayer, episodes: Episodes, plans: Ints) -> tuple[Ints, Focus, Ints, Bools]:
    """For each move of the plans: its plan, what the network sees, the move, and its later arguments' options."""
    starts, rows, seen, moves, offered = first_slots(episodes.game), [], [], [], []
    while (turn := episodes.next_turn(orchestrating=True)) is not None and turn.side is Side.ADVERSARY:
        actions = plans[turn.movers.rows, starts[turn.movers.seat] + turn.moves]
        actions = np.where(turn.allows(actions)[:, None], actions, stops(len(turn)))  # chance may have closed a move
        options = no_options(turn)
        for position in range(1, player.layout.arity):
            options[:, position - 1] = turn.options(actions, position)
        rows.append(turn.movers.rows)
        seen.append(player.focus(turn))
        moves.append(actions)
        offered.append(options)
        episodes.advance(turn, actions)
    focus = Focus._make(map(np.concatenate, zip(*seen, strict=True)))
    return np.concatenate(rows), focus, np.concatenate(moves), concatenate(offered)


def _named(graph: Packed[Any], actions: Ints) -> Bools:
    """Where each action stands in the legal list. One that names an idle entity is beyond the network, and nowhere."""
    verbs, slots = locate(graph.legal, graph.slots)
    named: Bools = (graph.legal > 0) & (verbs == actions[:, :1]) & (slots == actions[:, 1:2])
    return named


def _loss(
    network: Network, graph: Packed[Any], actions: Ints, options: Bools, weights: torch.Tensor | float = 1.0
) -> torch.Tensor:
    """The mean negative log-likelihood of the actions."""
    named = _named(graph, actions)
    reading, played = network(Packed._make(map(torch.from_numpy, graph))), torch.from_numpy(actions)
    logp = reading.opening.log_softmax(1).gather(1, torch.from_numpy(named.argmax(axis=1)[:, None]))
    for position in range(1, network.layout.arity):
        logits = network.argument(reading, played, position, torch.from_numpy(options[:, position - 1]))
        logp = logp + logits.log_softmax(1).gather(1, played[:, 1 + position, None])
    loss: torch.Tensor = -(weights * logp[:, 0] * torch.from_numpy(named.any(axis=1))).mean()
    return loss
