"""Any player's episodes, as the conversations that a language model would have had."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rt_core import STOP, InputError, Message, Player, Side, Tool, Turn, Verdict, load_player, play
from rt_core.arrays import Ints, Seeds
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import Blind
from rt_core.protocol.dialogue import Dialogue, split_by_episode
from rt_core.protocol.tasks import Task, Validation, task_from_player
from rt_core.seeds import Purpose, world_seeds
from rt_league.rollout.worker import BATCH
from rt_llm.rollout.player import LanguagePlayer

RANDOM_EPISODES = 512


class Demonstration(NamedTuple):
    messages: list[Message]
    """Those of the seat that is trained. They alternate, and end with the model's."""
    score: float


class DraftedTask(NamedTuple):
    task: Task
    validation: Validation
    dialogue: Dialogue


def draft_tasks(game: AnyGame, author: Player, seeds: Seeds, on_task: Callable[[int], None]) -> list[DraftedTask]:
    """A language model writes all of its task. Any other adversary conceals, and the game adds the rest."""
    if isinstance(author, LanguagePlayer):
        return [DraftedTask(x.task, x.validation, x.conversation.dialogue) for x in author.write(game, seeds, on_task)]
    drafts = []
    for world in seeds.tolist():
        builder = task_from_player(game, author, world)
        assert builder.validation
        drafts.append(DraftedTask(builder.task, builder.validation, builder.dialogue))
        on_task(len(drafts))
    return drafts


def random_play(game: AnyGame, roles: Sequence[str] = ("solver",)) -> list[list[Message]]:
    """The conversations that a tiny model is made from, with the roles in turn."""
    teacher, adversary = (load_player("random", game, side) for side in Side)
    seeds = world_seeds(Purpose.TRAINING, RANDOM_EPISODES // len(roles), "tiny")
    by_role = (demonstrate_role(game, role, teacher, adversary, seeds) for role in roles)
    return [shown.messages for on_world in zip(*by_role, strict=True) for shown in on_world if shown.messages]


def demonstrate_role(
    game: AnyGame,
    role: str,
    teacher: Player,
    adversary: Player,
    seeds: Seeds,
    on_episode: Callable[[int], None] = lambda ended: None,
    swarm: Player | None = None,
) -> list[Demonstration]:
    """A generator's teacher is the adversary. An invalid task has no messages, and a valid one scores 1.

    The `expert`'s part as an orchestrator is the game's script. Its `swarm` is the expert too, unless given.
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
    return demonstrate(game, leader, adversary, seeds=seeds, on_episode=on_episode, swarm=swarm or expert)


def demonstrate(
    game: AnyGame,
    teacher: Player,
    adversary: Player,
    *,
    seeds: Seeds,
    on_episode: Callable[[int], None] = lambda ended: None,
    swarm: Player | None = None,
) -> list[Demonstration]:
    """With a `swarm`, the teacher orchestrates it."""
    if isinstance(teacher, LanguagePlayer):
        episodes = teacher.play(game, adversary, seeds, on_episode)
        return [Demonstration(each.conversation.dialogue.accepted(), each.score) for each in episodes]
    shown: list[Demonstration] = []
    for batch in np.split(seeds, range(BATCH, len(seeds), BATCH)):
        demonstrator = _OrchestratorDemonstrator(game, teacher, swarm) if swarm else _Demonstrator(game, teacher)
        scores = play(game, demonstrator, adversary, batch).score.tolist()
        shown += [Demonstration(demonstrator.dialogues[row].accepted(), x) for row, x in enumerate(scores)]
        on_episode(len(shown))
    return shown


class _Demonstrator(Player):
    """Plays as the teacher does, and has the first seat say each move. The verdict is what its calls come to."""

    def __init__(self, game: AnyGame, teacher: Player) -> None:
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


class _OrchestratorDemonstrator(_Demonstrator):
    """Has the orchestrator say each move, and leaves the rest to the swarm."""

    orchestrates = True

    def __init__(self, game: AnyGame, teacher: Player, swarm: Player) -> None:
        super().__init__(game, teacher)
        self._swarm = swarm

    def act(self, turn: Turn[Any]) -> Ints:
        return super().act(turn) if turn.orchestrating else self._swarm.act(turn)

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self._swarm.decide(turn)


def _row(turn: Turn[Any]) -> int:
    return int(turn.movers.rows[0])
