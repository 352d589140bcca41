"""Any player's episodes, as the conversations that a language model would have had."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rt_core import STOP, Game, InputError, Message, Player, Side, Tool, Turn, Verdict, play
from rt_core.arrays import Ints, Seeds
from rt_core.players.scripts import Blind
from rt_core.protocol.dialogue import Dialogue, split_by_episode
from rt_league.rollout.worker import BATCH
from rt_llm.data.task_sets import draft_tasks
from rt_llm.rollout.player import LanguagePlayer


class Demonstration(NamedTuple):
    messages: list[Message]
    """Those of the seat that is trained. They alternate, and end with the model's."""
    score: float


def demonstrate_role(
    game: Game[Any, Any, Any],
    role: str,
    teacher: Player,
    adversary: Player,
    seeds: Seeds,
    on_episode: Callable[[int], None] = lambda ended: None,
    members: Player | None = None,
) -> list[Demonstration]:
    """A generator's teacher is the adversary. An invalid task has no messages, and a valid one scores 1.

    The `expert`'s part as an orchestrator is the game's script. Its `members` are the expert too, unless given.
    """
    if role == "generator":
        drafts = draft_tasks(game, adversary, seeds, on_episode)
        return [Demonstration([], 0) if x.validation.fault else Demonstration(x.dialogue.accepted(), 1) for x in drafts]
    if role == "solver" or isinstance(teacher, LanguagePlayer):
        return demonstrate(game, teacher, adversary, seeds=seeds, on_episode=on_episode)
    expert = game.scripts[Side.INVESTIGATOR]["expert"]
    if not (teacher is expert or isinstance(teacher, Blind)):
        raise InputError("an orchestrator's teacher is expert, random or a language model")
    assert game.orchestrator
    leader = game.orchestrator.script if teacher is expert else teacher
    return demonstrate(game, leader, adversary, seeds=seeds, on_episode=on_episode, members=members or expert)


def demonstrate(
    game: Game[Any, Any, Any],
    teacher: Player,
    adversary: Player,
    *,
    seeds: Seeds,
    on_episode: Callable[[int], None] = lambda ended: None,
    members: Player | None = None,
) -> list[Demonstration]:
    """With `members`, the teacher orchestrates them."""
    if isinstance(teacher, LanguagePlayer):
        episodes = teacher.play(game, adversary, seeds, on_episode)
        return [Demonstration(each.conversation.dialogue.accepted(), each.score) for each in episodes]
    shown: list[Demonstration] = []
    for batch in np.split(seeds, range(BATCH, len(seeds), BATCH)):
        scribe = _LeadersScribe(game, teacher, members) if members else _Scribe(game, teacher)
        scores = play(game, scribe, adversary, batch).score.tolist()
        shown += [Demonstration(scribe.dialogues[row].accepted(), x) for row, x in enumerate(scores)]
        on_episode(len(shown))
    return shown


class _Scribe(Player):
    """Plays as the teacher does, and has the first seat say each move. The verdict is what its calls come to."""

    def __init__(self, game: Game[Any, Any, Any], teacher: Player) -> None:
        self._game, self._teacher = game, teacher
        self.dialogues: dict[int, Dialogue] = {}

    def act(self, turn: Turn[Any]) -> Ints:
        actions = self._teacher.act(turn)
        if turn.movers.seat == 0 or turn.orchestrating:
            for one, action in zip(split_by_episode(turn), actions.tolist(), strict=True):
                if action[0] == STOP:
                    self._close(one)
                else:
                    self._say(one, [self._game.text_for(one).phrase(one.known, _row(one), tuple(action))])
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        for one in split_by_episode(turn):
            if turn.view.layout.fields and not self.dialogues[_row(one)].closed:
                self._close(one)
        fields = [self.dialogues[_row(one)].verdict(one) for one in split_by_episode(turn)]
        return Verdict({name: np.concatenate([each[name] for each in fields]) for name in fields[0]})

    def _close(self, turn: Turn[Any]) -> None:
        verdict = {} if turn.orchestrating else self._teacher.decide(turn).fields
        self._say(turn, self._game.text_for(turn).closing_calls(turn.known, _row(turn), verdict))

    def _say(self, turn: Turn[Any], calls: Sequence[Tool]) -> None:
        dialogue = self.dialogues.setdefault(_row(turn), Dialogue(self._game.text_for(turn)))
        dialogue.catch_up(turn)
        for call in calls:
            dialogue.receive(turn, call.render())


class _LeadersScribe(_Scribe):
    """Has the orchestrator say each move, and leaves the rest to the members."""

    orchestrates = True

    def __init__(self, game: Game[Any, Any, Any], teacher: Player, members: Player) -> None:
        super().__init__(game, teacher)
        self._members = members

    def act(self, turn: Turn[Any]) -> Ints:
        return super().act(turn) if turn.orchestrating else self._members.act(turn)

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self._members.decide(turn)


def _row(turn: Turn[Any]) -> int:
    return int(turn.movers.rows[0])
