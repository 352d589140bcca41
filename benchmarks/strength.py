"""How much of its score each investigator keeps against a fresh adversary, over several training seeds.

For each seed it trains a league, and a `fixed` run of at least as many steps. Then it runs `rt exploit` and
`rt eval` on both champions and on the expert. Finished steps are kept in the folder, so the study can be resumed.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import typer
from command import IN_PROCESS, rt, train


def measure(folder: Path, player: Path | str, seed: int, *changes: str) -> dict[str, Any]:
    saved = folder / "-".join([player.name if isinstance(player, Path) else f"{player}-{seed}", *changes])
    settings = (f"--set={change}" for change in changes)
    fresh = rt(Path(f"{saved}.exploit.json"), "exploit", player, "--seed", seed, IN_PROCESS, *settings)
    random = rt(Path(f"{saved}.eval.json"), "eval", player, "--seed", seed, "--episodes", fresh["episodes"])
    scores = {"against_fresh": fresh["score"], "against_random": random["score"], "f1": random["metrics"]["f1"]}
    return {"player": Path(player).name, "seed": seed, "exploit_updates": fresh["updates"]} | scores


def main(folder: Path, config: str = "quick", seeds: str = "1,2,3", jobs: int = 2) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    numbers = list(map(int, seeds.split(",")))

    def league(seed: int) -> dict[str, Any]:
        run = folder / f"league-{seed}"
        return {"steps": train(run, config, seed)["steps"]} | measure(folder, run, seed)

    def fixed(seed: int) -> dict[str, Any]:
        run = folder / f"fixed-{seed}"
        trained = train(run, config, seed, "league.scheme=fixed")
        # Equally many episodes come to fewer steps, since it learns to stop sooner.
        while trained["steps"] < leagues[seed].result()["steps"]:
            rounds = trained["rounds"] + 1
            more = (f"--set=league.rounds={rounds}", "--no-exploit")
            trained = rt(run.with_suffix(f".train-{rounds}.json"), "resume", run, *more)
        return {"steps": trained["steps"]} | measure(folder, run, seed)

    with ThreadPoolExecutor(jobs) as pool:
        leagues = {seed: pool.submit(league, seed) for seed in numbers}
        rows = [*leagues.values(), *(pool.submit(fixed, seed) for seed in numbers)]
        rows += [pool.submit(measure, folder, "expert", seed) for seed in numbers]
        doubled = f"exploit.updates={2 * rows[0].result()['exploit_updates']}"
        rows.append(pool.submit(measure, folder, folder / f"league-{numbers[0]}", numbers[0], doubled))
        print(json.dumps({"rows": [row.result() for row in rows]}))


if __name__ == "__main__":
    typer.run(main)
