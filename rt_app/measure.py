"""`rt eval` and `rt exploit`."""

from collections.abc import Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table

import rt_league
from rt_app.output import ATTACK, Result, convergence, played, progress, stages
from rt_app.setting import Setting
from rt_core import Side
from rt_core.players import slow
from rt_core.players.slow import SlowPlayer
from rt_league import Evaluation, Exploitation, GameConfig
from rt_league.evaluation.exploitability import has_exact_nash_conv
from rt_league.evaluation.scoring import EPISODES
from rt_league.rollout.actor_count import count_actors


def evaluate(setting: Setting, player: str, against: str, episodes: int | None, seed: int) -> Result:
    game = setting.config.game.build()
    investigator, adversary = setting.load(player, game), setting.load(against, game, Side.ADVERSARY)
    is_slow = isinstance(investigator, SlowPlayer) or isinstance(adversary, SlowPlayer)
    episodes = episodes or (slow.EPISODES if is_slow else EPISODES)
    with progress("Evaluating", episodes, announce=isinstance(investigator, SlowPlayer)) as report:
        result = rt_league.evaluate(
            game, investigator, adversary, episodes, seed, on_progress=lambda done: report(done, "")
        )
    return _result(setting.config.game, f"{player} against {against}, on {result.episodes:,} episodes", result)


def exploit(setting: Setting, player: str, both: bool, seed: int, address: str | None) -> Result:
    config, game = setting.config, setting.config.game.build()
    with stages() as report:
        where: dict[str, Any] = {"seed": seed, "actors": count_actors(config, address), "address": address}
        if both or (config.exploit.exact and has_exact_nash_conv(player, game)):
            result = rt_league.exploit_both(player, game, config.exploit, **where, on_progress=report)
        else:
            result = rt_league.exploit(game, setting.load(player, game), config.exploit, **where, on_progress=report)
    rival = "its exact best response" if result.exact else ATTACK
    return _result(config.game, f"{player} against {rival}, on {result.episodes:,} worlds", result, _details(result))


def _details(result: Exploitation) -> list[RenderableType]:
    text: list[RenderableType] = [f"On the worst tenth of the worlds: {result.tail}"]
    if result.best_response and result.nash_conv:
        response = result.best_response
        text.append(f"The best response to the adversaries' champion ({response.name}): {response.score}")
        text.append(f"NashConv: {result.nash_conv}. Exploitability, which is half of it: {result.exploitability:.4f}")
    if not result.exact:
        attacks = Table("Attack", "Leaves", "", box=None)
        attacks.columns[0].overflow = "fold"
        for each in sorted(result.attacks, key=lambda each: each.score.mean):
            attacks.add_row(each.name, str(each.score), "played" * (each.name == result.attack))
        text += [convergence(result.last_gain), "", attacks]
    return [*text, ""]


def _result(game: GameConfig, title: str, result: Evaluation, details: Sequence[RenderableType] = ()) -> Result:
    table = Table(box=None, show_header=False)
    for name, value in result.metrics.items():
        table.add_row(name, f"{value:7.3f}")
    data = played(game) | result.model_dump()
    return Result(data, [f"{title} of {game}", f"Score: {result.score}", *details, table])
