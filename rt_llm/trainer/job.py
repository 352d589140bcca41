"""What a trainer is given, and what it may ask of the driver. A trainer touches neither the games nor the disk."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from rt_league.config.root import Config
from rt_league.runs.atomic_io import Arrays
from rt_llm.model.lora import Adapter
from rt_llm.rollout.conversation import Tokens


@dataclass(frozen=True)
class Job:
    config: Config
    """Its `llm.model` can be loaded as it stands."""
    start: Adapter
    latest: Adapter
    optimiser: Arrays
    done: int
    """Updates."""
    until: int
    """For GRPO, those that are to be done when it ends."""
    examples: list[Tokens]
    """For SFT."""


class Rollout(NamedTuple):
    tokens: Tokens
    reward: float


class Driver(Protocol):
    def play(self, update: int, adapter: Adapter) -> list[Rollout]:
        """An update's episodes, group by group. Updates count from 0."""

    def note(self, done: int, metrics: dict[str, float]) -> bool:
        """Take the trainer's figures, once `done` updates are made, and say whether it is to pause."""

    def pause(self, adapter: Adapter, optimiser: Arrays) -> None:
        """Keep the round so far, and stop."""

    def end_round(self, adapter: Adapter, optimiser: Arrays) -> None: ...
