"""DAgger: a model plays, and a teacher says what it would have called in each state that the model reached."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from rt_core import STOP, Effect, Message, Player, Tool, Turn
from rt_core.arrays import Seeds
from rt_core.contract.game import AnyGame
from rt_core.protocol.dialogue import Dialogue
from rt_llm.engines import SamplingPolicy
from rt_llm.rollout.demonstrations import Demonstration
from rt_llm.rollout.episodes import Setup, play_episodes

REPEATS = 2
"""The most corrections in a row to one call. A model that is stuck would otherwise fill the data with one state."""


class Labelled(NamedTuple):
    examples: list[Demonstration]
    score: float
    """The model's own mean."""
    agreement: float
    """The share of its turns in which it made the teacher's call."""


def label_episodes(policy: SamplingPolicy, game: AnyGame, teacher: Player, adversary: Player, seeds: Seeds) -> Labelled:
    """The teacher labels the seat that gives the verdict. It reads the model's notebook, and makes no move."""
    labels: dict[int, dict[int, Message]] = {}

    def label(dialogue: Dialogue, turn: Turn[Any], may_act: bool) -> None:
        if not dialogue.turns:  # an episode that is played again may have an earlier one's id
            labels[id(dialogue)] = {}
        if turn.movers.seat == 0 and (call := teachers_call(teacher, dialogue, turn, may_act)):
            labels[id(dialogue)][len(dialogue.messages)] = dialogue.protocol.write(call)

    episodes = play_episodes(policy, [Setup(game, adversary, world, observer=label) for world in seeds.tolist()])
    examples, agreed = [], []
    for episode in episodes:
        seat = episode.conversation
        own = labels[id(seat.dialogue)]
        examples += [Demonstration(messages, episode.score, seat.tools) for messages in corrected(seat.messages, own)]
        agreed += [_agrees(seat.messages[place], call) for place, call in own.items()]
    score = sum(episode.score for episode in episodes) / len(episodes)
    return Labelled(examples, score, sum(agreed) / max(len(agreed), 1))


def teachers_call(teacher: Player, dialogue: Dialogue, turn: Turn[Any], may_act: bool) -> Tool | None:
    """Its next inquiry, or else the first of its closing calls that the draft still lacks."""
    row = int(turn.movers.rows[0])
    if may_act and (action := teacher.act(turn)[0].tolist())[0] != STOP:
        return dialogue.text.phrase(turn.known, row, tuple(action))
    calls = dialogue.text.closing_calls(turn.known, row, teacher.decide(turn).fields)
    return next((call for call in calls if call.effect is Effect.STOP or dialogue.changes_verdict(turn, call)), None)


def corrected(messages: list[Message], labels: dict[int, Message]) -> Iterator[list[Message]]:
    """A conversation for each mistake: the model's own, up to there, with the teacher's call in its place.

    `labels` are by their place among the messages. A turn that agrees is taught in the next conversation alone.
    """
    untaught = [replace(message, taught=False) if message.role == "assistant" else message for message in messages]
    agreed: list[int] = []
    mistakes: list[Message] = []

    def ending_at(end: int) -> list[Message]:
        return [messages[place] if place in agreed else untaught[place] for place in range(end)] + [labels[end]]

    for place, call in labels.items():
        if _agrees(messages[place], call):
            agreed.append(place)
            mistakes.clear()
        elif mistakes[-REPEATS:] != [call] * REPEATS:
            yield ending_at(place)
            agreed.clear()
            mistakes.append(call)
    if agreed:
        yield ending_at(agreed[-1])


def continues(example: list[Message], before: list[Message]) -> bool:
    """Whether two of `corrected`'s conversations could be of one episode, in this order."""
    shared = zip(before[:-1], example, strict=False)
    return 0 < len(before) < len(example) and all(
        (one.content, one.calls) == (other.content, other.calls) for one, other in shared
    )


def _agrees(said: Message, label: Message) -> bool:
    return (said.content.strip(), said.calls) == (label.content, label.calls)
