"""Many rollouts at once, none waiting for another. Each is a generator that pauses for a model's next message."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from rt_core import Message
from rt_llm.engines import Chat, Engine, EngineError, SamplingPolicy
from rt_llm.rollout.conversation import Rollout

T = TypeVar("T")


def run_rollouts(
    policy: SamplingPolicy,
    begin: Callable[[], Iterable[Rollout[T]]],
    on_end: Callable[[int], None] = lambda ended: None,
) -> list[T]:
    """If the policy's engine dies, all are begun again once it is back, and nothing of the first try is kept."""
    used: set[Engine] = set()

    def attempt() -> list[T]:
        used.clear()
        return run_once(begin(), policy.settings.concurrency, on_end, used)

    # Another engine would still hold the first try's requests.
    return reviving(policy, attempt, lambda: used == {policy.engine})


def reviving(policy: SamplingPolicy, attempt: Callable[[], T], may_retry: Callable[[], bool] = lambda: True) -> T:
    """Make an attempt again each time that the policy's engine has died and could be restarted."""
    failures = 0
    while True:
        try:
            return attempt()
        except EngineError:
            failures += 1
            if failures > policy.settings.retries or not may_retry() or not policy.engine.revive():
                raise


def run_once(rollouts: Iterable[Rollout[T]], most: int, on_end: Callable[[int], None], used: set[Engine]) -> list[T]:
    """Their results, in order. A new one begins whenever fewer than `most` are waiting for a model."""
    waiting: dict[Chat, tuple[int, Rollout[T]]] = {}
    results: dict[int, T] = {}

    def carry_on(number: int, rollout: Rollout[T], message: Message | None) -> None:
        try:
            chat = rollout.send(message)
        except StopIteration as end:
            results[number] = end.value
            on_end(len(results))
        else:
            waiting[chat] = number, rollout
            if chat.policy.engine not in used:
                used.add(chat.policy.engine)
                chat.policy.engine.begin_batch()
            chat.policy.engine.ask(chat)

    def wait_until_fewer(limit: int) -> None:
        while len(waiting) >= limit:
            for chat, message in next(iter(waiting)).policy.engine.replies():
                carry_on(*waiting.pop(chat), message)

    for number, rollout in enumerate(rollouts):
        carry_on(number, rollout, None)
        wait_until_fewer(most)
    wait_until_fewer(1)
    return [results[number] for number in sorted(results)]
