"""Many talks at once, none waiting for another. Each is a generator that pauses for a model's next message."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from rt_llm.engines import Engine, EngineError
from rt_llm.rollout.conversation import Conversation, Talk, Voice

T = TypeVar("T")


def run_talks(
    voice: Voice, begin: Callable[[], Iterable[Talk[T]]], on_end: Callable[[int], None] = lambda ended: None
) -> list[T]:
    """If the voice's engine dies, all are begun again once it is back, and nothing of the first try is kept."""
    failures = 0
    while True:
        used: set[Engine] = set()
        try:
            return run_once(begin(), voice.settings.concurrency, on_end, used)
        except EngineError:
            failures += 1
            # Another engine would still hold the first try's requests.
            if failures > voice.settings.retries or used != {voice.engine} or not voice.engine.revive():
                raise


def run_once(talks: Iterable[Talk[T]], most: int, on_end: Callable[[int], None], used: set[Engine]) -> list[T]:
    """Their results, in order. A new one begins whenever fewer than `most` are waiting for a model."""
    waiting: dict[Conversation, tuple[int, Talk[T]]] = {}
    results: dict[int, T] = {}

    def carry_on(number: int, talk: Talk[T], message: str | None) -> None:
        try:
            conversation = talk.send(message)
        except StopIteration as end:
            results[number] = end.value
            on_end(len(results))
        else:
            waiting[conversation] = number, talk
            used.add(conversation.voice.engine)
            conversation.voice.engine.ask(conversation)

    def wait_until_fewer(limit: int) -> None:
        while len(waiting) >= limit:
            for conversation, message in next(iter(waiting)).voice.engine.replies():
                carry_on(*waiting.pop(conversation), message)

    for number, talk in enumerate(talks):
        carry_on(number, talk, None)
        wait_until_fewer(most)
    wait_until_fewer(1)
    return [results[number] for number in sorted(results)]
