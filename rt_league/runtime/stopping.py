"""SIGTERM and Ctrl-C. While a run trains they ask for a checkpoint, and at any other time they stop at once."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

_asked: list[int] = []


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.signal = number


def asked() -> bool:
    return bool(_asked)


def obey() -> None:
    """Stop, if that has been asked."""
    if _asked:
        raise Stopped(_asked[0])


def at_once() -> AbstractContextManager[None]:
    def stop(number: int, frame: object) -> None:
        raise Stopped(number)

    return _handling(stop)


@contextmanager
def deferred(notice: str = "Stopping after this update, with a checkpoint.") -> Iterator[None]:
    """Schedulers often send SIGTERM twice, so only a Ctrl-C overrules the wait."""

    def note(number: int, frame: object) -> None:
        if not _asked:
            _asked.append(number)
            os.write(2, f"\n{notice} Ctrl-C stops at once.\n".encode())
        elif number == signal.SIGINT:
            raise Stopped(number)

    try:
        with _handling(note):
            yield
        obey()
    finally:
        _asked.clear()


@contextmanager
def _handling(handler: Callable[[int, object], None]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
