"""Any player's episode, written down as the tool calls that would have played it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rt_core.arrays import Ints
from rt_core.contract.episodes import Episodes, Outcome
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import STOP, Side
from rt_core.contract.tools import Tool
from rt_core.contract.turn import Player, Turn
from rt_core.players.slow import SlowPlayer
from rt_core.protocol.messages import Message


@dataclass(frozen=True)
class Exchange:
    side: Side
    seat: int
    call: Tool
    result: str


@dataclass(frozen=True)
class Transcript:
    brief: str
    """What the investigator was told first."""
    exchanges: list[Exchange]
    """Both sides' calls, in order. The adversary's are part of the truth."""
    truth: str
    score: float
    metrics: dict[str, float]
    messages: Sequence[Message] = ()
    """A language model's own conversation, invalid calls included. Other investigators have none."""


class Transcriber:
    """One episode, written down as it is played."""

    def __init__(self, game: AnyGame, seed: int) -> None:
        self.game, self.episodes = game, Episodes(game, np.array([seed], np.uint64))
        self.brief = game.texts[Side.INVESTIGATOR].brief(self.episodes.state.notebook, 0)
        self.exchanges: list[Exchange] = []
        self._messages: Sequence[Message] = ()

    def advance(self, turn: Turn[Any], actions: Ints) -> None:
        text, action = self.game.text_for(turn), tuple(actions[0].tolist())
        call = text.phrase(turn.known, 0, action) if action[0] != STOP and turn.allows(actions)[0] else None
        self.episodes.advance(turn, actions)
        if call is not None:
            self.exchanges.append(Exchange(turn.side, turn.movers.seat, call, text.result(turn.known, 0, action)))

    def play(self, investigator: Player, adversary: Player) -> Outcome:
        outcome = self.episodes.play({Side.INVESTIGATOR: investigator, Side.ADVERSARY: adversary}, self.advance)
        if isinstance(investigator, SlowPlayer):
            self._messages = tuple(investigator.messages(0))
        return outcome

    def transcript(self, outcome: Outcome) -> Transcript:
        state = self.episodes.state
        closing = self.game.texts[Side.INVESTIGATOR].closing_calls(state.notebook, 0, outcome.verdict.fields)
        exchanges = self.exchanges + [Exchange(Side.INVESTIGATOR, 0, call, "") for call in closing]
        metrics = {name: float(values[0]) for name, values in outcome.metrics.items()}
        truth = self.game.reveal(state, 0)
        return Transcript(self.brief, exchanges, truth, float(outcome.score[0]), metrics, self._messages)


def transcribe(game: AnyGame, investigator: Player, adversary: Player, seed: int) -> Transcript:
    """Play the episode of one world seed."""
    transcriber = Transcriber(game, seed)
    return transcriber.transcript(transcriber.play(investigator, adversary))
