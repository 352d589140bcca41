"""Kill actors, nodes and the driver of a job on three nodes at random moments, and compare it with one process's run.

Each kill strikes a round of its own, or the start-up before it. A kill counts as `identical` if that round's curves
and snapshots, and the final table and checkpoint, are the undisturbed run's to the last bit.
"""

import json
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import typer
from loopback import Cluster, kill, loopback_cluster

from rt_league.launch import play_rounds
from rt_league.rollout.executor import Executor
from rt_league.run_setup import create_run
from rt_league.runs.run import Run

TITLES = {"actor": "ray::Actor", "learner": "ray::_Wrapped", "driver": "python -m rt_app"}
CHANGES = ("league.updates=4", "learner.anneal_updates=168")


def rt(cluster: Cluster, *words: object) -> Any:
    code, out, err = cluster.run("rt", "submit", *words, "--json")
    if code:
        raise RuntimeError(err)
    return json.loads(out)


def played(folder: Path) -> int:
    return Run.open(folder).standings().round if Run.exists(folder) else 0


def wait_for(found: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 600
    while not (result := found()):
        if time.monotonic() > deadline:
            raise TimeoutError("the job has stalled")
        time.sleep(0.3)
    return result


def strike(cluster: Cluster, victim: str, dice: random.Random) -> None:
    if victim == "node":
        cluster.kill_node(dice.randrange(1, len(cluster.nodes)))
        cluster.add_node()
    else:
        processes: list[psutil.Process] = wait_for(lambda: cluster.processes(TITLES[victim]))
        kill([dice.choice(processes)])


def outcome(run: Run, number: int) -> object:
    curves = {
        at: {k: x for k, x in point.items() if "second" not in k} for at, point in run.record(number).points.items()
    }
    return curves, [(run.folder / "members" / f"{side}{number}.safetensors").read_bytes() for side in "ia"]


def ending(run: Run) -> object:
    standings = run.standings()
    return standings.model_dump(exclude={"seconds"}), run.checkpoints.files(standings.round)[-1].read_bytes()


def main(folder: Path, config: str = "smoke", kills: int = 20, learner: bool = False, seed: int = 0) -> None:
    """With `--learner`, one in a process of its own takes the place of the shards, and is killed too."""
    (folder := folder.absolute()).mkdir(parents=True)
    dice, struck, hits = random.Random(seed), folder / "struck", []
    kinds = ("actor", "node", "actor", "driver", "actor", "learner" if learner else "actor")
    victims = dice.sample([kinds[i % len(kinds)] for i in range(kills)], kills)
    changes = (*CHANGES, f"learner.count={learner:d}", f"rollout.actors={3 - learner}")
    common = [config, "--no-exploit", *(f"--set={change}" for change in changes)]
    with loopback_cluster(folder, 1, 1, 1) as cluster:
        job = rt(cluster, *common, "--out=struck", "--set=league.rounds=10000", f"--retries={kills}", "--detach")["job"]
        wait_for(lambda: played(struck))
        for victim in victims:
            time.sleep(dice.uniform(0, Run.open(struck).standings().seconds / played(struck)))
            hits.append((victim, number := played(struck) + 1))
            strike(cluster, victim, dice)
            wait_for(lambda number=number: played(struck) >= number)  # type: ignore[misc]
        rt(cluster, "--stop", job)
        rounds = f"--set=league.rounds={played(struck) + 1}"
        rt(cluster, "--resume=struck", "--no-exploit", rounds)
    first = Run.open(struck)
    in_driver = {"learner.count": 0, "learner.sharded": not learner}
    play_rounds(second := create_run(folder / "calm", first.config.changed(in_driver)), Executor())
    same = [ending(first) == ending(second) and outcome(first, at) == outcome(second, at) for _, at in hits]
    counts = {"kills": len(hits), "identical": sum(same), "rounds": played(struck)}
    print(json.dumps(counts | {"victims": Counter(victim for victim, _ in hits)}))


if __name__ == "__main__":
    typer.run(main)
