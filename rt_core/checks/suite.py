"""Every check, by name."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from rt_core.checks import bounds, difficulty, replay, secrecy, tells
from rt_core.checks.finding import Finding, InapplicableError, UnfairError
from rt_core.game import Game

Check: TypeAlias = Callable[[Game[Any, Any, Any]], str]

CHECKS: Mapping[str, Check] = {
    "levels": bounds.levels,
    "determinism": replay.determinism,
    "views_agree": replay.views_agree,
    "secrecy": secrecy.secrecy,
    "order": tells.order,
    "ids": tells.ids,
    "wording": tells.wording,
    "witness": difficulty.witness,
    "solvable": difficulty.solvable,
    "doing_nothing": difficulty.doing_nothing,
    "accusing_everything": difficulty.accusing_everything,
    "repeating": difficulty.repeating,
    "blind": difficulty.blind,
    "farming": bounds.farming,
    "score_range": bounds.score_range,
}


def run_checks(game: Game[Any, Any, Any], checks: Mapping[str, Check] = CHECKS) -> Iterator[Finding]:
    for name, check in checks.items():
        try:
            yield Finding(name=name, ok=True, detail=check(game))
        except InapplicableError as reason:
            yield Finding(name=name, ok=True, detail=f"does not apply: {reason}", applies=False)
        except UnfairError as fault:
            yield Finding(name=name, ok=False, detail=str(fault))
        except Exception as error:  # a game under development may raise anything, and the other checks still help
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(frame.filename).name}:{frame.lineno}"
            yield Finding(name=name, ok=False, detail=f"{type(error).__name__} at {where}: {error}")
