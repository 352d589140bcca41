"""Errors that are told in one line, without a traceback."""

import reprlib
from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError

_UNION_MEMBERS = ("constrained-", "literal[")
"""How pydantic names the member of a union that it tried, as if that were a key."""
_SHORT = reprlib.Repr()
_SHORT.maxlevel, _SHORT.maxstring = 2, 120


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""


class TooLargeError(InputError):
    """Too large for one part of a command, whose other parts can go on."""


class GameError(InputError):
    """A game breaks the contract. It is no fault of whoever was playing."""


class MissingPartError(InputError):
    """A game lacks an optional part that is needed here."""

    def __init__(self, game: str, part: str) -> None:
        super().__init__(game, part)

    def __str__(self) -> str:
        return "{} has no {}".format(*self.args)


class TrainingError(RuntimeError):
    """Training cannot go on. What it has saved is whole."""


class MissingExtraError(InputError, ImportError):
    """An optional part is not installed."""

    def __init__(self, what: str, extra: str) -> None:
        how = f"pip install 'recalltrace[{extra}]'"  # pip keeps the installed copy, wherever it came from
        ImportError.__init__(self, f"{what} is missing: install the `{extra}` extra, as in `{how}`")


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest or else all of them."""
    names = sorted(known)
    near = get_close_matches(name, names, n=1)
    hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(names)}"
    return InputError(f"unknown {what} {name!r}; {hint}")


def explain(error: ValidationError, known: Iterable[str], prefix: str = "") -> str:
    """Put pydantic's findings on one line. `known` are the dotted keys that a misspelt one may have meant."""
    keys = [prefix + key for key in known]
    causes = []
    for finding in error.errors():
        parts = (str(part) for part in finding["loc"] if not str(part).startswith(_UNION_MEMBERS))
        key = (prefix + ".".join(parts)).rstrip(".")
        message = finding["msg"].removeprefix("Value error, ")
        if finding["type"] == "extra_forbidden":
            causes.append(str(unknown("key", key, keys)))
        elif finding["type"] == "missing":
            causes.append(f"{key} is missing")
        elif finding["loc"] and not isinstance(finding["input"], dict):
            causes.append(f"{key} = {_SHORT.repr(finding['input'])}: {message}")
        else:
            causes.append(f"{key}: {message}" if key else message)
    return "; ".join(causes)
