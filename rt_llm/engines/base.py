"""What every engine does: it is asked for many conversations' next messages, and answers each when it is ready."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, NamedTuple

from rt_llm.rollout.conversation import Conversation

if TYPE_CHECKING:
    from rt_llm.model.base_model import Base


class EngineError(ConnectionError):
    """The engine failed. That says nothing of the player, so it is never a score."""


class Reply(NamedTuple):
    conversation: Conversation
    message: str | None
    """None if the context is full."""


class Engine(ABC):
    @abstractmethod
    def ask(self, conversation: Conversation) -> None:
        """Begin on the answer to its last message, with its own adapter, and without waiting."""

    @abstractmethod
    def replies(self) -> list[Reply]:
        """Wait until some are ready."""

    @abstractmethod
    def close(self) -> None: ...

    def revive(self) -> bool:
        """After an `EngineError`, drop what was in flight and start again. Return whether it could."""
        return False


def prompt(base: "Base", conversation: Conversation) -> int:
    """Add the last message to the conversation's tokens. Return how many may follow."""
    base.format.tell(conversation.tokens, conversation.dialogue.messages[-1].content)
    return min(conversation.settings.reply, base.context - len(conversation.tokens.ids))


class Requests:
    """Calls to a server, each waiting on a thread of its own."""

    def __init__(self, most: int) -> None:
        self._threads = ThreadPoolExecutor(most, "rt-request")
        self._waiting: dict[Future[str | None], Conversation] = {}

    def start(self, call: Callable[[Conversation], str | None], conversation: Conversation) -> None:
        self._waiting[self._threads.submit(call, conversation)] = conversation

    def finished(self) -> list[Reply]:
        done, _ = wait(self._waiting, return_when=FIRST_COMPLETED)
        return [Reply(self._waiting.pop(future), future.result()) for future in done]

    def waiting(self) -> list[Conversation]:
        return list(self._waiting.values())

    def abandon(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
