"""Where a lot went, and where its records look broken."""

import json

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gaps import study
from rt_core import InputError
from rt_core.tracing import find_gaps, read_records, trace
from tests.playing import seeds
from tests.tracing import SHIPMENTS, TRANSFORMATIONS, amounts, gaps, places, table, traced

WEIGHED = "lot,from,to,quantity,unit"
MADE = "input_lot,output_lot,site,input_quantity,output_quantity"


@pytest.fixture
def follow(tmp_path):
    def follow(lot, shipments="", transformations="", back=False):
        return traced(tmp_path, lot, table(SHIPMENTS, shipments), table(TRANSFORMATIONS, transformations), back=back)

    return follow


def test_every_shared_case_gives_its_expected_answer(shared):
    cases = json.loads((shared / "cases/expected.json").read_text())
    assert set(cases) == {folder.name for folder in (shared / "cases").iterdir() if folder.is_dir()}
    for name, case in cases.items():
        trail = trace(read_records((shared / "cases" / name).iterdir()), case["lot"])
        assert (trail.lots, trail.sites) == (case["lots"], case["sites"]), name


def test_a_rework_loop_ends_and_reaches_what_either_lot_became(follow):
    trail = follow("B", "C,Mill,Shop|D,Mill,Kiosk", "A,B,Mill|B,A,Mill|A,C,Mill|X,D,Mill")
    assert places(trail) == {"A@Mill", "B@Mill", "C@Mill", "C@Shop"}


def test_returns_are_followed_and_added_up(follow):
    trail = follow("A", "A,Farm,Depot,90|A,Depot,Shop,60|A,Shop,Depot,10|A,Depot,Shop,4|A,Depot,Kiosk,30|B,Farm,Cafe,1")
    assert amounts(trail) == {
        "Farm": [("", None, 90, None)],
        "Depot": [("", 100, 94, 6)],
        "Shop": [("", 64, 10, 54)],
        "Kiosk": [("", 30, 0, 30)],
    }
    assert gaps(trail) == []


def test_a_batch_reaches_its_own_outputs_and_not_its_fellow_ingredients(follow):
    rows = "A,X,Plant|B,X,Plant|B,Y,Plant|C,Z,Plant"
    assert (follow("A", "", rows).lots, follow("B", "", rows).lots) == (["A", "X"], ["B", "X", "Y"])
    assert follow("X", "", rows, back=True).lots == ["A", "B", "X"]


def test_codes_are_text(follow):
    rows = "0070,Farm,Shop|70,Farm,Kiosk|7E1,Farm,Cafe|70.0,Farm,Bar"
    assert [follow(lot, rows).sites for lot in ("0070", "70", "7e1")] == [
        ["Farm", "Shop"],
        ["Farm", "Kiosk"],
        ["Cafe", "Farm"],
    ]


def test_mixing_into_a_lot_from_elsewhere_spares_its_other_stops_unless_its_trail_is_broken(follow):
    shipments, mix = "A,Farm,Depot|B,Mill,Depot|B,Mill,Kiosk|B,Depot,Shop", "A,B,Depot"
    assert places(follow("A", shipments, mix)) == {"A@Farm", "A@Depot", "B@Depot", "B@Shop"}
    assert {"B@Kiosk", "B@Cafe"} < places(follow("A", shipments + "|B,Van,Cafe", mix))
    assert places(follow("B", shipments, mix, back=True)) == {"A@Farm", "A@Depot", "B@Depot", "B@Mill"}


def test_a_lot_is_reached_beyond_a_missing_shipment(follow):
    trail = follow("A", "B,Depot,Shop", "A,B,Plant|B,C,Shop")
    assert places(trail) == {"A@Plant", "B@Plant", "B@Depot", "B@Shop", "C@Shop"}
    assert "from_nowhere B@Depot" in gaps(trail)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=25))
def test_at_one_site_a_trace_is_reachability_in_both_directions(tmp_path_factory, pairs):
    graph, start = nx.DiGraph([(f"L{a}", f"L{b}") for a, b in pairs]), f"L{pairs[0][0]}"
    rows, folder = table(TRANSFORMATIONS, "|".join(f"L{a},L{b},Plant" for a, b in pairs)), tmp_path_factory.mktemp("t")
    assert set(traced(folder, start, rows).lots) == nx.descendants(graph, start) | {start}
    assert set(traced(folder, start, rows, back=True).lots) == nx.ancestors(graph, start) | {start}


def test_a_chain_of_a_hundred_thousand_lots(follow):
    assert len(follow("L0", "", "|".join(f"L{n},L{n + 1},Plant" for n in range(100_000))).lots) == 100_001


def test_simulated_worlds_give_the_games_truth_and_a_deleted_record_is_found_more_often_than_by_chance(tmp_path):
    found = study("hard", seeds(120), tmp_path)
    assert (found["exact"], found["worlds"] > 100) == (1, True)
    assert found["whole_records"]["with_a_certain_gap"] == 0
    assert found["any_record"]["found"] > found["any_record"]["chance"] + 0.1


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,Farm,Depot,10|A,Depot,Shop,12", ["overdrawn A@Depot"]),
        ("A,Farm,Depot,0.3|A,Depot,Shop,0.1|A,Depot,Cafe,0.2", []),
        ("A,Farm,Depot,10,kg|A,Depot,Shop,12,KGM", ["overdrawn A@Depot"]),
        ("A,Farm,Depot,10,case|A,Depot,Shop,120,kg", []),
        ("A,Farm,Depot,10,kg|A,Farm,Depot,1,case|A,Depot,Shop,12,kg", []),
        ("A,Farm,Depot,10|A,Farm,Depot,|A,Depot,Shop,12", ["no_quantity A@Depot"]),
        ("A,Farm,Shop,10|A,Farm,,5", ["trail_stops A@Farm"]),
        ("A,Farm,Shop,10|A,Farm,n/a,5", ["trail_stops A@Farm"]),
        ("A,Farm,Shop,10|A,Van,Cafe,5", ["from_nowhere A@Van"]),
        ("A,Farm,Depot,10|B,Mill,Depot,5|B,Depot,Shop,5", ["trail_stops A@Depot"]),
        ("A,Farm,Depot,10|B,Depot,Shop,10", ["from_nowhere B@Depot", "trail_stops A@Depot"]),
        ("A,Farm,Depot,10|A,Depot,Cafe,10|B,Depot,Shop,10", []),
        ("A,Farm,Shop,10|B,Farm,Shop,5|B,Shop,Farm,1", []),
    ],
)
def test_gaps(tmp_path, rows, expected):
    assert gaps(traced(tmp_path, "A", table(WEIGHED, rows))) == expected


def test_what_the_records_contradict_comes_before_what_is_worth_a_look(tmp_path):
    rows = "A,Farm,Depot,10|B,Mill,Depot,5|B,Depot,Shop,5|A,Farm,Van,1|A,Van,Cafe,2"
    assert [(gap.site, gap.certain, gap.detail) for gap in find_gaps(traced(tmp_path, "A", table(WEIGHED, rows)))] == [
        ("Van", True, "2 went out, but only 1 came in"),
        ("Depot", False, "none of the lot was shipped out, though this site ships other goods"),
    ]


def test_unlike_units_stand_apart_and_leave_the_balance_open(tmp_path):
    trail = traced(tmp_path, "A", table(WEIGHED, "A,Farm,Shop,10,kg|A,Farm,Shop,2 cases,|A,Farm,Shop,500,g"))
    assert amounts(trail)["Shop"] == [("kg", 10, 0, None), ("case", 2, 0, None), ("g", 500, 0, None)]


def test_an_outputs_quantity_counts_once_however_many_rows_repeat_it(tmp_path):
    trail = traced(tmp_path, "X", table(MADE, "A,X,Plant,4,10|B,X,Plant,6,10"), table(WEIGHED, "X,Plant,Shop,15"))
    assert (amounts(trail)["Plant"], gaps(trail)) == ([("", 10, 15, -5)], ["overdrawn X@Plant"])


def test_an_unknown_lot_is_refused_with_the_nearest_codes(follow):
    with pytest.raises(InputError, match="unknown lot '420'; the nearest codes are '00420'"):
        follow("420", "FLOUR,Farm,Shop|00420,Farm,Shop|999,Farm,Shop|JAM,Farm,Shop")
    with pytest.raises(InputError, match="no lot at all"):
        follow("420")
