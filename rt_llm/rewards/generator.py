"""What a generator earns for a task: a weighted sum of terms, each from 0 to 1.

An invalid task earns its consistency alone, and the config keeps that weight under validity's. So it earns less than
any valid task, and still more the further it got.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeAlias

from rt_core.protocol.tasks import Task, Validation
from rt_league.config.llm import SelfplayConfig
from rt_llm.rollout.conversation import Conversation
from rt_llm.rollout.episodes import Episode

Traits: TypeAlias = Counter[str]


def traits(task: Task) -> Traits:
    """Its tactics, and each argument of each. Names differ between worlds, and tactics do not."""
    return Counter(
        f"{call['name']} {part}" for call in task.concealment for part in ("", *call.get("arguments", {}).items())
    )


def likeness(one: Traits, other: Traits) -> float:
    """Jaccard's index, for multisets."""
    return (one & other).total() / max((one | other).total(), 1)


def diversity(task: Traits, recent: Sequence[Traits]) -> float:
    """The nearest marks a repeat. The mean still tells the common from the rare where a game has few moves."""
    alike = [likeness(task, each) for each in recent] or [0.0]
    return 1 - (max(alike) + fmean(alike)) / 2


def task_terms(
    validation: Validation, task: Task, attempts: Sequence[Episode], recent: Sequence[Traits]
) -> dict[str, float]:
    """`attempts` are the frozen solver's episodes on the task. An invalid one has none."""
    if validation.fault:
        return {"validity": 0.0, "consistency": validation.consistency}
    earned = {"validity": 1.0, "consistency": validation.consistency, "diversity": diversity(traits(task), recent)}
    solved = fmean(each.score for each in attempts)
    earned |= {"learnability": 4 * solved * (1 - solved), "hardness": 1 - solved}
    if swarms := [each for each in attempts if len(each.conversations) > 1]:
        earned["work_diversity"] = fmean(_work_diversity(each.conversations) for each in swarms)
        earned["context_pressure"] = fmean(_pressure(each.conversation) for each in swarms)
    return earned


def weighted(earned: Mapping[str, float], weights: SelfplayConfig) -> dict[str, float]:
    """The terms as they add up to the reward."""
    return {name: getattr(weights, name) * value for name, value in earned.items()}


def _work_diversity(seats: Sequence[Conversation]) -> float:
    """How little the seats' accepted calls have in common, pair by pair. A seat that made none adds nothing."""
    work = [Counter(each.in_words().content for each in seat.dialogue.accepted()[1::2]) for seat in seats]
    return fmean(bool(one and other) * (1 - likeness(one, other)) for one, other in combinations(work, 2))


def _pressure(first: Conversation) -> float:
    """The share of the first seat's context that is filled by what it read. It is told all that the others share."""
    read = first.trajectory.loss_mask.count(False) - first.trajectory.forced
    return min(read / first.settings.context, 1.0)
