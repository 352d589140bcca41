"""What GRPO adds to the SFT that it starts from, paired on held-out worlds, with the same decoding throughout.

Every arm starts from one SFT. If that has DAgger, it is compared with an SFT of as many steps that has none. Each step
is kept in the folder, so the study can be resumed. It leaves MLflow out, which `rt resume RUN` fills in.
"""

import json
from pathlib import Path
from time import perf_counter, process_time
from typing import Annotated, Any

import numpy as np
import typer
from command import IN_PROCESS, kept, rt

from rt_core import Purpose, Side, load_player, world_seeds
from rt_league.config.root import Config, load_config, parse_overrides
from rt_league.config.run_kind import Kind
from rt_league.rollout.worker import play_for_stats
from rt_league.runs.run import Run
from rt_league.stats import Interval
from rt_llm.launch import play_rounds
from rt_llm.run_setup import create_run


def train(folder: Path, config: Config, kind: Kind) -> dict[str, float]:
    """The seconds that it took this process. Of a run that was resumed, those of its last part."""
    cpu, wall = process_time(), perf_counter()
    run = Run.open(folder) if Run.exists(folder) else create_run(folder, config, kind)
    with run.driving(run.changes_to(config, kind)) as driven:
        play_rounds(driven)
    return {"cpu_seconds": process_time() - cpu, "wall_seconds": perf_counter() - wall}


def play(folder: Path, episodes: int, seed: int, snapshot: str = "") -> dict[str, Any]:
    """By default its last snapshot, against `random`, on the worlds of `rt eval --seed SEED`."""
    run, name = Run.open(folder), f"{folder}:{snapshot}" if snapshot else str(folder)
    player = load_player(name, run.game, options={"llm.concurrency": run.config.llm.concurrency})
    worlds = world_seeds(Purpose.EVALUATION, episodes, seed)
    stats = play_for_stats(run.game, player, load_player("random", run.game, Side.ADVERSARY), worlds)
    return {"scores": stats.scores.tolist(), "metrics": stats.means()}


def curve(folder: Path) -> dict[str, Any]:
    run = Run.open(folder)
    points = {n: x for number in range(run.rounds) for n, x in run.record(number + 1).points.items()}
    return {
        "episodes": sum(point["investigator/episodes"] for point in points.values()),
        "held_out": {n: point["held_out/score"] for n, point in points.items() if "held_out/score" in point},
    }


def main(
    folder: Path,
    config: str = "llm-path",
    episodes: int = 400,
    seed: int = 0,
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
    arms: Annotated[list[str] | None, typer.Option("--arm")] = None,
    exploit: bool = False,
    control: bool = True,
) -> None:
    """An arm is a name, and then its own `KEY=VALUE` pairs, with spaces between. By default there are `grpo` and
    `shuffled grpo.shuffle=true`. `--exploit` has them all meet one attack, and pairs their scores under it.
    With `--no-control`, DAgger is compared with its own first epoch, which has no labels yet.
    """
    folder.mkdir(parents=True, exist_ok=True)
    preset = load_config(config, parse_overrides(overrides or []) | {"seed": seed})
    rows, scores = dict[str, Any](), {}
    supervised = ["sft sft.dagger=0"] * (control or not preset.sft.dagger) + ["dagger"] * bool(preset.sft.dagger)
    last_sft = ""
    for arm in (*supervised, *(arms or ["grpo", "shuffled grpo.shuffle=true"])):
        name, *changes = arm.split()
        run, kind = folder / name, Kind.SFT if arm in supervised else Kind.GRPO
        start = {} if kind is Kind.SFT else {"grpo.start": str(folder / last_sft)}
        own = preset.changed(start | parse_overrides(changes))
        row = rows[name] = kept(folder / f"{name}.train.json", train, run, own, kind)
        played = kept(folder / f"{name}.{episodes}.json", play, run, episodes, seed)
        scores[name] = np.array(played["scores"])
        row |= {"score": Interval.of(scores[name]).model_dump(), "metrics": played["metrics"]}
        if name == "dagger" and not control:
            played = kept(folder / f"first-epoch.{episodes}.json", play, run, episodes, seed, "i1")
            last_sft, scores["first epoch"] = "first epoch", np.array(played["scores"])
            rows[last_sft] = {"score": Interval.of(scores[last_sft]).model_dump(), "metrics": played["metrics"]}
        if last_sft:
            row["gain"] = Interval.of(scores[name] - scores[last_sft], least=-1).model_dump()
        if kind is Kind.GRPO:
            row |= curve(run)
        else:
            last_sft = name
    attacked = None
    if exploit:
        terms = ("--against=fresh", f"--episodes={episodes}", f"--seed={seed}", IN_PROCESS)
        names = [name for name in rows if "held_out" in rows[name]]
        saved = folder / f"attacked.{'+'.join(names)}.{episodes}.json"
        attacked = rt(saved, "compare", *(folder / name for name in names), *terms)["rows"]
    print(json.dumps({"rows": rows, "attacked": attacked}))


if __name__ == "__main__":
    typer.run(main)
