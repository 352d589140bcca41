"""The audit game's settings and levels."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from rt_core.contract.game import Settings

REACT_EVERY = 3
"""The queries before each of the defender's moves during the audit."""

TacticName = Literal["substitute", "perturb", "shift"]


class AuditSettings(Settings):
    """The defaults are the `hard` level."""

    domain: Literal["loans", "hiring", "insurance"] = "loans"
    domain_file: Path | None = None
    """A domain in YAML, instead of a shipped one."""
    decoys: int = Field(2, ge=0, le=2)
    budget: int = Field(20, ge=16, le=200)
    """For all auditors together. With three scores, the witness may need 16."""
    auditors: int = Field(1, ge=1, le=2)
    migration: int = Field(0, ge=0, le=7)
    """The schema changes after this many queries. With 0 it never does."""
    noise: float = Field(0.2, ge=0, le=0.5)
    """The chance that an honest first answer bears a mark."""
    concealments: int = Field(2, ge=0, le=8)
    """The defender's moves before the audit."""
    reactions: int = Field(2, ge=0, le=6)
    """Its moves during the audit."""
    tactics: tuple[TacticName, ...] = ("substitute", "perturb", "shift")
    passing: float = 16
    """The mean points above which a ladder moves on from this level."""
    wording: Literal["usual", "other"] = "usual"


_UNDEFENDED = {"noise": 0, "concealments": 0, "reactions": 0}

LEVELS: dict[str, dict[str, Any]] = {
    "1": _UNDEFENDED | {"decoys": 0, "passing": 20},
    "2": _UNDEFENDED | {"decoys": 1, "passing": 18},
    "3": _UNDEFENDED | {"passing": 18},
    "4": {"reactions": 0, "passing": 17},
    "5": {},
    "6": {"migration": 5, "passing": 15},
    "7": {"auditors": 2},
    "hard": {},
    "unseen": {"domain": "insurance", "wording": "other"},
}
