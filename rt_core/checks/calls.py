"""No call can crash a game, however bad its arguments. A player is told what was wrong, and plays on."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rt_core.arrays import Ints
from rt_core.checks.finding import UnfairError, describe
from rt_core.checks.playing import both_sides, worlds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import STOP
from rt_core.contract.text import Text
from rt_core.contract.tools import Tool, render
from rt_core.contract.turn import Turn, Verdict
from rt_core.players.scripts import random_verdict
from rt_core.protocol.dialogue import Dialogue, pad_action

WORLDS = 6
NUMBERS = (-1, 0, 1, 999, 2**15, 2**31, 10**30, -(10**30), 0.5, -0.5, 1e300, float("nan"))
WORDS = ("", "0", "-1", "9" * 30, "no such thing", "²", "[]", "{}", "[[]]", '{"a": 1}', "null", "{", "\x00", "x" * 2000)
SCALARS = (None, True, *NUMBERS, *WORDS)
BAD = (*SCALARS, [], {}, *([value] for value in SCALARS), *({"no such thing": value} for value in (1, -1, "")))
"""Each is tried for each argument. Most are refused for their type, and the rest reach the game."""

Call = dict[str, Any]


def bad_calls(game: AnyGame) -> str:
    """Every tool is tried at a side's first and last turns, with one argument at a time made bad in a good call."""
    sent, tried = 0, set[type[Tool]]()
    for world in worlds(WORLDS)[:, None]:
        moves, examples, ends = _play(game, world)
        for place in ends:
            episodes, turn = _replay(game, world, moves[:place])
            text = game.text_for(turn)
            for tool in text.tools:
                if tool in examples or tool not in tried:
                    for call in _spoilt(tool, examples.get(tool)):
                        if _send(episodes, turn, text, call, may_act=place < len(moves)):
                            episodes, turn = _replay(game, world, moves[:place])
                        sent += 1
            tried |= set(text.tools)
    return f"{sent:,} calls with bad arguments, to {len(tried)} tools, were each refused or played"


def _play(game: AnyGame, world: Any) -> tuple[list[Ints], dict[type[Tool], Tool], list[int]]:
    """A random episode's moves, a good call to each tool that it used, and where each seat first and last moved."""
    episodes, moves = Episodes(game, world), list[Ints]()
    examples: dict[type[Tool], Tool] = {}
    places: dict[Text[Any], list[int]] = {}

    def watch(turn: Turn[Any], actions: Ints) -> None:
        text = game.text_for(turn)
        places.setdefault(text, []).append(len(moves))
        if actions[0, 0] != STOP:
            call = text.phrase(turn.known, 0, tuple(actions[0].tolist()))
            examples.setdefault(type(call), call)
        moves.append(actions)
        episodes.advance(turn, actions)

    episodes.play(both_sides(game), watch)
    last = episodes.last_turn()
    closing = game.text_for(last).closing_calls(last.known, 0, random_verdict(last).fields)
    examples |= {type(call): call for call in closing}
    return moves, examples, sorted({len(moves), *(own[end] for own in places.values() for end in (0, -1))})


def _replay(game: AnyGame, world: Any, moves: Sequence[Ints]) -> tuple[Episodes, Turn[Any]]:
    episodes = Episodes(game, world)
    for actions in moves:
        episodes.advance(episodes.next_turn() or episodes.last_turn(), actions)
    return episodes, episodes.next_turn() or episodes.last_turn()


def _spoilt(tool: type[Tool], example: Tool | None) -> Iterator[Call]:
    """A tool that the episode did not use gets each bad value for all of its arguments at once."""
    good = example.body()["arguments"] if example else {}
    yield {"name": tool.tool, "arguments": {}}
    for value in BAD if tool.model_fields else ():
        changes = (
            [{name: value} for name in tool.model_fields] if example else [dict.fromkeys(tool.model_fields, value)]
        )
        yield from ({"name": tool.tool, "arguments": good | change} for change in changes)


def _send(episodes: Episodes, turn: Turn[Any], text: Text[Any], call: Call, may_act: bool) -> bool:
    """Do with a call all that an episode would. Return whether it was played."""
    dialogue = Dialogue(text)
    try:
        action = dialogue.receive(turn, render(call), may_act)
        if is_played := action is not None and action[0] != STOP:
            assert action is not None
            episodes.advance(turn, pad_action(action)[None])
            text.result(turn.known, 0, action)
        elif dialogue.draft and turn.view.layout.fields:
            verdict = dialogue.verdict(turn)
            if fault := turn.verdict_error(Verdict(verdict)):
                raise ValueError(f"the verdict {fault}")
            if not 0 <= (score := episodes.score(np.zeros(1, np.int64), verdict).score[0]) <= 1:
                raise ValueError(f"the verdict scores {score}")
    except Exception as error:  # whatever the game raises is the finding
        arguments = ", ".join(f"{name}={value!r:.40}" for name, value in call["arguments"].items())
        raise UnfairError(
            f"the {turn.side}'s {call['name']}({arguments}) gives {describe(episodes.game, error)}"
        ) from None
    return is_played
