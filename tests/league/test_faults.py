"""Faults that other leagues have had. `test_executor.py` has stale weights after a restart, and the actors' memory."""

import gc

import numpy as np
import pytest

from rt_core import Mixture, Side
from rt_league.config.roles import Role
from rt_league.models.policy import NetworkPlayer
from rt_league.population.league import League
from rt_league.population.round import play_round
from rt_league.ppo.learner import PpoLearner
from rt_league.ppo.policy_trainer import PolicyTrainer
from rt_league.rollout.executor import Executor
from rt_league.runs.players import load_member
from rt_league.runs.run import Run
from rt_league.trainer import ignore
from tests.leagues import finish, new_run

SMALL = {"game_name": "path", "investigator_league_exploiters": 1}


def start(run):
    league = League(run, Executor())
    return league, PpoLearner(league)


def play(league, learner, rounds):
    for _ in range(rounds):
        play_round(league, learner, ignore)


def same_weights(first, second):
    return all(np.array_equal(array, second.weights[name]) for name, array in first.weights.items())


def test_live_weights_never_overwrite_a_frozen_opponent(tmp_path):
    """Without averaging, so that the snapshot is taken from the live weights themselves."""
    league, learner = start(run := new_run(tmp_path, adversary_averaging=0.0, **SMALL))
    play(league, learner, 1)
    in_use, saved = (
        league.member(run.game, Side.ADVERSARY, "a1"),
        (tmp_path / "members" / "a1.safetensors").read_bytes(),
    )
    assert same_weights(in_use, learner._trainer.player("adversary"))
    play(league, learner, 2)
    assert not same_weights(in_use, learner._trainer.player("adversary"))
    assert same_weights(in_use, load_member(run, run.game, Side.ADVERSARY, "a1"))
    assert (tmp_path / "members" / "a1.safetensors").read_bytes() == saved


@pytest.mark.parametrize("weights", ["averaged", "live"])
def test_a_main_is_met_with_the_chosen_weights_and_always_frozen_as_its_average(tmp_path, weights):
    changes = {"league_scheme": "selfplay", "league_opponent_weights": weights, "investigator_averaging": 1.0}
    league, learner = start(run := new_run(tmp_path, game_name="path", **changes))
    play(league, learner, 2)
    live, frozen = learner._trainer.player("investigator"), load_member(run, run.game, Side.INVESTIGATOR, "i2")
    [met] = next(
        match for asked, match in learner._schedule(99) if asked.trainee.side is Side.ADVERSARY
    ).investigator.members
    assert (same_weights(met, live), same_weights(met, frozen)) == (weights == "live", weights == "averaged")
    assert same_weights(frozen, learner._trainer.averaged_policy("investigator"))


@pytest.mark.parametrize("kind", ["adaptive", "ladder"])
def test_a_grown_league_restores_whole(tmp_path, kind):
    changes = SMALL | {"league_patience": 2, "curriculum_kind": kind, "curriculum_window": 9, "curriculum_threshold": 0}
    changes["learner_anneal_updates"] = 14
    whole = finish(new_run(tmp_path / "whole", league_rounds=7, **changes))
    halfway = finish(new_run(tmp_path / "cut", league_rounds=4, **changes))
    assert all(halfway.retired.values())
    assert halfway.curriculum != whole.curriculum
    with Run.open(tmp_path / "cut").driving({"league.rounds": 7}) as run:
        assert finish(run).model_dump(exclude={"seconds"}) == whole.model_dump(exclude={"seconds"})


def test_the_driver_holds_no_more_networks_as_the_population_grows(tmp_path, monkeypatch):
    def networks():
        gc.collect()
        return sum(type(each) is NetworkPlayer for each in gc.get_objects())

    monkeypatch.setattr("rt_league.population.league.CACHED_PLAYERS", 10)
    league, learner = start(new_run(tmp_path, **SMALL))
    before = networks()
    play(league, learner, 5)
    assert len(list((tmp_path / "members").iterdir())) == 30
    assert networks() - before <= 10
    assert len(league.table._cells) == 16


def test_an_exploiter_is_frozen_before_it_is_reset(tmp_path, monkeypatch):
    before_reset, reset = {}, PolicyTrainer.reset

    def watched(self, name, start, number):
        before_reset[name, number] = self.player(name)
        reset(self, name, start, number)

    monkeypatch.setattr(PolicyTrainer, "reset", watched)
    league, learner = start(run := new_run(tmp_path, **SMALL))
    play(league, learner, 2)
    frozen, first = (load_member(run, run.game, Side.ADVERSARY, name) for name in ("ax2", "a1"))
    assert same_weights(frozen, before_reset["adversary-main_exploiter", 2])
    assert not same_weights(frozen, first)
    assert same_weights(learner._trainer.player("adversary-main_exploiter"), first)
    assert not {"adversary", "investigator"} & {name for name, _ in before_reset}


def test_each_role_has_its_own_pool_and_it_is_the_other_sides(tmp_path):
    league, learner = start(run := new_run(tmp_path, curriculum_kind="none", **SMALL))
    play(league, learner, 2)
    frozen = {id(league.member(run.game, side, m.id)): side for side in Side for m in league.standings.members(side)}
    mains = {side: learner._trainer.averaged_policy(side.value) for side in Side}
    met = {}
    for request, match in (each for update in range(4, 10) for each in learner._schedule(update)):
        side, role = request.trainee.side, request.trainee.role
        for rival in Mixture([getattr(match, side.other.value)], [1]).members:
            assert frozen[id(rival)] is side.other if id(rival) in frozen else same_weights(rival, mains[side.other])
            met.setdefault((side, role), set()).add("frozen" if id(rival) in frozen else "live")
    pools = {Role.MAIN: {"live", "frozen"}, Role.MAIN_EXPLOITER: {"live"}, Role.LEAGUE_EXPLOITER: {"frozen"}}
    assert met == {(side, role): pool for side in Side for role, pool in pools.items()}


def test_a_main_learns_nothing_from_the_matches_that_exploiters_asked_for(tmp_path):
    """In the first round no exploiter is frozen yet, so the mains cannot tell whether there are any."""
    none = {f"{side}_{role}_exploiters": 0 for side in Side for role in ("main", "league")}
    runs = [new_run(tmp_path / str(i), league_rounds=1, **SMALL | changes) for i, changes in enumerate(({}, none))]
    crowded, alone = (finish(run).steps for run in runs)
    assert crowded > 2 * alone
    for side in Side:
        assert same_weights(*(load_member(run, run.game, side, f"{side[0]}1") for run in runs))
