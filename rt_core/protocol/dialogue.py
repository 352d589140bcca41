"""Playing through the text view, for a person or a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from rt_core.arrays import Ints
from rt_core.contract.layout import STOP
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import BudgetError, CallError, Effect, Tool
from rt_core.contract.turn import Fields, Player, Turn, Verdict, stops
from rt_core.protocol.messages import Message, well_formed
from rt_core.protocol.protocols import PLAIN, TextProtocol

MAX_TURNS = 200


@dataclass
class Dialogue:
    """One seat's conversation in one episode. Each method takes a turn of that episode alone."""

    text: Text[Any]
    protocol: TextProtocol = PLAIN
    messages: list[Message] = field(default_factory=list)
    draft: list[Tool] = field(default_factory=list)
    turns: int = 0
    refused: list[int] = field(default_factory=list)
    """Where the invalid calls stand among the messages. Each is followed by its error."""
    early_stops: int = 0
    """Those of them that were stops, which a trainer refused."""
    error: CallError | None = None
    """Why the last message was refused, if it was."""
    call: Tool | None = None
    """The last call that could be read."""
    closed: bool = False
    observer: "Observer | None" = None
    _played: Action | None = None

    @classmethod
    def under(cls, protocol: TextProtocol, text: Text[Any]) -> "Dialogue":
        """With the protocol's own wording of a text view."""
        return cls(protocol.view(text), protocol)

    @property
    def invalid(self) -> int:
        return len(self.refused)

    def is_open(self, max_turns: int) -> bool:
        """Whether the player may send another message."""
        return not self.closed and self.turns < max_turns

    def accepted(self) -> list[Message]:
        """Up to the player's last message, without the invalid calls and their errors, which changed nothing."""
        dropped = {place + after for place in self.refused for after in (0, 1)}
        messages = [message for place, message in enumerate(self.messages) if place not in dropped]
        return messages[: len(messages) // 2 * 2]

    def catch_up(self, turn: Turn[Any]) -> None:
        """Tell the player how the episode opens, or what its last action showed."""
        if not self.messages:
            self._tell(self._opening(turn, self.protocol.instructions(self.text.tools)))
        elif self._played is not None:
            row = int(turn.movers.rows[0])
            parts = self.text.result(turn.known, row, self._played), self.text.news(turn.known, row, turn.movers.seat)
            budget = [self.protocol.budget_left(turn.movers.left[0])] * self.text.has_budget
            self._tell("\n".join([*filter(None, parts), *budget]))
        self._played = None

    def change_seat(self, text: Text[Any], turn: Turn[Any], preface: str) -> None:
        """Go on as another seat, with all that was said so far."""
        self.text, self.draft, self.closed, self._played = text, [], False, None
        self._tell(f"{preface}\n\n{self._opening(turn, self.protocol.new_instructions(text.tools))}")

    def receive(self, turn: Turn[Any], message: str | Message, may_act: bool = True) -> Action | None:
        """Take the player's message. Return the action to play, or else answer the player and return None."""
        if self.observer:
            self.observer(self, turn, may_act)
        self.messages.append(Message("assistant", well_formed(message)) if isinstance(message, str) else message)
        self.turns, self.error = self.turns + 1, None
        try:
            self.call = call = self.protocol.read(self.messages[-1], self.text.tools)
            if call.effect is Effect.ACT:
                self._played = self._legal_action(turn, call, may_act)
                return self._played
            draft = self.draft if call.effect is Effect.READ else [*self.draft, call]
            verdict = self._read(turn, draft)
            if call.effect is Effect.STOP and not turn.observation.legal[0, STOP, 0]:
                self.early_stops += 1
                reason = "the evidence is not complete" if self.text.has_budget else "the game is not over"
                raise CallError(f"{call.tool} is refused, since {reason}")
        except CallError as error:
            self.refused.append(len(self.messages) - 1)
            self.error = error
            self._tell(f"Error: {error}", is_error=True)
            return None
        self.draft = draft
        if call.effect is not Effect.STOP:
            self._tell(self.text.reply(turn.known, int(turn.movers.rows[0]), call, verdict))
            return None
        self.closed = True
        return (STOP,)

    def verdict(self, turn: Turn[Any]) -> Fields:
        """What the player has said so far, whether or not it closed."""
        return self._read(turn, self.draft)

    def changes_verdict(self, turn: Turn[Any], call: Tool) -> bool:
        """Whether a drafting call would say anything that the draft does not."""
        before, after = self.verdict(turn), self._read(turn, [*self.draft, call])
        return any((before[name] != after[name]).any() for name in before)

    def _opening(self, turn: Turn[Any], instructions: str) -> str:
        brief = self.text.brief(turn.known, int(turn.movers.rows[0]))
        return f"{brief}\n\n{instructions}" + f"\nBudget: {turn.movers.left[0]}." * self.text.has_budget

    def _legal_action(self, turn: Turn[Any], call: Tool, may_act: bool) -> Action:
        action = self.text.resolve(turn.known, int(turn.movers.rows[0]), call)
        cost, left = turn.view.layout.verbs[action[0]].cost, turn.movers.left[0]
        if cost > left:
            raise BudgetError(f"{call.tool} costs {cost}, and the budget has {left} left")
        exists = all(0 <= slot < turn.view.slots for slot in action[1:])  # or a huge one would overflow the array
        if not (may_act and exists and turn.allows(pad_action(action)[None])[0]):
            raise CallError(f"{call.tool} is not allowed with those arguments now")
        return action

    def _read(self, turn: Turn[Any], calls: Sequence[Tool]) -> Fields:
        verdict = turn.view.blank_fields(1)
        self.text.read_verdict(turn.known, int(turn.movers.rows[0]), calls, verdict)
        return verdict

    def _tell(self, content: str, is_error: bool = False) -> None:
        """A call in the model's own format is answered by the tool, and any other message by the user."""
        is_result = self.messages and self.messages[-1].calls
        self.messages.append(Message("tool" if is_result else "user", well_formed(content), is_error=is_error))


Observer: TypeAlias = Callable[[Dialogue, Turn[Any], bool], None]
"""Is shown a dialogue just before each of the player's messages, with the turn and whether the player may act."""


class TextPlayer(Player):
    """Plays one batch through tool calls. `speak` turns a conversation into the next message, or None to leave.

    A seat that has left or used `max_turns` stops, and its verdict is what it has drafted.
    """

    def __init__(
        self, text: Text[Any], speak: Callable[[Sequence[Message]], str | None], max_turns: int = MAX_TURNS
    ) -> None:
        self._text, self._speak, self._max_turns = text, speak, max_turns
        self.dialogues: dict[tuple[int, int], Dialogue] = {}
        """By episode and seat."""

    def act(self, turn: Turn[Any]) -> Ints:
        return np.array([pad_action(self._converse(one, may_act=True)[1]) for one in split_by_episode(turn)])

    def decide(self, turn: Turn[Any]) -> Verdict:
        verdicts = [self._converse(one, may_act=False)[0].verdict(one) for one in split_by_episode(turn)]
        return Verdict({name: np.concatenate([each[name] for each in verdicts]) for name in verdicts[0]})

    def _converse(self, turn: Turn[Any], may_act: bool) -> tuple[Dialogue, Action]:
        key = int(turn.movers.rows[0]), turn.movers.seat
        dialogue = self.dialogues.setdefault(key, Dialogue(self._text))
        dialogue.catch_up(turn)
        while dialogue.is_open(self._max_turns):
            if (message := self._speak(dialogue.messages)) is None:
                dialogue.closed = True
            elif (action := dialogue.receive(turn, message, may_act)) is not None:
                return dialogue, action
        return dialogue, (STOP,)


def split_by_episode(turn: Turn[Any]) -> list[Turn[Any]]:
    """A turn of one episode for each in a batch."""
    return [turn.select(np.array([i])) for i in range(len(turn))]


def pad_action(action: Action) -> Ints:
    """The verb and three arguments, with 0 for those unused."""
    whole: Ints = stops(1)[0]
    whole[: len(action)] = action
    return whole
