import numpy as np
import pytest

from rt_core import Purpose, Side, Verdict, load_player, make_game, play, world_seeds
from rt_core.players.scripts import Blind
from rt_league.evaluation.scoring import evaluate
from rt_league.stats import Interval

GAME = make_game("recall", "hard")
EXPERT, RANDOM = load_player("expert", GAME), load_player("random", GAME, Side.ADVERSARY)


def test_an_interval_covers_the_true_mean_95_times_in_100():
    intervals = map(Interval.of, np.random.default_rng(0).beta(4, 1, (2000, 100)))
    assert np.mean([each.low <= 0.8 <= each.high for each in intervals]) == pytest.approx(0.95, abs=0.015)


def test_the_interquartile_mean_ignores_wild_runs_and_its_interval_covers():
    assert Interval.interquartile(np.array([0.0, 0.5, 0.6, 0.7, 1.0])).mean == pytest.approx(0.6)
    for runs in (3, 10):
        intervals = map(Interval.interquartile, np.random.default_rng(0).normal(0.5, 0.02, (1500, runs)))
        assert np.mean([each.low <= 0.5 <= each.high for each in intervals]) == pytest.approx(0.95, abs=0.02)


def test_one_episode_rules_nothing_out():
    assert Interval.of(np.array([0.4])) == Interval(mean=0.4, low=0, high=1)


def test_an_evaluation_in_batches_equals_one_large_batch_of_held_out_worlds():
    result, whole = (
        evaluate(GAME, EXPERT, RANDOM, 1200, 3),
        play(GAME, EXPERT, RANDOM, world_seeds(Purpose.EVALUATION, 1200, 3)),
    )
    assert (result.score.mean, result.steps) == (whole.score.mean(), whole.steps)
    assert result.metrics["f1"] == pytest.approx(whole.metrics["f1"].mean())
    assert sum(share for name, share in result.metrics.items() if name.startswith("tactic/")) == pytest.approx(1)


def test_brier_score_and_calibration_of_a_constant_belief():
    class Constant(Blind):
        def decide(self, turn):
            fields = turn.view.blank_fields(len(turn))
            return Verdict(fields, {"quarantine": fields["quarantine"] + 0.25})

    bad = (
        play(GAME, Constant(EXPERT), RANDOM, world_seeds(Purpose.EVALUATION, 300, 0)).answer["quarantine"].any(1).mean()
    )
    metrics = evaluate(GAME, Constant(EXPERT), RANDOM, 300).metrics
    assert metrics["brier"] == pytest.approx(bad * 0.75**2 + (1 - bad) * 0.25**2)
    assert metrics["calibration"] == pytest.approx(bad - 0.25)
