"""A trained orchestrator beside one of its members alone, at the same total budget, on shared held-out worlds."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from command import rt, train_model

from rt_league.config.root import load_config, parse_overrides

FIGURES = ("critical_steps", "steps", "members_spawned", "subtasks_finished", "valid_calls")


def main(
    folder: Path,
    config: str = "llm-swarm",
    episodes: int = 400,
    seed: int = 6,
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    preset = load_config(config, parse_overrides(overrides or []))
    training = [config, "--seed", seed, *(f"--set={each}" for each in overrides or [])]
    sft = train_model(folder / "sft", "sft", *training)
    grpo = train_model(folder / "grpo", "grpo", *training, f"--start={sft}")
    game = [f"--set={key}={json.dumps(value)}" for key, value in preset.flat(("game.",)).items()]
    players = {
        "alone": (preset.llm.members, "--set=game.swarm=0"),
        "scripted": (preset.llm.members,),
        "sft": (sft,),
        "grpo": (grpo,),
    }
    rows: dict[str, Any] = {}
    for name, (player, *own) in players.items():
        played = rt(folder / f"{name}.json", "eval", player, *game, *own, "--episodes", episodes, "--seed", seed)
        rows[name] = {"score": played["score"]} | {each: played["metrics"].get(each) for each in FIGURES}
    print(json.dumps({"rows": rows}))


if __name__ == "__main__":
    typer.run(main)
