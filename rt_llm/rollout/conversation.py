"""One seat's part in one episode, as a language model plays it."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple, TypeAlias, TypeVar

from rt_core import STOP, InputError, Message, Tool, Turn, Verdict
from rt_core.contract.game import AnyGame
from rt_core.contract.text import Action
from rt_core.protocol.allowed_calls import allowed_calls
from rt_core.protocol.dialogue import Dialogue
from rt_core.protocol.protocols import NATIVE, protocol_named
from rt_core.seeds import stream
from rt_llm.engines import Chat, SamplingPolicy

T = TypeVar("T")

Rollout: TypeAlias = Generator[Chat, Message | None, T]
"""Play in progress. It yields a chat whenever it needs a message, and is sent None if the context is full."""


class ChatPlayer(ABC):
    """A player that is a language model."""

    @abstractmethod
    def policy(self, beside: SamplingPolicy | None = None) -> SamplingPolicy:
        """It uses the engine of the policy that it plays `beside`, if that serves its base."""


class Ending(StrEnum):
    VERDICT = auto()
    """It made the call that stops."""
    BUDGET = auto()
    """It could afford no more inquiries, and had no verdict to give."""
    TURNS = auto()
    CONTEXT = auto()


class Prompt(NamedTuple):
    """A turn that the model answered."""

    start: int
    """The length of its trajectory before the turn."""
    state: int
    """Equal where a seat knows and has drafted the same, by whatever way it came there."""


class Conversation(Chat):
    def __init__(self, dialogue: Dialogue, policy: SamplingPolicy, seed: int, tools: Sequence[type[Tool]] = ()) -> None:
        """`tools` are all that it will have, if those are more than its first seat's."""
        offered = tuple(tools or dialogue.text.tools) if dialogue.protocol is NATIVE else ()
        super().__init__(policy, dialogue.messages, seed, tools=offered)
        self.dialogue = dialogue
        self.prompts: list[Prompt] = []

    @classmethod
    def opening(cls, game: AnyGame, turn: Turn[Any], policy: SamplingPolicy) -> "Conversation":
        dialogue = Dialogue.under(protocol_named(policy.settings.protocol), game.text_for(turn))
        return cls(dialogue, policy, stream(int(turn.luck[0]), turn.movers.seat))

    def move(self, turn: Turn[Any], may_act: bool = True) -> Rollout[Action]:
        """Talk until a call becomes an action. Once the conversation has ended, the seat stops."""
        self.dialogue.catch_up(turn)
        while (message := (yield from self.speak(turn, may_act))) is not None:
            if (action := self.dialogue.receive(turn, message, may_act)) is not None:
                self.ending = Ending.VERDICT if self.dialogue.closed else None
                return action
        return (STOP,)

    def speak(self, turn: Turn[Any], may_act: bool = True) -> Rollout[Message | None]:
        """The model's next message, or None once the conversation has ended."""
        if self.ending is None and self.dialogue.turns >= self.settings.turns:
            self.ending = Ending.TURNS
        if self.ending is None and self.settings.constrained:
            self.allowed = allowed_calls(self.dialogue.text, turn, may_act)
        prompt = Prompt(len(self.trajectory.ids), self._state(turn))
        if self.ending is None and (message := (yield self)) is not None:
            self.prompts.append(prompt)
            return message
        if self.ending is None and not self.dialogue.turns:
            limit = f"llm.context = {self.settings.context}, or the model's own context,"
            raise InputError(f"{limit} is too short for an episode's first message")
        self.ending = self.ending or Ending.CONTEXT
        return None

    def conclude(self, turn: Turn[Any]) -> Rollout[Verdict]:
        """However it ends, what it has drafted is its verdict."""
        if not turn.view.layout.fields:
            self.ending = self.ending or Ending.BUDGET
        yield from self.move(turn, may_act=False)
        return Verdict(self.dialogue.verdict(turn))

    def transcript(self) -> str:
        return "\n\n".join(f"[{message.role}]\n{message.in_words().content}" for message in self.dialogue.messages)

    def _state(self, turn: Turn[Any]) -> int:
        seen = (array.tobytes() for array in turn.observation)
        return hash((turn.movers.seat, int(turn.movers.left[0]), repr(self.dialogue.draft), *seen))
