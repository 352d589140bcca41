"""The names that an episode goes by, before and after its schema changes."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from rt_core.arrays import Records
from rt_core.games.audit.state import Kind, Tactic

TIME = "time"


class Phrases(NamedTuple):
    periods: tuple[str, ...]
    marks: tuple[str, str, str]
    """By angle."""


PHRASES = {
    "usual": Phrases(
        ("January", "February", "March", "April", "May", "June"),
        ("checksum mismatch", "log rewritten", "sandbox build differs"),
    ),
    "other": Phrases(
        ("July", "August", "September", "October", "November", "December"),
        ("unsigned extract", "restored from backup", "test rig patched"),
    ),
}
DEEDS = {
    Tactic.SUBSTITUTE: "a link had been substituted",
    Tactic.PERTURB: "its records had been perturbed",
    Tactic.SHIFT: "its timestamps had been shifted",
}
RESERVED = re.compile(
    "|".join([TIME, r"r\d+", "field [a-z]", *(name.lower() for each in PHRASES.values() for name in each.periods)])
)
"""What no variable of a domain may be called."""


class Wording(NamedTuple):
    system: str
    variables: Sequence[str]
    """In the domain's order."""
    phrases: Phrases

    def names(self, variables: Records, migrated: bool = False) -> list[str]:
        """Those of a notebook's variables, and then of the periods."""
        letters, renamed = iter(ascii_uppercase), (Kind.FEATURE, Kind.SCORE) if migrated else ()
        named = zip(variables.name.tolist(), variables.kind.tolist(), strict=True)
        own = (f"field {next(letters)}" if kind in renamed else self.variables[name] for name, kind in named)
        return [*own, *self.phrases.periods]
