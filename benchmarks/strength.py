"""How much of its score each investigator keeps under the strongest attack, at equal CPU time, over several seeds.

Each variant changes one thing in a preset. A short pilot times its updates, and it is then given as many as fit the
preset's time, with its search counted. Finished steps are kept in the folder, so the study can be resumed.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Annotated, Any

import typer
from command import IN_PROCESS, kept, rt
from joblib import Parallel, delayed

from rt_core import Side
from rt_league.config.root import Config, load_config, parse_overrides
from rt_league.launch import play_rounds
from rt_league.population.matchmaking import LIVE_SHARE, live_share
from rt_league.rollout.executor import Executor
from rt_league.run_setup import create_run
from rt_league.runs.run import Run

VARIANTS: dict[str, dict[str, Any]] = {
    "preset": {},
    "population": {"investigator.latest": LIVE_SHARE},
    "selfplay": {"league.scheme": "selfplay", "league.meta_solver": "latest"},
    "unsearched": {"league.search": 0},
    "no-curriculum": {"curriculum.kind": "none"},
    "no-magnet": {"investigator.magnet": 0.0, "adversary.magnet": 0.0},
    "magnet": {"investigator.magnet": 0.25},
    "fixed": {"league.scheme": "fixed", "curriculum.kind": "none"},
    "psro": {"league.scheme": "psro", "league.reset": "latest"},  # a round is too short to learn recall afresh
    "ladder": {"curriculum.kind": "ladder"},
    "shuffled": {"learner.shuffle": True},
}
PILOT = {"league.rounds": 1, "league.updates": 48, "league.table_extra": 0}
"""Long enough for episodes to reach their length. A variant that learns sooner would otherwise look dearer."""
PILOT_SEED = 0


def train(folder: Path, config: Config) -> dict[str, Any]:
    """A run that is resumed has no `cpu_seconds`, since those of its earlier rounds are not known."""
    is_resumed = Run.exists(folder)
    run = Run.open(folder) if is_resumed else create_run(folder, config)
    run.changes_to(config, run.kind)  # refuses a folder that another config began
    marks = [process_time()]
    play_rounds(run, Executor(), lambda update, metrics: marks.append(process_time()))
    later = marks[len(marks) // 2 :]  # episodes grow longer as the investigator learns
    pace = (later[-1] - later[0]) / max(len(later) - 1, 1)
    seconds = None if is_resumed else process_time() - marks[0]
    return {"cpu_seconds": seconds, "pace": pace, "updates": run.rounds * config.league.updates}


def pilot(config: Config) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        return train(Path(scratch), config.changed(PILOT | {"seed": PILOT_SEED}))


def equal_time(folder: Path, preset: Config, name: str, variant: Config) -> Config:
    own, theirs = kept(folder / f"{name}.pilot.json", pilot, variant), kept(folder / "preset.pilot.json", pilot, preset)
    return variant.changed({"league.updates": round(preset.league.updates * theirs["pace"] / own["pace"])})


def measure(folder: Path, name: str, config: Config, seed: int, unseen: bool) -> dict[str, Any]:
    """Of a script, or of a run that is trained now."""
    stem = folder / f"{name}-{seed}"
    row: dict[str, Any] = {"player": name, "seed": seed}
    if name in VARIANTS:
        row |= kept(stem.with_suffix(".train.json"), train, stem, config.changed({"seed": seed}))
    terms = (stem if name in VARIANTS else name, "--seed", seed, f"--game={config.game.name}")
    headline = config.game.build().headline
    for level in (config.game.level, *["unseen"] * unseen):
        attacked = rt(stem.with_suffix(f".{level}.exploit.json"), "exploit", *terms, f"--level={level}", IN_PROCESS)
        plain = rt(stem.with_suffix(f".{level}.eval.json"), "eval", *terms, f"--level={level}", "--episodes=4000")
        row[level] = {"attacked": attacked["score"], "tail": attacked["tail"], "against_random": plain["score"]}
        row[level]["metrics"] = {each: x for each, x in plain["metrics"].items() if each in headline}
    return row


def main(
    folder: Path,
    config: str = "quick",
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
    variants: str = "expert,preset,population,unsearched,no-curriculum,magnet,fixed",
    seeds: str = "6,7,8",
    unseen: bool = False,
    jobs: int = 2,
) -> None:
    """A name that is no variant is a script's. `--unseen` also measures at the held-out level."""
    folder.mkdir(parents=True, exist_ok=True)
    preset = load_config(config, parse_overrides(overrides or []))
    # Left at `auto`, it would change with the search, and a variant would change two things.
    preset = preset.changed({"investigator.latest": live_share(preset, Side.INVESTIGATOR)})
    names = variants.split(",")
    changed = {name: preset.changed(VARIANTS[name]) for name in names if VARIANTS.get(name)}
    if idle := [name for name, variant in changed.items() if variant == preset]:
        raise typer.BadParameter(f"the variant {idle[0]} changes nothing in {config}")
    configs = {name: equal_time(folder, preset, name, variant) for name, variant in changed.items()}
    rows = Parallel(jobs)(
        delayed(measure)(folder, name, configs.get(name, preset), int(seed), unseen)
        for seed in seeds.split(",")
        for name in names
    )
    print(json.dumps({"rows": rows}))


if __name__ == "__main__":
    typer.run(main)
