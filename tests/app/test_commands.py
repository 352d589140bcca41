import io
import json

import pytest

from rt_app.human import TerminalInput
from rt_core import Side, make_game
from rt_league.runs.run import Run


@pytest.fixture
def ask(rt):
    def run(*arguments):
        code, out, err = rt(*arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    return run


def test_train_ends_with_the_champions_strength(smoke):
    folder, printed = smoke
    assert (printed["run"], printed["rounds"], printed["steps"]) == (str(folder), 3, Run.open(folder).standings().steps)
    assert printed["seconds"] > 0
    assert 0 < printed["against_fresh"]["low"] < printed["against_fresh"]["high"] < 1


def test_exploit_repeats_the_figure_that_train_printed(ask, smoke):
    folder, printed = smoke
    result = ask(
        "exploit",
        folder,
        "--episodes",
        200,
        "--set=exploit.budget=8",
        "--set=exploit.updates=2",
        "--set",
        "rollout.actors=0",
    )
    assert (result["score"], result["exact"]) == (printed["against_fresh"], False)


def test_exploit_is_exact_on_the_path_game(ask):
    result = ask("exploit", "expert", "--game", "path", "--set", "game.nodes=9")
    assert (result["score"], result["exact"]) == ({"mean": 0.75, "low": 0.75, "high": 0.75}, True)


def test_check_exits_with_1_and_names_what_fails(rt):
    code, out, _ = rt("check", "path", "--set", "game.nodes=64", "--json")
    result = json.loads(out)
    assert (code, result["ok"]) == (1, False)
    assert [each["name"] for each in result["checks"] if not each["ok"]] == ["doing_nothing", "repeating", "blind"]


def test_league_shows_both_populations(rt, ask, smoke):
    shown = ask("league", smoke[0])
    assert [len(shown[side]) for side in ("investigators", "adversaries")] == [4, 4]
    assert {"id": "random", "role": "script", "elo": 0}.items() <= shown["adversaries"][0].items()
    assert max(member["nash_average"] for member in shown["investigators"]) == pytest.approx(shown["value"])
    assert sum(member["weight"] for member in shown["adversaries"]) == pytest.approx(1)
    assert f"{shown['payoff'][2][3]:.3f}" in rt("league", smoke[0])[1]


def test_eval_takes_runs_members_and_scripts_on_either_side(ask, smoke):
    folder, printed = smoke
    assert ask("eval", folder, "--episodes", 200)["score"] == printed["against_random"]
    member = ask("eval", f"{folder}:i1", "--against", f"{folder}:a2", "--episodes", 50, "--level", "unseen")
    assert member["level"] == "unseen"
    assert {"precision", "recall", "f1", "sites_quarantined", "steps", "brier", "calibration", "threshold"} < {
        *member["metrics"]
    }
    assert ask("eval", "expert", "--against", folder, "--episodes", 50)["score"]["low"] > member["score"]["high"]


def test_a_run_supplies_its_level_and_settings(rt, ask, tmp_path):
    small = ["game.level=medium", "game.tactics=['mix']", "league.rounds=1", "rollout.actors=0"]
    code, out, _ = rt("train", "smoke", "--out", tmp_path, "--no-exploit", *(f"--set={pair}" for pair in small))
    assert code == 0
    assert f"rt dashboard {tmp_path}" in out
    own, other = (ask("eval", tmp_path, "--episodes", 50, *level) for level in ((), ("--level", "hard")))
    assert (own["level"], own["metrics"]["tactic/mix"]) == ("medium", 1)
    assert other["metrics"]["tactic/mix"] < 0.5


def test_play_shows_the_episode_that_eval_scores(rt, ask):
    played = ask("play", "expert", "--seed", 4)
    assert played["score"] == ask("eval", "expert", "--seed", 4, "--episodes", 1)["score"]["mean"]
    assert [played["turns"][i]["call"]["name"] for i in (0, -1)] == ["trace_lot", "finalize"]
    assert f"Score: {played['score']:.3f}" in rt("play", "expert", "--seed", 4)[1]


def test_a_person_who_types_the_experts_moves_gets_its_score_and_sees_no_secret(rt, ask, monkeypatch):
    expert, typed = ask("play", "expert"), ["", "trace", 'notify "unclosed', "trace_lot a b"]
    for turn in expert["turns"]:
        values = [
            each
            for value in turn["call"]["arguments"].values()
            for each in (value if isinstance(value, list) else [value])
        ]
        typed.append(" ".join([turn["call"]["name"], *map(str, values)]))
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    _, out, prompts = rt("play", "human", "--json")
    assert json.loads(out) == expert
    assert prompts.count("Error:") == 3
    assert "Source:" not in prompts


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        ("a", {"site": "a"}),
        ("12", {"site": "12"}),
        ("a 12", {"site": "a", "quantity": "12"}),
        ('a "b c"', {"site": ["a", "b c"]}),
    ],
)
def test_a_person_may_hold_a_lot_at_several_sites_or_a_quantity_at_one(typed, arguments):
    call = TerminalInput(make_game("recall").texts[Side.INVESTIGATOR])._expand(f"quarantine L1 {typed}")
    assert json.loads(call.removeprefix("<tool_call>"))["arguments"] == {"lot": "L1"} | arguments


def test_a_person_may_type_a_mysterys_actions_as_they_are_offered(ask, monkeypatch):
    expert = ask("play", "expert", "--game", "mystery", "--level", "speckled-band")
    *actions, (culprit, citations) = (turn["call"]["arguments"].values() for turn in expert["turns"])
    typed = [*map(" ".join, actions), f'close_case "{culprit}" {citations}']
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    assert ask("play", "human", "--game", "mystery", "--level", "speckled-band") == expert


@pytest.mark.parametrize("game", ["recall", "mystery", "osint", "audit"])
def test_a_person_who_leaves_at_once_scores_nothing(rt, monkeypatch, game):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    _, out, prompts = rt("play", "human", "--game", game, "--json")
    assert json.loads(out)["score"] == 0
    assert "Error" not in prompts


def test_markup_in_a_sites_name_stays_text(rt, tmp_path):
    (tmp_path / "n.csv").write_text("from,to\n[red]A[/bold] :smile:,B\x1b[2J\n")
    _, out, _ = rt("play", "expert", "--set", f"game.network={tmp_path / 'n.csv'}")
    assert "[red]A[/bold] :smile:" in out
    assert "\x1b" not in out


def test_a_folder_that_shares_a_scripts_name_does_not_hide_it(ask, tmp_path, monkeypatch):
    before = ask("eval", "expert", "--episodes", 20)
    (tmp_path / "random").mkdir()
    monkeypatch.chdir(tmp_path)
    assert ask("eval", "expert", "--episodes", 20) == before
