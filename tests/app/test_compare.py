import csv
import json

import numpy as np
import pytest

from tests.leagues import finish, new_run


@pytest.fixture
def compare(rt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code, out, err = rt("compare", *arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    return run


def test_players_are_ranked_by_the_scores_that_eval_gives(rt, compare):
    rows = compare("blind", "expert", "random", "--episodes", 100, "--seed", 3, "--against", "greedy")["rows"]
    assert [(row["rank"], row["player"]) for row in rows] == [(1, "expert"), (2, "random"), (3, "blind")]
    _, out, _ = rt("eval", "random", "--episodes", 100, "--seed", 3, "--against", "greedy", "--json")
    assert (rows[1]["score"], rows[1]["metrics"]) == (json.loads(out)["score"], json.loads(out)["metrics"])
    assert rows[1]["behind"]["mean"] == pytest.approx(rows[0]["score"]["mean"] - rows[1]["score"]["mean"])


def test_intervals_are_paired_so_a_copy_is_exactly_level(compare, smoke, tmp_path):
    (tmp_path / "copy").symlink_to(smoke[0])
    first, second = compare(smoke[0], "copy", "copy/", "--episodes", 50)["rows"]
    assert (second["rank"], second["behind"]) == (1, {"mean": 0, "low": 0, "high": 0})
    assert first["score"]["high"] - first["score"]["low"] > 0.01


def test_a_star_stands_for_every_snapshot(compare, smoke):
    rows = compare(f"{smoke[0]}:*", "--episodes", 10)["rows"]
    assert sorted(row["player"] for row in rows) == [f"{smoke[0]}:i{number}" for number in (1, 2, 3)]


def test_a_sweep_plays_every_combination(compare):
    sweeps = ["--sweep=game.level=medium, hard", '--sweep=game.tactics=["mix"],[]', "--sweep=game.level=hard"]
    rows = compare("expert", *sweeps)["rows"]
    scores = {tuple(map(str, row["setting"].values())): row["score"]["mean"] for row in rows}
    assert len(rows) == 4
    assert list(scores) == [("medium", "['mix']"), ("medium", "[]"), ("hard", "['mix']"), ("hard", "[]")]
    assert scores["hard", "[]"] > scores["hard", "['mix']"] + 0.02


def test_runs_that_differ_only_in_their_seed_get_an_interquartile_mean(compare, tmp_path):
    for name, seed, scheme in [*((f"s{n}", n, "league") for n in range(4)), ("other", 9, "fixed")]:
        finish(new_run(tmp_path / name, game_name="path", league_rounds=1, league_scheme=scheme, seed=seed))
    result = compare("s0", "s1", "s2", "s3", "other", "expert", "--csv", "rows.csv")
    (group,) = result["groups"]
    means = sorted(row["score"]["mean"] for row in result["rows"] if row["player"] in group["players"])
    assert (group["players"], group["iqm"]["mean"]) == (["s0", "s1", "s2", "s3"], pytest.approx(np.mean(means[1:3])))
    lines = {
        line["player"]: line for line in csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())
    }
    assert (float(lines["s1"]["iqm"]), lines["other"]["iqm"]) == (group["iqm"]["mean"], "")


def test_each_player_can_meet_its_own_fresh_adversary(compare):
    plain, fresh = (compare("random", "--game", "path", "--against", name)["rows"][0] for name in ("random", "fresh"))
    assert fresh["score"]["high"] < plain["score"]["low"]
    changes = ["--set=exploit.updates=2", "--set=exploit.budget=4", "--set=rollout.actors=0", "--episodes", 50]
    assert compare("expert", "--against", "fresh", *changes)["contest"]["exploit"]["updates"] == 2


def test_a_leaderboard_grows_on_its_own_terms_and_refuses_others(rt, compare, tmp_path):
    terms = ["--level", "medium", "--episodes", 60, "--sweep", "game.noise=0,0.5"]
    together = compare("random", "expert", *terms)
    compare("random", "--board", "my board", *terms)
    assert compare("expert", "--board", "my board") == together
    assert compare("random", "--board", "my board", *terms) == compare("--board", "my board") == together

    kept = (tmp_path / "leaderboards" / "my board.json").read_bytes()
    code, _, err = rt("compare", "blind", "--board", "my board", "--episodes", 61)
    assert (code, "episodes 60, not 61" in err) == (2, True)
    assert (tmp_path / "leaderboards" / "my board.json").read_bytes() == kept
    assert "game.budget unset, not 6" in rt("compare", "blind", "--board", "my board", "--set=game.budget=6")[2]

    board = json.loads(kept)
    board["entries"][0]["scores"][1].pop()
    (tmp_path / "leaderboards" / "my board.json").write_text(json.dumps(board))
    assert "is damaged" in rt("compare", "--board", "my board")[2]


def test_a_players_name_stays_text_in_a_spreadsheet(compare, smoke, tmp_path):
    (tmp_path / "=1+1,é").symlink_to(smoke[0])
    (row,) = compare("=1+1,é", "--episodes", 10, "--csv", "rows.csv")["rows"]
    (line,) = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())
    assert (line["player"], float(line["score_low"])) == ("'=1+1,é", row["score"]["low"])
