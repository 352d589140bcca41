from .config.league import ExploitConfig
from .config.root import Config, GameConfig, load_config
from .evaluation.blind_spots import blind_spots
from .evaluation.comparison import compare
from .evaluation.contest import Contest
from .evaluation.exploitability import Exploitation, exploit, exploit_both
from .evaluation.fairness import check
from .evaluation.scoring import Evaluation, evaluate
from .exporting import export
from .launch import resume, train
from .models.agent import Agent
from .models.network import Network
from .runs.players import load_champion
from .runs.run import Run
from .runs.study import Study
from .studies.launch import resume_sweep, sweep

__all__ = [
    "Agent",
    "Config",
    "Contest",
    "Evaluation",
    "ExploitConfig",
    "Exploitation",
    "GameConfig",
    "Network",
    "Run",
    "Study",
    "blind_spots",
    "check",
    "compare",
    "evaluate",
    "exploit",
    "exploit_both",
    "export",
    "load_champion",
    "load_config",
    "resume",
    "resume_sweep",
    "sweep",
    "train",
]
