"""The steps that an investigator needs to reach one score, under each way of paying it.

It trains alone against a scripted adversary. A step is a move of either side, or a verdict. The score is the mean
over the last few updates' training episodes. Only shaping is discounted: elsewhere that would pay for stopping.
"""

import json
from pathlib import Path
from statistics import fmean
from typing import Any

import typer
from command import kept

from rt_core import Side, load_player
from rt_league.config.root import Config, load_config
from rt_league.ppo.best_response import train_best_response
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.rollout.executor import Executor

TERMINAL = {"learner.shaping": False, "investigator.discount": 1.0, "investigator.gae_lambda": 0.9}
REWARDS: dict[str, dict[str, Any]] = {"terminal": TERMINAL, "points": TERMINAL | {"learner.dense": 0.25}, "shaping": {}}
SMOOTHING = 4


def curve(config: Config, against: str, updates: int) -> dict[str, Any]:
    """The steps so far and the score, at each update."""
    game, points = config.game.build(), [[0.0, 0.0]]

    def note(update: int, stats: EpisodeStats) -> None:
        points.append([points[-1][0] + stats.steps, stats.reward(Side.INVESTIGATOR)])

    adversary = load_player(against, game, Side.ADVERSARY)
    train_best_response(Executor(), game, Side.INVESTIGATOR, adversary, config, updates, note)
    return {"points": points[1:]}


def main(
    folder: Path,
    config: str = "audit",
    against: str = "random",
    score: float = 0.6,
    updates: int = 120,
    seeds: str = "6,7,8",
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, changes in REWARDS.items():
        for seed in map(int, seeds.split(",")):
            chosen = load_config(config, changes | {"seed": seed})
            points = kept(folder / f"{name}-{seed}.json", curve, chosen, against, updates)["points"]
            smooth = [
                (points[end - 1][0], fmean(x for _, x in points[end - SMOOTHING : end]))
                for end in range(SMOOTHING, len(points) + 1)
            ]
            needed = next((steps for steps, mean in smooth if mean >= score), None)
            rows.append({"reward": name, "seed": seed, "needed": needed, "steps": smooth[-1][0], "last": smooth[-1][1]})
    print(json.dumps({"score": score, "rows": rows}))


if __name__ == "__main__":
    typer.run(main)
