"""Any player's episodes, as the conversations that a language model would have had."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rt_core import STOP, InputError, Message, Player, Side, Tool, Turn, Verdict, load_player, play
from rt_core.arrays import Ints, Seeds
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import Blind
from rt_core.protocol.dialogue import Dialogue, split_by_episode
from rt_core.protocol.protocols import NATIVE, PLAIN, TextProtocol, protocol_named
from rt_core.protocol.schemas import function_schema
from rt_core.protocol.tasks import Task, Validation, author_tools, replay, task_from_player
from rt_core.seeds import Purpose, world_seeds
from rt_league.rollout.worker import BATCH
from rt_llm.rollout.player import LanguagePlayer

RANDOM_EPISODES = 512


class Demonstration(NamedTuple):
    messages: list[Message]
    """Those of the seat that is trained. They alternate, and end with the model's."""
    score: float
    tools: tuple[type[Tool], ...] = ()
    """Those that the native protocol offers."""

    @property
    def schemas(self) -> list[dict[str, Any]]:
        return list(map(function_schema, self.tools))


class DraftedTask(NamedTuple):
    task: Task
    validation: Validation
    dialogue: Dialogue


def draft_tasks(
    game: AnyGame, author: Player, seeds: Seeds, on_task: Callable[[int], None], protocol: TextProtocol = PLAIN
) -> list[DraftedTask]:
    """A language model writes all of its task. Any other adversary conceals, and the game adds the rest."""
    if isinstance(author, LanguagePlayer):
        written = author.write(game, seeds, on_task)
        if _speaks(author, protocol):
            return [DraftedTask(x.task, x.validation, x.conversation.dialogue) for x in written]
        return [DraftedTask(x.task, x.validation, replay(game, x.task, protocol).dialogue) for x in written]
    drafts = []
    for world in seeds.tolist():
        builder = task_from_player(game, author, world, protocol)
        assert builder.validation
        drafts.append(DraftedTask(builder.task, builder.validation, builder.dialogue))
        on_task(len(drafts))
    return drafts


def random_play(
    game: AnyGame, roles: Sequence[str] = ("solver",), protocol: TextProtocol = PLAIN
) -> list[list[Message]]:
    """The conversations that a tiny model is made from, with the roles in turn."""
    teacher, adversary = (load_player("random", game, side) for side in Side)
    seeds = world_seeds(Purpose.TRAINING, RANDOM_EPISODES // len(roles), "tiny")
    by_role = (demonstrate_role(game, role, teacher, adversary, seeds, protocol=protocol) for role in roles)
    return [shown.messages for on_world in zip(*by_role, strict=True) for shown in on_world if shown.messages]


def demonstrate_role(
    game: AnyGame,
    role: str,
    teacher: Player,
    adversary: Player,
    seeds: Seeds,
    on_episode: Callable[[int], None] = lambda ended: None,
    swarm: Player | None = None,
    protocol: TextProtocol = PLAIN,
) -> list[Demonstration]:
    """A generator's teacher is the adversary. An invalid task has no messages, and a valid one scores 1.

    The `expert`'s part as an orchestrator is the game's script. Its `swarm` is the expert too, unless given.
    """
    if role == "generator":
        tools = author_tools(game) if protocol is NATIVE else ()
        return [
            Demonstration([], 0) if draft.validation.fault else Demonstration(draft.dialogue.accepted(), 1, tools)
            for draft in draft_tasks(game, adversary, seeds, on_episode, protocol)
        ]
    if role == "solver" or isinstance(teacher, LanguagePlayer):
        return demonstrate(game, teacher, adversary, seeds=seeds, on_episode=on_episode, protocol=protocol)
    expert = load_player("expert", game)
    if not (teacher is expert or isinstance(teacher, Blind)):
        raise InputError("an orchestrator's teacher is expert, random or a language model")
    assert game.orchestrator
    leader, swarm = game.orchestrator.script if teacher is expert else teacher, swarm or expert
    return demonstrate(game, leader, adversary, seeds=seeds, on_episode=on_episode, swarm=swarm, protocol=protocol)


def demonstrate(
    game: AnyGame,
    teacher: Player,
    adversary: Player,
    *,
    seeds: Seeds,
    on_episode: Callable[[int], None] = lambda ended: None,
    swarm: Player | None = None,
    protocol: TextProtocol = PLAIN,
) -> list[Demonstration]:
    """With a `swarm`, the teacher orchestrates it. A model that has another protocol lends its moves, not its words."""
    if isinstance(teacher, LanguagePlayer):
        if _speaks(teacher, protocol):
            episodes = teacher.play(game, adversary, seeds, on_episode)
            return [demonstration_of(episode.conversation.dialogue, episode.score) for episode in episodes]
        swarm = teacher if teacher.orchestrates else None  # it passes its swarm's turns on
    shown: list[Demonstration] = []
    for batch in np.split(seeds, range(BATCH, len(seeds), BATCH)):
        speaker = (game, teacher, protocol)
        demonstrator = _OrchestratorDemonstrator(*speaker, swarm) if swarm else _Demonstrator(*speaker)
        scores = play(game, demonstrator, adversary, batch).score.tolist()
        shown += [demonstration_of(demonstrator.dialogues[row], score) for row, score in enumerate(scores)]
        on_episode(len(shown))
    return shown


def demonstration_of(dialogue: Dialogue, score: float) -> Demonstration:
    return Demonstration(dialogue.accepted(), score, dialogue.text.tools if dialogue.protocol is NATIVE else ())


def _speaks(model: LanguagePlayer, protocol: TextProtocol) -> bool:
    return protocol_named(model.settings.protocol) is protocol


class _Demonstrator(Player):
    """Plays as the teacher does, and has the first seat say each move. The verdict is what its calls come to."""

    def __init__(self, game: AnyGame, teacher: Player, protocol: TextProtocol) -> None:
        self._game, self._teacher, self._protocol = game, teacher, protocol
        self.dialogues: dict[int, Dialogue] = {}

    def act(self, turn: Turn[Any]) -> Ints:
        actions = self._teacher.act(turn)
        if turn.movers.seat == 0 or turn.orchestrating:
            for one, action in zip(split_by_episode(turn), actions.tolist(), strict=True):
                if action[0] == STOP:
                    self._close(one)
                else:
                    self._say(one, [self._dialogue(one).text.phrase(one.known, _row(one), tuple(action))])
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        for one in split_by_episode(turn):
            if turn.view.layout.fields and not self.dialogues[_row(one)].closed:
                self._close(one)
        fields = [self.dialogues[_row(one)].verdict(one) for one in split_by_episode(turn)]
        return Verdict({name: np.concatenate([each[name] for each in fields]) for name in fields[0]})

    def _close(self, turn: Turn[Any]) -> None:
        verdict = {} if turn.orchestrating else self._teacher.decide(turn).fields
        self._say(turn, self._dialogue(turn).text.closing_calls(turn.known, _row(turn), verdict))

    def _say(self, turn: Turn[Any], calls: Sequence[Tool]) -> None:
        for call in calls:
            self._dialogue(turn).receive(turn, self._protocol.write(call))

    def _dialogue(self, turn: Turn[Any]) -> Dialogue:
        """Told all that there is to tell, so that its view has named what the next call may."""
        if _row(turn) not in self.dialogues:
            self.dialogues[_row(turn)] = Dialogue.under(self._protocol, self._game.text_for(turn))
        self.dialogues[_row(turn)].catch_up(turn)
        return self.dialogues[_row(turn)]


class _OrchestratorDemonstrator(_Demonstrator):
    """Has the orchestrator say each move, and leaves the rest to the swarm."""

    orchestrates = True

    def __init__(self, game: AnyGame, teacher: Player, protocol: TextProtocol, swarm: Player) -> None:
        super().__init__(game, teacher, protocol)
        self._swarm = swarm

    def act(self, turn: Turn[Any]) -> Ints:
        return super().act(turn) if turn.orchestrating else self._swarm.act(turn)

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self._swarm.decide(turn)


def _row(turn: Turn[Any]) -> int:
    return int(turn.movers.rows[0])
