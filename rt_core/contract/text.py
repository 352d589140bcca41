"""The text view: the same actions as tool calls, and the same knowledge in words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeAlias, TypeVar

from rt_core.contract.call_forms import CallForm
from rt_core.contract.tools import Effect, Tool
from rt_core.contract.turn import Fields

K = TypeVar("K")

Action: TypeAlias = tuple[int, ...]
"""A verb and its arguments."""


class Text(ABC, Generic[K]):
    """One side's text view of what it knows, `K`, in episode `row` of a batch.

    Names are resolved here, outside the kernels. A method that reads a call raises `CallError`
    to say what is wrong with it.
    """

    tools: tuple[type[Tool], ...]
    has_budget: bool = True
    """Whether a player is told its budget. A game whose own rules end it has none to speak of."""

    @abstractmethod
    def brief(self, known: K, row: int) -> str:
        """The task, and all that is known so far."""

    @abstractmethod
    def resolve(self, known: K, row: int, call: Tool) -> Action:
        """The action that a call asks for."""

    @abstractmethod
    def phrase(self, known: K, row: int, action: Action) -> Tool:
        """The call that asks for an action, other than a stop, before it is played."""

    @abstractmethod
    def result(self, known: K, row: int, action: Action) -> str:
        """What an action showed, after it is played."""

    def compact(self) -> "Text[K]":
        """The same knowledge in fewer tokens, for one conversation alone, so it may leave out what it has told."""
        return self

    def news(self, known: K, row: int, seat: int) -> str:
        """What else a seat has been told since its last move, such as what other seats have shared."""
        return ""

    def reply(self, known: K, row: int, call: Tool, verdict: Fields) -> str:
        """The answer to a free call that reads or drafts. `verdict` is the draft so far, of one row."""
        return "Noted."

    def free_calls(self, known: K, row: int) -> list[CallForm]:
        """The calls other than actions that constrained decoding allows. By default, whatever their types do."""
        return [CallForm.of(tool) for tool in self.tools if tool.effect is not Effect.ACT]

    def closing_calls(self, known: K, row: int, verdict: Fields) -> list[Tool]:
        """The calls that give a verdict of one row, ending with the one that stops. Without a verdict, that alone."""
        if verdict:
            raise NotImplementedError(f"{type(self).__name__} must say how a verdict becomes calls")
        return [tool() for tool in self.tools if tool.effect is Effect.STOP][:1]

    def read_verdict(self, known: K, row: int, calls: Sequence[Tool], verdict: Fields) -> None:
        """Write into a zeroed verdict of one row what the drafting and stopping calls have said."""
        if verdict:
            raise NotImplementedError(f"{type(self).__name__} must say how calls become a verdict")
