"""Writing a champion out, for use elsewhere."""

import json
from pathlib import Path

from rt_core import InputError, Side, load_player
from rt_core.contract.game import AnyGame
from rt_league.config.run_kind import Kind
from rt_league.models.agent import Agent
from rt_league.runs.atomic_io import write_whole
from rt_league.runs.sources import open_source

WEIGHTS, TABLE = ".safetensors", ".json"


def export(source: str | Path, file: str | Path, side: Side | None = None) -> Path:
    """Write the champion of `RUN` or `RUN@N`, or the member `RUN:ID`.

    A `.safetensors` file has the networks of one side, by default the investigator, and `Agent.load` reads it. Any
    other file of a game that can list its information states is JSON, and has both sides' policies by default.
    """
    run, member = open_source(str(source))
    if run.kind is not Kind.LEAGUE:
        raise InputError(f"{source} is a language model; `rt llm push` publishes its adapter")
    path, game = Path(file), run.game
    if path.is_dir():
        raise InputError(f"{path} cannot be written: it is a folder")
    if path.exists() and path.suffix not in (WEIGHTS, TABLE):
        raise InputError(f"{path} exists, and only a file that ends in {WEIGHTS} or {TABLE} is overwritten")
    if path.resolve().is_relative_to(run.folder.resolve()) and path.exists():
        raise InputError(f"{path} is in the run's own folder, and is not overwritten")
    sides = [side] if side else [Side.INVESTIGATOR] if member else list(Side)
    content = None if path.suffix == WEIGHTS else _table(game, str(source), sides)
    if content is None and path.suffix == TABLE:
        raise InputError(f"{game.name} cannot list its information states, so the file must end in {WEIGHTS}")
    write_whole(path, content or Agent(load_player(f"run:{source}", game, sides[0])).to_bytes())
    return path


def _table(game: AnyGame, source: str, sides: list[Side]) -> bytes | None:
    """Information state, then action, then probability."""
    whole: dict[str, dict[int, float]] = {}
    for side in sides:
        if (table := game.policy_table(load_player(f"run:{source}", game, side), side)) is None:
            return None
        if whole.keys() & table.keys():
            raise InputError(f"the players of {game.name} share names of information states; export one --side")
        whole |= table
    return json.dumps(whole, indent=1, sort_keys=True, allow_nan=False).encode()
