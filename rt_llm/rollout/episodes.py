"""Episodes in which a language model investigates or orchestrates. Other models may sit in the other seats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rt_core import Mixture, Outcome, Player, Side, Turn
from rt_core.arrays import Ints
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.interactive import InteractiveEpisode
from rt_core.protocol.dialogue import Observer, pad_action
from rt_llm.engines import SamplingPolicy
from rt_llm.rollout.conversation import ChatPlayer, Conversation, Ending, Rollout
from rt_llm.rollout.scheduler import run_rollouts


class Setup(NamedTuple):
    """The adversary's random numbers come from the world's seed, so episodes on one world share its concealment."""

    game: AnyGame
    adversary: Player
    world: int
    seed: int | None = None
    """The investigator's, if it is not to come from the world's seed too."""
    refuse_early_stops: bool = False
    swarm: Player | None = None
    """With one, the model is the orchestrator, and this player fills the other seats."""
    observer: Observer | None = None
    """Of the model's own seats."""


@dataclass(frozen=True)
class Episode:
    outcome: Outcome
    conversations: list[Conversation]
    """The model's own, by seat."""

    @property
    def conversation(self) -> Conversation:
        """The one that is trained: the orchestrator's, or else that which gives the verdict."""
        return self.conversations[0]

    @property
    def score(self) -> float:
        return float(self.outcome.score[0])

    @property
    def summary(self) -> str:
        return f"score {self.score:.3f}, ended by {self.conversation.ending}"


class _Orchestrated(Episodes):
    def next_turn(self, orchestrating: bool = True) -> Turn[Any] | None:
        """The model takes the orchestrator's turns, and not the game's script."""
        return super().next_turn(orchestrating)


def play_episodes(
    policy: SamplingPolicy, setups: Sequence[Setup], on_episode: Callable[[int], None] = lambda ended: None
) -> list[Episode]:
    return run_rollouts(policy, lambda: (_episode(each, policy) for each in setups), on_episode)


def _episode(setup: Setup, policy: SamplingPolicy) -> Rollout[Episode]:
    seeds = {} if setup.seed is None else {Side.INVESTIGATOR: np.array([setup.seed], np.uint64)}
    kind = _Orchestrated if setup.swarm else Episodes
    episodes = kind(setup.game, np.array([setup.world], np.uint64), seeds, None, setup.refuse_early_stops)
    seats: dict[tuple[Side, int], Conversation] = {}

    def seated(turn: Turn[Any]) -> Conversation | Player:
        player = setup.adversary if turn.side is Side.ADVERSARY else None if turn.orchestrating else setup.swarm
        if isinstance(player, Mixture):
            player = player.members[player.drawn(turn)[0]]
        if not (player is None or isinstance(player, ChatPlayer)):
            return player
        if (place := (turn.side, turn.movers.seat)) not in seats:
            seats[place] = Conversation.opening(setup.game, turn, player.policy(policy) if player else policy)
            seats[place].dialogue.observer = None if player else setup.observer
        return seats[place]

    def others(turn: Turn[Any]) -> Ints | None:
        return None if isinstance(mover := seated(turn), Conversation) else mover.act(turn)

    episode = InteractiveEpisode(episodes, others)
    while episode.in_play:
        turn = episode.turn
        episode.play(pad_action((yield from seats[turn.side, turn.movers.seat].move(turn))))
    mover = seated(turn := episode.turn)
    verdict = (yield from mover.conclude(turn)) if isinstance(mover, Conversation) else mover.decide(turn)
    outcome = episode.finish(verdict)
    for seat in seats.values():
        seat.ending = seat.ending or Ending.BUDGET
    conversations = [seats[place] for place in sorted(seats) if seats[place].policy is policy]
    return Episode(replace(outcome, metrics={**outcome.metrics, **_metrics(conversations)}), conversations)


def _metrics(seats: Sequence[Conversation]) -> dict[str, Any]:
    first, calls = seats[0], sum(seat.dialogue.turns for seat in seats)
    figures = {"valid_calls": calls - sum(seat.dialogue.invalid for seat in seats), "calls": calls}
    figures |= {f"ending/{ending}": first.ending is ending for ending in Ending}
    figures["refused_stops"] = first.dialogue.early_stops
    if first.trajectory.ids:
        figures["constrained"] = first.settings.constrained
        figures["tokens"] = sum(len(seat.trajectory.ids) for seat in seats)
        figures["sampled_tokens"] = sum(sum(seat.trajectory.loss_mask) + seat.forgotten for seat in seats)
    return {name: np.array([value], float) for name, value in figures.items()}
