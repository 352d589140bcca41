"""Any player's episodes, as the conversations that a language model would have had."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rt_core import STOP, Game, Message, Player, Side, Tool, Turn, Verdict, play
from rt_core.arrays import Ints, Seeds
from rt_core.dialogue import Dialogue, singly
from rt_league.evaluation import BATCH
from rt_llm.player import LanguagePlayer


class Demonstration(NamedTuple):
    messages: list[Message]
    """Those of the first seat. They alternate, and end with the model's."""
    score: float


def demonstrate(
    game: Game[Any, Any, Any],
    teacher: Player,
    adversary: Player,
    *,
    seeds: Seeds,
    on_episode: Callable[[int], None] = lambda ended: None,
) -> list[Demonstration]:
    if isinstance(teacher, LanguagePlayer):
        episodes = teacher.play(game, adversary, seeds, on_episode)
        return [Demonstration(_worth_learning(each.conversation.dialogue), each.score) for each in episodes]
    shown: list[Demonstration] = []
    for batch in np.split(seeds, range(BATCH, len(seeds), BATCH)):
        scribe = _Scribe(game, teacher)
        scores = play(game, scribe, adversary, batch).score.tolist()
        shown += [Demonstration(_worth_learning(scribe.dialogues[row]), x) for row, x in enumerate(scores)]
        on_episode(len(shown))
    return shown


def _worth_learning(dialogue: Dialogue) -> list[Message]:
    """An invalid call changes nothing in the game, so it can go, with its error."""
    dropped = {place + after for place in dialogue.refused for after in (0, 1)}
    messages = [message for place, message in enumerate(dialogue.messages) if place not in dropped]
    return messages[: len(messages) // 2 * 2]


class _Scribe(Player):
    """Plays as the teacher does, and has the first seat say each move. The verdict is what its calls come to."""

    def __init__(self, game: Game[Any, Any, Any], teacher: Player) -> None:
        self._text, self._teacher = game.texts[Side.INVESTIGATOR], teacher
        self.dialogues: dict[int, Dialogue] = {}

    def act(self, turn: Turn[Any]) -> Ints:
        actions = self._teacher.act(turn)
        if turn.movers.seat == 0:
            for one, action in zip(singly(turn), actions.tolist(), strict=True):
                if action[0] == STOP:
                    self._close(one)
                else:
                    self._say(one, [self._text.phrase(one.known, _row(one), tuple(action))])
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        for one in singly(turn):
            if turn.view.layout.fields and not self.dialogues[_row(one)].closed:
                self._close(one)
        fields = [self.dialogues[_row(one)].verdict(one) for one in singly(turn)]
        return Verdict({name: np.concatenate([each[name] for each in fields]) for name in fields[0]})

    def _close(self, turn: Turn[Any]) -> None:
        self._say(turn, self._text.closing_calls(turn.known, _row(turn), self._teacher.decide(turn).fields))

    def _say(self, turn: Turn[Any], calls: Sequence[Tool]) -> None:
        dialogue = self.dialogues.setdefault(_row(turn), Dialogue(self._text))
        dialogue.catch_up(turn)
        for call in calls:
            dialogue.hear(turn, call.render())


def _row(turn: Turn[Any]) -> int:
    return int(turn.movers.rows[0])
