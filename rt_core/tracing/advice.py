"""Asking a player what to look into next, in a game that can read real records."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from rt_core.contract.game import AnyGame
from rt_core.contract.turn import Player
from rt_core.errors import InputError
from rt_core.tracing.analysis.gaps import Gap
from rt_core.tracing.analysis.trail import Trail


class Advice(NamedTuple):
    """An inquiry that is worth making in the real world."""

    inquiry: str
    site: str
    lots: list[str]
    reason: str


@runtime_checkable
class ReadsRecords(Protocol):
    """A game that can write a trail into its notebook."""

    def advise(self, player: Player, trail: Trail, gaps: Sequence[Gap]) -> list[Advice]:
        """What a player would do next. It raises `TooLargeError` if the records do not fit a notebook."""


def ask_for_advice(game: AnyGame, player: Player, trail: Trail, gaps: Sequence[Gap]) -> list[Advice]:
    if not isinstance(game, ReadsRecords):
        raise InputError(f"a player of {game.name} cannot read shipment records")
    return game.advise(player, trail, gaps)
