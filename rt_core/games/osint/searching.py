"""Free words, matched against the names and lines that a seat already has. They never reach the world itself."""

import re
from collections.abc import Mapping, Sequence

from rt_core.contract.tools import CallError
from rt_core.errors import unknown
from rt_core.games.osint.schema import PAGE
from rt_core.protocol.naming import fold

_WORD = re.compile(r"\w+(?:\.\w+)*")


def words_of(text: str) -> set[str]:
    """A handle is one word, without its @."""
    return set(_WORD.findall(fold(text)))


def exact_name(what: str, given: str, known: Mapping[str, int]) -> int:
    """A near miss may be another name, that has not been found."""
    asked = words_of(given)
    for name, entry in known.items():
        if words_of(name) == asked:
            return entry
    raise CallError(str(unknown(what, given, known)) if known else f"no {what} has been found yet")


def best_name(query: str, known: Mapping[str, int]) -> int:
    """The name that the query has whole, or else that shares the most words with it."""
    asked = words_of(query)
    fits = {name: (words_of(name) <= asked, len(words_of(name) & asked)) for name in known}
    best = max(fits.values(), default=(False, 0))
    if not best[1]:
        raise CallError(str(unknown("name", query, known)))
    tied = [name for name, fit in fits.items() if (fit[0] if best[0] else fit == best)]
    if len(tied) > 1:
        raise CallError(f"those words fit {' and '.join(tied)}; look up one at a time")
    return known[tied[0]]


def best_lines(query: str, lines: Sequence[str]) -> str:
    """A page of those that share the most words with the query. Among equals, the latest come first."""
    asked = words_of(query)
    found = sorted(
        (line for line in reversed(lines) if asked & words_of(line)), key=lambda line: -len(asked & words_of(line))
    )
    more = [f"{len(found) - PAGE} more match."] if len(found) > PAGE else []
    return "\n".join([*found[:PAGE], *more]) or "Nothing matches."
