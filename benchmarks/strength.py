"""How much of its score each investigator keeps under the strongest attack, over several training seeds.

For each seed it trains a preset as it stands. Each variant of it then trains until it has played at least as many
steps. Every champion, and the expert, is put through `rt exploit` at the preset's level and at `unseen`.
Finished steps are kept in the folder, so the study can be resumed.
"""

import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import typer
from command import IN_PROCESS, rt, train

from rt_league.config.root import load_config
from rt_league.population.league import League
from rt_league.population.round import play_round
from rt_league.ppo.learner import PpoLearner
from rt_league.rollout.executor import Executor
from rt_league.run_setup import create_run
from rt_league.runs.run import Run
from rt_league.trainer import ignore

VARIANTS: dict[str, dict[str, Any]] = {
    "league": {"league.scheme": "league"},
    "selfplay": {"league.scheme": "selfplay"},
    "psro": {"league.scheme": "psro", "league.reset": "latest"},  # a round is too short to learn recall afresh
    "fixed": {"league.scheme": "fixed"},  # it differs from `unsearched` in one thing
    "none": {"curriculum.kind": "none"},
    "ladder": {"curriculum.kind": "ladder"},
    "adaptive": {"curriculum.kind": "adaptive"},
    "unsearched": {"league.search": 0},
    "shuffled": {"learner.shuffle": True},
}


def measure(folder: Path, config: str, player: Path | str, seed: int) -> dict[str, Any]:
    name, game = player.name if isinstance(player, Path) else f"{player}-{seed}", load_config(config).game
    terms, own = (player, "--seed", seed, f"--game={game.name}"), f"--level={game.level}"
    fresh = rt(folder / f"{name}.exploit.json", "exploit", *terms, own, IN_PROCESS)
    unseen = rt(folder / f"{name}.unseen.json", "exploit", *terms, "--level=unseen", IN_PROCESS)
    plain = ("eval", *terms, "--episodes=4000")
    random = rt(folder / f"{name}.eval.json", *plain, own)
    abroad = rt(folder / f"{name}.unseen-eval.json", *plain, "--level=unseen")
    scores = {"against_random": random["score"], "against_fresh": fresh["score"]}
    scores |= {"unseen_against_random": abroad["score"], "unseen_against_fresh": unseen["score"]}
    return {"player": name, **scores} | {each: random["metrics"][each] for each in game.build().headline}


def preset(folder: Path, config: str, seed: int) -> dict[str, Any]:
    run = folder / f"preset-{seed}"
    return {"steps": train(run, config, seed)["steps"]} | measure(folder, config, run, seed)


def variant(folder: Path, config: str, seed: int, name: str, steps: int) -> dict[str, Any]:
    run = folder / f"{name}-{seed}"
    changed = load_config(config, {"seed": seed, **VARIANTS[name]})
    league = League(Run.open(run) if run.exists() else create_run(run, changed), Executor())
    learner = PpoLearner(league)
    while league.standings.steps < steps:
        play_round(league, learner, ignore)
    return {"steps": league.standings.steps} | measure(folder, config, run, seed)


def main(
    folder: Path,
    config: str = "quick",
    variants: str = "fixed,selfplay,psro,league,none,ladder,adaptive",
    seeds: str = "6,7,8",
    variant_seeds: int = 3,
    jobs: int = 2,
) -> None:
    """Variants run on the first `--variant-seeds` of the seeds.

    A variant that is the preset itself is not trained twice.
    """
    folder.mkdir(parents=True, exist_ok=True)
    numbers, own = list(map(int, seeds.split(","))), load_config(config)
    names = [name for name in variants.split(",") if own.changed(VARIANTS[name]) != own]
    with ProcessPoolExecutor(jobs) as pool:
        presets = {seed: pool.submit(preset, folder, config, seed) for seed in numbers}
        rows = [*presets.values(), *(pool.submit(measure, folder, config, "expert", seed) for seed in numbers)]
        steps = {seed: row.result()["steps"] for seed, row in presets.items()}
        few = numbers[:variant_seeds]
        rows += [pool.submit(variant, folder, config, seed, name, steps[seed]) for name in names for seed in few]
        print(json.dumps({"rows": [row.result() for row in rows]}))


if __name__ == "__main__":
    typer.run(main)
