"""Domains as people write them."""

import numpy as np
import pytest

from rt_core import InputError, make_game
from rt_core.contract.episodes import Episodes
from rt_core.games.audit.domain import DOMAINS, read_domain
from rt_core.games.audit.state import Anomaly, Kind
from tests.playing import Witness, seeds, sides

LOANS = DOMAINS["loans"].read_text()
SMALLEST = """
system: A school offers places.
decision: offer
groups: {girls: 0.4, boarders: 0.25}
features: {grades: , essay: {Grades: 0.5}, sport: , music: , fees: , 007: }
scores:
  academic: {grades: 0.8, essay: 0.4}
  clubs: {sport: 0.4, music: -0.4}
"""


def saved(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "domain.yaml").write_text(text, encoding)
    return path


def test_the_smallest_domain_plays_and_its_features_have_variance_1(tmp_path):
    game = make_game("audit", "1", domain_file=saved(tmp_path, SMALLEST))
    truth = game.deal(seeds(200)).truth
    clean = truth.plot.anomaly == Anomaly.CLEAN
    spreads = truth.values[clean][:, truth.variables[0].kind == Kind.FEATURE].std(axis=2)
    assert spreads.mean() == pytest.approx(1, abs=0.01)
    assert np.abs(spreads - 1).max() < 0.15
    episodes = Episodes(hard := make_game("audit", domain_file=tmp_path / "domain.yaml"), seeds(300))
    assert episodes.play(sides(hard, Witness(episodes))).score.mean() > 0.9
    assert "007" in read_domain(tmp_path / "domain.yaml").features


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_the_same_domain(tmp_path, encoding):
    assert read_domain(saved(tmp_path, LOANS.replace("\n", " \r\n"), encoding)) == read_domain(DOMAINS["loans"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("years employed: {}", "years employed: {debt ratio: 0.1}", "in a cycle"),
        ("savings: {income: 0.4}", "savings: {incme: 0.4}", "savings: unknown feature 'incme'; did you mean 'income'"),
        ("savings: {income: 0.4}", "savings: {income: 0.7}", "income moves savings by 0.70"),
        ("savings: {income: 0.4}", "savings: {income: nan}", "finite"),
        ("savings: {income: 0.4}", "savings: {income: 1e300}", "none may pass 1"),
        ("savings: {income: 0.4}", "savings: {income: 0,4}", "savings"),
        ("device price: {}", "Savings: {}", "'Savings' is named twice in the domain"),
        ("device price: {}", "june: {}", "keeps the name 'june'"),
        ("credit age: 0.5", "INCOME: 0.5", "'INCOME' is named twice in the scores"),
        ("credit age: 0.5", "credit age: 0.1", "conduct: the weight of credit age is 0.1"),
        ("women: 0.4", "women: 40", "groups.women"),
        ("groups:", "group:", "did you mean 'groups'"),
        (
            "device price: {}",
            "device price: {loan size: 0.5, credit age: 0.5, property value: 0.5, postcode cluster: 0.5}",
            "almost no noise",
        ),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, cause):
    assert old in LOANS
    with pytest.raises(InputError, match=cause):
        make_game("audit", domain_file=saved(tmp_path, LOANS.replace(old, new)))


def test_the_domain_of_unseen_is_held_out_under_any_name(tmp_path):
    assert make_game("audit", "1", domain_file=saved(tmp_path, DOMAINS["insurance"].read_text())).is_held_out()
    assert not make_game("audit", domain="hiring").is_held_out()
