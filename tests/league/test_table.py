"""The table and the rules for freezing, on path-game scripts whose scores are known."""

from types import SimpleNamespace

import numpy as np
import pytest

from rt_core import Side, load_player, make_game
from rt_core.games.path.exact import Hider
from rt_core.games.path.expert import Search
from rt_league.config.roles import Role, Trainee
from rt_league.config.root import Config
from rt_league.population import meta_solver
from rt_league.population.freezing import decide_freeze
from rt_league.population.payoff_table import PayoffTable
from rt_league.population.selection import least_missed, worth_of_more
from rt_league.rollout.executor import Executor
from rt_league.runs.state import Member, Standings
from tests.networks import untrained

GAME = make_game("path", "easy")
PLAYERS = {
    "left": Search(np.arange(5) < 3),
    "right": Search(np.arange(5) > 1),
    "middle": Search(np.isin(range(5), (1, 2))),
    "idle": load_player("blind", GAME),
    "dicer": load_player("random", GAME),
    "twin": load_player("random", GAME),
    **{f"at{place}": Hider(place) for place in range(5)},
}


def table_of(investigators, adversaries, role=Role.MAIN_EXPLOITER, **league):
    config = Config().changed({f"league.{key}": value for key, value in league.items()})
    table = PayoffTable(Standings(), config, GAME, Executor(), lambda side, name: PLAYERS[name])
    named = zip(Side, (investigators, adversaries), strict=True)
    table.add([(side, Member(id=name, role=role, round=1)) for side, names in named for name in names])
    table.fill()
    return table


def active(table, side=Side.INVESTIGATOR):
    return [member.id for member in table.members[side]]


def test_the_weakest_retire_and_the_support_stays():
    table = table_of(["idle", "left", "middle", "right"], ["at0", "at4"], active=2)
    table.retire(2)
    assert active(table) == ["left", "right"]
    assert table.ranking()["value"] == pytest.approx(0.5)


def test_a_retired_member_returns_when_it_would_beat_the_value_and_not_before():
    table = table_of(["left", "right"], ["at0"], active=2, retrials=5)
    table.add([(Side.INVESTIGATOR, Member(id="idle", role=Role.MAIN, round=2))])
    table.fill()
    table.retire(2)
    assert (active(table), table.retry(np.random.default_rng(0))) == (["left", "idle"], 0)
    table.add([(Side.ADVERSARY, Member(id="at4", role=Role.MAIN))])
    table.fill()
    assert table.retry(np.random.default_rng(0)) == 1
    assert (active(table)[-1], table.ranking()["retired"][Side.INVESTIGATOR]) == ("right", [])
    assert table.ranking()["value"] == pytest.approx(0.5)


def test_extra_episodes_skip_cells_that_are_certain():
    table = table_of(["left", "dicer"], ["at0", "at4"], table_episodes=50, table_extra=2)
    table.refine()
    assert table.ranking()["episodes"] == [[50, 50], [50, 150]]


def test_a_clone_that_comes_late_moves_neither_the_table_nor_the_ranking():
    tables = [table_of(["left", "dicer"], ["at0", "at4"], table_episodes=50, table_extra=2) for _ in range(2)]
    for table, newcomers in zip(tables, ([], ["twin"]), strict=True):
        table.refine()
        table.add([(Side.INVESTIGATOR, Member(id=name, role=Role.MAIN)) for name in newcomers])
        table.fill()
        table.refine()
    plain, cloned = (table.ranking() for table in tables)
    assert cloned["payoff"] == [*plain["payoff"], plain["payoff"][1]]
    assert cloned["episodes"][2] == [50, 250]
    assert [each.weight for each in cloned["adversaries"]] == [each.weight for each in plain["adversaries"]]


def test_more_episodes_are_worth_most_where_the_table_is_unsure_and_it_matters():
    payoff = np.array([[0.6, 0.9], [0.59, 0.9], [0.2, 0.9]])
    worth = worth_of_more(payoff, np.full((3, 2), 0.04), np.full((3, 2), 100), meta_solver.solve(payoff), 100)
    assert worth[0, 0] > worth[1, 0] > 1000 * max(worth[2, 0], worth[0, 1])
    surer = worth_of_more(
        payoff, np.full((3, 2), 0.04), np.array([[5000, 100], [100] * 2, [100] * 2]), meta_solver.solve(payoff), 100
    )
    assert surer[1, 0] > surer[0, 0]


def test_another_meta_solver_keeps_a_clone_that_is_in_its_champion():
    rewards = np.array([[0.2, 0.2], [1, 0], [1, 0]])
    recent = meta_solver.Equilibrium(np.array([0, 0.5, 0.5]), np.array([0.5, 0.5]), 0.5)
    assert least_missed(rewards, recent, range(3), is_nash=False) == 0


def test_a_clone_is_least_missed_and_then_whoever_costs_least_value():
    rewards = np.array([[1, 0], [0, 1], [0.2, 0.2], [1, 0]])
    assert least_missed(rewards, meta_solver.solve(rewards), range(4)) == 3
    rewards = np.array([[1, 0], [0, 1], [0.6, 0.4]])
    assert meta_solver.solve(rewards).rows.all()
    assert least_missed(rewards, meta_solver.solve(rewards), [1, 2]) == 2


@pytest.mark.parametrize(
    ("role", "rivals", "age", "frozen"),
    [
        (Role.MAIN, ["at4"], 1, True),
        (Role.RESPONSE, ["at4"], 1, True),
        (Role.MAIN_EXPLOITER, ["at0"], 1, True),  # it hurts `left` more than a hider at 0 does
        (Role.MAIN_EXPLOITER, ["at4"], 2, False),  # nothing can do more than a hider at 4
        (Role.MAIN_EXPLOITER, ["at4"], 3, True),
        (Role.LEAGUE_EXPLOITER, ["at0"], 1, True),
        (Role.LEAGUE_EXPLOITER, ["at4"], 2, False),
    ],
)
def test_an_exploiter_is_frozen_when_it_succeeds_or_its_time_is_up(role, rivals, age, frozen):
    table, player = table_of(["left"], rivals, Role.MAIN), untrained(GAME, Side.ADVERSARY)
    league = SimpleNamespace(table=table, config=Config().changed({"league.patience": 3}), round=age, restarts={})
    rng = np.random.default_rng(0)
    league.rng = lambda *key: rng
    decisions = [decide_freeze(league, Trainee(Side.ADVERSARY, role, 1), player) for _ in range(60)]
    assert {decision.snapshot is not None for decision in decisions} == {frozen}
    resets = {Role.MAIN: 0, Role.LEAGUE_EXPLOITER: 0.25}.get(role, 1) * frozen
    assert np.mean([decision.reset for decision in decisions]) == pytest.approx(resets, abs=0.12)
