import numpy as np

from rt_league.config.league import NetworkConfig
from rt_league.models.network import GraphNetwork
from rt_league.models.policy import NetworkPlayer


def untrained(game, side, seed=0):
    layout, shape = game.views[side].layout, NetworkConfig()
    weights = {name: tensor.numpy() for name, tensor in GraphNetwork.fresh(layout, shape, seed).state_dict().items()}
    return NetworkPlayer(layout, shape, weights, np.full(len(layout.fields), 0.5))


def same_minibatches(first, second):
    ours, theirs = ([x for each in batch.minibatches for x in (*each.graph, *each.steps)] for batch in (first, second))
    return len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs))
