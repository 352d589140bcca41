"""Any adversary's tasks, and the valid ones as a fixed evaluation set."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rt_core import Game, InputError, Player, Purpose, Side, load_player, world_seeds
from rt_core.arrays import Seeds
from rt_core.players.registry import GameChoice
from rt_core.players.slow import SlowPlayer
from rt_core.players.task_set import as_lines
from rt_core.protocol.dialogue import Dialogue
from rt_core.protocol.tasks import Task, Validation, task_from_player
from rt_league.config.root import GameConfig
from rt_league.runs.atomic_io import new_file, write_whole
from rt_llm.rollout.player import LanguagePlayer


class Drafted(NamedTuple):
    task: Task
    validation: Validation
    dialogue: Dialogue


def draft_tasks(
    game: Game[Any, Any, Any], author: Player, seeds: Seeds, on_task: Callable[[int], None]
) -> list[Drafted]:
    """A language model writes all of its task. Any other adversary conceals, and the game adds the rest."""
    if isinstance(author, LanguagePlayer):
        return [Drafted(x.task, x.validation, x.conversation.dialogue) for x in author.write(game, seeds, on_task)]
    drafts = []
    for world in seeds.tolist():
        builder = task_from_player(game, author, world)
        assert builder.validation
        drafts.append(Drafted(builder.task, builder.validation, builder.dialogue))
        on_task(len(drafts))
    return drafts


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
