"""The strength of a league with two learners, beside that of the shards, under `rt exploit`.

A torch process group listens on every interface, so they train where only loopback exists. The study can be resumed.
"""

import json
import os
from pathlib import Path

import typer
from command import IN_PROCESS, rt, train
from loopback import ISOLATE


def main(folder: Path, config: str = "quick", seeds: str = "6,7,8") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    rows = []
    for seed in map(int, seeds.split(",")):
        for name, count in (("preset", 0), ("two", 2)):
            run = folder / f"{name}-{seed}"
            trained = train(run, config, seed, f"learner.count={count}", within=ISOLATE)
            fresh = rt(run.with_suffix(".exploit.json"), "exploit", run, "--seed", seed, IN_PROCESS)
            rows.append({"learners": count, "seed": seed, "steps": trained["steps"], "score": fresh["score"]})
    print(json.dumps({"rows": rows}))


if __name__ == "__main__":
    typer.run(main)
