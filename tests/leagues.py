"""Small leagues, played in this process."""

from rt_league.config.root import load_config
from rt_league.launch import play_rounds
from rt_league.rollout.executor import Executor
from rt_league.run_setup import create_run


def new_run(folder, preset="smoke", **changes):
    return create_run(folder, load_config(preset, {key.replace("_", ".", 1): value for key, value in changes.items()}))


def finish(run):
    return play_rounds(run, Executor())
