"""Whether a long run slows down or swells: its last rounds against its early ones.

Memory is the proportional set size of the driver, MLflow's process and all of Ray's, as each round ends.
"""

import json
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import footprint
import psutil
import typer

from rt_league.config.root import load_config
from rt_league.runs.run import Run


def main(folder: Path, config: str = "quick", times: int = 10) -> None:
    """Early is the preset's own rounds, less the first, which has start-up in it. Late is as many at the end."""
    usual = load_config(config).league.rounds
    memory: list[float] = []
    rounds = usual * times
    command = ["train", config, "--out", str(folder), "--no-exploit", f"--set=league.rounds={rounds + 1}"]
    with subprocess.Popen([sys.executable, "-m", "rt_app", *command], stdout=sys.stderr) as driver:
        while len(memory) < rounds:
            if (folder / "rounds" / f"{len(memory) + 1:06}.json").exists():
                memory.append(footprint.memory(psutil.Process(driver.pid)) / 2**20)
            elif driver.poll() is not None:
                sys.exit("the run ended early")
            time.sleep(0.2)
    ends = [Run.open(folder).record(number + 1).time for number in range(rounds)]
    series = {"mebibytes": memory[1:], "seconds": [end - start for start, end in pairwise(ends)]}
    figures = {name: (fmean(each[: usual - 1]), fmean(each[1 - usual :])) for name, each in series.items()}
    rows = {name: {"early": early, "late": late, "ratio": late / early} for name, (early, late) in figures.items()}
    print(json.dumps({"rounds": rounds} | rows))


if __name__ == "__main__":
    typer.run(main)
