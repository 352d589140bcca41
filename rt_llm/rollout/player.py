"""A language model as a player, on either side or as a swarm's orchestrator."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from rt_core import Message, Outcome, Player, Side, Turn, Verdict
from rt_core.arrays import Ints, Seeds
from rt_core.contract.game import AnyGame
from rt_core.players.slow import SlowPlayer
from rt_core.protocol.dialogue import pad_action, split_by_episode
from rt_league.config.llm import PROMPT, LlmConfig
from rt_llm.engines import Engine, SamplingPolicy
from rt_llm.model.lora import Adapter
from rt_llm.rollout.conversation import ChatPlayer, Conversation, Rollout
from rt_llm.rollout.episodes import Episode, Setup, play_episodes
from rt_llm.rollout.scheduler import run_once
from rt_llm.rollout.task_generation import WrittenTask, write_tasks

SERVED = ("model", "precision", "four_bit", "engine", "url", *PROMPT)
"""Models that agree in these keys can share an engine."""


class LanguagePlayer(SlowPlayer, ChatPlayer):
    """It opens its engine when it first plays. An engine that it is lent stays open.

    With a `swarm`, it orchestrates, and that player fills the other seats.
    """

    def __init__(
        self,
        game: AnyGame,
        engine: Engine | Callable[[], Engine],
        settings: LlmConfig,
        adapter: Adapter | None = None,
        rivals: Sequence[str] = (),
        swarm: Player | None = None,
    ) -> None:
        self._game, self._source, self.settings, self.adapter, self.rivals = game, engine, settings, adapter, rivals
        self._swarm, self.orchestrates = swarm, swarm is not None
        self._opened: tuple[Engine, Callable[[], None]] | None = None
        self._seats: dict[tuple[int, int], Conversation] = {}

    def policy(self, beside: SamplingPolicy | None = None) -> SamplingPolicy:
        engine = beside.engine if beside and self._fits(beside) else self._engine()
        return SamplingPolicy(engine, self.settings, self.adapter)

    def play(self, game: AnyGame, adversary: Player, seeds: Seeds, on_episode: Callable[[int], None]) -> list[Episode]:
        setups = [Setup(game, adversary, world, swarm=self._swarm) for world in seeds.tolist()]
        with self._closing_on_failure(adversary):
            return play_episodes(self.policy(), setups, on_episode)

    def investigate(
        self, game: AnyGame, adversary: Player, seeds: Seeds, on_episode: Callable[[int], None]
    ) -> list[Outcome]:
        return [episode.outcome for episode in self.play(game, adversary, seeds, on_episode)]

    def write(self, game: AnyGame, seeds: Seeds, on_task: Callable[[int], None]) -> list[WrittenTask]:
        """A task on each world, valid or not."""
        with self._closing_on_failure():
            return write_tasks(self.policy(), [(game, world, world) for world in seeds.tolist()], on_task)

    def act(self, turn: Turn[Any]) -> Ints:
        if self._swarm and not turn.orchestrating:
            return self._swarm.act(turn)
        for one in split_by_episode(turn):
            if not one.moves[0]:
                self._seats[_place(one)] = Conversation.opening(self._game, one, self.policy())
        return np.array([pad_action(action) for action in self._run(turn, Conversation.move)])

    def decide(self, turn: Turn[Any]) -> Verdict:
        if self._swarm:
            return self._swarm.decide(turn)
        fields = [verdict.fields for verdict in self._run(turn, Conversation.conclude)]
        return Verdict({name: np.concatenate([each[name] for each in fields]) for name in fields[0]})

    def messages(self, row: int) -> Sequence[Message]:
        orchestrator = sum(seat.side is Side.INVESTIGATOR for seat in self._game.seats)
        return [said.in_words() for said in self._seats[row, orchestrator if self._swarm else 0].messages]

    def close(self) -> None:
        if isinstance(self._swarm, SlowPlayer):
            self._swarm.close()
        if self._opened:
            (_, close), self._opened = self._opened, None
            close()

    @contextmanager
    def _closing_on_failure(self, *others: Player) -> Iterator[None]:
        """Otherwise the next episodes would get the replies that are still in flight."""
        try:
            yield
        except BaseException:
            for player in (self, *others):
                if isinstance(player, SlowPlayer):
                    player.close()
            raise

    def _run(self, turn: Turn[Any], rollout: Callable[[Conversation, Turn[Any]], Rollout[Any]]) -> list[Any]:
        rollouts = (rollout(self._seats[_place(one)], one) for one in split_by_episode(turn))
        return run_once(rollouts, self.settings.concurrency, lambda ended: None, set())

    def _fits(self, other: SamplingPolicy) -> bool:
        """A server's context and rank are set as it starts. An API serves no adapter, so it shares nothing."""
        if not (self.adapter and other.adapter):
            return False
        alike = all(getattr(self.settings, key) == getattr(other.settings, key) for key in SERVED)
        return alike and self.settings.context <= other.settings.context and self.adapter.rank <= other.adapter.rank

    def _engine(self) -> Engine:
        if isinstance(self._source, Engine):
            return self._source
        if self._opened is None:
            engine = self._source()
            self._opened = engine, weakref.finalize(self, engine.close)
        return self._opened[0]


def _place(turn: Turn[Any]) -> tuple[int, int]:
    return int(turn.movers.rows[0]), turn.movers.seat
