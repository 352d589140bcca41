import numpy as np
import pytest

from rt_core import Side, make_game
from rt_core.contract.episodes import Episodes
from rt_core.games.recall.inquire import Term
from rt_core.games.recall.state import Inquiry
from tests.playing import Witness, seeds, sides

GAME = make_game("recall", "hard")
SITES = GAME.settings.sites


@pytest.fixture(scope="module")
def solved():
    """Episodes whose notebooks hold all the bad stock, their right verdicts, and the share of budget spent."""
    episodes = Episodes(GAME, seeds(100))
    outcome = episodes.play(sides(GAME, Witness(episodes)))
    return episodes, outcome.answer, outcome.verbs[Side.INVESTIGATOR] @ [0, 1, 1, 2] / GAME.settings.budget


@pytest.mark.parametrize(
    ("dropped", "penalty"), [((), 0), (("notify",), 0.1), (("source",), 0.05), (("source", "tactic"), 0.1)]
)
def test_budget_notification_and_diagnosis_each_take_up_to_a_tenth(solved, dropped, penalty):
    episodes, answer, spent = solved
    verdict = answer | {name: np.zeros_like(answer[name]) for name in dropped}
    assert episodes.score(episodes.rows, verdict).score == pytest.approx(1 - 0.1 * spent - penalty)


def test_f1_is_over_quantity_and_a_stock_can_be_held_in_part(solved):
    episodes, answer, _ = solved
    metrics = episodes.score(episodes.rows, answer | {"quarantine": answer["quarantine"] / 2}).metrics
    assert (metrics["precision"] == 1).all()
    assert metrics["recall"] == pytest.approx(0.5, abs=0.02)
    assert metrics["f1"] == pytest.approx(2 / 3, abs=0.02)


def test_holding_everything_costs_precision(solved):
    episodes, answer, _ = solved
    held = episodes.state.notebook.stocks.held
    bad = (answer["quarantine"][:, SITES:] * held).sum(axis=1)
    metrics = episodes.score(episodes.rows, answer | {"quarantine": np.ones_like(answer["quarantine"])}).metrics
    assert (metrics["recall"] == 1).all()
    assert metrics["precision"] == pytest.approx(bad / held.sum(axis=1), abs=1e-4)


def test_any_verdict_scores_within_0_and_1(solved):
    episodes, answer, _ = solved
    rng = np.random.default_rng(0)
    wild = np.array([-3, 0, 0.4, 1, 50, np.nan, np.inf], np.float32)
    score = episodes.score(episodes.rows, {name: rng.choice(wild, a.shape) for name, a in answer.items()}).score
    assert ((score >= 0) & (score <= 1)).all()


def test_a_verdict_earns_the_stated_dense_rewards(solved):
    episodes, answer, _ = solved
    right = episodes.score(episodes.rows, answer).points
    assert right[:, Term.QUARANTINE] == pytest.approx(0.28 * (answer["quarantine"] > 0).sum(axis=1), abs=1e-4)
    assert right[:, Term.NOTIFICATION] == pytest.approx(0.04 * answer["notify"].sum(axis=1), abs=1e-4)

    innocent = (answer["quarantine"] == 0).astype(np.float32)
    wrong = episodes.score(episodes.rows, answer | {"quarantine": innocent}).points
    orders = (innocent[:, SITES:] * episodes.state.notebook.stocks.held > 0).sum(axis=1)
    assert wrong[:, Term.QUARANTINE] == pytest.approx(-0.35 * orders, abs=1e-4)


def test_an_inquiry_earns_its_stated_reward_and_cannot_be_repeated():
    episodes, earned = Episodes(GAME, seeds(200)), {verb: [] for verb in Inquiry}

    def watch(turn, actions):
        before = episodes.points.sum(axis=1)
        episodes.advance(turn, actions)
        if turn.side is Side.INVESTIGATOR:
            rows, (verbs, entities) = turn.movers.rows, actions[:, :2].T
            for verb, gain in zip(verbs, (episodes.points.sum(axis=1) - before)[rows], strict=True):
                earned[verb].append(round(float(gain), 4))
            assert not episodes.last_turn().observation.legal[rows, verbs, entities][verbs > 0].any()

    episodes.play(sides(GAME, "random"), watch)
    assert min(earned[Inquiry.INSPECT]) == 0.08
    assert 0.12 < max(earned[Inquiry.INSPECT]) <= 0.2
    assert min(earned[Inquiry.TRACE]) == 0.12
    assert 0.2 < max(earned[Inquiry.TRACE]) <= 0.25
    assert set(earned[Inquiry.TEST]) == {0}
