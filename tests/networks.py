import numpy as np
import torch

from rt_league.config import NetworkConfig
from rt_league.network import Network
from rt_league.policy import NetworkPlayer


def untrained(game, side):
    torch.manual_seed(0)
    layout, shape = game.views[side].layout, NetworkConfig()
    weights = {name: tensor.numpy() for name, tensor in Network(layout, shape).state_dict().items()}
    return NetworkPlayer(layout, shape, weights, np.full(len(layout.fields), 0.5))
