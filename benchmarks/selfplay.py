"""Whether a trained generator's tasks are hard for the solver that it trained against, and for the next one.

One adapter is taught both roles by SFT. Self-play then trains the generator, `a1`, and after it the solver, `i2`.
Each generator writes on held-out worlds. Its valid tasks are set beside random concealments of equal cost on the same
worlds, and every difference is taken world by world.
"""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from command import rt, train_model

from rt_core import Game, Player, Side, Turn, load_player
from rt_core.arrays import Floats, Ints
from rt_core.contract.episodes import Episodes, luck_of
from rt_core.contract.spending import mask_by_cost
from rt_core.players.scripts import random_actions
from rt_core.players.task_set import TaskSet
from rt_league.rollout.worker import play_for_stats
from rt_league.runs.run import Run
from rt_league.stats import Interval


class EqualCost(Player):
    """Makes random moves until it has spent what the task on the same world did."""

    def __init__(self, game: Game[Any, Any, Any], tasks: TaskSet) -> None:
        self._costs = np.array([verb.cost for verb in game.views[Side.ADVERSARY].layout.verbs])
        outcome = Episodes(game, tasks.worlds).play(
            {Side.INVESTIGATOR: load_player("blind", game), Side.ADVERSARY: tasks}
        )
        spent = outcome.verbs[Side.ADVERSARY] @ self._costs
        self._spent = dict(zip(luck_of(Side.ADVERSARY, tasks.worlds).tolist(), spent, strict=True))

    def act(self, turn: Turn[Any]) -> Ints:
        left = np.array([self._spent[luck] for luck in turn.luck.tolist()]) - turn.movers.budget + turn.movers.left
        mask_by_cost(self._costs, left * (turn.movers.seat == 0), turn.observation.legal)
        return random_actions(turn, turn.dice(), may_stop=False)


def study(folder: Path, training: list[object], episodes: int, seed: int) -> dict[str, Any]:
    sft = train_model(folder / f"sft-{seed}", "sft", *training, "--role=both")
    run = Run.open(train_model(folder / f"duel-{seed}", "selfplay", *training, f"--start={sft}"))
    game, rows = run.game, dict[str, Any](seed=seed)

    def scores(solver: str, adversary: Player, tasks: TaskSet) -> Floats:
        return play_for_stats(game, load_player(f"{run.folder}:{solver}", game), adversary, tasks.worlds).scores

    for generator in ("a0", "a1"):
        file, terms = folder / f"{generator}-{seed}.jsonl", ("--episodes", episodes, "--seed", seed)
        made = rt(file.with_suffix(".json"), "llm", "tasks", f"{run.folder}:{generator}", "--out", file, *terms)
        tasks = load_player(f"tasks:{file}", game, Side.ADVERSARY)
        assert isinstance(tasks, TaskSet)
        random, frozen, later = (
            scores("i0", EqualCost(game, tasks), tasks),
            *(scores(x, tasks, tasks) for x in ("i0", "i2")),
        )
        figures = {
            "random": random,
            "frozen": frozen,
            "next": later,
            "lost": random - frozen,
            "won_back": later - frozen,
        }
        rows[generator] = {name: Interval.of(x, least=-1).model_dump() for name, x in figures.items()}
        rows[generator]["valid"] = made["kept"] / episodes
    return rows


def main(
    folder: Path,
    config: str = "llm-smoke",
    episodes: int = 400,
    seeds: str = "6,7,8",
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    attacking = ["selfplay.hardness=1", "selfplay.learnability=0"]  # by default a generator is paid to teach
    changes = [f"--set={each}" for each in (*attacking, *(overrides or []))]
    rows = [study(folder, [config, "--seed", n, *changes], episodes, n) for n in map(int, seeds.split(","))]
    print(json.dumps({"rows": rows}))


if __name__ == "__main__":
    typer.run(main)
