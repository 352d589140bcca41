"""Results go to standard output, as text or as JSON. Progress goes to standard error."""

import json
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from time import monotonic
from typing import Any, TextIO

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

from rt_league import GameConfig
from rt_league.config.league import CONVERGED

ATTACK = "the strongest attack"
SHOWN_SPOTS = 10
"""The blind spots that are listed, of all that a result has."""
PATIENCE = 60
"""Seconds of silence after which a log gets a line."""
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""All but the tab and the line feed, and those that reverse the direction of text."""


class TextConsole(Console):
    """Text comes from users' files and from models, so none of it is read as markup or steers the terminal."""

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text, self.encoding), **options)


def printable(text: str, encoding: str = "utf-8") -> str:
    """With control characters, and any that the encoding lacks, spelt as escapes."""
    spelt = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text.replace("\r\n", "\n"))
    return spelt.encode(encoding, "backslashreplace").decode(encoding)


def console(stderr: bool = False) -> Console:
    return TextConsole(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


notes = console(stderr=True)
_reserved: list[TextIO] = []


@contextmanager
def stdout_reserved() -> Iterator[None]:
    """Keep standard output for `write_result`. Ray reports a dead worker there, and a user's game may print."""
    _reserved.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _reserved.pop()


def write_result(parts: Iterable[str]) -> None:
    stream = _reserved[0] if _reserved else sys.stdout
    stream.writelines(parts)
    stream.flush()


@dataclass(frozen=True)
class Result:
    data: dict[str, Any]
    text: Sequence[RenderableType]
    exit_code: int = 0

    def show(self, as_json: bool) -> None:
        if as_json:
            write_result([json.dumps(self.data, allow_nan=False) + "\n"])
            return
        for part in self.text:
            console().print(part)


@contextmanager
def progress(title: str, total: int, done: int = 0, announce: bool = True) -> Iterator[Callable[[int, str], None]]:
    """Yield `report(done, status)`. A terminal gets a live bar.

    A log gets a line after a long silence and, with `announce`, at each quarter.
    """
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    status = TextColumn("{task.fields[status]}", markup=False)
    with Progress(title, *columns, status, console=notes, transient=True, disable=not notes.is_terminal) as bar:
        task = bar.add_task(title, total=total, completed=done, status="")
        spoke = monotonic()

        def report(now: int, status: str) -> None:
            nonlocal done, spoke
            bar.update(task, completed=now, status=status)
            due = (announce and 4 * now // total > 4 * done // total) or monotonic() - spoke >= PATIENCE
            if due and not notes.is_terminal:
                notes.print(f"{title}: {now}/{total} {status}".rstrip())
                spoke = monotonic()
            done = now

        yield report


@contextmanager
def stages(quiet: Collection[str] = ()) -> Iterator[Callable[..., None]]:
    """Yield `report(stage, done, total, status="")`, for work in stages. Each has a bar of its own, in turn.

    A log gets no line at the quarters of the `quiet` ones.
    """
    with ExitStack() as bar:
        shown: tuple[str, int] | None = None
        advance: Callable[[int, str], None]

        def report(stage: str, done: int, total: int, status: str = "") -> None:
            nonlocal shown, advance
            if (stage, total) != shown:
                bar.close()
                shown = stage, total
                advance = bar.enter_context(progress(stage, total, announce=stage not in quiet))
            advance(done, status)

        yield report


def played(game: GameConfig) -> dict[str, Any]:
    """The keys by which a result names its game."""
    return {"game": game.name, "level": game.level, "settings": game.settings}


def convergence(last_gain: float | None) -> str:
    if last_gain is None:
        return "The search is not known to have converged: it had too few trials, or no moves that it may search."
    took = f"the second half of its trials took {max(last_gain, 0):.3f} from the score"
    if last_gain < CONVERGED:
        return f"The search had converged: {took}."
    return f"The search had not converged: {took}. Raise exploit.budget for more."
