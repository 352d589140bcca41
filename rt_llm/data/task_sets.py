"""Any adversary's tasks, and the valid ones as a fixed evaluation set."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rt_core import InputError, Purpose, Side, load_player, world_seeds
from rt_core.players.registry import GameChoice
from rt_core.players.slow import SlowPlayer
from rt_core.players.task_set import as_lines
from rt_league.config.root import GameConfig
from rt_league.runs.atomic_io import new_file, write_whole
from rt_llm.rollout.demonstrations import draft_tasks


def export_tasks(
    author: str,
    game: GameConfig,
    file: str | Path,
    episodes: int = 200,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    *,
    on_progress: Callable[[int], None] = lambda written: None,
) -> dict[str, int]:
    """Write a task on each of the worlds that `rt eval` plays, and keep the valid ones. Count the rest by fault."""
    rules = game.build()
    player, path = load_player(author, rules, Side.ADVERSARY, options), new_file(file)
    drafts = draft_tasks(rules, player, world_seeds(Purpose.EVALUATION, episodes, seed), on_progress)
    if isinstance(player, SlowPlayer):
        player.close()
    if not (kept := [each.task for each in drafts if not each.validation.fault]):
        raise InputError(f"{author} wrote no valid task. Of the first: {drafts[0].validation.cause}")
    write_whole(path, as_lines(GameChoice(game.name, game.level, game.settings), rules.rules_version, kept))
    return dict(Counter(str(each.validation.fault) for each in drafts if each.validation.fault))
