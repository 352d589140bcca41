"""Turns a learner's play into minibatches.

The investigator's rewards are shaped, with what its belief would score as the potential. The adversary is paid once,
at the end, against a leave-one-out baseline: it plays each world several times, with common random numbers.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from rt_core import Outcome, Player, Side, Turn, Verdict
from rt_core.arrays import Floats, Ints, Seeds
from rt_core.contract.episodes import Episodes
from rt_core.contract.turn import stops
from rt_core.dice import branch
from rt_league.models.batching import pack, to_list
from rt_league.models.compaction import Focus
from rt_league.models.network import Reading
from rt_league.models.policy import Belief, Choice, NetworkPlayer, no_options
from rt_league.models.thresholds import try_thresholds
from rt_league.rollout.advantages import best_of, gae, leave_one_out, shaped_rewards
from rt_league.rollout.rewards import Reward, pay, score
from rt_league.rollout.sample_batch import Array, Columns, Minibatch, concatenate

TRIES = 8
"""How often an adversary plays each world."""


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
    best_of: int = 1
    """An adversary is paid for the best of this many tries at a world. With 1, that is its mean."""
    reward: Reward = score


class _Step(NamedTuple):
    rows: Ints
    focus: Focus
    columns: Columns[Array]
    value: Floats
    dense_rewards: Floats  # so far


class Collector(Player):
    """Plays as the learner does, and records beside each step what the truth says of it."""

    def __init__(self, player: NetworkPlayer, episodes: Episodes, config: AdvantageConfig, seeds: Seeds) -> None:
        self._player, self._episodes, self._config = player, episodes, config
        self._rng = np.random.default_rng(branch(seeds[:1], 0))
        self._steps: list[_Step] = []
        self.threshold_scores: Floats | None = None

    def act(self, turn: Turn[Any]) -> Ints:
        reading = self._player.read(focus := self._player.focus(turn))
        choice = self._player.choose(turn, reading)
        belief = self._player.believe(reading) if turn.side is Side.INVESTIGATOR else None
        self._record(turn, focus, reading, belief, choice, acted=True)
        return choice.actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        player = self._player
        reading = player.read(focus := player.focus(turn))
        belief = player.believe(reading)
        if player.layout.fields:
            self._record(turn, focus, reading, belief, _no_choice(turn), acted=False)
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
        config = self._config
        dense_weight, final = self._final_rewards(outcome)
        moves = [step for step in self._steps if step.columns.acted.any()]
        potentials, values = np.zeros((2, len(moves), len(final)), final.dtype)
        acted = np.zeros(values.shape, np.bool_)
        for time, step in enumerate(moves):
            potentials[time, step.rows] = config.shaping * step.columns.standing + dense_weight * step.dense_rewards
            values[time, step.rows] = step.value
            acted[time, step.rows] = True
        rewards = shaped_rewards(potentials, final, acted)
        if config.shuffle:
            for row, moved in zip(rewards[::-1], acted[::-1], strict=True):
                # Centred, or a longer episode would still collect more of other episodes' rewards.
                row[moved] = self._rng.permutation(row[moved] - row[moved].mean())
        for step, advantages in zip(
            moves, gae(rewards, values, acted, config.discount, config.gae_lambda), strict=True
        ):
            step.columns.advantages[:] = advantages[step.rows]
            step.columns.value_targets[:] = advantages[step.rows] + step.value

    def _final_rewards(self, outcome: Outcome) -> tuple[float, Floats]:
        """The weight that keeps dense rewards within their share of the mean score, and what each episode earns."""
        paid = pay(self._config.reward, outcome, self._config.side)
        if self._config.side is Side.ADVERSARY:
            rewards, k = paid.reshape(-1, TRIES), self._config.best_of
            return 0.0, (best_of(rewards, k) if k > 1 else leave_one_out(rewards)).ravel()
        dense = outcome.points.sum(axis=1)
        largest = max(np.abs(dense).max(), *(np.abs(step.dense_rewards).max() for step in self._steps), 1e-9)
        weight = self._config.dense * outcome.score.mean() / largest
        return weight, paid + weight * dense

    def _record(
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
