"""The version of what is stored: runs, studies and leaderboards."""

from pathlib import Path

from pydantic import BaseModel

from rt_core import InputError
from rt_league.runs.atomic_io import read_model

FORMAT = 2
"""Format 1 lacks some keys and files. Each has a default that means what format 1 meant, so it is read as it stands."""


class Versioned(BaseModel):
    """All that every version agrees on."""

    format: int


def require_known_format(path: Path) -> None:
    """To be called before the rest of the file is read, which a later version may have changed in any way."""
    if not 1 <= (found := read_model(path, Versioned).format) <= FORMAT:
        raise InputError(f"{path} has format {found}, and this version reads formats 1 to {FORMAT}")
