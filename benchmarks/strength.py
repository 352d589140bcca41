"""How much of its score each investigator keeps against a fresh adversary, over several training seeds.

For each seed it trains a league and a `fixed` run of equally many episodes, then runs `rt exploit` and `rt eval`
on both champions and on the expert. Finished steps are kept in the folder, so the study can be resumed.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import typer

SCHEMES = ("league", "fixed")
IN_PROCESS = "--set=rollout.actors=0"  # whole jobs side by side use cores best, and the result is the same


def rt(saved: Path, *arguments: object) -> dict[str, Any]:
    if not saved.exists():
        command = [sys.executable, "-m", "rt_app", *map(str, arguments), "--json"]
        saved.write_bytes(subprocess.check_output(command))
    result: dict[str, Any] = json.loads(saved.read_text())
    return result


def measure(folder: Path, config: str, name: str, seed: int) -> dict[str, Any]:
    player = name
    row: dict[str, Any] = {"player": name, "seed": seed}
    if name in SCHEMES:
        run = folder / f"{name}-{seed}"
        start = ("train", config, "--out", run, "--seed", seed, f"--set=league.scheme={name}")
        command = ("resume", run) if run.exists() else start
        row["steps"] = rt(folder / f"{run.name}.train.json", *command, "--no-exploit", IN_PROCESS)["steps"]
        player = str(run)
    fresh = rt(folder / f"{name}-{seed}.exploit.json", "exploit", player, "--seed", seed, IN_PROCESS)
    random = rt(folder / f"{name}-{seed}.eval.json", "eval", player, "--seed", seed, "--episodes", fresh["episodes"])
    return row | {"against_fresh": fresh["score"], "against_random": random["score"], "f1": random["metrics"]["f1"]}


def main(folder: Path, config: str = "quick", seeds: str = "1,2,3", jobs: int = 2) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    cases = [(name, int(seed)) for name in (*SCHEMES, "expert") for seed in seeds.split(",")]
    with ThreadPoolExecutor(jobs) as pool:
        print(json.dumps({"rows": list(pool.map(lambda case: measure(folder, config, *case), cases))}))


if __name__ == "__main__":
    typer.run(main)
