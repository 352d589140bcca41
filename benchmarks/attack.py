"""How far the attack can be trusted: its figure for each player over several seeds, and with twice the budget.

Finished steps are kept in the folder, so the study can be resumed.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import typer
from command import IN_PROCESS, rt

from rt_league import ExploitConfig


def attack(folder: Path, game: str, player: str, seed: int, budget: int) -> dict[str, Any]:
    saved = folder / f"{game}-{Path(player).name}-{seed}-{budget}.json"
    changes = (f"--set=exploit.budget={budget}", IN_PROCESS)
    result = rt(saved, "exploit", player, f"--game={game}", f"--seed={seed}", *changes)
    kept = {key: result[key] for key in ("score", "tail", "last_gain", "attacks")}
    return {"player": player, "seed": seed, "budget": budget, **kept}


def main(
    folder: Path, players: list[str], game: str = "recall", seeds: str = "6,7,8", doubled: bool = True, jobs: int = 2
) -> None:
    """The budget is doubled on the first seed."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers, budget = list(map(int, seeds.split(","))), ExploitConfig().budget
    terms = [*((seed, budget) for seed in numbers), *[(numbers[0], 2 * budget)] * doubled]
    with ThreadPoolExecutor(jobs) as pool:
        rows = [pool.submit(attack, folder, game, player, *each) for player in players for each in terms]
        print(json.dumps({"rows": [row.result() for row in rows]}))


if __name__ == "__main__":
    typer.run(main)
