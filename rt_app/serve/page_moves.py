"""A person's clicks, checked and turned into actions and verdicts."""

from typing import Any, NamedTuple

import numpy as np

from rt_app.pictures.wording import spaced
from rt_app.serve.refusal import RefusalError
from rt_core import STOP, Turn, Verdict
from rt_core.arrays import Bools
from rt_core.contract.interactive import InteractiveEpisode
from rt_core.contract.scene import full_names
from rt_core.protocol.dialogue import pad_action


class Question(NamedTuple):
    """Asks for the next argument of an action that is not whole yet."""

    action: list[int]
    name: str
    options: list[tuple[int, str]]


def play_or_ask(episode: InteractiveEpisode, action: list[int]) -> Question | None:
    turn, (number, *given) = episode.turn, action
    if not (episode.in_play and number != STOP and number in slots_in(turn.observation.legal[0].any(axis=1))):
        raise RefusalError("that inquiry is not open now")
    arguments = turn.view.layout.verbs[number].arguments
    if len(given) > len(arguments) or any(x not in _options(turn, action[: 1 + i]) for i, x in enumerate(given)):
        raise RefusalError("that inquiry is not allowed with those arguments now")
    if len(given) == len(arguments):
        episode.play(pad_action(tuple(action)))
        return None
    argument = arguments[len(given)]
    labels = dict(enumerate(map(spaced, argument.choices))) or full_names(episode.episodes.game.draw(turn))
    return Question(action, spaced(argument.name), [(x, labels[x]) for x in _options(turn, action)])


def read_verdict(turn: Turn[Any], named: dict[str, dict[int, float]]) -> Verdict:
    verdict = Verdict(turn.view.blank_fields(1))
    eligible = dict(zip(verdict.fields, map(slots_in, turn.observation.eligible[0]), strict=True))
    for field, values in named.items():
        if field not in eligible or not set(values) <= set(eligible[field]):
            raise RefusalError(f"the verdict names something that {field!r} cannot hold")
        verdict.fields[field][0, list(values)] = np.clip(list(values.values()), -1, 2)
    if fault := turn.verdict_error(verdict):
        raise RefusalError(f"the verdict {fault}")
    return verdict


def slots_in(mask: Bools) -> list[int]:
    return list(map(int, np.flatnonzero(mask)))


def _options(turn: Turn[Any], start: list[int]) -> list[int]:
    """What may follow a legal start."""
    if len(start) == 1:
        return slots_in(turn.observation.legal[0, start[0]])
    return slots_in(turn.options(pad_action(tuple(start))[None], len(start) - 1)[0])
