"""A language model writes tasks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rt_core.contract.game import AnyGame
from rt_core.protocol.protocols import protocol_named
from rt_core.protocol.tasks import Task, TaskBuilder, TaskFault, Validation, author_tools, replay
from rt_llm.engines import SamplingPolicy
from rt_llm.rollout.conversation import Conversation, Ending, Rollout
from rt_llm.rollout.scheduler import run_rollouts

Order = tuple[AnyGame, int, int]
"""A game, a world's seed, and the seed of the model's sampling."""


class WrittenTask(NamedTuple):
    task: Task
    validation: Validation
    conversation: Conversation

    @property
    def summary(self) -> str:
        return self.validation.cause or "valid"


def write_tasks(
    policy: SamplingPolicy, orders: Sequence[Order], on_task: Callable[[int], None] = lambda ended: None
) -> list[WrittenTask]:
    return run_rollouts(policy, lambda: (_write(policy, *order) for order in orders), on_task)


def _write(policy: SamplingPolicy, game: AnyGame, world: int, seed: int) -> Rollout[WrittenTask]:
    builder = TaskBuilder(game, world, protocol_named(policy.settings.protocol))
    conversation = Conversation(builder.dialogue, policy, seed, author_tools(game))
    while builder.validation is None:
        if (message := (yield from conversation.speak(builder.turn, builder.may_act))) is None:
            builder.reject(TaskFault.MALFORMED, f"it used all of its {conversation.ending}")
        else:
            builder.receive(message)
    conversation.ending = conversation.ending or Ending.VERDICT
    validation = builder.validation if builder.validation.fault else replay(game, builder.task).validation
    assert validation
    return WrittenTask(builder.task, validation, conversation)
