"""One seat's part in one episode, as a language model plays it."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from rt_core import STOP, Game, Turn, Verdict
from rt_core.contract.text import Action
from rt_core.protocol.dialogue import Dialogue
from rt_core.seeds import stream
from rt_league.config.llm import LlmConfig
from rt_llm.model.lora import Adapter

if TYPE_CHECKING:
    from rt_llm.engines import Engine

T = TypeVar("T")

Talk: TypeAlias = Generator["Conversation", str | None, T]
"""Yields a conversation whenever it needs the model's next message. It is sent None if the context is full."""


class Voice(NamedTuple):
    """All that it takes for a model to speak."""

    engine: "Engine"
    settings: LlmConfig
    adapter: Adapter | None = None


class Speaker(ABC):
    """A player that is a language model."""

    @abstractmethod
    def voice(self, beside: Voice | None = None) -> Voice:
        """It uses the engine of the voice that it speaks `beside`, if that serves its base."""


class Ending(StrEnum):
    VERDICT = auto()
    """It made the call that stops."""
    BUDGET = auto()
    """It could afford no more inquiries, and had no verdict to give."""
    TURNS = auto()
    CONTEXT = auto()


@dataclass
class Tokens:
    """Exactly what a model read and sampled. A transcript that is tokenised again gives other ids."""

    ids: list[int] = field(default_factory=list)
    own: list[bool] = field(default_factory=list)
    """Whether the policy sampled each."""
    logprobs: list[float] = field(default_factory=list)
    """Under the sampler, at its temperature. What was only read has 0."""

    def read(self, ids: Sequence[int]) -> None:
        self.ids += ids
        self.own += [False] * len(ids)
        self.logprobs += [0.0] * len(ids)

    def say(self, ids: Sequence[int], logprobs: Sequence[float]) -> None:
        self.ids += ids
        self.own += [True] * len(ids)
        self.logprobs += logprobs


@dataclass(eq=False)
class Conversation:
    dialogue: Dialogue
    voice: Voice
    luck: int
    tokens: Tokens = field(default_factory=Tokens)
    """An API does not tell them."""
    ending: Ending | None = None

    @classmethod
    def opening(cls, game: Game[Any, Any, Any], turn: Turn[Any], voice: Voice) -> "Conversation":
        return cls(Dialogue(game.text_for(turn)), voice, stream(int(turn.luck[0]), turn.movers.seat))

    @property
    def settings(self) -> LlmConfig:
        return self.voice.settings

    @property
    def seed(self) -> int:
        """For the next message. With one seed for all, equal prompts would give equal samples."""
        return stream(self.luck, self.dialogue.turns) % 2**31

    def move(self, turn: Turn[Any], may_act: bool = True) -> Talk[Action]:
        """Talk until a call becomes an action. Once the conversation has ended, the seat stops."""
        self.dialogue.catch_up(turn)
        while (message := (yield from self.speak())) is not None:
            if (action := self.dialogue.receive(turn, message, may_act)) is not None:
                self.ending = Ending.VERDICT if self.dialogue.closed else None
                return action
        return (STOP,)

    def speak(self) -> Talk[str | None]:
        """The model's next message, or None once the conversation has ended."""
        if self.ending is None and self.dialogue.turns >= self.settings.turns:
            self.ending = Ending.TURNS
        if self.ending is None and (message := (yield self)) is not None:
            return message
        self.ending = self.ending or Ending.CONTEXT
        return None

    def conclude(self, turn: Turn[Any]) -> Talk[Verdict]:
        """However it ends, what it has drafted is its verdict."""
        if not turn.view.layout.fields:
            self.ending = self.ending or Ending.BUDGET
        yield from self.move(turn, may_act=False)
        return Verdict(self.dialogue.verdict(turn))

    def transcript(self) -> str:
        return "\n\n".join(f"[{message.role}]\n{message.content}" for message in self.dialogue.messages)
