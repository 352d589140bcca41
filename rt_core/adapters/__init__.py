"""Any game as a Gymnasium, a PettingZoo or a text environment, for other trainers."""

from rt_core.adapters.gym import GymEnv
from rt_core.adapters.text import TextEnv
from rt_core.adapters.zoo import ZooEnv

__all__ = ["GymEnv", "TextEnv", "ZooEnv"]
