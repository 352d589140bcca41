"""Small records in `records/`, each of a kind that is easily misread, with the right answers."""

from pathlib import Path

import pytest

from rt_core import InputError
from rt_core.tracing import read_records, trace
from tests.tracing import amounts, gaps, places

FOLDER = Path(__file__).parent / "records"
LGTIN = "urn:epc:class:lgtin:0614141.107346.L1"
FIRST, SECOND, THIRD = (f"urn:epc:id:sgln:0614141.0000{n}.0" for n in (1, 2, 3))


def follow(files, lot, **options):
    return trace(read_records([FOLDER / name for name in files.split()], **options), lot)


def shops(letters):
    return ["Mill", *(f"Shop {letter}" for letter in letters)]


def since(trail):
    return {stock["site"]: stock["since"] for stock in trail.stocks()}


@pytest.mark.parametrize(
    ("files", "lot", "sites"),
    [
        ("dashes.csv", "L-1", shops("ABCD")),
        ("two-lots-in-a-cell.csv", "L1", shops("ABCD")),
        ("two-lots-in-a-cell.csv", "L3", shops("C")),
        ("prefix-format.xlsx", "L-12345", ["Depot", "Mill", "Shop"]),
        ("padded-format.xlsx", "00420", ["Depot", "Mill", "Shop"]),
        ("zip-elsewhere.xlsx", "12345", ["Depot", "Mill"]),
        ("styled.xlsx", "L1", ["a", "b"]),
        ("row-zero.xlsx", "B-100", ["Depot East", "Plant North", "Shop One"]),
        ("april-skipped.xlsx", "L1", ["Depot", "Mill", "Shop"]),
        ("long-lot-heading.csv", "KALE-31", ["Corner Shop", "Harbour Depot", "Hill Farm"]),
        (
            "location-shipped-from.csv",
            "KALE-31",
            ["Corner Shop, Northtown", "Corner Shop, Southtown", "Harbour Depot", "Hill Farm"],
        ),
        ("one.csv lgtin.json", "L1", shops("AB")),
        ("ilmd.json", "L1", [FIRST, SECOND, THIRD]),
        ("gs1-forms.json", "urn:epc:class:lgtin:4012345.012345.L1", shops("ABCDE")),
    ],
)
def test_the_sites(files, lot, sites):
    trail = follow(files, lot)
    assert trail.sites == sites
    assert trail.unread == []


def test_a_code_without_its_zeros_is_named_as_a_lookalike():
    trail = follow("zeros.csv", "00420")
    assert trail.sites == shops("A")
    assert [each[:3] for each in trail.lookalikes] == [("420", "00420", shops("B"))]


def test_an_error_in_a_cell_is_refused_with_the_cell():
    with pytest.raises(InputError, match=r"sheet 'S', row 2: '#DIV/0!' is not a quantity \(cell D2\)"):
        follow("error-cell.xlsx", "00420")


def test_stacked_tables_are_each_read_by_their_own_header():
    assert places(follow("stacked.csv", "L1")) == {"L1@Mill", "L1@Bakery", "BREAD@Bakery", "BREAD@Cafe"}


def test_a_receipt_does_not_double_the_stock():
    assert amounts(follow("receipt.csv", "L1"))["Depot"] == [("kg", 100, 0, 100)]


def test_rows_that_stand_in_two_files_are_counted_once_and_told():
    trail = follow("march.csv ytd.csv", "L1")
    assert amounts(trail)["Depot"] == [("kg", 100, 70, 30)]
    assert trail.notes == [f"2 rows stand in both {FOLDER / 'march.csv'} and {FOLDER / 'ytd.csv'}: counted once"]


def test_dates_with_dots_weekdays_or_spaces_obey_the_option():
    dots, weekdays = since(follow("dots.csv", "L1", dates="mdy")), since(follow("dow.csv", "L1", dates="dmy"))
    assert (dots["Depot"], dots["Shop"]) == ("2026-03-04", "2026-03-05")
    assert [weekdays[shop] for shop in ("Shop", "Shop3", "Shop4")] == ["2026-04-05"] * 3


def test_a_date_that_may_begin_with_its_year_needs_the_option():
    with pytest.raises(InputError, match=r"row 2: the date '26-03-02' can be read in two ways; give .* --dates ymd"):
        follow("ymd.csv", "L1")
    assert set(since(follow("ymd.csv", "L1", dates="ymd")).values()) == {"2026-03-02"}


def test_one_batch_of_two_products_is_two_lots():
    first, second = "K31 (09520000000011)", "K31 (09520000000028)"
    both = follow("produce.xlsx", "K31")
    assert places(both) == {
        *(f"{first}@{site}" for site in ("Hill Farm", "Harbour Depot", "Corner Shop")),
        *(f"{second}@{site}" for site in ("Hill Farm", "Far Market")),
    }
    assert [source.counts["read"] for source in both.sources] == [2, 1]
    for name in (second, "(01)09520000000028(10)K31"):
        one = follow("produce.xlsx", name)
        assert (one.sites, one.lookalikes) == (["Far Market", "Hill Farm"], [])


def test_one_code_of_two_makers_is_two_lots_whose_quantities_are_not_added():
    trail = follow("one-code-two-makers.csv", "20260301")
    held = {stock["lot"]: stock["quantities"][0]["held"] for stock in trail.stocks() if stock["site"] == "DC 1"}
    assert held == {"20260301 (Romaine, Farm A)": 10, "20260301 (Cheddar, Dairy B)": 5}
    assert trail.notes[0].startswith("2 lots have this code")


def test_the_stock_moves_of_one_making_are_a_transformation():
    trail = follow("stock-moves.csv", "FL-7")
    assert places(trail) == {"FL-7@Partners/Vendors", "FL-7@WH/Stock", "BR-2@WH/Stock", "BR-2@Partners/Customers"}
    assert gaps(trail) == []


def test_a_voided_shipment_stays_with_its_sender():
    assert amounts(follow("void.json", LGTIN)) == {FIRST: [("", 100, 0, 100)]}


@pytest.mark.parametrize("file", ["departing.json", "dock.json"])
def test_departing_arriving_and_a_dock_door_move_goods_between_sites(file):
    trail = follow(file, LGTIN)
    assert amounts(trail) == {FIRST: [("", 100, 100, 0)], SECOND: [("", 100, 0, 100)]}
    assert gaps(trail) == []
