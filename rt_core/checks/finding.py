"""What a check reports. A check returns its evidence, or raises one of these two."""

from pydantic import BaseModel


class UnfairError(Exception):
    """The game breaks a promise."""


class InapplicableError(Exception):
    """The game lacks the part that the check is about."""


class Finding(BaseModel, frozen=True):
    name: str
    ok: bool
    detail: str
    applies: bool = True
