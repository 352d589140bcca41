"""What SFT and GRPO each add to a language model, beside the scripts and a network, on shared held-out worlds.

Each step is kept in the folder, so the study can be resumed. The models run two at a time, a thread each.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from command import rt, train_model

from rt_league.config.llm import MACHINE
from rt_league.config.root import load_config, parse_overrides
from rt_league.evaluation.leaderboard import read_board
from rt_league.stats import Interval


def main(
    folder: Path,
    config: str = "llm-cpu",
    episodes: int = 200,
    seed: int = 0,
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
    champion: Annotated[Path | None, typer.Option(resolve_path=True)] = None,
    levels: str = "",
    level_episodes: int = 10,
) -> None:
    """`--champion` is a league's run. It gets a row, and lends GRPO its adversaries.

    `--levels` are played too, with the config's own limit on turns, whatever `--set` says.
    """
    folder.mkdir(parents=True, exist_ok=True)
    preset = load_config(config, parse_overrides(overrides or []))
    turns = load_config(config).llm.turns
    config = str(Path(config).absolute()) if Path(config).is_file() else config
    os.chdir(folder)
    os.environ["OMP_NUM_THREADS"] = "1"
    game, rounds = preset.game, preset.league.rounds
    training = [config, "--seed", seed, *(f"--set={each}" for each in overrides or [])]
    terms = [f"--game={game.name}", f"--level={game.level}", "--seed", seed]
    shared = preset.llm.model_dump(exclude={"model", *MACHINE}) | {"concurrency": preset.llm.concurrency}
    keys = [f"--set=llm.{key}={json.dumps(value)}" for key, value in shared.items()]
    elsewhere: dict[str, Any] = {}

    def score(name: str, player: object) -> None:
        rt(Path(f"{name}.json"), "compare", player, "--board", name, "--episodes", episodes, *terms, *keys)
        if levels:
            more = ("--episodes", level_episodes, f"--sweep=game.level={levels}", f"--set=llm.turns={turns}")
            elsewhere[name] = rt(Path(f"{name}.levels.json"), "compare", player, *terms, *keys, *more)["rows"]

    players = {"blind": "blind", "expert": "expert", "base": f"llm:{preset.llm.model}"}
    players |= {"champion": str(champion)} if champion else {}
    lent = [f"--league={champion}"] if champion else []
    with ThreadPoolExecutor(1) as beside:
        jobs = [beside.submit(score, name, player) for name, player in players.items()]
        jobs.append(beside.submit(score, "sft", train_model(Path("sft"), "sft", *training)))
        grpo = train_model(Path("grpo"), "grpo", *training, "--start=sft", *lent)
        score("grpo", f"{grpo}:i{rounds}")  # the table is too small to choose among the snapshots
        for job in jobs:
            job.result()

    boards = {name: read_board(name) for name in (*players, "sft", "grpo")}
    entries = {name: board.entries[0] for name, board in boards.items() if board}
    scores = {name: np.array(entry.scores[0]) for name, entry in entries.items()}
    rows: dict[str, Any] = {
        name: Interval.of(scores[name]).model_dump() | each.notes[0] for name, each in entries.items()
    }
    pairs = (("sft", "blind"), ("grpo", "sft"))
    leads = {f"{a} over {b}": Interval.of(scores[a] - scores[b], least=-1).model_dump() for a, b in pairs}
    print(json.dumps({"rows": rows, "leads": leads, "levels": elsewhere}))


if __name__ == "__main__":
    typer.run(main)
