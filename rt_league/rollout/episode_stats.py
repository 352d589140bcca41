"""The figures that describe a batch of episodes, in any game. `docs/metrics.md` explains each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rt_core import STOP, Form, Outcome, Side
from rt_core.arrays import Floats
from rt_core.contract.game import AnyGame

BINS = 10


@dataclass(frozen=True)
class EpisodeStats:
    """Sums over episodes, so that batches add up to exactly what one large batch would give."""

    scores: Floats
    steps: int
    sums: dict[str, float]
    tactics: dict[str, int]
    beliefs: dict[str, Floats]
    """For each field, by bin of belief: [(slots, belief, truth, squared error), BINS]."""

    @classmethod
    def of(cls, game: AnyGame, outcome: Outcome) -> "EpisodeStats":
        sums = {name: float(values.sum()) for name, values in outcome.metrics.items()}
        sums["steps"] = float(outcome.verbs[Side.INVESTIGATOR][:, STOP + 1 :].sum())
        sums |= {f"dense/{t}": float(p) for t, p in zip(game.dense_terms, outcome.points.sum(axis=0), strict=True)}
        verbs, uses = game.views[Side.ADVERSARY].layout.verbs, outcome.verbs[Side.ADVERSARY].sum(axis=0)
        tactics = {verbs[i].name: int(uses[i]) for i in range(STOP + 1, len(verbs))}
        return cls(outcome.score, outcome.steps, sums, tactics, dict(_bin_beliefs(game, outcome)))

    @classmethod
    def of_each(cls, game: AnyGame, outcomes: Sequence[Outcome]) -> "EpisodeStats":
        return cls.total([cls.of(game, outcome) for outcome in outcomes])

    @classmethod
    def total(cls, parts: Sequence["EpisodeStats"]) -> "EpisodeStats":
        def add(tables: list[dict[str, Any]]) -> dict[str, Any]:
            shared = [name for name in tables[0] if all(name in table for table in tables)]
            return {name: sum(table[name] for table in tables) for name in shared}

        return cls(
            np.concatenate([part.scores for part in parts]),
            sum(part.steps for part in parts),
            add([part.sums for part in parts]),
            add([part.tactics for part in parts]),
            add([part.beliefs for part in parts]),
        )

    def reward(self, side: Side) -> float:
        """The side's mean reward."""
        score = float(self.scores.mean())
        return score if side is Side.INVESTIGATOR else 1 - score

    def means(self) -> dict[str, float]:
        means = {name: value / len(self.scores) for name, value in self.sums.items()}
        if "calls" in means:  # a share of all calls, and not a mean of each episode's share
            means["valid_calls"] /= means["calls"] or 1
        moves = max(sum(self.tactics.values()), 1)
        means |= {f"tactic/{name}": uses / moves for name, uses in self.tactics.items()}
        for i, (field, (slots, belief, truth, error)) in enumerate(self.beliefs.items()):
            suffix, count = f"/{field}" if i else "", max(slots.sum(), 1)
            means[f"brier{suffix}"] = float(error.sum() / count)
            means[f"calibration{suffix}"] = float(np.abs(belief - truth).sum() / count)
        return means


def _bin_beliefs(game: AnyGame, outcome: Outcome) -> Iterator[tuple[str, Floats]]:
    for i, field in enumerate(game.views[Side.INVESTIGATOR].layout.fields):
        if field.form is not Form.ONE and field.name in outcome.verdict.belief:
            slots = outcome.last_seen.eligible[:, i].nonzero()
            belief, truth = outcome.verdict.belief[field.name][slots], outcome.answer[field.name][slots] > 0
            bins = np.minimum(belief * BINS, BINS - 1).astype(int)
            parts = (None, belief, truth, (belief - truth) ** 2)
            yield field.name, np.array([np.bincount(bins, part, BINS) for part in parts], float)
