"""What every engine does: it is asked for many conversations' next messages, and answers each when it is ready."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from rt_core import Message
from rt_core.seeds import stream
from rt_league.config.llm import LlmConfig
from rt_llm.model.lora import Adapter
from rt_llm.trajectory import Trajectory

if TYPE_CHECKING:
    from rt_llm.model.base_model import Base


class EngineError(ConnectionError):
    """The engine failed. That says nothing of the player, so it is never a score."""


class SamplingPolicy(NamedTuple):
    """All that it takes to sample from a model."""

    engine: "Engine"
    settings: LlmConfig
    adapter: Adapter | None = None


@dataclass(eq=False)
class Chat:
    """All that an engine knows of a conversation. It is one object for all turns, so that a cache can follow it."""

    policy: SamplingPolicy
    messages: list[Message]
    seed: int
    trajectory: Trajectory = field(default_factory=Trajectory)
    """An API does not tell the tokens."""
    ending: str | None = None

    @property
    def settings(self) -> LlmConfig:
        return self.policy.settings

    @property
    def next_seed(self) -> int:
        """For the next message. With one seed for all, equal prompts would give equal samples."""
        return stream(self.seed, sum(message.role == "assistant" for message in self.messages)) % 2**31


class Reply(NamedTuple):
    chat: Chat
    message: str | None
    """None if the context is full."""


class Engine(ABC):
    @abstractmethod
    def ask(self, chat: Chat) -> None:
        """Begin on the answer to its last message, with its own adapter, and without waiting."""

    @abstractmethod
    def replies(self) -> list[Reply]:
        """Wait until some are ready."""

    @abstractmethod
    def close(self) -> None: ...

    def revive(self) -> bool:
        """After an `EngineError`, drop what was in flight and start again. Return whether it could."""
        return False


def prompt(base: "Base", chat: Chat) -> int:
    """Add the last message to the conversation's tokens. Return how many may follow."""
    base.format.tell(chat.trajectory, chat.messages[-1].content)
    return min(chat.settings.reply, base.context - len(chat.trajectory.ids))


class Requests:
    """Calls to a server, each waiting on a thread of its own."""

    def __init__(self, most: int) -> None:
        self._threads = ThreadPoolExecutor(most, "rt-request")
        self._waiting: dict[Future[str | None], Chat] = {}

    def start(self, call: Callable[[Chat], str | None], chat: Chat) -> None:
        self._waiting[self._threads.submit(call, chat)] = chat

    def finished(self) -> list[Reply]:
        done, _ = wait(self._waiting, return_when=FIRST_COMPLETED)
        return [Reply(self._waiting.pop(future), future.result()) for future in done]

    def waiting(self) -> list[Chat]:
        return list(self._waiting.values())

    def abandon(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
