"""A language model writes tasks."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rt_core import Game
from rt_core.protocol.tasks import Task, TaskBuilder, TaskFault, Validation, replay
from rt_llm.rollout.conversation import Conversation, Ending, Talk, Voice
from rt_llm.rollout.scheduler import run_talks

Order = tuple[Game[Any, Any, Any], int, int]
"""A game, a world's seed, and the model's own luck."""


class Written(NamedTuple):
    task: Task
    validation: Validation
    conversation: Conversation


def write_tasks(
    voice: Voice, orders: Sequence[Order], on_task: Callable[[int], None] = lambda ended: None
) -> list[Written]:
    return run_talks(voice, lambda: (_write(voice, *order) for order in orders), on_task)


def _write(voice: Voice, game: Game[Any, Any, Any], world: int, luck: int) -> Talk[Written]:
    builder = TaskBuilder(game, world)
    conversation = Conversation(builder.dialogue, voice, luck)
    while builder.validation is None:
        if (message := (yield from conversation.speak())) is None:
            builder.reject(TaskFault.MALFORMED, f"it used all of its {conversation.ending}")
        else:
            builder.receive(message)
    conversation.ending = conversation.ending or Ending.VERDICT
    validation = builder.validation if builder.validation.fault else replay(game, builder.task).validation
    assert validation
    return Written(builder.task, validation, conversation)
