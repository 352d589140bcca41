"""Every check, by name."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from rt_core.checks import bounds, difficulty, levels, replay, secrecy, shortcuts
from rt_core.checks.finding import Finding, InapplicableError, UnfairError
from rt_core.contract.game import AnyGame

Check: TypeAlias = Callable[[AnyGame], str]

CHECKS: Mapping[str, Check] = {
    "levels": levels.levels,
    "determinism": replay.determinism,
    "views_agree": replay.views_agree,
    "secrecy": secrecy.secrecy,
    "order": shortcuts.order,
    "ids": shortcuts.ids,
    "wording": shortcuts.wording,
    "witness": difficulty.witness,
    "solvable": difficulty.solvable,
    "doing_nothing": difficulty.doing_nothing,
    "accusing_everything": difficulty.accusing_everything,
    "repeating": difficulty.repeating,
    "blind": difficulty.blind,
    "farming": bounds.farming,
    "score_range": bounds.score_range,
}


def run_checks(game: AnyGame, checks: Mapping[str, Check] = CHECKS) -> Iterator[Finding]:
    for name, check in checks.items():
        try:
            yield Finding(name=name, ok=True, detail=check(game))
        except InapplicableError as reason:
            yield Finding(name=name, ok=True, detail=f"does not apply: {reason}", applies=False)
        except UnfairError as fault:
            yield Finding(name=name, ok=False, detail=str(fault))
        except Exception as error:  # a game under development may raise anything, and the other checks still help
            yield Finding(name=name, ok=False, detail=f"{type(error).__name__} at {_origin(game, error)}: {error}")


def _origin(game: AnyGame, error: Exception) -> str:
    """The last line of the game's own that was running, or else the line that raised."""
    frames, home = traceback.extract_tb(error.__traceback__), Path(inspect.getfile(type(game)))
    # A package is all the game's. A lone module may share its folder with any library.
    is_package = (home.parent / "__init__.py").exists()
    own = [each for each in frames if Path(each.filename).is_relative_to(home.parent if is_package else home)]
    last = (own or frames)[-1]
    return f"{Path(last.filename).name}:{last.lineno}"
