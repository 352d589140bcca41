"""One batch of play, as a pure function: players and seeds in, columns out.

The investigator is paid at each step the change in what its belief would score, so its rewards add
up to the final score less the opening one. The adversary is paid once, at the end. It plays each
world several times and is judged against its other tries there. The investigator rolls the same
dice in each, so that takes out the luck of the deal and much of the luck of play.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from rt_core import Episodes, Form, Game, Outcome, Player, Side, Turn, Verdict
from rt_core.arrays import Floats, Ints, Seeds
from rt_core.dice import branch
from rt_core.players import Trembling
from rt_core.turn import stops
from rt_league.columns import Columns, join
from rt_league.graph import Seen
from rt_league.metrics import Tally
from rt_league.network import Reading
from rt_league.policy import Belief, Choice, NetworkPlayer

TRIES = 8
THRESHOLDS = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True)
class Lesson:
    """Which side asked for a match, and how it is paid."""

    side: Side
    discount: float
    gae_lambda: float
    dense: float = 0.0
    shuffle: bool = False


@dataclass(frozen=True)
class Match:
    investigator: Player
    adversary: Player
    seeds: Seeds
    lesson: Lesson | None = None
    tremble: float = 0.0
    """The chance that each of the adversary's moves is replaced by a random one."""


@dataclass(frozen=True)
class Batch:
    tally: Tally
    lesson: Lesson | None = None
    columns: Columns[NDArray[Any]] | None = None
    threshold_scores: Floats | None = None
    """The mean score with each field cut at each of `THRESHOLDS`: [fields, thresholds]."""


def play_match(game: Game[Any, Any, Any], match: Match) -> Batch:
    players, lesson = {Side.INVESTIGATOR: match.investigator, Side.ADVERSARY: match.adversary}, match.lesson
    if match.tremble:
        players[Side.ADVERSARY] = Trembling(match.adversary, match.tremble)
    if lesson is None:
        return Batch(Tally.of(game, Episodes(game, match.seeds).play(players)))

    seeds = match.seeds
    if lesson.side is Side.ADVERSARY:
        seeds = np.repeat(seeds[: len(seeds) // TRIES], TRIES)
    episodes = Episodes(game, seeds, luck={lesson.side: match.seeds})
    learner = players[lesson.side]
    assert isinstance(learner, NetworkPlayer)
    recorder = players[lesson.side] = _Recorder(learner, episodes)
    outcome = episodes.play(players)
    columns = recorder.columns(outcome, lesson, np.random.default_rng(branch(match.seeds[:1], 0)))
    return Batch(Tally.of(game, outcome), lesson, columns, recorder.threshold_scores)


class _Step(NamedTuple):
    rows: Ints
    columns: Columns[NDArray[Any]]
    value: Floats
    points: Floats  # dense rewards so far


class _Recorder(Player):
    """Plays as the learner does, and notes beside each step what the truth says of it."""

    def __init__(self, player: NetworkPlayer, episodes: Episodes) -> None:
        self._player, self._episodes = player, episodes
        self._steps: list[_Step] = []
        self.threshold_scores: Floats | None = None

    def act(self, turn: Turn[Any]) -> Ints:
        seen = Seen.of(turn.observation)
        reading = self._player.read(seen)
        choice = self._player.choose(turn, reading)
        self._note(turn, seen, reading, choice, acted=True)
        return choice.actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        player, seen = self._player, Seen.of(turn.observation)
        reading, idle = player.read(seen), stops(len(turn))
        options = np.ones((len(turn), max(player.layout.arity - 1, 0), reading.graph.slots), np.bool_)
        belief = self._note(turn, seen, reading, Choice(idle, np.zeros(len(turn), np.float32), options), False)
        self.threshold_scores = self._try_thresholds(belief)
        return Verdict(player.cut(belief, player.thresholds), belief.chances)

    def columns(self, outcome: Outcome, lesson: Lesson, rng: np.random.Generator) -> Columns[NDArray[Any]] | None:
        """Fill in the advantages by GAE, walking back from the end of each episode."""
        if not self._steps:
            return None
        points = outcome.points.sum(axis=1)
        if lesson.side is Side.INVESTIGATOR:
            reach = max(np.abs(points).max(), *(np.abs(step.points).max() for step in self._steps), 1e-9)
            dense = lesson.dense * outcome.score.mean() / reach
            final = outcome.score + dense * points
        else:
            tries = 1 - outcome.score.reshape(-1, TRIES)
            dense, final = 0.0, (tries - (tries.sum(axis=1, keepdims=True) - tries) / (TRIES - 1)).ravel()

        worth, value, advantage = final, np.zeros_like(final), np.zeros_like(final)
        for step in reversed(self._steps):
            if step.columns.acted.any():
                rows, standing = step.rows, step.columns.standing + dense * step.points
                rewards = worth[rows] - standing
                if lesson.shuffle:
                    # Centred, or a longer episode would still collect more of other episodes' rewards.
                    rewards = rng.permutation(rewards - rewards.mean())
                ahead = value[rows] + lesson.gae_lambda * advantage[rows]
                advantage[rows] = rewards + lesson.discount * ahead - step.value
                step.columns.advantages[:] = advantage[rows]
                step.columns.value_targets[:] = advantage[rows] + step.value
                worth[rows], value[rows] = standing, step.value
        columns = join([step.columns for step in self._steps])
        return columns._replace(answer=rng.permutation(columns.answer)) if lesson.shuffle else columns

    def _note(self, turn: Turn[Any], seen: Seen, reading: Reading, choice: Choice, acted: bool) -> Belief:
        player, episodes, rows = self._player, self._episodes, turn.movers.rows
        belief = player.believe(turn, reading)
        answer, standing = np.zeros(seen.eligible.shape, np.float16), np.zeros(len(rows), np.float32)
        if turn.side is Side.INVESTIGATOR:
            standing[:] = episodes.score(rows, player.cut(belief, player.thresholds)).score
            right = episodes.game.answer(episodes.state, rows)
            for i, field in enumerate(player.layout.fields):
                truth = right[field.name][:, : reading.graph.slots]
                answer[:, i, : truth.shape[1]] = truth
        columns = Columns(
            **{name: tensor.numpy() for name, tensor in seen._asdict().items()},
            actions=choice.actions,
            options=choice.options,
            acted=np.full(len(rows), acted),
            logp=choice.logp,
            standing=standing,
            advantages=np.zeros(len(rows), np.float32),
            value_targets=np.zeros(len(rows), np.float32),
            answer=answer,
        )
        value = reading.value(torch.from_numpy(standing)).numpy()
        self._steps.append(_Step(rows, columns, value, episodes.points[rows].sum(axis=1)))
        return belief

    def _try_thresholds(self, belief: Belief) -> Floats:
        player, episodes = self._player, self._episodes
        verdict = player.cut(belief, player.thresholds)
        scores = np.zeros((len(player.layout.fields), len(THRESHOLDS)))
        for i, field in enumerate(player.layout.fields):
            if field.form is not Form.ONE:
                for j, threshold in enumerate(THRESHOLDS):
                    named = (belief.chances[field.name] > threshold) * belief.fractions[field.name]
                    scores[i, j] = episodes.score(episodes.rows, verdict | {field.name: named}).score.mean()
        return scores


def fit_thresholds(scores: Floats) -> Floats:
    """Each field's best threshold. Among equals, the nearest to a half."""
    best: Floats = THRESHOLDS[(scores - 1e-9 * np.abs(THRESHOLDS - 0.5)).argmax(axis=1)]
    return best
