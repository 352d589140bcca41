"""Names that only look alike, lots that share a code, and cells that list several."""

import pytest

from tests.tracing import TRANSFORMATIONS, amounts, gaps, places, table, traced

PLAIN, DESCRIBED = "lot,from,to", "lot,product,from,to,quantity,event"


def lookalikes(trail):
    return {each.name: each.sites for each in trail.lookalikes}


@pytest.mark.parametrize(
    ("lot", "other"),
    [
        *(("K-10", other) for other in ("K10", "K 10", "K-010", "K-1O", "\u041a-10", "K_10.", "Lot K-10", "K-10 (b)")),
        *(("420", other) for other in ("420.0", "'420", "N/A")),
        ("7-1", "7-01"),
        *(("3-2", other) for other in ("02-Mar", "3-Feb")),
        ("3/45", "Mar-45"),
        ("(00)395212340000000014", "3952 1234 0000 0000 14"),
    ],
)
def test_a_lookalike_is_named_with_all_that_it_leads_to(tmp_path, lot, other):
    shipments = table(PLAIN, f"{lot},Mill,Shop|{other},Mill,Bakery|BUN,Bakery,Cafe")
    trail = traced(tmp_path, lot, shipments, table(TRANSFORMATIONS, f"{other},BUN,Bakery"))
    assert trail.sites == ["Mill", "Shop"]
    assert lookalikes(trail) == {other: ["Bakery", "Cafe", "Mill"]}


def test_other_codes_are_no_lookalikes(tmp_path):
    rows = "|".join(f"{lot},Mill,Shop" for lot in ("K-10", "K-1", "K-100", "K-11", "L-10", "10", "K-10A"))
    assert traced(tmp_path, "K-10", table(PLAIN, rows)).lookalikes == []


def test_branches_in_brackets_are_no_lookalikes_and_a_placeholder_is_no_list(tmp_path):
    trail = traced(tmp_path, "A", table(PLAIN, "A,Mill,Shop (North)|A,Mill,Shop (South)|N/A,Dairy,Cafe"))
    assert (trail.lots, trail.lookalikes) == (["A"], [])


def test_many_lookalikes_lose_none_of_their_sites(tmp_path):
    rows = "|".join(f"{'0' * n}7,Mill,Bakery {n}" for n in range(30))
    made = "|".join(f"{'0' * n}7,B{n},Bakery {n}" for n in range(30))
    trail = traced(tmp_path, "7", table(PLAIN, rows + "|B25,Bakery 25,Cafe"), table(TRANSFORMATIONS, made))
    assert len(trail.lookalikes) == 29
    assert any("Cafe" in sites for sites in lookalikes(trail).values())


@pytest.mark.parametrize("spelling", ["Mühle.", "Muhle", "Mühle GmbH"])
def test_a_site_that_looks_like_one_on_the_trail_is_named(tmp_path, spelling):
    trail = traced(tmp_path, "A", table(PLAIN, f"A,Farm,Mühle|A,{spelling},Shop"))
    assert list(lookalikes(trail).values()) == [sorted(["Mühle", spelling])]


def test_records_that_do_not_name_the_product_are_of_the_only_one(tmp_path):
    shipments = table(DESCRIBED, "F1,Flour,Mill,Bakery,10|B1,Bread,Bakery,Cafe,5")
    trail = traced(tmp_path, "F1", shipments, table(TRANSFORMATIONS, "F1,B1,Bakery"))
    assert places(trail) == {"F1@Mill", "F1@Bakery", "B1@Bakery", "B1@Cafe"}


def test_a_record_that_may_be_of_either_product_is_of_the_one_at_its_site(tmp_path):
    shipments = table(DESCRIBED, "7,Kale,Farm,Plant,10|7,Milk,Dairy,Shop,5")
    made = table(TRANSFORMATIONS, "7,SALAD,Plant")
    assert "SALAD" in traced(tmp_path, "7 (Kale)", shipments, made).lots
    assert traced(tmp_path, "7 (Milk)", shipments, made).sites == ["Dairy", "Shop"]


def test_the_two_ends_of_a_shipment_may_describe_one_lot_differently(tmp_path):
    rows = "7,Kale,Farm,Depot,10,shipping|7,Greens,Farm,Depot,10,receiving|7,Greens,Depot,Shop,4,shipping"
    trail = traced(tmp_path, "7", table(DESCRIBED, rows))
    assert (trail.lots, amounts(trail)["Depot"]) == (["7"], [("", 10, 4, 6)])


def test_a_lot_that_is_shipped_on_under_another_description_is_followed(tmp_path):
    trail = traced(tmp_path, "7 (Kale)", table(DESCRIBED, "7,Kale,Farm,Depot,10|7,Greens,Depot,Shop,4"))
    assert (trail.sites, gaps(trail)) == (["Depot", "Farm", "Shop"], [])


def test_a_list_of_outputs_reaches_each_and_a_code_with_a_slash_is_no_list(tmp_path):
    shipments = table(PLAIN, "B1,Plant,Shop|B2,Plant,Cafe|2026,Plant,Kiosk|03,Plant,Bar")
    trail = traced(tmp_path, "A", shipments, table(TRANSFORMATIONS, "A,B1 & B2,Plant|A,2026/03,Plant"))
    assert trail.sites == ["Cafe", "Plant", "Shop"]
    assert "several_lots B1 & B2@Plant" in gaps(trail)
