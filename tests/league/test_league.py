"""Whole leagues, played in this process."""

import json
import shutil

import numpy as np
import pytest

from rt_core import InputError, Purpose, Side, load_player, play, world_seeds
from rt_league import run as run_module
from rt_league.arena import Arena
from rt_league.config import load_config
from rt_league.run import Run
from rt_league.training import train


def new_run(folder, **changes):
    return Run.create(folder, load_config("smoke", {key.replace("_", ".", 1): v for key, v in changes.items()}))


def finish(run):
    return train(run, Arena(run.config.game.build()))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    run = new_run(tmp_path_factory.mktemp("league"))
    finish(run)
    return run


def test_each_cell_of_the_table_is_what_the_saved_members_score(finished):
    standings, game = finished.standings(), finished.config.game.build()
    assert [member.id for member in standings.adversaries] == ["random", "a1", "a2", "a3"]
    seeds = world_seeds(Purpose.TABLE, finished.config.league.table_episodes, finished.config.seed)
    for investigator, row in zip(standings.investigators, standings.payoff, strict=True):
        for adversary, cell in zip(standings.adversaries, row, strict=True):
            pair = zip(Side, (investigator, adversary), strict=True)
            players = [load_player(f"{finished.folder}:{member.id}", game, side) for side, member in pair]
            assert play(game, *players, seeds).score.mean() == cell
    assert len(np.unique(standings.payoff)) == 12


def test_the_champion_is_the_nash_mixture(finished):
    standings = finished.standings()
    weights = np.array([member.weight for member in standings.investigators])
    assert (weights @ standings.payoff).min() == pytest.approx(standings.value)
    champion = load_player(str(finished.folder), finished.config.game.build())
    assert champion.weights == pytest.approx(weights[weights > 0])


def test_extending_a_run_equals_asking_for_more_rounds(finished, tmp_path):
    short = new_run(tmp_path, league_rounds=1)
    finish(short)
    with short.driving({"league.rounds": 3}) as longer:
        assert finish(longer).payoff == finished.standings().payoff
    assert Run.open(tmp_path).config == finished.config


def test_another_seed_gives_another_run(finished, tmp_path):
    assert finish(new_run(tmp_path, seed=1)).payoff != finished.standings().payoff


@pytest.mark.parametrize("writes", range(5, 10))
def test_a_crash_before_any_write_of_a_round_loses_nothing(finished, tmp_path, monkeypatch, writes):
    run, write, left = new_run(tmp_path), run_module._write, iter(range(writes))

    def crashing_write(path, content):
        if next(left, None) is None:
            path.with_name(path.name + ".partial").write_bytes(content[:10])
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(run_module, "_write", crashing_write)
        with pytest.raises(KeyboardInterrupt):
            finish(run)
    assert run.standings().round == 1
    assert finish(Run.open(tmp_path)).payoff == finished.standings().payoff


def test_fixed_trains_no_adversary_and_plays_about_as_many_steps(finished, tmp_path):
    standings = finish(new_run(tmp_path, league_scheme="fixed"))
    assert [member.id for member in standings.adversaries] == ["random"]
    assert standings.steps == pytest.approx(finished.standings().steps, rel=0.1)


@pytest.mark.parametrize("changes", [{"league_scheme": "selfplay"}, {"game_level": "easy"}, {"learner_dense": 0.25}])
def test_other_settings_train_to_another_table(finished, tmp_path, changes):
    payoff = finish(new_run(tmp_path, **changes)).payoff
    assert np.shape(payoff) == (3, 4)
    assert payoff != finished.standings().payoff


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


@pytest.mark.parametrize(("change", "cause"), [({"format": 2}, "format 2"), ({"rules": {"recall": 0}}, "rules 0")])
def test_a_run_of_another_format_or_other_rules_is_refused(finished, tmp_path, change, cause):
    header = shutil.copytree(finished.folder, tmp_path / "copy") / "run.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        Run.open(header.parent)


def test_a_run_holds_no_pickle(finished):
    kinds = {path.suffix for path in finished.folder.rglob("*") if path.is_file()}
    assert kinds - {".lock"} == {".json", ".toml", ".safetensors"}
