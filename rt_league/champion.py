"""A run's members and champions as players: `RUN` and `RUN:ID`."""

from pathlib import Path
from typing import Any

from rt_core import Game, InputError, Mixture, Player, Side
from rt_core.errors import unknown
from rt_core.players import scripts
from rt_core.registry import GameChoice
from rt_league.policy import NetworkPlayer
from rt_league.run import Run

THRESHOLDS = "thresholds"


def save_member(run: Run, name: str, player: NetworkPlayer) -> None:
    run.add_member(name, player.weights | {THRESHOLDS: player.thresholds})


def load_member(run: Run, game: Game[Any, Any, Any], side: Side, name: str) -> Player:
    if name in (known := scripts(game, side)):
        return known[name]
    weights = run.member(name)
    thresholds = weights.pop(THRESHOLDS)
    return NetworkPlayer(game.views[side].layout, run.config.network, weights, thresholds)


def load_champion(run: Run, game: Game[Any, Any, Any], side: Side) -> Mixture:
    """The side's Nash mixture over the payoff table."""
    support = [member for member in run.standings().members(side) if member.weight > 0]
    if not support:
        raise InputError(f"{run.folder} has not finished a round, so it has no champion yet")
    return Mixture([load_member(run, game, side, member.id) for member in support], [m.weight for m in support])


class RunPlayers:
    """The `run` kind of player."""

    @staticmethod
    def load(source: str, game: Game[Any, Any, Any], side: Side) -> Player:
        run, name = _open(source)
        if run.config.game.name != game.name:
            raise InputError(f"{run.folder} was trained on {run.config.game.name}, so it cannot play {game.name}")
        if name is None:
            return load_champion(run, game, side)
        names = [member.id for member in run.standings().members(side)]
        if name not in names:
            raise unknown(f"{side} of {run.folder},", name, names)
        return load_member(run, game, side, name)

    @staticmethod
    def home(source: str) -> GameChoice | None:
        if Path(source).exists() and not Run.exists(Path(source)):
            return None  # it may only share its name with a script
        game = _open(source)[0].config.game
        return GameChoice(game.name, game.level, game.settings)


def _open(source: str) -> tuple[Run, str | None]:
    folder, _, name = source.rpartition(":")
    return (Run.open(Path(source)), None) if Path(source).exists() or not folder else (Run.open(Path(folder)), name)
