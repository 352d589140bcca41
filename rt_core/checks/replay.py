"""An episode depends only on its seed and its actions, in either view."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rt_core.arrays import Floats, Ints, Seeds
from rt_core.checks.finding import UnfairError
from rt_core.checks.playing import both_sides, row_bytes, worlds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import STOP, Side
from rt_core.contract.tools import CallError, parse_call
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.players.scripts import baselines

EPISODES = 48
ALONE = 4
ROUNDING = 1e-4
"""Words may round a fraction."""


def determinism(game: AnyGame) -> str:
    seeds = worlds(EPISODES)
    batches = {
        "a batch in reverse order": np.arange(EPISODES)[::-1],
        **{f"a batch of episode {i} alone": np.array([i]) for i in range(1, 1 + ALONE)},
    }
    for investigator in baselines(game, "random", "expert"):
        seen, scores = _record(game, seeds, both_sides(game, investigator))
        for how, index in batches.items():
            again = type(game)(game.settings)
            seen_again, scores_again = _record(again, seeds[index], both_sides(again, investigator))
            if seen_again != [seen[i] for i in index] or not np.array_equal(scores_again, scores[index]):
                raise UnfairError(f"with {investigator} playing, the same seeds give other episodes in {how}")
    return f"{EPISODES} episodes of each script are the same in a new game, in reverse order, and alone"


def views_agree(game: AnyGame) -> str:
    seeds = worlds(EPISODES // 2)
    for investigator in baselines(game, "random", "expert"):
        players = both_sides(game, investigator)
        seen, scores = _record(game, seeds, players)
        try:
            told, told_scores = _record(game, seeds, {side: _InWords(game, players[side]) for side in Side})
        except CallError as error:
            raise UnfairError(f"the text view refuses its own call: {error}") from None
        if told != seen:
            raise UnfairError(f"{investigator}'s actions, put into calls and read back, give another episode")
        if (gap := np.abs(told_scores - scores).max()) > ROUNDING:
            raise UnfairError(f"{investigator}'s verdict, put into calls and read back, scores up to {gap:.3f} apart")
    if not all(isinstance(words, str) and words.strip() for words in _all_words(game, seeds)):
        raise UnfairError("a brief, a result or the revealed truth has no words")
    return f"{len(seeds)} episodes of each script are the same through tool calls"


def _all_words(game: AnyGame, seeds: Seeds) -> list[str]:
    episodes = Episodes(game, seeds)
    words: list[str] = []

    def watch(turn: Turn[Any], actions: Ints) -> None:
        text, moves = game.text_for(turn), list(zip(turn.movers.rows.tolist(), actions.tolist(), strict=True))
        words.extend(text.brief(turn.known, row) for row, _ in moves)
        episodes.advance(turn, actions)
        words.extend(text.result(turn.known, row, tuple(action)) for row, action in moves if action[0] != STOP)

    episodes.play(both_sides(game), watch)
    return [*words, *(game.reveal(episodes.state, row) for row in range(len(seeds)))]


class _InWords(Player):
    """Writes each of a player's moves as a call, and plays what that call is read as."""

    def __init__(self, game: AnyGame, player: Player) -> None:
        self._game, self._player = game, player

    def act(self, turn: Turn[Any]) -> Ints:
        text, actions = self._game.text_for(turn), stops(len(turn))
        for row, meant, heard in zip(turn.movers.rows.tolist(), self._player.act(turn).tolist(), actions, strict=True):
            if meant[0] != STOP:
                call = parse_call(text.phrase(turn.known, row, tuple(meant)).render(), text.tools)
                action = text.resolve(turn.known, row, call)
                heard[: len(action)] = action
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        text = self._game.text_for(turn)
        meant, heard = self._player.decide(turn).fields, turn.view.blank_fields(len(turn))
        for i, row in enumerate(turn.movers.rows.tolist()):
            calls = text.closing_calls(turn.known, row, {name: field[i : i + 1] for name, field in meant.items()})
            read = [parse_call(call.render(), text.tools) for call in calls]
            text.read_verdict(turn.known, row, read, {name: field[i : i + 1] for name, field in heard.items()})
        return Verdict(heard)


def _record(game: AnyGame, seeds: Seeds, players: Mapping[Side, Player]) -> tuple[list[list[bytes]], Floats]:
    """All that either side saw in each episode, and the scores."""
    episodes = Episodes(game, seeds)
    seen: list[list[bytes]] = [[] for _ in seeds]

    def watch(turn: Turn[Any], actions: Ints) -> None:
        for i, row in enumerate(turn.movers.rows):
            seen[row].append(row_bytes(turn.observation, i))
        episodes.advance(turn, actions)

    outcome = episodes.play(players, watch)
    for row, history in enumerate(seen):
        history += [row_bytes(outcome.last_seen, row), outcome.points[row].tobytes()]
    return seen, outcome.score
