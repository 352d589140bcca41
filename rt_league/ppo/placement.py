"""What learners in processes of their own ask of Ray."""

import torch

from rt_league.config.league import LearnerConfig
from rt_league.runtime.placement import Bundle, bundle, wants_gpus
from rt_league.runtime.ray_session import on_cluster


def learner_bundles(config: LearnerConfig) -> list[Bundle]:
    """None, if the actors or the driver learn. A learner that must have a GPU leaves a head node that has none."""
    count = config.count or int(config.device == "cuda" and on_cluster() and not torch.cuda.is_available())
    return [bundle(config.threads, wants_gpus(config.device) * 1) for _ in range(count)]
