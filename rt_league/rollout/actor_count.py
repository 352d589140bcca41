"""How many actors a run can keep busy, and how many it takes."""

from joblib import cpu_count

from rt_league.config.roles import trainees
from rt_league.config.root import Config
from rt_league.runtime.job import job_address

FOR_SCORING = 8
"""The payoff table and the attack have tasks for this many, however few batches an update has."""


def batches_per_update(config: Config) -> int:
    """Each is one task, so training has no work for more actors than this."""
    return sum(trainee.batches for trainee in trainees(config))


def most_actors(config: Config) -> int:
    wanted = config.rollout.actors
    return max(batches_per_update(config), FOR_SCORING) if wanted == "auto" else wanted


def count_actors(config: Config, address: str | None = None) -> int:
    """`auto` asks a cluster for all that it can use, and takes the cores that this process may run on otherwise.

    One core is best used without Ray.
    """
    most, learner, share = most_actors(config), config.learner, config.rollout.gpus
    if config.rollout.actors != "auto" or address or job_address():
        return most
    cores: int = cpu_count() - learner.count * learner.threads
    if share:
        import torch  # light commands count actors too

        return max(min(most, cores, int(1 / share) * torch.cuda.device_count()), 1)
    return min(most, cores) if cores > 1 else 0
