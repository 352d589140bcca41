"""How near the league comes to the known value of the path game.

For each size it trains the `path` preset, and the same under `selfplay`, each on one core. It reports the exact
guarantee of PSRO's champion and of the last self-play policy, and what the general attack leaves of each.
The value is the guarantee of the game's expert, which the tests compare with the published ones.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import typer
from command import IN_PROCESS, rt, train

LEARNED = ("--set=exploit.exact=false", IN_PROCESS)


def measure(folder: Path, size: str, seed: int, learned: bool) -> dict[str, Any]:
    nodes, queries = map(int, size.split("x"))
    game = ("game.name=path", f"game.nodes={nodes}", f"game.queries={queries}")
    expert = rt(folder / f"{size}.value.json", "exploit", "expert", *(f"--set={change}" for change in game))
    row = {"nodes": nodes, "queries": queries, "value": expert["score"]["mean"]}
    for scheme in ("psro", "selfplay"):
        run = folder / f"{size}-{scheme}-{seed}"
        trained = train(run, "path", seed, *game, f"league.scheme={scheme}")
        player = run if scheme == "psro" else f"{run}:i{trained['rounds']}"
        exact = rt(run.with_suffix(".exact.json"), "exploit", player)
        row[scheme] = {"guarantee": exact["score"]["mean"], "seconds": round(trained["seconds"])}
        if learned:
            found = rt(run.with_suffix(".learned.json"), "exploit", player, "--seed", seed, *LEARNED)
            row[scheme]["against_learned"] = found["score"]["mean"]
    return row


def main(
    folder: Path,
    sizes: str = "15x3,12x3,9x3,8x3,7x2,5x2",
    learned: str = "12x3,15x3",
    seed: int = 1,
    jobs: int = 2,
) -> None:
    """A size is NODESxQUERIES. The general attack is played too at the sizes in LEARNED."""
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool:
        rows = pool.map(lambda size: measure(folder, size, seed, size in learned.split(",")), sizes.split(","))
        print(json.dumps({"rows": list(rows)}))


if __name__ == "__main__":
    typer.run(main)
