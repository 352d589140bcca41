"""What a check reports. A check returns its evidence, or raises one of these two."""

import sys
import traceback
from pathlib import Path

from pydantic import BaseModel

from rt_core import plugins
from rt_core.contract.game import AnyGame
from rt_core.errors import GameError


class UnfairError(Exception):
    """The game breaks a promise."""


class InapplicableError(Exception):
    """The game lacks the part that the check is about."""


class Finding(BaseModel, frozen=True):
    name: str
    ok: bool
    detail: str
    applies: bool = True


def describe(game: AnyGame, error: Exception) -> str:
    """An error, with the last line of the game's own that was running, or else the line that raised."""
    if isinstance(error, GameError):
        return str(error)
    frames, homes = traceback.extract_tb(error.__traceback__), _homes(game)
    own = [frame for frame in frames if any(map(Path(frame.filename).is_relative_to, homes))]
    last = (own or frames)[-1]
    return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}: {error}"


def _homes(game: AnyGame) -> list[Path]:
    """A package is all the game's. A lone module may share its folder with any library."""
    is_code = plugins.is_code(game.name) and plugins.may_load(game.name)
    if is_code and (file := plugins.file_of(game.name)):
        return [file[0]]
    module = sys.modules.get(plugins.source_of(game.name) if is_code else type(game).__module__)
    files = [Path(module.__file__)] if module and module.__file__ else []
    return [path.parent if (path.parent / "__init__.py").exists() else path for path in files]
