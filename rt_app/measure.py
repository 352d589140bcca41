"""`rt eval` and `rt exploit`."""

from typing import TYPE_CHECKING, Any

from rich.table import Table

from rt_app.output import Result, progress
from rt_core import Game, Player, Side, load_player
from rt_league import evaluation
from rt_league.config import Config, ExploitConfig
from rt_league.evaluation import Evaluation

if TYPE_CHECKING:
    from rt_league.arena import Arena


def evaluate(config: Config, player: str, against: str, episodes: int, seed: int) -> Result:
    game = config.game.build()
    result = score(game, load_player(player, game), load_player(against, game, Side.ADVERSARY), episodes, seed)
    return _result(config, f"{player} against {against}", result)


def exploit(config: Config, player: str, seed: int, address: str | None) -> Result:
    game = config.game.build()
    investigator = load_player(player, game)
    # Ray takes seconds to import, and `rt eval` does without it.
    from rt_league.arena import open_arena
    from rt_league.exploitation import exploit_exactly

    if exact := exploit_exactly(game, investigator, config.exploit, seed):
        return _result(config, f"{player} against its exact best response", exact)
    with open_arena(config.rollout.actors, address) as arena:
        result = attack(arena, game, investigator, config.exploit, seed)
    return _result(config, f"{player} against a fresh adversary", result)


def score(game: Game[Any, Any, Any], investigator: Player, adversary: Player, episodes: int, seed: int) -> Evaluation:
    with progress("Evaluating", episodes, announce=False) as report:
        return evaluation.evaluate(game, investigator, adversary, episodes, seed, lambda done: report(done, ""))


def attack(
    arena: "Arena", game: Game[Any, Any, Any], investigator: Player, config: ExploitConfig, seed: int
) -> Evaluation:
    from rt_league.exploitation import exploit_by_learning

    with progress("Training a fresh adversary", config.updates) as report:
        return exploit_by_learning(
            arena, game, investigator, config, seed, lambda done, left: report(done, f"score {left:.3f}")
        )


def _result(config: Config, title: str, result: Evaluation) -> Result:
    table = Table(box=None, show_header=False)
    for name, value in result.metrics.items():
        table.add_row(name, f"{value:7.3f}")
    heading = f"{title}, on {result.episodes:,} episodes of {config.game.name} at {config.game.level}"
    data = {"game": config.game.name, "level": config.game.level, **result.model_dump()}
    return Result(data, [heading, f"Score: {result.score}", table])
