"""`rt trace`, and the league on the same records."""

import csv
import json
from errno import ENOSPC
from pathlib import Path

import pytest

from rt_app.trace.page import abbreviate
from rt_core import Side, load_player, make_game, play
from rt_core.games.recall import advice
from rt_core.games.recall.own_network import read_network
from rt_core.seeds import Purpose, world_seeds
from rt_league.evaluation.blind_spots import blind_spots
from tests.browsing import LAPTOP, MARKUP, PHONE, browsing
from tests.tracing import SHIPMENTS, TRANSFORMATIONS, table

BAKERY = (
    "FLOUR,Mill,Bakery,600|EGG,Farm,Bakery,400|CAKE,Bakery,Depot,900|CAKE,Bakery,Kiosk,5|CAKE,Depot,Shop,100"
    "|BUN,Bakery,Van,50|BUN,Van,Cafe,50|CAKE,Bakery,Van,95"
)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "out.csv").write_text(table(SHIPMENTS, BAKERY))
    (tmp_path / "made.csv").write_text(table(TRANSFORMATIONS, "FLOUR,CAKE,Bakery|EGG,CAKE,Bakery|EGG,BUN,Bakery"))
    return tmp_path / "out.csv", tmp_path / "made.csv"


def trace(rt, *arguments):
    code, out, errors = rt("trace", *arguments, "--json")
    assert code == 0, errors
    return json.loads(out)


def test_it_answers_in_json_and_in_the_terminal(rt, files):
    found = trace(rt, *files, "--lot=cake")
    assert (found["lots"], found["sites"]) == (["CAKE"], ["Bakery", "Depot", "Kiosk", "Shop", "Van"])
    assert [(gap["kind"], gap["site"]) for gap in found["gaps"]] == [("trail_stops", "Van")]
    assert found["stocks"][1]["quantities"] == [{"unit": "", "came": 900, "went": 100, "held": 800}]
    assert found["stocks"][1]["records"] == [f"{files[0]}, row {row}" for row in (4, 6)]
    assert trace(rt, *files, "--lot=CAKE", "--back")["sites"] == ["Bakery", "Farm", "Mill"]

    steps = [(step["inquiry"], step["site"]) for step in found["next"]]
    assert len(set(map(str, found["next"]))) == len(steps)
    assert "test" in dict(steps)  # two ingredients could be the source
    inspected = [site for inquiry, site in steps if inquiry == "inspect"]
    assert inspected[0] == "Van"  # the gap
    assert "Depot" in inspected  # the most stock
    printed = rt("trace", *files, "--lot=cake")[1]
    assert all(words in printed for words in ("1 lot at 5 sites", "Inspect Van: none of", "advice from a simulation"))


def test_on_the_example_the_advice_begins_with_the_gap_and_going_back_keeps_to_the_trail(rt):
    examples = sorted((Path(__file__).parents[2] / "examples").glob("*.csv"))
    found = trace(rt, *examples, "--lot=00420")
    assert [gap["site"] for gap in found["gaps"]] == [found["next"][0]["site"]] == ["Depot"]
    back = trace(rt, *examples, "--lot=BREAD-7", "--back")
    assert set() < {step["site"] for step in back["next"]} <= set(back["sites"])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("420,Mill,Cafe,1", "'420' may be the same lot as '00420'. Check Cafe; Mill"),
        ("00420,Mill,,1", "a record is missing at Mill"),
        ("* 00420 also went to the Cafe", "row 3 names 00420, but it is a footnote"),
    ],
)
def test_an_answer_from_incomplete_records_says_so_first(rt, tmp_path, row, cause):
    (file := tmp_path / "in.csv").write_text(table(SHIPMENTS, "00420,Mill,Shop,5"))
    assert "No gap was found" in rt("trace", file, "--lot=00420")[1]
    file.write_text(table(SHIPMENTS, f"00420,Mill,Shop,5|{row}"))
    printed = rt("trace", file, "--lot=00420", "--html", tmp_path / "t.html")[1]
    first, page = printed.splitlines()[0], (tmp_path / "t.html").read_text()
    assert first.startswith("This answer may be incomplete")
    assert first.endswith(cause)
    assert page.index("may be incomplete") < page.index("<h1>")
    assert "No gap" not in printed + page
    assert trace(rt, file, "--lot=00420")["warnings"] == [first]


def test_the_hold_list_names_a_lookalike_and_where_it_went(rt, tmp_path):
    zeros = Path(__file__).parents[1] / "core/tracing/records/zeros.csv"
    found = trace(rt, zeros, "--lot=00420", "--csv", tmp_path / "hold.csv")
    assert [(each["name"], each["sites"]) for each in found["lookalikes"]] == [("420", ["Mill", "Shop B"])]
    with (tmp_path / "hold.csv").open(encoding="utf-8-sig") as hold:
        rows = [(row["site"], row["lot"], row["lookalike"]) for row in csv.DictReader(hold)]
    doubt = "'420' may be the same lot as '00420'"
    assert rows == [("Mill", "'00420", ""), ("Shop A", "'00420", ""), ("Mill", "420", doubt), ("Shop B", "420", doubt)]


def test_long_names_are_cut_where_they_do_not_differ():
    ends = ("Market Street 12, Springfield", "Market Street 13, Springfield", "Harbour Road 1, Springfield")
    names = [f"Northern Cooperative Stores, {end}, United Kingdom" for end in ends] + ["A" * 30 + n for n in "12"]
    short = abbreviate(names).values()
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 24


@pytest.mark.slow
def test_on_a_phone_the_holders_of_a_wide_trail_come_first_and_the_gaps_follow_at_once(rt, tmp_path):
    rows = [f"A,Depot,Shop {n},{n}" for n in range(1, 600)]
    (file := tmp_path / "in.csv").write_text(table(SHIPMENTS, "|".join([*rows, "A,Farm,Depot,5"])))
    trace(rt, file, "--lot=A", "--html", tmp_path / "t.html")
    with browsing((tmp_path / "t.html").as_uri(), PHONE) as page:
        assert page.locator("#holders td").first.inner_text() == "Shop 599"
        assert page.locator("#holders td:first-child").count() == 601
        assert page.locator("#gaps td").first.bounding_box()["y"] < 800
        page.locator(".box.row", has_text="went out").locator("text").first.click()
        assert page.inner_text("#detail").endswith("and 580 more")


@pytest.mark.parametrize("output", ["--csv=out.csv", "--html=out.html", "--network=out.csv"])
def test_a_full_disk_is_told_in_a_line_and_leaves_no_file(rt, files, tmp_path, monkeypatch, output):
    def fail(descriptor):
        raise OSError(ENOSPC, "No space left on device")

    (folder := tmp_path / "full").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("os.fsync", fail)
    code, _, errors = rt("trace", *files, "--lot=CAKE", output)
    assert (code, errors) == (1, f"error: {output.partition('=')[2]}: No space left on device\n")
    assert list(folder.iterdir()) == []


def test_a_runs_champion_can_advise_and_too_large_a_trail_is_still_traced(rt, files, smoke, monkeypatch):
    own = trace(rt, *files, "--lot=EGG", "--player", smoke[0])
    assert own["next"] not in ([], trace(rt, *files, "--lot=EGG")["next"])
    monkeypatch.setattr(advice, "MOST_STOCKS", 3)
    found = trace(rt, *files, "--lot=EGG")
    assert (found["next"], found["lots"], "advice is given for 3" in found["notes"][0]) == ([], own["lots"], True)


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_names_stay_text_in_the_hold_list_the_page_and_the_terminal(rt, tmp_path, width):
    (file := tmp_path / "in.csv").write_text(table(SHIPMENTS, f"007,=1+1,{MARKUP},5|007,{MARKUP},[bold]x\x1b[2J,9"))
    code, out, _ = rt("trace", file, "--lot=007", "--csv", tmp_path / "hold.csv", "--html", tmp_path / "t.html")
    assert (code, "[bold]x" in out, "\x1b" in out) == (0, True, False)
    with (tmp_path / "hold.csv").open(encoding="utf-8-sig") as hold:
        rows = [(row["site"], row["lot"], row["held"]) for row in csv.DictReader(hold)]
    assert rows == [(MARKUP, "'007", "-4.0"), ("'=1+1", "'007", ""), ("[bold]x [2J", "'007", "9.0")]
    with browsing((tmp_path / "t.html").as_uri(), width) as page:
        page.locator(".box.row", has_text="9 went out").locator("text").first.click()
        assert page.inner_text("#name") == f"007 ({MARKUP})"


def test_bad_input_exits_with_2_and_overwrites_nothing(rt, files, tmp_path):
    cases = {
        "the nearest codes are 'CAKE'": [*files, "--lot=CAEK"],
        "does not exist": [tmp_path / "none.csv", "--lot=CAKE"],
        "is not a file": [tmp_path, "--lot=CAKE"],
        "already one of this command's files": [*files, "--lot=CAKE", "--csv", files[0]],
        "must end in .html": [*files, "--lot=CAKE", "--html", tmp_path / "x.txt"],
        "unknown role 'Batch'": [*files, "--lot=CAKE", "--column=Batch=lot"],
    }
    for cause, arguments in cases.items():
        code, _, errors = rt("trace", *arguments)
        assert (code, cause in errors) == (2, True), errors
    assert files[0].read_text() == table(SHIPMENTS, BAKERY)


def test_blind_spots_add_up_to_what_the_adversary_takes(files):
    game = make_game("recall", network=files[0])
    expert, greedy = load_player("expert", game), load_player("greedy", game, Side.ADVERSARY)
    spots, worlds = blind_spots(game, expert, greedy, 600), world_seeds(Purpose.EVALUATION, 600, 0)
    clean, concealed = (
        play(game, expert, rival, worlds).score.mean() for rival in (load_player("blind", game), greedy)
    )
    assert sum(spot.cost.mean for spot in spots) == pytest.approx(clean - concealed)
    routes = {tuple(row.split(",")[1:3]) for row in BAKERY.split("|")}
    assert {spot.place for spot in spots} <= routes | {(site,) for route in routes for site in route}
    assert spots[0].cost.low > 0


def test_written_routes_keep_the_names_that_a_spreadsheet_would_change(rt, tmp_path):
    names = ("00123", "9521234000013", "3-2", "=Mill", "'s-Gravenhage")
    (records := tmp_path / "in.csv").write_text("lot,from,to\n" + "".join(f"A,Farm,{name}\n" for name in names))
    trace(rt, records, "--lot=A", "--network", tmp_path / "routes.csv")
    assert "'00123" in (tmp_path / "routes.csv").read_text()
    assert set(read_network(tmp_path / "routes.csv").names) == {"Farm", *names}


def test_a_league_on_the_records_routes_reports_its_blind_spots(rt, files, tmp_path):
    trace(rt, *files, "--lot=CAKE", "--network", tmp_path / "routes.csv")
    sizes = ("--set=league.rounds=1", "--set=league.updates=2", "--set=rollout.actors=0", "--no-exploit")
    network = f"--set=game.network={tmp_path / 'routes.csv'}"
    trained = json.loads(rt("train", "smoke", network, *sizes, "--out", tmp_path / "run", "--json")[1])
    assert {len(spot["place"]) for spot in trained["blind_spots"]} == {1, 2}
    assert rt("report", tmp_path / "run", "--episodes=50", "--replays=0", "--no-exploit")[0] == 0
    assert "Blind spots" in (tmp_path / "run/report.html").read_text()
