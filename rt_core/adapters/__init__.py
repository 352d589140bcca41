"""Any game as a Gymnasium or a PettingZoo environment, for other trainers."""

from rt_core.adapters.gym import GymEnv
from rt_core.adapters.zoo import ZooEnv

__all__ = ["GymEnv", "ZooEnv"]
