"""`python -m tests.promises.store FOLDER` adds today's format to `formats/`.

It works in FOLDER, which must be new. Runs record where they were made, so give it a plain name, such as /srv/runs.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

from typer.testing import CliRunner

import rt_league
import rt_llm
from rt_app.cli import app
from rt_league import Run, load_config
from rt_league.runs.formats import FORMAT

FORMATS = Path(__file__).resolve().with_name("formats")
UNNEEDED = shutil.ignore_patterns("*.lock", "mlflow.*", "mlartifacts", "study.png", "routes.csv")
ROUTES = "from,to\nMill,Bakery\nDairy,Bakery\nBakery,Depot\nDepot,Shop\nDepot,Cafe\nBakery,Market\n"

NETWORKS = {f"{side}.{key}": x for side in ("investigator", "adversary") for key, x in (("width", 8), ("layers", 1))}
NETWORKS |= {"rollout.actors": 0, "exploit.episodes": 50}
LEAGUE = NETWORKS | {"game.network": "routes.csv", "league.updates": 4, "league.investigators": ["blind"]}
LEAGUE |= {"investigator.magnet": 0.1, "adversary.league_exploiters": 0}
STUDY = NETWORKS | {"game.name": "path", "league.rounds": 1, "investigator.main_exploiters": 0}
MODELS = {"lora.rank": 2, "lora.alpha": 4, "llm.microbatch": 8}
SFT = MODELS | {"llm.role": "both", "data.episodes": 32, "sft.epochs": 2}
GRPO = MODELS | {"grpo.start": "sft", "grpo.groups": 2, "league.updates": 3, "league.table_episodes": 4}
GRPO |= {"league.table_extra": 0}

RUNS = {
    "league": (rt_league.train, "smoke", LEAGUE, 11, "investigator/belief_loss"),
    "sft": (rt_llm.train_sft, "llm-smoke", SFT, 7, "investigator/loss"),
    "grpo": (rt_llm.train_grpo, "llm-smoke", GRPO, 5, "investigator/kl"),
    "selfplay": (rt_llm.train_selfplay, "llm-smoke", GRPO | {"selfplay.attempts": 2}, 5, "investigator/kl"),
}
"""How each is trained, its last update but one, and a figure that the last update can only get from the checkpoint."""


def rt(*arguments):
    return json.loads(CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout)


def only(printed, *keys):
    return {key: printed[key] for key in keys}


def store_run(name, train, preset, changes, stop_after, figure):
    def stop(update, metrics):
        if update == stop_after:
            signal.raise_signal(signal.SIGTERM)

    with suppress(KeyboardInterrupt):
        train(load_config(preset, changes), name, on_update=stop)
    assert Run.open(name).checkpoints.paused()

    shutil.copytree(name, "resumed")
    points = Run.open("resumed").record(rt("resume", "resumed", "--no-exploit")["rounds"]).points
    shutil.rmtree("resumed")
    return {
        f"league {name}": rt("league", name),
        f"eval {name}": only(rt("eval", name, "--episodes=100"), "score", "steps"),
        f"resume {name}": only(points[max(points)], figure),
    }


def store_the_rest():
    board = rt("compare", "expert", "league", "--level=medium", "--episodes=20", "--board=board")
    rt("llm", "tasks", "random", "--episodes=4", "--out=tasks.jsonl")
    rt("export", "league", "--out=champion.safetensors")
    study = rt_league.sweep(load_config("smoke", STUDY), {"league.scheme": ["league", "fixed"]}, 1, "study")
    return {
        "compare": {"rows": [only(row, "player", "score") for row in board["rows"]]},
        "tasks": only(rt("eval", "expert", "--against=tasks:tasks.jsonl"), "score"),
        "study": [run.model_dump(include={"variant", "rounds", "against_random"}) for run in study.results().runs],
    }


def main(folder):
    if (kept := FORMATS / str(FORMAT)).exists():
        sys.exit(f"{kept} exists, and what a release has stored is never rewritten")
    folder.mkdir(parents=True)
    os.chdir(folder)
    Path("routes.csv").write_text(ROUTES)
    printed = {}
    for name, recipe in RUNS.items():
        printed |= store_run(name, *recipe)
    Path("printed.json").write_text(json.dumps(printed | store_the_rest()))
    shutil.copytree(".", kept, ignore=UNNEEDED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
