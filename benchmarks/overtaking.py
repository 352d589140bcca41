"""The training time until the champion beats the expert under `rt exploit`.

It extends a run a round at a time, on one core, and exploits each champion. The time between the last round that is
behind and the first that is ahead is interpolated. Start-up and the exploiters' own time are left out.
"""

import json
from pathlib import Path

import numpy as np
import typer
from command import IN_PROCESS, rt, train

from rt_league.config.root import load_config


def main(folder: Path, config: str = "quick", seed: int = 6) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    run, terms, rounds = folder / f"run-{seed}", ("--seed", seed, IN_PROCESS), []
    bar = rt(folder / f"expert-{seed}.exploit.json", "exploit", "expert", *terms)["score"]["mean"]
    league = load_config(config).league
    train(run, config, seed, "league.rounds=1", f"learner.anneal_updates={league.rounds * league.updates}")
    for number in range(1, 1 + league.rounds):
        more = (f"--set=league.rounds={number}", "--no-exploit", IN_PROCESS)
        rt(run.with_suffix(f".{number}.train.json"), "resume", run, *more)
        standings = rt(run.with_suffix(f".{number}.league.json"), "league", run)
        score = rt(run.with_suffix(f".{number}.exploit.json"), "exploit", run, *terms)["score"]["mean"]
        rounds.append({"seconds": standings["seconds"], "steps": standings["steps"], "against_fresh": score})
        if score > bar:
            break
    scores, times = ([each[key] for each in rounds[-2:]] for key in ("against_fresh", "seconds"))
    seconds = np.interp(bar, scores, times) if scores[-1] > bar else None
    print(json.dumps({"seconds": seconds, "expert": bar, "rounds": rounds}))


if __name__ == "__main__":
    typer.run(main)
