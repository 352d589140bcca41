"""EPCIS documents: our own, made up for each rule, and the public ones."""

import json
import re

import pytest

from rt_core import InputError, make_game
from rt_core.tracing import find_gaps, read_records, trace
from rt_core.tracing.codes.spelling import key_of
from tests.tracing import SHIPMENTS, amounts, answer, gaps, places, table, traced

URN, LINK = "urn:epc:class:lgtin:9521234.000001.A%2F1", "https://id.example.com/01/09521234000013/10/A%2F1"


def event(day, kind="Object", site=None, **fields):
    fields |= {"bizLocation": {"id": site}} if site else {}
    return {"type": f"{kind}Event", "eventTime": f"2026-05-{day:02}T08:00:00Z", **fields}


def some(*lots, quantity=10):
    return [{"epcClass": lot, "quantity": quantity, "uom": "KGM"} for lot in lots]


def step(day, name, site, *lots, to=None, pallet=None, quantity=10, **more):
    more |= {"destinationList": [{"type": "location", "destination": to}]} if to else {}
    goods = {"quantityList": some(*lots, quantity=quantity), "epcList": [pallet] if pallet else []}
    return event(day, site=site, action="OBSERVE", bizStep=name, **goods, **more)


def packing(day, site, parent, *lots, action="ADD", children=()):
    return event(
        day, "Aggregation", site, action=action, parentID=parent, childQuantityList=some(*lots), childEPCs=children
    )


def making(day, inputs, outputs, **more):
    return event(
        day, "Transformation", "Plant", inputQuantityList=some(*inputs), outputQuantityList=some(*outputs), **more
    )


def document(*events, **more):
    return json.dumps({"type": "EPCISDocument", "epcisBody": {"eventList": events}, **more})


def counts(trail):
    return [dict(source.counts) for source in trail.books.ledger.sources]


@pytest.mark.parametrize(
    "names",
    [
        (URN, LINK, "https://id.gs1.org/01/9521234000013/10/A%2f1?17=261231"),
        (URN, "(01) 09521234000013 (17) 261231 (10) A/1", "]C1010952123400001310A/1\x1d17261231"),
        ("urn:epc:id:sgtin:9521234.100001.5", "https://id.gs1.org/01/19521234000010/10/A/21/5"),
        ("urn:epc:idpat:sgtin:9521234.000001.*", "https://id.gs1.org/01/09521234000013"),
        ("urn:epc:id:sscc:9521234.3000000001", "https://id.gs1.org/00/395212340000000014"),
        ("urn:epc:id:sgln:9521234.00001.0", "https://id.gs1.org/414/9521234000013"),
    ],
)
def test_a_urn_and_its_digital_link_have_one_key(names):
    assert len(set(map(key_of, names))) == 1
    assert key_of(names[0].replace("9521234", "9521235")) != key_of(names[0])


def test_a_lot_is_followed_across_spellings_and_formats_and_gs1s_codes_keep_their_case(tmp_path):
    rows = table(SHIPMENTS, f"{LINK},Farm,Plant|{URN.lower()},Farm,Kiosk")
    trail = traced(tmp_path, LINK, rows, document(making(2, [URN], ["B"])))
    assert (trail.lots, trail.sites) == (["B", URN], ["Farm", "Plant"])


def test_transformations_that_share_an_id_are_one_even_across_files(tmp_path):
    first, second = making(1, ["A"], [], transformationID="t"), making(2, ["B"], ["C"], transformationID="t")
    assert traced(tmp_path, "A", document(first, making(3, ["X"], ["Y"])), document(second)).lots == ["A", "C"]


def test_a_pallet_carries_only_what_is_on_it_at_the_time(tmp_path):
    events = [
        *(packing(1, "Plant", "Case", "A"), packing(1, "Plant", "Pallet", "B", children=["Case"])),
        *(step(1, "shipping", "Plant", pallet="Pallet"), step(2, "receiving", "Depot", pallet="Pallet")),
        *(packing(3, "Depot", "Pallet", action="DELETE"), packing(3, "Depot", "Pallet", "C")),
        *(
            step(4, "shipping", "Depot", pallet="Pallet", to="Kiosk"),
            step(5, "shipping", "Depot", pallet="Case", to="Shop"),
        ),
    ]
    for order in (events, events[::-1]):
        trail = traced(tmp_path, "A", document(*order))
        assert (places(trail), gaps(trail)) == ({"A@Plant", "A@Depot", "A@Shop"}, [])
        assert amounts(trail)["Depot"] == [("kg", 10, 10, 0)]
        assert next(trail.stocks())["containers"] == ["Case", "Pallet"]
    assert traced(tmp_path, "C", document(*events)).sites == ["Depot", "Kiosk"]
    assert traced(tmp_path, "Pallet", document(*events)).lots == ["A", "B", "C", "Case", "Pallet"]


def test_containers_that_hold_each_other_do_no_harm(tmp_path):
    events = packing(1, "Plant", "P", "A", children=["Q"]), packing(2, "Plant", "Q", children=["P"])
    assert amounts(traced(tmp_path, "A", document(*events, step(3, "shipping", "Plant", pallet="Q", to="Shop"))))[
        "Shop"
    ] == [("kg", 10, 0, 10)]


def test_both_ends_of_a_shipment_and_its_transaction_count_once(tmp_path):
    sent = step(1, "shipping", "Farm", "A", to="Shop")
    events = sent, sent | {"type": "TransactionEvent", "action": "ADD"}, step(2, "receiving", "Shop", "A", quantity=8)
    trail = traced(tmp_path, "A", document(*events))
    assert (amounts(trail), gaps(trail)) == (
        {"Farm": [("kg", None, 10, None)], "Shop": [("kg", 8, 0, 8)]},
        ["mismatch A@Shop"],
    )
    assert traced(tmp_path, "A", document(events[1])).sites == ["Farm", "Shop"]


def test_a_shipment_to_nowhere_is_a_gap_and_an_owner_stands_in_only_for_a_site_that_never_turns_up(tmp_path):
    assert gaps(traced(tmp_path, "A", document(step(1, "shipping", "Farm", "A")))) == ["trail_stops A@Farm"]
    sold = step(1, "shipping", "Farm", "A", destinationList=[{"type": "owning_party", "destination": "Buyer"}])
    assert traced(tmp_path, "A", document(sold)).sites == ["Buyer", "Farm"]
    assert traced(tmp_path, "A", document(sold, step(2, "receiving", "Shop", "A"))).sites == ["Farm", "Shop"]


@pytest.mark.parametrize(
    ("void", "held", "is_told"),
    [
        ({"to": "Shop"}, {"Cafe": 10}, False),
        ({"to": "Shop", "quantity": 4}, {"Cafe": 10, "Shop": 6}, False),
        ({"bizTransactionList": [{"bizTransaction": "2"}]}, {"Shop": 10}, False),
        ({}, {"Cafe": 10, "Shop": 10}, True),
        ({"to": "Kiosk"}, {"Cafe": 10, "Shop": 10}, True),
    ],
)
def test_a_void_takes_back_the_one_shipment_that_it_fits_or_else_none(tmp_path, void, held, is_told):
    sent = [
        step(day, "shipping", "Farm", "A", to=to, bizTransactionList=[{"bizTransaction": str(day)}])
        for day, to in ((1, "Shop"), (2, "Cafe"))
    ]
    trail = traced(tmp_path, "A", document(*sent, step(3, "void_shipping", "Farm", "A", **void)))
    assert {site: each[0][-1] for site, each in amounts(trail).items() if site != "Farm"} == held
    assert bool(trail.unread) == is_told


def test_a_move_that_several_steps_tell_counts_once_and_a_stop_on_the_way_holds_nothing(tmp_path):
    ends = {"to": "Shop", "sourceList": [{"type": "location", "source": "Farm"}]}
    events = [
        *(step(1, "shipping", "Farm", "A"), step(2, "departing", "Farm", "A", to="Shop")),
        *(step(3, "arriving", "Hub", "A", **ends), step(4, "departing", "Hub", "A", **ends)),
        *(step(day, name, "Shop", "A") for day, name in enumerate(("arriving", "accepting", "receiving"), 5)),
    ]
    expected = {"Farm": [("kg", None, 10, None)], "Hub": [], "Shop": [("kg", 10, 0, 10)]}
    assert amounts(traced(tmp_path, "A", document(*events))) == expected


def test_a_later_load_under_another_step_is_a_load_of_its_own(tmp_path):
    first = step(1, "shipping", "Farm", "A", to="Shop"), step(2, "receiving", "Shop", "A")
    second = step(3, "departing", "Farm", "A") | {"type": "objectEvent"}, step(4, "arriving", "Shop", "A")
    assert amounts(traced(tmp_path, "A", document(*first, *second)))["Shop"] == [("kg", 20, 0, 20)]


def test_an_event_or_a_step_that_is_not_understood_is_told_if_it_names_the_lot(tmp_path):
    unknown = step(2, "dispatch", "Shop", "A"), event(3, "acme:Move", goods=[{"lot": "A"}])
    records = document(step(1, "shipping", "Farm", "A", "B", to="Shop"), *unknown)
    assert [each.partition(", ")[2] for each in traced(tmp_path, "A", records).unread] == [
        "event 2 names A, but its step, 'dispatch', is not GS1's, so it moves nothing",
        "event 3 names A, but its type, acme:MoveEvent, is not read",
    ]
    assert traced(tmp_path, "B", records).unread == []


def test_items_that_were_made_are_followed_where_they_are_shipped_by_their_batch(tmp_path):
    item = {"outputEPCList": ["urn:epc:id:sgtin:9521234.000001.7"], "ilmd": {"lotNumber": "A/1"}}
    records = document(making(1, ["MILK"], [], **item), step(2, "shipping", "Plant", URN, to="Shop"))
    assert traced(tmp_path, "MILK", records).sites == ["Plant", "Shop"]


def test_a_lot_number_finds_its_serialised_items(tmp_path):
    items = [f"urn:epc:id:sgtin:9521234.000001.{n}" for n in range(3)]
    made = event(1, site="Plant", action="ADD", epcList=items[:2], ilmd={"cbvmda:lotNumber": "A/1"})
    records = document(
        made,
        step(2, "shipping", "Plant", pallet=items[0], to="Shop"),
        step(2, "shipping", "Plant", pallet=items[2], to="Bar"),
    )
    for name in ("A/1", URN):
        assert (traced(tmp_path, name, records).lots, traced(tmp_path, name, records).sites) == (
            items[:2],
            ["Plant", "Shop"],
        )


@pytest.mark.parametrize("id_", [{}, {"eventID": "1"}])
def test_a_declaration_withdraws_its_event_but_not_the_correction(tmp_path, id_):
    wrong, right = (
        step(1, "shipping", "Farm", "A", to="Kiosk", **id_),
        step(1, "shipping", "Farm", "A", to="Shop", eventID="2"),
    )
    declared = wrong | {"errorDeclaration": {"correctiveEventIDs": ["2"]}}
    trail = traced(tmp_path, "A", document(declared, right), document(wrong))
    assert (trail.sites, counts(trail)) == (["Farm", "Shop"], [{"error declaration": 1, "read": 1}, {"withdrawn": 1}])
    same = right | {"eventID": "", "errorDeclaration": {"correctiveEventIDs": ["2"]}}
    assert traced(tmp_path, "A", document(same, right)).sites == ["Farm", "Shop"]


def test_an_event_given_twice_counts_once_and_twins_with_their_own_ids_count_twice(tmp_path):
    plain = step(1, "shipping", "Farm", URN, to="Shop")
    respelt = step(1, "urn:epcglobal:cbv:bizstep:shipping", "Farm", LINK, to="Shop") | {
        "eventTime": "2026-05-01T10:00:00+02:00"
    }
    one, two = (plain | {"eventID": each} for each in "12")
    for events, came in (([plain, respelt], 10), ([one, one], 10), ([plain, one], 10), ([one, two], 20)):
        assert amounts(traced(tmp_path, URN, document(*events)))["Shop"] == [("kg", came, 0, came)]
    clash = traced(tmp_path, URN, document(one, step(2, "shipping", "Farm", URN, to="Bar", eventID="1")))
    assert (clash.sites, "both count" in clash.books.ledger.notes[0]) == (["Bar", "Farm", "Shop"], True)


XML = """<q:EPCISQueryDocument xmlns:q="urn:epcglobal:epcis-query:xsd:1" xmlns:v="https://vendor.example">
<EPCISHeader><extension><EPCISMasterData><VocabularyList><Vocabulary><VocabularyElementList>
  <VocabularyElement id="urn:epc:id:sgln:9521234.00001.0">
    <attribute id="urn:epcglobal:cbv:mda#name">Corner Shop</attribute></VocabularyElement>
</VocabularyElementList></Vocabulary></VocabularyList></EPCISMasterData></extension></EPCISHeader>
<EPCISBody><q:QueryResults><resultsBody><EventList>
  <ObjectEvent><eventTime>2026-05-01T08:00:00Z</eventTime><epcList/><action>OBSERVE</action>
    <bizStep>urn:epcglobal:cbv:bizstep:shipping</bizStep><bizLocation><id>Farm</id></bizLocation>
    <v:bizLocation><id>Decoy</id></v:bizLocation><v:errorDeclaration/>
    <extension><quantityList><quantityElement><epcClass>A</epcClass><quantity>10</quantity><uom>KGM</uom>
      </quantityElement><v:quantityElement><epcClass>A</epcClass></v:quantityElement></quantityList>
      <destinationList><destination type="urn:epcglobal:cbv:sdt:location">
        https://id.gs1.org/414/9521234000013</destination></destinationList></extension>
  </ObjectEvent>
  <v:ObjectEvent/><extension><extension><AssociationEvent/></extension></extension>
</EventList></resultsBody></q:QueryResults></EPCISBody></q:EPCISQueryDocument>"""


def test_xml_and_json_agree_with_master_data_and_vendors_extensions(tmp_path):
    shop = "https://id.gs1.org/414/9521234000013"
    named = {"id": shop, "attributes": [{"id": "urn:epcglobal:cbv:mda#name", "attribute": "Corner Shop"}]}
    header = {"epcisMasterData": {"vocabularyList": [{"vocabularyElementList": [named]}]}}
    sent = step(1, "shipping", "Farm", "A", to=shop) | {"v:bizLocation": {"id": "Decoy"}, "readPoint": None}
    trail = traced(tmp_path, "A", XML)
    assert answer(trail) == answer(traced(tmp_path, "A", document(sent, epcisHeader=header)))
    assert (trail.sites, sum(counts(trail)[0].values()), counts(trail)[0]["read"]) == (["Corner Shop", "Farm"], 3, 1)
    assert counts(traced(tmp_path, "A", XML, document(sent)))[1] == {"repeated": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><EPCISDocument>&b;</EPCISDocument>', "declares an XML entity"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "secret.txt">]><EPCISDocument>&b;</EPCISDocument>', "declares an XML entity"),
        (XML[:-30], "is not valid XML"),
        ("<EPCISDocument>" + "<a>" * 5000 + "</a>" * 5000 + "</EPCISDocument>", "is not valid XML"),
        ("<html/>", "is not an EPCIS document"),
        ('{"events": []}', "is not an EPCIS document: epcisBody is missing"),
        ('{"epcisBody": ' + "[" * 5000, "is not JSON"),
        (document({"type": "ObjectEvent"}), "event 1: eventTime is missing"),
        (document(step(1, "shipping", "Farm", "A"), {}), "event 2 has no type"),
        (document(step(1, "shipping", "Farm", "A", quantity=-1)), "event 1: quantityList.0.quantity = -1"),
    ],
    ids=lambda text: text[:25],
)
def test_a_bad_document_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        traced(tmp_path, "A", content)


def test_every_public_document_is_read_with_all_its_events_and_every_lot_can_be_traced(shared):
    files = [path for path in (shared / "data/epcis").glob("*/*") if path.suffix in (".xml", ".json", ".jsonld")]
    assert len(files) == 25
    for path in files:
        ledger, text = read_records([path]), path.read_text(encoding="utf-8-sig")
        events = len(re.findall(r'<\w+Event>|"type"\s*:\s*"\w+Event"', text))
        assert sum(ledger.sources[0].counts.values()) == events > 0, path.name
        if "AssociationEvent" not in text:
            assert ledger.sources[0].counts["error declaration"] == len(re.findall('[<"]errorDeclaration[>"]', text))
        for lot in ledger.lots.names[:6]:
            assert lot in (trail := trace(ledger, lot)).lots
            assert all(gap.site in trail.sites for gap in find_gaps(trail))


def test_public_chains_give_the_answers_that_their_events_spell_out(shared):
    pharma = read_records(shared.glob("data/epcis/*/*Pharma*"))
    assert trace(pharma, "A123").sites == ["GS1 Drug Distributor Warehouse", "GS1 Pharma", "GS1 Pharma DC"]
    (beef,) = shared.glob("data/epcis/*/beef*")
    trail = trace(read_records([beef]), "urn:epc:class:lgtin:0000082.134567.CATTLE20230101")
    assert ([lot[-14:] for lot in trail.lots], len(trail.sites), gaps(trail)) == (
        ["CATTLE20230101", "STEAKS20251107"],
        3,
        [],
    )
    assert make_game("recall", network=beef).one_map
