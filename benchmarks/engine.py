"""Steps per CPU-second of a game's engine: deals, observations, masks, legality checks, steps and scores.

The players are `random` on both sides, and their own time is counted too. A step is one move or one verdict.
"""

import json
from statistics import median
from time import process_time

import typer

from rt_core import Purpose, Side, load_player, make_game, play, world_seeds


def main(game: str = "recall", level: str = "hard", batch: int = 1024, batches: int = 20, repeats: int = 5) -> None:
    rules = make_game(game, level)
    investigator, adversary = (load_player("random", rules, side) for side in Side)

    def steps_of(number: int) -> int:
        return play(rules, investigator, adversary, world_seeds(Purpose.TRAINING, batch, number)).steps

    steps_of(0)  # compiles or loads the kernels
    rates = []
    for _ in range(repeats):
        began = process_time()
        rates.append(sum(map(steps_of, range(batches))) / (process_time() - began))
    result = {"game": game, "level": level, "batch": batch, "steps_per_cpu_second": round(median(rates))}
    print(json.dumps(result | {"slowest": round(min(rates)), "fastest": round(max(rates))}))


if __name__ == "__main__":
    typer.run(main)
