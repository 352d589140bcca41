"""Whole leagues, played in this process."""

import json
import shutil
from contextlib import suppress
from itertools import count

import numpy as np
import pytest

from rt_core import InputError, Purpose, Side, load_player, play, world_seeds
from rt_league.launch import play_rounds
from rt_league.ppo.shard import Shard
from rt_league.rollout.executor import Executor
from rt_league.runs import checkpoints
from rt_league.runs import run as run_module
from rt_league.runs.run import Run
from tests.leagues import finish, new_run


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    run = new_run(tmp_path_factory.mktemp("league"))
    finish(run)
    return run


def test_each_cell_of_the_table_is_what_the_saved_members_score(finished):
    standings, game = finished.standings(), finished.game
    for (row, column), cell in np.ndenumerate(standings.payoff):
        pair = zip(Side, (standings.investigators[row], standings.adversaries[column]), strict=True)
        players = [load_player(f"{finished.folder}:{member.id}", game, side) for side, member in pair]
        scores = play(game, *players, world_seeds(Purpose.TABLE, standings.episodes[row][column], 0)).score
        assert (cell, standings.variance[row][column]) == pytest.approx((scores.mean(), scores.var()), abs=1e-6)
    assert len(np.unique(standings.payoff)) == 16
    assert len(np.unique(standings.episodes)) > 1


def test_every_role_is_frozen_and_the_population_stays_within_its_bound(finished):
    standings = finished.standings()
    for side, letters in zip(Side, (["i", "ix"], ["a", "ax", "al"]), strict=True):
        everyone = [member.id for member in standings.members(side) + standings.retired[side] if member.round]
        assert sorted(everyone) == sorted(f"{letter}{number}" for letter in letters for number in (1, 2, 3))
        assert len(standings.members(side)) == 4
        assert f"{side[0]}3" in [member.id for member in standings.members(side)]
    assert standings.adversaries[0].id == "random"
    assert load_player(f"{finished.folder}:{standings.retired[Side.INVESTIGATOR][0].id}", finished.game)


def test_the_champion_is_the_nash_mixture(finished):
    standings = finished.standings()
    weights = np.array([member.weight for member in standings.investigators])
    assert (weights @ standings.payoff).min() == pytest.approx(standings.value)
    champion = load_player(str(finished.folder), finished.config.game.build())
    assert champion.weights == pytest.approx(weights[weights > 0])


def test_extending_a_run_equals_asking_for_more_rounds(finished, tmp_path):
    short = new_run(tmp_path, league_rounds=1, learner_anneal_updates=finished.config.learner.anneal_updates)
    finish(short)
    with short.driving({"league.rounds": 3}) as longer:
        assert finish(longer).payoff == finished.standings().payoff
    assert Run.open(tmp_path).config == finished.config


def test_a_crash_before_any_write_of_a_round_loses_nothing(tmp_path, monkeypatch):
    finish(first := new_run(tmp_path / "first", game_name="path", league_rounds=1))
    write, left = run_module.write_whole, iter(())

    def crashing_write(path, content):
        if next(left, None) is None:
            path.with_name(path.name + ".partial").write_bytes(content[:10])
            raise KeyboardInterrupt
        write(path, content)

    tables = []
    for writes in count():
        with Run.open(shutil.copytree(first.folder, tmp_path / str(writes))).driving({"league.rounds": 2}) as run:
            left = iter(range(writes))
            with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
                for module in (run_module, checkpoints):
                    patch.setattr(module, "write_whole", crashing_write)
                undisturbed = finish(run).payoff
                break
            assert run.standings().round == 1
            tables.append(finish(run).payoff)
    assert tables == [undisturbed] * 9


@pytest.mark.parametrize(("scheme", "role"), [("fixed", None), ("selfplay", "main"), ("psro", "response")])
def test_the_simpler_schemes_train_on_as_many_episodes(tmp_path, scheme, role):
    episodes = []

    class Counting(Executor):
        def submit(self, task):
            episodes.extend(task.match.seeds if isinstance(task, Shard) else [])
            return super().submit(task)

    standings = play_rounds(new_run(tmp_path, game_name="path", league_scheme=scheme), Counting())
    assert [member.role for member in standings.adversaries] == ["script", *[role] * 3 * bool(role)]
    assert len(set(episodes)) == 3 * 2 * 5 * 32  # the smoke league's rounds, updates, trainees and batch


@pytest.mark.parametrize(
    "changes", [{}, {"seed": 1}, {"game_level": "easy"}, {"learner_dense": 0.25}, {"adversary_mains": 2}]
)
def test_another_seed_or_setting_trains_another_investigator(finished, tmp_path, changes):
    annealing = finished.config.learner.anneal_updates
    finish(run := new_run(tmp_path, league_rounds=1, league_active=5, learner_anneal_updates=annealing, **changes))
    ours, theirs = ((each.folder / "members/i1.safetensors").read_bytes() for each in (run, finished))
    assert (ours != theirs) is bool(changes)


def test_psro_reaches_the_value_of_a_small_path_game(tmp_path):
    run = new_run(tmp_path, "path", game_level="easy", league_rounds=10)
    assert finish(run).value == pytest.approx(1 / 2, abs=0.02)
    assert run.game.best_response(load_player(str(tmp_path), run.game)).score == pytest.approx(1 / 2, abs=0.02)


def test_scripts_and_guests_join_as_fixed_members_and_outlive_their_runs(finished, tmp_path):
    host = shutil.copytree(finished.folder, tmp_path / "host")
    fixed = {
        "league_investigators": ["expert", f"{host}:i1"],
        "league_adversaries": ["greedy", f"{host}:ax2", "random"],
    }
    run = new_run(tmp_path / "run", league_active=5, league_rounds=2, investigator_width=16, **fixed)
    shutil.rmtree(host)
    standings = finish(Run.open(run.folder))
    assert [(m.id, m.role, m.origin) for m in standings.investigators[:2]] == [
        ("expert", "script", ""),
        ("g1", "guest", "host:i1"),
    ]
    assert [member.id for member in standings.adversaries[:3]] == ["random", "greedy", "g2"]
    assert standings.investigators[0].weight == 1
    guest, original = (load_player(name, run.game) for name in (f"{run.folder}:g1", f"{finished.folder}:i1"))
    assert all(np.array_equal(array, original.weights[name]) for name, array in guest.weights.items())


def test_a_run_as_a_guest_brings_the_members_of_its_champion(finished, tmp_path):
    guests = new_run(tmp_path, league_active=8, league_adversaries=[str(finished.folder)]).standings().adversaries[1:]
    support = [member.id for member in finished.standings().adversaries if member.weight and member.id != "random"]
    assert [guest.origin.partition(":")[2] for guest in guests] == support


def test_a_run_keeps_its_own_copy_of_the_network_and_can_be_moved(tmp_path):
    (tmp_path / "sites.csv").write_text("from,to\nA,B\nB,C\nB,D\n")
    new_run(tmp_path / "run", game_network=str(tmp_path / "sites.csv"))
    (tmp_path / "sites.csv").unlink()
    with Run.open((tmp_path / "run").rename(tmp_path / "moved")).driving({"league.rounds": 1}) as run:
        assert finish(run).round == 1
    assert str(tmp_path) not in (run.folder / "config.toml").read_text()


def test_a_second_driver_is_refused(finished):
    with finished.driving({}), pytest.raises(InputError, match="another process"), finished.driving({}):
        pass


@pytest.mark.parametrize(("change", "cause"), [({"format": 3}, "format 3"), ({"rules": {"recall": 0}}, "rules 0")])
def test_a_run_of_another_format_or_other_rules_is_refused(finished, tmp_path, change, cause):
    header = shutil.copytree(finished.folder, tmp_path / "copy") / "run.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        Run.open(header.parent)


def test_a_run_holds_no_pickle(finished):
    kinds = {path.suffix for path in finished.folder.rglob("*") if path.is_file()}
    assert kinds - {".lock"} == {".json", ".toml", ".safetensors", ".sha256"}
