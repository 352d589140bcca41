from .config.league import ExploitConfig
from .config.root import Config, GameConfig, load_config
from .evaluation.comparison import compare
from .evaluation.contest import Contest
from .evaluation.exploitability import exploit
from .evaluation.fairness import check
from .evaluation.scoring import evaluate
from .launch import resume, train
from .runs.players import load_champion
from .runs.run import Run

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
