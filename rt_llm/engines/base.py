"""What every engine does: it is asked for many conversations' next messages, and answers each when it is ready."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from threading import Semaphore, Thread
from typing import TYPE_CHECKING, Any, NamedTuple

from rt_core import InputError, Message, Tool
from rt_core.contract.call_forms import CallForm
from rt_core.contract.tools import CLOSE
from rt_core.protocol.schemas import function_schema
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
    tools: tuple[type[Tool], ...] = ()
    """Those that are offered as schemas, under the native protocol."""
    allowed: tuple[CallForm, ...] = ()
    """The calls that its next message is constrained to, if any."""
    forgotten: int = 0
    """The sampled tokens that a template has since rewritten."""

    @property
    def schemas(self) -> list[dict[str, Any]]:
        return list(map(function_schema, self.tools))

    @property
    def settings(self) -> LlmConfig:
        return self.policy.settings

    @property
    def next_seed(self) -> int:
        """For the next message. With one seed for all, equal prompts would give equal samples."""
        return stream(self.seed, sum(message.role == "assistant" for message in self.messages)) % 2**31


class Reply(NamedTuple):
    chat: Chat
    message: Message | None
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

    def begin_batch(self) -> None:  # noqa: B027
        """Forget what earlier batches left. A resumed run lacks it, so rounding must not depend on it."""

    def revive(self) -> bool:
        """After an `EngineError`, drop what was in flight and start again. Return whether it could."""
        return False


def prompt(base: "Base", chat: Chat) -> int:
    """Add the last message to the conversation's tokens. Return how many may follow."""
    before = chat.trajectory
    # An adapter was trained on tokens that were only ever added to.
    if before.ids and not chat.policy.adapter and (ids := base.format.rewritten(chat.messages, chat.schemas)):
        chat.forgotten += sum(before.loss_mask)
        chat.trajectory = Trajectory()
        chat.trajectory.add_read(ids)
    else:
        base.format.tell(before, chat.messages, chat.schemas)
    return min(chat.settings.longest_reply, base.context - len(chat.trajectory.ids))


def grammar_of(base: "Base", chat: Chat) -> str | None:
    """For the conversation's next message, if that is constrained."""
    return base.grammars.lark(chat.allowed, chat.messages[-1].role == "tool") if chat.allowed else None


def read_reply(base: "Base", chat: Chat, ids: Sequence[int]) -> Message:
    """The message of the `ids` with which the conversation's tokens now end.

    An untrained model that our limit stops in its reasoning has not played badly. An adapter learnt under that limit.
    """
    message = base.format.read(ids, chat.trajectory.ids[: -len(ids)], chat.schemas)
    is_cut = ids[-1] not in base.format.stops and len(ids) >= chat.settings.longest_reply
    if is_cut and message.reasoning and CLOSE not in message.content and not chat.policy.adapter:
        raise InputError(f"{base.name} was cut off in its reasoning. {more_room(chat.settings)}")
    return message


def more_room(settings: LlmConfig) -> str:
    if settings.thinking:
        return f"Raise llm.reply or llm.thinking_tokens, which give it {settings.longest_reply} tokens"
    return f"Raise llm.reply from {settings.reply} tokens, or set llm.thinking=true for a model that reasons"


class Requests:
    """Calls to a server, each on a thread of its own. Python would wait for a pool's threads before it could exit."""

    def __init__(self, most: int) -> None:
        self._places = Semaphore(most)
        self._waiting: dict[Future[Message | None], Chat] = {}

    def start(self, call: Callable[[Chat], Message | None], chat: Chat) -> None:
        future: Future[Message | None] = Future()
        self._waiting[future] = chat
        Thread(target=self._run, args=(future, call, chat), name="rt-request", daemon=True).start()

    def finished(self) -> list[Reply]:
        done, _ = wait(self._waiting, return_when=FIRST_COMPLETED)
        return [Reply(self._waiting.pop(future), future.result()) for future in done]

    def waiting(self) -> list[Chat]:
        return list(self._waiting.values())

    def abandon(self) -> None:
        for future in self._waiting:
            future.cancel()

    def _run(self, future: Future[Message | None], call: Callable[[Chat], Message | None], chat: Chat) -> None:
        with self._places:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call(chat))
                except Exception as error:
                    future.set_exception(error)
