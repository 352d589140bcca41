"""`rt eval` and `rt exploit`."""

from typing import TYPE_CHECKING, Any

from rich.table import Table

from rt_app.output import Result, percentage, progress
from rt_app.setting import Setting
from rt_core import Game, Player, Side
from rt_core.players import slow
from rt_core.players.slow import SlowPlayer
from rt_league.config.league import ExploitConfig
from rt_league.config.root import Config
from rt_league.evaluation import scoring as evaluation
from rt_league.evaluation.pool import LABEL, best_of_pool
from rt_league.evaluation.scoring import Evaluation

if TYPE_CHECKING:
    from rt_league.rollout.executor import Executor


def evaluate(setting: Setting, player: str, against: str, episodes: int | None, seed: int) -> Result:
    game = setting.config.game.build()
    players = setting.load(player, game), setting.load(against, game, Side.ADVERSARY)
    usual = slow.EPISODES if any(isinstance(each, SlowPlayer) for each in players) else evaluation.EPISODES
    result = score(game, *players, episodes or usual, seed)
    return _result(setting.config, f"{player} against {against}", result)


def exploit(setting: Setting, player: str, seed: int, address: str | None) -> Result:
    config, game = setting.config, setting.config.game.build()
    investigator = setting.load(player, game)
    # Ray takes seconds to import, and `rt eval` does without it.
    from rt_league.evaluation.exploitability import Exploitation, exploit_exactly
    from rt_league.rollout.ray_executor import open_executor

    if isinstance(investigator, SlowPlayer):
        with percentage("Trying the pool's adversaries") as report:
            name, best = best_of_pool(game, investigator, config.exploit, seed, report)
        episodes = config.exploit.episodes if "exploit.episodes" in setting.changes else slow.EPISODES
        played = dict(score(game, investigator, best, episodes, seed))
        pooled = Exploitation(**played, exact=False, updates=0, best_of_pool=name)
        return _result(config, f"{player} against the {LABEL}, {name}", pooled)
    if exact := exploit_exactly(game, investigator, config.exploit, seed):
        return _result(config, f"{player} against its exact best response", exact)
    with open_executor(config.rollout.actors, address) as executor:
        result = attack(executor, game, investigator, config.exploit, seed)
    return _result(config, f"{player} against a fresh adversary", result)


def score(game: Game[Any, Any, Any], investigator: Player, adversary: Player, episodes: int, seed: int) -> Evaluation:
    with progress("Evaluating", episodes, announce=isinstance(investigator, SlowPlayer)) as report:
        return evaluation.evaluate(
            game, investigator, adversary, episodes, seed, on_progress=lambda done: report(done, "")
        )


def attack(
    executor: "Executor", game: Game[Any, Any, Any], investigator: Player, config: ExploitConfig, seed: int
) -> Evaluation:
    from rt_league.evaluation.exploitability import exploit_by_learning

    with progress("Training a fresh adversary", config.updates) as report:
        return exploit_by_learning(
            executor, game, investigator, config, seed, lambda done, left: report(done, f"score {left:.3f}")
        )


def _result(config: Config, title: str, result: Evaluation) -> Result:
    table = Table(box=None, show_header=False)
    for name, value in result.metrics.items():
        table.add_row(name, f"{value:7.3f}")
    heading = f"{title}, on {result.episodes:,} episodes of {config.game.name} at {config.game.level}"
    data = {"game": config.game.name, "level": config.game.level, **result.model_dump()}
    return Result(data, [heading, f"Score: {result.score}", table])
