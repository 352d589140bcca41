"""What would otherwise give a wrong figure without a word, or end in a traceback."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from rt_app.submit.upload import config_and_files
from rt_core import Side
from rt_league import Run, load_config
from rt_league.config.run_kind import Kind
from rt_league.runs.atomic_io import read_arrays, write_whole
from rt_league.runs.sources import open_source
from tests.language import result
from tests.leagues import finish, new_run

STORED = Path(__file__).parents[1] / "promises" / "formats" / "1"
NETWORK = Path(__file__).parents[2] / "examples" / "shipments.csv"
TINY = ("--set=rollout.actors=0", "--set=league.rounds=1", "--set=league.updates=1", "--no-exploit")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "run"
    finish(new_run(folder, game_name="path", game_level="easy", league_rounds=4))
    return folder


@pytest.fixture
def run(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(trained, Path("mine"))


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """As the first release left them."""
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def refusal(rt, *arguments):
    code, out, err = rt(*arguments)
    assert (code, out) == (2, "")
    return err


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("member", ["i1", "i4"])
@pytest.mark.parametrize(
    "damage", [lambda own, other: other, lambda own, other: own[:-2000] + bytes(2000), lambda own, other: own[:500]]
)
def test_a_snapshot_of_any_round_that_was_changed_is_refused(rt, run, member, damage):
    file = run / "members" / f"{member}.safetensors"
    file.write_bytes(damage(file.read_bytes(), (run / "members" / "i2.safetensors").read_bytes()))
    assert f"{file} is damaged" in refusal(rt, "eval", f"{run}:{member}")


def test_training_does_not_go_on_from_an_old_snapshot_that_was_changed(rt, run):
    shutil.copy(run / "members" / "i2.safetensors", run / "members" / "i1.safetensors")
    assert "i1.safetensors is damaged" in refusal(rt, "resume", run, "--set=league.rounds=5")


def test_a_changed_adapter_or_network_file_is_refused(rt, stored):
    shutil.copy("grpo/members/i0/adapter_model.safetensors", "grpo/members/i1")
    assert "adapter_model.safetensors is damaged" in refusal(rt, "eval", "grpo")
    run = new_run(Path("own"), game_network=str(NETWORK)).folder
    (run / "network.csv").write_text("from,to\n")
    assert "network.csv is damaged" in refusal(rt, "league", run)


def test_weights_that_no_checksum_lists_must_be_finite_and_fit(rt, stored):
    for sums in Path("league/checkpoints").glob("*.sha256"):
        sums.write_text("".join(line for line in sums.read_text().splitlines(True) if "/i1." not in line))
    notes, arrays = read_arrays(file := Path("league/members/i1.safetensors"))
    save_file({name: array * np.nan for name, array in arrays.items()}, file, notes)
    assert "is not finite" in refusal(rt, "eval", "league:i1")
    shutil.copy("league/members/a1.safetensors", file)
    assert "not those of an investigator" in refusal(rt, "eval", "league:i1")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_an_adapter_must_be_finite(rt, stored, dtype):
    import torch
    from safetensors import torch as saving

    file = Path(shutil.copytree("grpo/members/i1", "adapter"), "adapter_model.safetensors")
    weights = {name: tensor.to(getattr(torch, dtype)) for name, tensor in saving.load_file(file).items()}
    next(iter(weights.values()))[0, 1] = torch.nan
    saving.save_file(weights, file)
    assert "is not finite" in refusal(rt, "eval", "llm:adapter")


def test_a_lost_checksum_file_is_named_as_the_run_falls_back(run, caplog):
    (run / "checkpoints" / "000004.sha256").unlink()
    assert Run.open(run).standings().round == 3
    assert "000004.sha256 is missing, so the checkpoint of round 3 is used" in caplog.text


@pytest.mark.parametrize(("old", "new", "key"), [('"easy"', '"hard"', "game.level"), ("seed = 0", "seed = 1", "seed")])
def test_an_edited_config_is_refused(rt, run, old, new, key):
    edit(run / "config.toml", old, new)
    for command in ("resume", "eval"):
        assert f"edited since the run began: {key} is" in refusal(rt, command, run)


@pytest.mark.parametrize("name", ["league", "grpo"])
def test_an_emptied_config_of_the_first_release_is_refused(rt, stored, name):
    Path(name, "config.toml").write_text("")
    assert "has been edited" in refusal(rt, "eval", name)


def test_a_key_that_may_change_on_resume_may_be_edited(run):
    edit(run / "config.toml", "rounds = 4", "rounds = 9")
    assert Run.open(run).rounds == 9


def test_a_board_and_or_resume_notice_that_the_network_has_changed(rt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    network = Path(shutil.copy(NETWORK, "mine.csv"))
    train = ("train", "smoke", "--out=run", "--or-resume", "--set=game.network=mine.csv", *TINY)
    board = ("--board=b", "--set=game.network=mine.csv", "--episodes=5")
    for _ in range(2):
        result(rt, *train)
        result(rt, "compare", "expert", *board)
    network.write_text("".join(network.read_text().splitlines(True)[:-1]))
    assert "mine.csv has changed" in refusal(rt, *train)
    assert "mine.csv has changed" in refusal(rt, "compare", "blind", *board)


def test_a_board_notices_that_its_opponent_has_trained_on(rt, run):
    for board, opponent in (("champion", "mine"), ("member", "mine:a1")):
        result(rt, "compare", "expert", f"--against={opponent}", f"--board={board}", "--episodes=5")
    shutil.rmtree(run)
    finish(new_run(run, game_name="path", game_level="easy", league_rounds=1))
    for board in ("champion", "member"):
        assert "has changed since the leaderboard" in refusal(rt, "compare", "blind", f"--board={board}")


def test_a_board_under_the_weaker_attack_is_shown_and_takes_no_new_entry(rt, stored):
    edit(Path("leaderboards/board.json"), '"against":"random"', '"against":"fresh"')
    assert len(result(rt, "compare", "--board=board")["rows"]) == 2
    assert "Against an earlier, weaker attack" in rt("compare", "--board=board")[1]
    assert "a weaker attack" in refusal(rt, "compare", "blind", "--board=board")


def test_runs_whose_settings_differ_need_the_user_to_choose(rt, run):
    finish(new_run(Path("other"), game_name="path", game_level="easy", game_nodes=7, league_rounds=1))
    for command in (("compare", run, "other"), ("compare", "other", run), ("eval", run, "--against=other")):
        assert "they differ in game.nodes" in refusal(rt, *command)
    for choice, played in (
        ("--set=game.nodes=6", "path at easy, with nodes = 6\n"),
        ("--level=easy", "path at easy\n"),
    ):
        assert played in rt("compare", run, "other", choice)[1]
        assert (
            result(rt, "compare", run, "other", choice)["rows"] == result(rt, "compare", "other", run, choice)["rows"]
        )
    assert len(result(rt, "compare", run, "other", "--sweep=game.nodes=5,7")["rows"]) == 4
    assert result(rt, "eval", "other")["settings"] == {"nodes": 7}


def test_a_repeated_adversary_is_cross_play(rt, tmp_path):
    players, both = ("expert", "random", "--episodes=30"), ("--against=greedy", "--against=devious")
    rows = result(rt, "compare", *players, *both, "--csv", tmp_path / "rows.csv")["rows"]
    assert rows == [row for against in both for row in result(rt, "compare", *players, against)["rows"]]
    assert [row["against"] for row in rows] == ["greedy", "greedy", "devious", "devious"]
    assert (tmp_path / "rows.csv").read_text().count(",devious,recall at hard") == 2
    assert "`rt compare` takes several" in refusal(rt, "eval", "expert", *both)


def test_the_champion_of_an_earlier_round_plays_as_it_did_then(rt, run):
    earlier = new_run(Path("earlier"), game_name="path", game_level="easy", league_rounds=2, learner_anneal_updates=8)
    finish(earlier)
    for side in Side:
        assert Run.open(run).after(2).standings().members(side) == earlier.standings().members(side)
    assert result(rt, "eval", "mine@2", "--against=mine@2") == result(rt, "eval", "earlier", "--against=earlier")
    rows = result(rt, "compare", "mine@*", "--against=fresh", "--episodes=10")["rows"]
    scores = {row["player"]: row["score"]["mean"] for row in rows}
    assert scores["mine@2"] == pytest.approx(result(rt, "exploit", "earlier")["score"]["mean"])
    assert len(scores) == 4
    assert "has no round 5" in refusal(rt, "eval", "mine@5")
    assert "RUN@N" in refusal(rt, "eval", "mine@last")


def test_a_run_of_the_first_release_has_the_champions_of_its_kept_checkpoints(rt, stored):
    assert result(rt, "eval", "league@2", "--episodes=9") == result(rt, "eval", "league", "--episodes=9")
    assert result(rt, "league", "league@1")["round"] == 1
    Path("league/checkpoints/000001.json").unlink()
    assert "as in league:i1" in refusal(rt, "eval", "league@1")


def test_nash_conv_is_what_both_sides_gain_by_a_best_response(rt, run):
    both = result(rt, "exploit", run, "--both", "--set=exploit.response_updates=4", "--set=rollout.actors=0")
    assert both["score"] == result(rt, "exploit", run)["score"]
    assert both["nash_conv"]["mean"] == pytest.approx(both["best_response"]["score"]["mean"] - both["score"]["mean"])
    assert both["best_response"]["score"]["high"] >= result(rt, "eval", "expert", "--against=mine")["score"]["low"]
    assert "NashConv needs both champions" in refusal(rt, "exploit", "mine:i1", "--both")


def test_a_pool_that_cannot_be_loaded_is_refused_before_any_training(rt, tmp_path):
    assert "'nobody' is neither" in refusal(
        rt, "train", "smoke", "--out", tmp_path, TINY[0], "--set=exploit.pool=['nobody']"
    )
    assert Run.open(tmp_path).standings().round == 0


def test_the_champion_of_an_earlier_round_goes_with_a_job(run, tmp_path):
    for name, content in config_and_files(load_config("path", {"league.adversaries": ["mine@1"]}), Kind.LEAGUE).items():
        write_whole(tmp_path / "job" / name, content if isinstance(content, bytes) else content.read_bytes())
    (source,) = load_config(tmp_path / "job" / "config.toml").league.adversaries
    assert source.startswith(str(tmp_path / "job"))
    assert open_source(source)[0].standings() == Run.open(run).after(1).standings()


def test_a_run_anneals_over_the_rounds_that_it_begins_with(tmp_path):
    run = new_run(tmp_path / "long", league_rounds=60)
    assert run.config.learner.anneal_updates == 60 * run.config.league.updates
    with run.driving({"league.rounds": 70}) as extended:
        assert extended.config.learner.anneal_updates == run.config.learner.anneal_updates


def test_without_shaping_the_final_reward_is_not_discounted(tmp_path):
    (file := tmp_path / "plain.toml").write_text("[learner]\nshaping = false\n")
    assert load_config(file).investigator.discount == 1
    assert load_config("osint", {"learner.shaping": False}).investigator.discount == 1
    assert load_config("osint", {"investigator.discount": 0.8, "learner.shaping": False}).investigator.discount == 0.8


def test_a_short_set_of_tasks_goes_on_a_board(rt, stored):
    for player in ("expert", "blind"):
        played = result(rt, "compare", player, "--against=tasks:tasks.jsonl", "--board=short", "--episodes=50")
    assert (played["contest"]["episodes"], len(played["rows"])) == (5, 2)


@pytest.mark.parametrize(
    "text", ["x = " + "[" * 5000 + "]" * 5000, "game" + ".a" * 5000 + " = 1"], ids=["arrays", "keys"]
)
def test_deeply_nested_toml_is_refused(rt, tmp_path, text):
    (file := tmp_path / "deep.toml").write_text(text)
    assert "nested too deeply" in refusal(rt, "train", file)


def test_a_deeply_nested_flag_is_refused(rt):
    deep = "game.tactics=" + "[" * 5000 + "]" * 5000
    for flag in ("--set", "--sweep"):
        assert "nested too deeply" in refusal(rt, "compare", "expert", flag, deep)


def test_a_full_disk_leaves_no_empty_file(rt, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    code, _, err = rt("compare", "expert", "--episodes=2", "--csv", tmp_path / "rows.csv")
    assert code == 1
    assert "rows.csv: No space left on device" in err
    assert not list(tmp_path.iterdir())


def test_a_report_finds_a_read_only_folder_before_it_measures(rt, run, monkeypatch):
    def read_only(dir):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr("rt_league.runs.atomic_io.TemporaryFile", read_only)
    assert refusal(rt, "report", run) == "error: mine: Read-only file system\n"


def test_a_figure_under_the_weaker_attack_is_not_quoted(run):
    old = {"round": 4, "episodes": 10, "score": {"mean": 0.9, "low": 0.8, "high": 1.0}}
    (run / "exploit.json").write_text(json.dumps(old))
    assert Run.open(run).attack() is None
