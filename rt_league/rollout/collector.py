"""Turns a learner's play into minibatches.

The investigator is paid at each step the change in what its belief would score, so its rewards add
up to the final score less the opening one. The adversary is paid once, at the end. It plays each
world several times and is judged against its other tries there. The investigator rolls the same
dice in each, so that takes out the luck of the deal and much of the luck of play.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from rt_core import Outcome, Player, Side, Turn, Verdict
from rt_core.arrays import Floats, Ints
from rt_core.contract.episodes import Episodes
from rt_core.contract.turn import stops
from rt_league.models.batching import pack, to_list
from rt_league.models.compaction import TRIES, Focus
from rt_league.models.network import Reading
from rt_league.models.policy import Belief, Choice, NetworkPlayer, no_options
from rt_league.models.thresholds import try_thresholds
from rt_league.rollout.sample_batch import Array, Columns, Minibatch, concatenate


@dataclass(frozen=True)
class AdvantageConfig:
    """Which side asked for a match, and how it is paid."""

    side: Side
    discount: float
    gae_lambda: float
    minibatch: int = 256
    shaping: bool = True
    dense: float = 0.0
    shuffle: bool = False
    refuse_early_stops: bool = False


class _Step(NamedTuple):
    rows: Ints
    focus: Focus
    columns: Columns[Array]
    value: Floats
    points: Floats  # dense rewards so far


class Collector(Player):
    """Plays as the learner does, and notes beside each step what the truth says of it."""

    def __init__(
        self, player: NetworkPlayer, episodes: Episodes, advantage_config: AdvantageConfig, rng: np.random.Generator
    ) -> None:
        self._player, self._episodes, self._config, self._rng = player, episodes, advantage_config, rng
        self._steps: list[_Step] = []
        self.threshold_scores: Floats | None = None

    def act(self, turn: Turn[Any]) -> Ints:
        reading = self._player.read(focus := self._player.focus(turn))
        choice = self._player.choose(turn, reading)
        belief = self._player.believe(reading) if turn.side is Side.INVESTIGATOR else None
        self._note(turn, focus, reading, belief, choice, acted=True)
        return choice.actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        player = self._player
        reading = player.read(focus := player.focus(turn))
        belief = player.believe(reading)
        if player.layout.fields:
            self._note(turn, focus, reading, belief, _no_choice(turn), acted=False)
        if not self._config.shuffle:  # fitting thresholds would let the real score into the control
            self.threshold_scores = try_thresholds(player, belief, turn, self._episodes)
        return player.conclude(turn, belief)

    def minibatches(self, outcome: Outcome) -> list[Minibatch[Array]]:
        if not self._steps:
            return []
        self._estimate_advantages(outcome)
        focus = Focus._make(map(np.concatenate, zip(*(step.focus for step in self._steps), strict=True)))
        columns: Columns[Array] = Columns._make(
            map(concatenate, zip(*(step.columns for step in self._steps), strict=True))
        )
        order, minibatches = self._rng.permutation(len(columns.acted)), []
        for rows in np.array_split(order, max(round(len(order) / self._config.minibatch), 1)):
            graph = pack(focus, self._player.layout, rows)
            graph = graph._replace(features=torch.from_numpy(graph.features).half().numpy())  # numpy's cast is slow
            steps: Columns[Array] = Columns._make(column[rows] for column in columns)
            answer = steps.answer[..., : graph.eligible.shape[2]].copy()
            minibatches.append(Minibatch(graph, steps._replace(answer=answer)))
        return minibatches

    def _estimate_advantages(self, outcome: Outcome) -> None:
        """GAE, walking back from the end of each episode."""
        advantage_config, points = self._config, outcome.points.sum(axis=1)
        if advantage_config.side is Side.INVESTIGATOR:
            reach = max(np.abs(points).max(), *(np.abs(step.points).max() for step in self._steps), 1e-9)
            dense = advantage_config.dense * outcome.score.mean() / reach
            final = outcome.score + dense * points
        else:
            tries = 1 - outcome.score.reshape(-1, TRIES)
            dense, final = 0.0, (tries - (tries.sum(axis=1, keepdims=True) - tries) / (TRIES - 1)).ravel()

        worth, value, advantage = final, np.zeros_like(final), np.zeros_like(final)
        for step in reversed(self._steps):
            if step.columns.acted.any():
                rows, standing = step.rows, advantage_config.shaping * step.columns.standing + dense * step.points
                rewards = worth[rows] - standing
                if advantage_config.shuffle:
                    # Centred, or a longer episode would still collect more of other episodes' rewards.
                    rewards = self._rng.permutation(rewards - rewards.mean())
                ahead = value[rows] + advantage_config.gae_lambda * advantage[rows]
                advantage[rows] = rewards + advantage_config.discount * ahead - step.value
                step.columns.advantages[:] = advantage[rows]
                step.columns.value_targets[:] = advantage[rows] + step.value
                worth[rows], value[rows] = standing, step.value

    def _note(
        self, turn: Turn[Any], focus: Focus, reading: Reading, belief: Belief | None, choice: Choice, acted: bool
    ) -> None:
        player, episodes, rows = self._player, self._episodes, turn.movers.rows
        answer, standing = np.zeros(reading.belief.shape, np.float32), np.zeros(len(rows), np.float32)
        if belief is not None:
            right = episodes.game.answer(episodes.state, rows)
            standing[:] = episodes.score(rows, player.cut(turn, belief, player.thresholds)).score
            for i, field in enumerate(player.layout.fields):
                named, output = np.array(right[field.name], np.float32), len(player.layout.verbs) + i
                if self._config.shuffle:
                    _shuffle(named, len(field.choices) or turn.observation.entities[:, None], self._rng)
                to_list(named, belief.places[:, i], belief.slots, output, answer[:, i])
        columns = Columns(
            **choice._asdict(),
            acted=np.full(len(rows), acted),
            standing=standing,
            advantages=np.zeros(len(rows), np.float32),
            value_targets=np.zeros(len(rows), np.float32),
            answer=answer,
        )
        value = reading.value(torch.from_numpy(standing)).numpy()
        self._steps.append(_Step(rows, focus, columns, value, episodes.points[rows].sum(axis=1)))


def _shuffle(answers: Floats, counts: Ints | int, rng: np.random.Generator) -> None:
    """Among all of the rows' slots: that most of the entities in focus are guilty would itself be worth learning."""
    slots = np.broadcast_to(np.arange(answers.shape[1]) < counts, answers.shape)
    answers[slots] = rng.permutation(answers[slots])


def _no_choice(turn: Turn[Any]) -> Choice:
    """A stop, whose arguments are all slot 0."""
    return Choice(np.zeros(len(turn), np.int64), stops(len(turn)), np.zeros(len(turn), np.float32), no_options(turn))
