"""For choosing settings: train a preset with some keys changed, and attack it on table worlds, never on held-out ones.

Every call meets the same worlds. A run that the folder already holds is resumed, or only attacked again.
"""

import json
from pathlib import Path
from typing import Annotated

import typer
from strength import train

from rt_core import Purpose, Side, load_player, world_seeds
from rt_league import Run, load_champion, load_config
from rt_league.config.root import parse_overrides
from rt_league.evaluation.attack import Attacker
from rt_league.evaluation.scoring import play_on
from rt_league.rollout.executor import Executor
from rt_league.trainer import ignore

SEED, KEY = 100, "tune"
PLAIN_EPISODES = 3000


def main(
    folder: Path, config: str = "quick", overrides: Annotated[list[str] | None, typer.Option("--set")] = None
) -> None:
    changed = load_config(config, parse_overrides(overrides or []))
    trained = train(folder, changed)
    game, champion = changed.game.build(), load_champion(Run.open(folder))
    worlds = world_seeds(Purpose.TABLE, PLAIN_EPISODES, SEED, KEY)
    plain = play_on(Executor(), game, champion, load_player("random", game, Side.ADVERSARY), worlds)
    searched = world_seeds(Purpose.TABLE, changed.exploit.worlds, SEED, KEY)
    attacked = Attacker(game, changed.exploit, SEED, Executor, ignore, searched).attack(champion)
    figures = {"attacked": attacked.scores.mean(), "against_random": plain.scores.mean()}
    print(json.dumps(trained | {name: float(value) for name, value in figures.items()} | {"last_gain": attacked.gain}))


if __name__ == "__main__":
    typer.run(main)
