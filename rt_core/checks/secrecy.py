"""Hidden truth that the investigator has not touched changes nothing that it sees.

The truth is swapped in three ways, none of which needs to know the game: wholesale under a finished notebook,
by letting the adversary conceal otherwise, and by finding episodes whose results read alike.
"""

from collections import defaultdict
from typing import Any

import numpy as np

from rt_core.arrays import Ints
from rt_core.checks.finding import InapplicableError, UnfairError
from rt_core.checks.playing import both_sides, open_inquiry, row_bytes, worlds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import STOP, Side
from rt_core.contract.turn import Turn
from rt_core.outside.plain import PlainGame

WORLDS, CONCEALMENTS = 16, 6
PLAIN_WORLDS = 200


def secrecy(game: AnyGame) -> str:
    if isinstance(game, PlainGame):
        return _compare_descriptions(game)
    _swap_whole_truths(game)
    _swap_concealments(game)
    return f"swapped truths and concealments go unseen, and {_compare_twins(game)} twin turns look the same"


def _sights(game: AnyGame, turn: Turn[Any]) -> list[tuple[bytes, str]]:
    text = game.texts[Side.INVESTIGATOR]
    return [
        (row_bytes(turn.observation, i), text.brief(turn.known, row)) for i, row in enumerate(turn.movers.rows.tolist())
    ]


def _compare_descriptions(game: PlainGame) -> str:
    """A plain class keeps no notebook apart. But what its tensor view shows a side, its words must have told it."""
    if not hasattr(game.rules, "describe"):
        raise InapplicableError("the game has no `describe`, with which its observations could be compared")
    episodes, twins = Episodes(game, worlds(PLAIN_WORLDS)), 0
    told: dict[tuple[Side, int], str] = defaultdict(str)
    sights: dict[tuple[Side, str], bytes] = {}

    def watch(turn: Turn[Any], actions: Ints) -> None:
        nonlocal twins
        for i, row in enumerate(turn.movers.rows.tolist()):
            told[turn.side, row] += (words := game.text_for(turn).result(turn.known, row, ()))
            history, sight = (turn.side, told[turn.side, row]), row_bytes(turn.observation, i)
            twins += history in sights
            if sights.setdefault(history, sight) != sight:
                raise UnfairError(f"the {turn.side} observes more than it is told, which is last {words!r}")
            told[turn.side, row] += f"\n{actions[i]}\n"
        episodes.advance(turn, actions)

    episodes.play(both_sides(game), watch)
    if not twins:
        raise InapplicableError(f"no two of {PLAIN_WORLDS} episodes read the same")
    return f"{twins} turns that read as an earlier one did also look the same"


def _swap_whole_truths(game: AnyGame) -> None:
    episodes = Episodes(game, worlds(WORLDS))
    episodes.play(both_sides(game))
    before = _sights(game, episodes.last_turn())
    for array in episodes.state.truth:
        array[...] = np.roll(array, 1, axis=0)
    if _sights(game, episodes.last_turn()) != before:
        raise UnfairError("the investigator's view changes with the truth, though no inquiry was made in between")


def _swap_concealments(game: AnyGame) -> None:
    untouched = _sights(game, Episodes(game, worlds(WORLDS)).last_turn())
    if _sights(game, open_inquiry(Episodes(game, worlds(WORLDS)), both_sides(game))) != untouched:
        raise UnfairError("the adversary's moves show before the first inquiry")


def _compare_twins(game: AnyGame) -> int:
    """What the investigator has touched is what its results have told it. Told the same, it must see the same."""
    seeds, text = np.repeat(worlds(WORLDS), CONCEALMENTS), game.texts[Side.INVESTIGATOR]
    # With the same luck, twins go on making the same inquiries.
    episodes = Episodes(game, seeds, {Side.ADVERSARY: worlds(len(seeds)), Side.INVESTIGATOR: np.zeros_like(seeds)})
    players, twins = both_sides(game), 0
    told = [brief for _, brief in _sights(game, open_inquiry(episodes, players))]

    def compare(turn: Turn[Any]) -> None:
        nonlocal twins
        views = defaultdict(list)
        for row, sight in zip(turn.movers.rows, _sights(game, turn), strict=True):
            views[told[row]].append(sight)
        for history, sights in views.items():
            if len(set(sights)) > 1:
                last = history.rpartition("\n")[2]
                raise UnfairError(f"two episodes that read the same, up to {last!r}, differ in what is seen")
            twins += len(sights) - 1

    def watch(turn: Turn[Any], actions: Ints) -> None:
        if turn.side is Side.INVESTIGATOR:
            compare(turn)
        episodes.advance(turn, actions)
        for row, action in zip(turn.movers.rows.tolist(), map(tuple, actions.tolist()), strict=True):
            if turn.side is Side.INVESTIGATOR:
                told[row] += f"\n{action}\n{text.result(turn.known, row, action) if action[0] != STOP else ''}"
            else:  # a move during the inquiry may be an open one
                told[row] += f"\n{action}"

    episodes.play(players, watch)
    compare(episodes.last_turn())
    return twins
