"""Every figure of `docs/results.md` that takes minutes, at one commit. Those that take hours are listed.

The steps run one at a time, since many are timed. Each result is kept in the folder, and a step that was cut short is
begun again, so the same command resumes.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import typer
from command import kept
from joblib import cpu_count

from rt_league.runs.versions import installed

HERE = Path(__file__).resolve().parent
GAMES = ("recall", "mystery", "osint", "audit")
OSINT_KEYS = ("alias_density", "noise_level", "red_herring_rate")
SHARED = "--seed 6 --episodes 4000"
BFLOAT16 = "--set llm.precision=bfloat16"

MINUTES = {
    "quick": "footprint.py train quick --seed 6 --out quick",
    "players": f"rt compare blind random expert quick {SHARED} --sweep game.level=easy,medium,hard,unseen",
    "large": "rt compare expert quick --level large --seed 6 --episodes 1000",
    "shuffled": "rt train quick --seed 6 --set learner.shuffle=true --set league.rounds=3 --no-exploit --out shuffled",
    "by-round": "by_round.py by-round quick",
    "exploit": "footprint.py exploit quick --seed 7",
    "attack-quick": "attack.py attack-quick quick",
    "path-exact": "rt exploit expert --game path --seed 7",
    "path-search": "rt exploit expert --game path --seed 7 --set exploit.exact=false",
    **{f"attack-{game}": f"attack.py attack-{game} expert --game {game}" for game in GAMES},
    **{f"osint-{key}": f"rt compare expert --game osint {SHARED} --sweep game.{key}=0,0.5,1" for key in OSINT_KEYS},
    **{f"engine-{game}": f"engine.py --game {game} --batches 20" for game in GAMES},
    "training-recall": "training.py --rounds 1 --iterations 1",
    "training-path": "training.py --game path --rounds 3",
    "batch": "batch_cost.py quick",
    "passes": "passes.py quick",
    "population": "population.py",
    "scaling": "scaling.py scaling --real",
    **{f"kuhn-{seed}": f"footprint.py train kuhn --seed {seed} --out kuhn-{seed}" for seed in (15, 16)},
    **{f"kuhn-{seed}-exact": f"rt exploit kuhn-{seed}" for seed in (15, 16)},
    "llm-path": f"grpo.py llm-path --seed 6 {BFLOAT16}",
    "episode-cost": f"episode_cost.py {BFLOAT16}",
    "tokens": "tokens.py --episodes 100",
    "overlap": "overlap.py",
    "selfplay": "selfplay.py selfplay --seeds 6",
    "orchestrator": "orchestrator.py orchestrator",
    "report": "footprint.py report quick",
    "report-again": "footprint.py report quick --export report-again --replays 2",
    "serving": "serving.py",
    "tracing": "tracing.py",
    "gaps": "gaps.py",
}
"""A step may write in the folder of its own name, and read those of earlier steps."""

HOURS = (
    *(f"strength.py FOLDER --config {config} --variants expert,preset,fixed" for config in ("quick", *GAMES[1:])),
    *(
        f"strength.py FOLDER --config {config} --set investigator.latest=0.4 "
        "--variants preset,selfplay,unsearched,no-curriculum,magnet"
        for config in ("quick", "mystery")
    ),
    "strength.py FOLDER --config recall --variants preset --seeds 7,8,9",
    "strength.py FOLDER --variants preset --set league.rounds=4 --set league.updates=24 --set league.table_extra=4 "
    "--set investigator.batches=1 --set adversary.batches=1",
    "tuning.py FOLDER",
    "path_game.py FOLDER",
    *(f"strength.py FOLDER --config {config} --variants preset" for config in ("path-large", "path-selfplay")),
    "leduc.py FOLDER",
    "rewards.py FOLDER --updates 50 --score 0.6",
    "learners.py FOLDER --seeds 6",
    "endurance.py FOLDER",
    "faults.py FOLDER --kills 12",
    "sweep.py FOLDER --kills 16",
    *(
        f"grpo.py FOLDER --config {config} --episodes 200 --seed 7 --arm grpo --no-control"
        for config in ("llm-cpu", "llm-mystery", "llm-osint")
    ),
    "batching.py RUN",
    "grpo.py FOLDER --seed 0 --arm 'NAME KEY=VALUE'",
    "gpu.py",
    "gpu_memory.py",
    "grpo.py FOLDER --config llm-league --episodes 500 --arm random --exploit "
    """--arm 'league grpo.league=RUN league.adversaries=["greedy","devious"]'""",
)


def terms() -> dict[str, Any]:
    """What all figures in one folder must share."""
    # A virtual machine may give one name to several generations.
    processor = re.findall(r"(?m)^(Model name|CPU family):\s*(.*)", subprocess.check_output(["lscpu"], text=True))
    return {"processor": dict(processor), "cores": cpu_count(), **installed().model_dump()}


def measure(folder: Path, name: str, command: str) -> dict[str, Any]:
    print(f"{name}: {command}", file=sys.stderr)
    shutil.rmtree(folder / name, ignore_errors=True)
    program, *arguments = shlex.split(command)
    words = ["-m", "rt_app", *arguments, "--json"] if program == "rt" else [str(HERE / program), *arguments]
    # Ray prints its warnings on standard output, before the result.
    *warnings, result = subprocess.check_output([sys.executable, *words], cwd=folder, text=True).splitlines(True)
    sys.stderr.writelines(warnings)
    return {"command": command, "result": json.loads(result)}


def main(folder: Path, only: str = "") -> None:
    """`--only` names some steps, with commas between."""
    names = only.split(",") if only else list(MINUTES)
    if unknown := [name for name in names if name not in MINUTES]:
        raise typer.BadParameter(f"there is no step {unknown[0]!r}; they are {', '.join(MINUTES)}")
    now = terms()
    if not now["commit"] or now["commit"].endswith("-dirty"):
        raise typer.BadParameter("the figures are of one commit, so they need a checkout with no changes")
    if folder.is_dir() and any(folder.iterdir()) and not (folder / "terms.json").exists():
        raise typer.BadParameter(f"{folder} holds other files; choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    if other := [key for key, value in kept(folder / "terms.json", lambda: now).items() if value != now[key]]:
        raise typer.BadParameter(f"{folder} was begun with another {other[0]}; choose a new folder")
    figures = {name: kept(folder / f"{name}.json", measure, folder.resolve(), name, MINUTES[name]) for name in names}
    print(json.dumps(now | {"figures": figures, "hours": [f"python benchmarks/{command}" for command in HOURS]}))


if __name__ == "__main__":
    typer.run(main)
