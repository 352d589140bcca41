"""Submit a study to a loopback cluster, kill it in mid-training, resume it and fetch it.

Its driver and all of its runs' processes are killed, and once it is resumed, single ones at random moments.
The second node cannot see the study's disk. A run counts as `identical` if its table, weights and score are those of
the same config trained in this process.
"""

import json
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer
from faults import ending, played, wait_for
from loopback import Cluster, family, kill, loopback_cluster

from rt_league import Run, Study
from rt_league.launch import train_to_end
from rt_league.run_setup import create_run
from rt_league.trainer import ignore

CHANGES = ("league.rounds=24", "league.updates=2", "league.table_extra=0", "exploit.episodes=200", "rollout.actors=0")
DRIVER, TRIAL = "python -m rt_app", "ray::ImplicitFunc"


def submit(cluster: Cluster, *words: object) -> Any:
    """A job that has failed is an answer too."""
    _, out, err = cluster.run("rt", "submit", *words, "--json")
    if not out:
        raise RuntimeError(err)
    return json.loads(out)


def harass(cluster: Cluster, kills: int, rounds: Callable[[], list[int]]) -> list[str]:
    """Each kill waits for some run to end a round, so that the study still advances. One in four hits its driver."""
    dice, victims = random.Random(0), []
    for number in range(kills):
        before = sum(rounds())
        wait_for(lambda before=before: sum(rounds()) > before)  # type: ignore[misc]
        time.sleep(dice.uniform(0, 1))
        title = TRIAL if (number + 1) % 4 else DRIVER
        if alive := cluster.processes(title):
            kill([dice.choice(alive)])
            victims.append("run" if title == TRIAL else "driver")
    return victims


def is_identical(run: Run, scratch: Path) -> bool:
    alone = create_run(scratch, run.config)
    train_to_end(alone, None, True, ignore, ignore, ignore)
    return ending(run) == ending(alone) and run.attack() == alone.attack()


def main(
    folder: Path, config: str = "path", vary: str = "league.scheme=psro,fixed", seeds: int = 3, kills: int = 0
) -> None:
    (disk := folder.absolute() / "disk").mkdir(parents=True)
    study, copy, began = disk / "study", folder.absolute() / "fetched", time.monotonic()
    flags = [f"--vary={vary}", f"--seeds={seeds}", "--out=study", *(f"--set={change}" for change in CHANGES)]

    def rounds() -> list[int]:
        return [played(study / trial.folder) for trial in Study.open(study).trials] if Study.exists(study) else []

    with loopback_cluster(disk, 1, 1) as cluster:
        first = submit(cluster, config, *flags, "--retries=0", "--detach")["job"]
        wait_for(lambda: sum(map(bool, rounds())) >= 3)
        trials = cluster.processes(TRIAL)
        by_node = [len(set(trials) & set(family(node))) for node in cluster.nodes]
        kill([*cluster.processes(DRIVER), *trials])
        killed, at_kill = submit(cluster, "--logs", first)["status"], rounds()
        job = submit(cluster, "--resume=study", f"--retries={kills}", "--detach")["job"]
        victims = harass(cluster, kills, rounds)
        resumed = submit(cluster, "--logs", job)
        submit(cluster, "--fetch", job, "--out", copy)
    seconds, results = time.monotonic() - began, Study.open(copy).results()
    runs = [Run.open(each.run) for each in results.runs]
    figures = {
        "killed": killed,
        "runs_killed_by_node": by_node,
        "rounds_at_kill": at_kill,
        "later_kills": Counter(victims),
        "resumed": resumed["status"],
        "runs": len(runs),
        "fetched": sum(each.score is not None for each in results.runs),
        "identical": sum(is_identical(run, folder / "alone" / run.folder.name) for run in runs),
        "seconds": seconds,
    }
    print(json.dumps(figures | {"variants": results.model_dump()["variants"]}))


if __name__ == "__main__":
    typer.run(main)
