"""The time and memory of a round with few snapshots a side, and with many.

It grows one league on Ray. Its rounds hold very little training, so any cost of the population stands out.
Each figure is the median over the rounds nearest to that size. Memory is the sum over all processes.
"""

import json
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import psutil
import typer
from footprint import memory

from rt_core import Side
from rt_league.config.root import load_config
from rt_league.population.league import League
from rt_league.population.round import play_round
from rt_league.ppo.learner import PpoLearner
from rt_league.rollout.actor_count import count_actors
from rt_league.rollout.ray_executor import open_executor
from rt_league.run_setup import create_run
from rt_league.trainer import ignore

SNAPSHOTS_A_ROUND = 2
NEAREST = 4
SMALL = {"league.active": 8, "league.table_extra": 8, "league.updates": 1, "adversary.league_exploiters": 0}


def main(few: int = 20, many: int = 200) -> None:
    config = load_config("smoke", SMALL | {"league.rounds": many // SNAPSHOTS_A_ROUND + NEAREST})
    rounds = []
    with TemporaryDirectory() as folder, open_executor(count_actors(config)) as executor:
        league = League(create_run(Path(folder), config), executor)
        learner = PpoLearner(league)
        for _ in range(config.league.rounds):
            began = perf_counter()
            play_round(league, learner, ignore)
            seconds, standings = perf_counter() - began, league.standings
            size = min(len(standings.members(side)) + len(standings.retired[side]) for side in Side)
            rounds.append((size, seconds, memory(psutil.Process()) / 2**30))

    def near(size: int) -> dict[str, float]:
        _, seconds, gib = zip(
            *(each for each in rounds if abs(each[0] - size) <= NEAREST * SNAPSHOTS_A_ROUND), strict=True
        )
        return {"snapshots": size, "seconds": median(seconds), "gib": median(gib)}

    small, large = near(few), near(many)
    print(
        json.dumps(
            {"few": small, "many": large, "ratios": {key: large[key] / small[key] for key in ("seconds", "gib")}}
        )
    )


if __name__ == "__main__":
    typer.run(main)
