"""Who plays whom and how they learn: networks, rollouts, matchmaking, the payoff table and runs.

Each name is imported when it is first used, because torch and Ray take seconds and most commands need neither.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rt_league.comparison import compare
    from rt_league.config import Config, ExploitConfig, GameConfig, load_config
    from rt_league.contest import Contest
    from rt_league.evaluation import evaluate
    from rt_league.exploitation import exploit
    from rt_league.fairness import check
    from rt_league.members import load_champion
    from rt_league.run import Run
    from rt_league.training import resume, train

__all__ = [
    "Config",
    "Contest",
    "ExploitConfig",
    "GameConfig",
    "Run",
    "check",
    "compare",
    "evaluate",
    "exploit",
    "load_champion",
    "load_config",
    "resume",
    "train",
]

_HOMES = {
    "comparison": ("compare",),
    "config": ("Config", "ExploitConfig", "GameConfig", "load_config"),
    "contest": ("Contest",),
    "evaluation": ("evaluate",),
    "exploitation": ("exploit",),
    "fairness": ("check",),
    "members": ("load_champion",),
    "run": ("Run",),
    "training": ("resume", "train"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
