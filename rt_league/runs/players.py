"""A run's members and champions as players: `RUN`, `RUN@N` and `RUN:ID`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rt_core import InputError, Mixture, Player, Side, load_player
from rt_core.contract.game import AnyGame
from rt_core.players.registry import GameChoice
from rt_core.players.scripts import scripts
from rt_league.models.policy import THRESHOLDS, NetworkPlayer
from rt_league.runs.run import Run, Snapshot
from rt_league.runs.sources import open_source
from rt_league.runs.tracking.sidecar import MLFLOW


def save_member(run: Run, name: str, player: NetworkPlayer) -> None:
    snapshot = Snapshot(network=player.shape, temperature=player.temperature)
    run.add_member(name, snapshot, player.weights | {THRESHOLDS: player.thresholds})


def load_member(run: Run, game: AnyGame, side: Side, name: str, options: Mapping[str, Any] | None = None) -> Player:
    if name in (known := scripts(game, side)):
        return known[name]
    if run.adapter(name):
        return load_player(f"llm:{run.folder}:{name}", game, side, options)
    snapshot, weights = run.member(name)
    layout = game.views[side].layout
    if not NetworkPlayer.fits(layout, snapshot.network, weights):
        raise InputError(f"the member {name} of {run.folder} is damaged: its weights are not those of an {side}")
    thresholds = weights.pop(THRESHOLDS)
    return NetworkPlayer(layout, snapshot.network, weights, thresholds, snapshot.temperature)


def load_champion(run: Run, side: Side = Side.INVESTIGATOR) -> Player:
    """The side's Nash mixture over the payoff table."""
    return _load(run, None, run.game, side, {})


def _load(run: Run, name: str | None, game: AnyGame, side: Side, options: Mapping[str, Any]) -> Player:
    members = run.select(game.name, side, name)
    players = [load_member(run, game, side, member.id, options) for member in members]
    alone = name is not None or run.adapter(members[0].id)
    return players[0] if alone else Mixture(players, [member.weight for member in members])


class RunPlayers:
    """The `run` kind of player."""

    @staticmethod
    def load(source: str, game: AnyGame, side: Side, options: Mapping[str, Any]) -> Player:
        return _load(*open_source(source), game, side, options)

    @staticmethod
    def home(source: str) -> GameChoice | None:
        if Path(source).exists() and not Run.exists(Path(source)):
            return None  # it may only share its name with a script
        game = open_source(source)[0].config.game
        return GameChoice(game.name, game.level, game.settings)


class MlflowPlayers:
    """The `mlflow` kind of player: a run that lies elsewhere, by its MLflow id."""

    @staticmethod
    def load(source: str, game: AnyGame, side: Side, options: Mapping[str, Any]) -> Player:
        return RunPlayers.load(MLFLOW + source, game, side, options)

    @staticmethod
    def home(source: str) -> GameChoice | None:
        return RunPlayers.home(MLFLOW + source)
