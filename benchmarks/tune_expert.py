"""Search for an expert's constants, one at a time, on training seeds at `hard`.

The objective is its mean score against the game's scripted adversaries.
"""

import json
import sys
from importlib import import_module
from statistics import fmean
from typing import Any

import typer

from rt_core import Purpose, Side, make_game, play, world_seeds
from rt_core.players.scripts import scripts

LEAST_GAIN = 1e-4


def main(game: str = "recall", episodes: int = 4000, factors: str = "3,2,1.4") -> None:
    rules, module = make_game(game, "hard"), import_module(f"rt_core.games.{game}.expert")
    adversaries = scripts(rules, Side.ADVERSARY).values()

    def score(priors: Any, *key: int | str) -> float:
        seeds = [world_seeds(Purpose.TRAINING, episodes // 4, "expert", *key, part) for part in range(4)]
        expert = module.Expert(priors)
        return fmean(play(rules, expert, rival, part).score.mean() for rival in adversaries for part in seeds)

    priors = first = module.Priors()
    for sweep, factor in enumerate(map(float, factors.split(","))):
        best = score(priors, sweep)  # each sweep has new worlds, so that the search cannot fit one set
        for name in priors._fields:
            for step in (factor, 1 / factor):
                trial = priors._replace(**{name: float(f"{getattr(priors, name) * step:.2g}")})
                if (gain := score(trial, sweep) - best) > LEAST_GAIN:
                    priors, best = trial, best + gain
                    break
        print(f"sweep {sweep + 1}: {best:.4f}", file=sys.stderr)
    print(json.dumps({"priors": priors._asdict(), "before": score(first, "new"), "after": score(priors, "new")}))


if __name__ == "__main__":
    typer.run(main)
