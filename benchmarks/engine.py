"""Steps per CPU-second of a game's engine: deals, observations, masks, legality checks, steps and scores.

A step is one move or one verdict. Both sides play at random. `steps_per_cpu_second` leaves out the time
that the players take to choose, and `with_players` counts it.
"""

import json
from statistics import median
from time import process_time
from typing import Any

import typer

from rt_core import Player, Purpose, Side, Turn, Verdict, load_player, make_game, play, world_seeds
from rt_core.arrays import Ints
from rt_core.memory import keep_freed_memory


class Timed(Player):
    def __init__(self, player: Player) -> None:
        self._player, self.seconds = player, 0.0

    def act(self, turn: Turn[Any]) -> Ints:
        began, actions = process_time(), self._player.act(turn)
        self.seconds += process_time() - began
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        began, verdict = process_time(), self._player.decide(turn)
        self.seconds += process_time() - began
        return verdict


def main(game: str = "recall", level: str = "hard", batch: int = 256, batches: int = 40, repeats: int = 5) -> None:
    keep_freed_memory()  # as the actors do
    rules = make_game(game, level)

    def measure() -> tuple[float, float]:
        investigator, adversary = (Timed(load_player("random", rules, side)) for side in Side)
        began = process_time()
        worlds = (world_seeds(Purpose.TRAINING, batch, number) for number in range(batches))
        steps = sum(play(rules, investigator, adversary, seeds).steps for seeds in worlds)
        seconds = process_time() - began
        return steps / (seconds - investigator.seconds - adversary.seconds), steps / seconds

    measure()  # compiles or loads the kernels
    engine, whole = zip(*(measure() for _ in range(repeats)), strict=True)
    rates = {"steps_per_cpu_second": median(engine), "slowest": min(engine), "with_players": median(whole)}
    print(json.dumps({"game": game, "level": level, "batch": batch} | {name: round(x) for name, x in rates.items()}))


if __name__ == "__main__":
    typer.run(main)
