"""Wall time and peak memory of an `rt` command, with every process that it starts.

Memory is the sum of proportional set sizes, so Ray's shared object store is counted once.
"""

import json
import subprocess
import sys
from contextlib import suppress
from time import perf_counter

import psutil

SAMPLE_SECONDS = 3


def memory(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
    return total


def main(arguments: list[str]) -> None:
    began, peak = perf_counter(), 0
    command = subprocess.Popen([sys.executable, "-m", "rt_app", *arguments, "--json"], stdout=subprocess.PIPE)
    while True:
        peak = max(peak, memory(psutil.Process(command.pid)))
        with suppress(subprocess.TimeoutExpired):
            printed, _ = command.communicate(timeout=SAMPLE_SECONDS)
            break
    if command.returncode:
        sys.exit(command.returncode)
    print(json.dumps({"seconds": perf_counter() - began, "peak_gib": peak / 2**30, "result": json.loads(printed)}))


if __name__ == "__main__":
    main(sys.argv[1:])
