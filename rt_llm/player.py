"""A language model as a player."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rt_core import Game, Message, Outcome, Player, SlowPlayer, Turn, Verdict
from rt_core.arrays import Ints, Seeds
from rt_core.dialogue import padded, singly
from rt_league.llm_config import LlmConfig
from rt_llm.adapter import Adapter
from rt_llm.conversation import Conversation, Talk
from rt_llm.engines import Engine
from rt_llm.episodes import Episode, Setup, play_episodes, run_talks


class LanguagePlayer(SlowPlayer):
    """It opens its engine when it first plays. An engine that it is lent stays open."""

    def __init__(
        self,
        game: Game[Any, Any, Any],
        engine: Engine | Callable[[], Engine],
        settings: LlmConfig,
        adapter: Adapter | None = None,
        rivals: Sequence[str] = (),
    ) -> None:
        self._game, self._source, self.settings, self.adapter, self.rivals = game, engine, settings, adapter, rivals
        self._opened: tuple[Engine, Callable[[], None]] | None = None
        self._seats: dict[tuple[int, int], Conversation] = {}

    def play(
        self, game: Game[Any, Any, Any], adversary: Player, seeds: Seeds, on_episode: Callable[[int], None]
    ) -> list[Episode]:
        setups = [Setup(game, adversary, world) for world in seeds.tolist()]
        try:
            return play_episodes(self._engine(), self.adapter, setups, self.settings, on_episode)
        except BaseException:
            self.close()  # or its next episodes would get the replies that are still in flight
            raise

    def investigate(
        self, game: Game[Any, Any, Any], adversary: Player, seeds: Seeds, on_episode: Callable[[int], None]
    ) -> list[Outcome]:
        return [episode.outcome for episode in self.play(game, adversary, seeds, on_episode)]

    def act(self, turn: Turn[Any]) -> Ints:
        for one in singly(turn):
            if not one.moves[0]:
                self._seats[_place(one)] = Conversation.opening(self._game, one, self.settings)
        return np.array([padded(action) for action in self._talk(turn, Conversation.move)])

    def decide(self, turn: Turn[Any]) -> Verdict:
        fields = [verdict.fields for verdict in self._talk(turn, Conversation.conclude)]
        return Verdict({name: np.concatenate([each[name] for each in fields]) for name in fields[0]})

    def messages(self, row: int) -> Sequence[Message]:
        return self._seats[row, 0].dialogue.messages

    def close(self) -> None:
        if self._opened:
            (_, close), self._opened = self._opened, None
            close()

    def _talk(self, turn: Turn[Any], talk: Callable[[Conversation, Turn[Any]], Talk[Any]]) -> list[Any]:
        engine = self._engine()
        if self.adapter:
            engine.swap(self.adapter)
        return run_talks(
            engine, (talk(self._seats[_place(one)], one) for one in singly(turn)), self.settings.concurrency
        )

    def _engine(self) -> Engine:
        if isinstance(self._source, Engine):
            return self._source
        if self._opened is None:
            engine = self._source()
            self._opened = engine, weakref.finalize(self, engine.close)
        return self._opened[0]


def _place(turn: Turn[Any]) -> tuple[int, int]:
    return int(turn.movers.rows[0]), turn.movers.seat
