"""Every check, by name."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from rt_core.checks import bounds, calls, difficulty, levels, replay, secrecy, shortcuts
from rt_core.checks.finding import Finding, InapplicableError, UnfairError, describe
from rt_core.contract.game import AnyGame
from rt_core.errors import MissingPartError

Check: TypeAlias = Callable[[AnyGame], str]

CHECKS: Mapping[str, Check] = {
    "levels": levels.levels,
    "determinism": replay.determinism,
    "views_agree": replay.views_agree,
    "bad_calls": calls.bad_calls,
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
        except (InapplicableError, MissingPartError) as reason:
            yield Finding(name=name, ok=True, detail=f"does not apply: {reason}", applies=False)
        except UnfairError as fault:
            yield Finding(name=name, ok=False, detail=str(fault))
        except Exception as error:  # a game under development may raise anything, and the other checks still help
            yield Finding(name=name, ok=False, detail=describe(game, error))
