"""Many episodes at once, none waiting for another. Each is a generator that pauses for the model's next message."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rt_core import Episodes, Game, Outcome, Player, Side
from rt_core.dialogue import padded
from rt_league.llm_config import LlmConfig
from rt_llm.adapter import Adapter
from rt_llm.conversation import Conversation, Ending, Talk
from rt_llm.engines import Engine, EngineError

T = TypeVar("T")


class Setup(NamedTuple):
    """The adversary's dice come from the world's seed, so episodes on one world share its concealment."""

    game: Game[Any, Any, Any]
    adversary: Player
    world: int
    luck: int | None = None
    """The investigator's, if it is not to come from the world's seed too."""
    refuse_early_stops: bool = False


@dataclass(frozen=True)
class Episode:
    outcome: Outcome
    conversation: Conversation
    """That of the first seat, which gives the verdict."""

    @property
    def score(self) -> float:
        return float(self.outcome.score[0])


def play_episodes(
    engine: Engine,
    adapter: Adapter | None,
    setups: Sequence[Setup],
    settings: LlmConfig,
    on_episode: Callable[[int], None] = lambda ended: None,
) -> list[Episode]:
    """If the engine dies, all of them are played again once it is back, and nothing of the first try is kept."""
    failures = 0
    while True:
        try:
            if adapter:
                engine.swap(adapter)
            return run_talks(engine, (_episode(each, settings) for each in setups), settings.concurrency, on_episode)
        except EngineError:
            failures += 1
            if failures > settings.retries or not engine.revive():
                raise


def run_talks(
    engine: Engine, talks: Iterable[Talk[T]], most: int, on_end: Callable[[int], None] = lambda ended: None
) -> list[T]:
    """Their results, in order. A new one begins whenever fewer than `most` are waiting for the model."""
    waiting: dict[Conversation, tuple[int, Talk[T]]] = {}
    results: dict[int, T] = {}

    def carry_on(number: int, talk: Talk[T], message: str | None) -> None:
        try:
            conversation = talk.send(message)
        except StopIteration as end:
            results[number] = end.value
            on_end(len(results))
        else:
            waiting[conversation] = number, talk
            engine.ask(conversation)

    def wait_until_fewer(limit: int) -> None:
        while len(waiting) >= limit:
            for conversation, message in engine.replies():
                carry_on(*waiting.pop(conversation), message)

    for number, talk in enumerate(talks):
        carry_on(number, talk, None)
        wait_until_fewer(most)
    wait_until_fewer(1)
    return [results[number] for number in sorted(results)]


def _episode(setup: Setup, settings: LlmConfig) -> Talk[Episode]:
    luck = {} if setup.luck is None else {Side.INVESTIGATOR: np.array([setup.luck], np.uint64)}
    episodes = Episodes(setup.game, np.array([setup.world], np.uint64), luck, None, setup.refuse_early_stops)
    seats: dict[int, Conversation] = {}
    while (turn := episodes.next_turn()) is not None:
        if turn.side is Side.ADVERSARY:
            episodes.advance(turn, setup.adversary.act(turn))
        else:
            seat = seats.setdefault(turn.movers.seat, Conversation.opening(setup.game, turn, settings))
            episodes.advance(turn, padded((yield from seat.move(turn)))[None])
    turn = episodes.last_turn()
    outcome = episodes.finish(turn, (yield from seats[0].conclude(turn)))
    for seat in seats.values():
        seat.ending = seat.ending or Ending.BUDGET
    return Episode(replace(outcome, metrics={**outcome.metrics, **_metrics(list(seats.values()), seats[0])}), seats[0])


def _metrics(seats: Sequence[Conversation], first: Conversation) -> dict[str, Any]:
    calls = sum(seat.dialogue.turns for seat in seats)
    figures = {"valid_calls": calls - sum(seat.dialogue.invalid for seat in seats), "calls": calls}
    figures |= {f"ending/{ending}": first.ending is ending for ending in Ending}
    figures["refused_stops"] = first.dialogue.early_stops
    if first.tokens.ids:
        figures["tokens"] = sum(len(seat.tokens.ids) for seat in seats)
        figures["sampled_tokens"] = sum(sum(seat.tokens.own) for seat in seats)
    return {name: np.array([value], float) for name, value in figures.items()}
