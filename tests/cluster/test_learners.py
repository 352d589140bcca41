"""Two learners. They run where only loopback exists, in case their process group should listen beyond it."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from rt_league.launch import play_rounds
from rt_league.population.league import League
from rt_league.population.round import play_round
from rt_league.ppo.learner import PpoLearner
from rt_league.rollout.executor import Executor
from rt_league.runtime.ray_session import ray_session
from rt_league.trainer import ignore
from tests.leagues import new_run
from tests.processes import listening, on_loopback_alone

CHANGES = {"learner_count": 2, "league_rounds": 2, "learner_minibatch": 128}


def test_two_learners_stay_in_step_and_a_death_changes_nothing(tmp_path):
    command = [*on_loopback_alone(), sys.executable, "-m", "tests.cluster.test_learners", tmp_path]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=900)
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.count("A learner was lost") == 1
    assert "Round 2 begins again" in ended.stderr
    assert "Traceback" not in ended.stderr


def scenario(folder):
    league = League(calm := new_run(folder / "calm", **CHANGES), Executor())
    with closing(PpoLearner(league)) as learner:
        start = learner._trainer.player("investigator").weights
        for _ in range(2):
            play_round(league, learner, ignore)
        states = learner._trainer._group._ask(lambda worker: worker.module["investigator"].get_state(), None)
        assert listening(psutil.Process().children(recursive=True)) == {"127.0.0.1"}
    first, second = states
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert not np.array_equal(first["network.embed.weight"], start["embed.weight"])

    killed = []

    def kill_one(update, metrics):
        if update == 3 and not killed:
            learners = [each for each in psutil.Process().children(recursive=True) if "ray::_Wrapped" in each.name()]
            killed.append(learners[-1].pid)
            os.kill(killed[0], signal.SIGKILL)

    standings = play_rounds(struck := new_run(folder / "struck", **CHANGES), Executor(), kill_one)
    assert standings.payoff == calm.standings().payoff
    arrays = [run.checkpoints.files(2)[2].read_bytes() for run in (calm, struck)]
    assert arrays[0] == arrays[1]


if __name__ == "__main__":
    with ray_session(None, 2):
        scenario(Path(sys.argv[1]))
