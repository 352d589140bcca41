"""CSV files and workbooks, as people save them."""

import csv
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from rt_core import InputError
from rt_core.tracing import ledger, read_records, reading, trace
from rt_core.tracing.tables import sheets
from tests.tracing import SHIPMENTS, amounts, answer, gaps, places, table, traced

CLEAN = table(SHIPMENTS, "007,Farm,Mühle,1200.5,2026-03-25|007,Mühle,Shop,1000,2026-04-02")
NAME = "(Business Name)"
FDA = {
    "Read me": [["This workbook is for the FDA."]],
    "Initial Packing": [
        [
            *("Quantity", "Unit of Measure", "Harvesting Date (mm/dd/yyyy)", "Traceability Lot Code", "Quantity"),
            *("Unit of Measure", f"Location Description for Where You Initially Packed the Food {NAME}"),
            "Initial Packing Date (mm/dd/yyyy)",
        ],
        [3, "bins", "01/01/2026", "K1", 100, "kg", "Farm", "01/02/2026"],
    ],
    "Shipping": [
        [
            *("Traceability Lot Code", "Quantity", "Unit of Measure", "Product Description (Product Name)"),
            *(
                f"Location Description for the Immediate Subsequent Recipient {x}"
                for x in (NAME, "(Phone Number)", "(City)")
            ),
            f"Location Description for the Location from which you Shipped the Food {NAME}",
            *("Shipping Date (mm/dd/yyyy)", f"Location Description for the Traceability Lot Code Source {NAME}"),
        ],
        ["K1", 100, "kg", "Kale", "Plant", "1", "Fresno", "Farm", "01/03/2026", "Farm"],
        ["S1", 8, "cases", "Salad", "Grocer", "2", "Reno", "Plant", "01/06/2026", "Plant"],
        ["S1", 9, "cases", "Salad", "Grocer", "3", "Elko", "Plant", "01/07/2026", "Plant"],
    ],
    "Receiving": [
        [
            *("Traceability Lot Code", "Quantity", "Unit of Measure"),
            f"Location Description for the Immediate Previous Source {NAME}",
            *(f"Location Description for Where the Food was Received {NAME}", "Receive Date (mm/dd/yyyy)"),
        ],
        ["K1", 95, "kg", "Farm", "Plant", "01/04/2026"],
    ],
    "Transformation": [
        [
            *("Traceability Lot Code of the Food Used", "Quantity", "Unit of Measure", "New Traceability Lot Code"),
            f"Location Description for Where You Transformed the Food (the Traceability Lot Code Source) {NAME}",
            *("Transformation Completion Date (mm/dd/yyyy)", "Quantity", "Unit of Measure"),
        ],
        ["K1", 90, "kg", "S1", "Plant", "01/05/2026", 20, "cases"],
    ],
}


def workbook(file, sheets, formats=None):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, form in (formats or {}).items():
            sheet[cell].number_format = form
    book.save(file)
    return file


def semicolons(text):
    return text.replace(",", ";")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + semicolons(CLEAN).replace("1200.5", "1.200,5").replace("1000", "1.000"),
        CLEAN.replace("1200.5", '"1,200.50"').replace("1000", '"1,000"'),
        CLEAN.replace("1200.5", "1\u202f200.5").replace("1000", "1E+03"),
        "Deliveries, spring\n\n" + CLEAN + ",,,,\n\n" + SHIPMENTS,
        CLEAN.replace(SHIPMENTS, " Lot , FROM,To,Quantity ,DATE").replace("Farm,", " Farm\xa0, "),
        CLEAN + "Total,,,2200.5,\n* weighed at the dock, wet\nExported from the ERP",
        CLEAN.replace(SHIPMENTS, "1. Batch No.,(2) Source Location,(3) Ship-To Location,Qty (net),Date"),
        CLEAN.replace("\n007,Mühle", "\n\nApril\nfrom,lot,to,quantity,date\nMühle,007"),
        CLEAN.replace(SHIPMENTS, SHIPMENTS + ",status") + "007,Farm,Cafe,5,,Cancelled",
        CLEAN.replace("007,Mühle", "\uff10\uff10\uff17\u200b,Müh\xadle"),
        CLEAN.replace("007,Mühle", "007,mu\u0308hle"),
        CLEAN.replace("007", '"=""007"""'),
        CLEAN.replace("2026-03-25", "25/03/2026").replace("2026-04-02", "2/4/26"),
        CLEAN.replace("2026-03-25", "3/25/2026 4:05 PM").replace("2026-04-02", "04/02/2026"),
        CLEAN.replace("2026-03-25", "25 Mar 2026").replace("2026-04-02", "02.04.2026"),
        CLEAN.replace("2026-03-25", '"March 25, 2026"').replace("2026-04-02", "2026/04/02"),
        CLEAN.replace("2026-03-25", "2026-03-25T23:30:00-05:00").replace("2026-04-02", "46114"),
        CLEAN.replace("2026-03-25", "20260325").replace("2026-04-02", "02-Apr-26"),
        'note,date,quantity,to,from,lot\n,2026-04-02,1000,Shop,Mühle,007\n"a,\nb",2026-03-25,1200.5,Mühle,Farm,007',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_answer(tmp_path, content):
    assert answer(traced(tmp_path, "007", content)) == answer(traced(tmp_path, "007", CLEAN))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "0.csv needs the columns lot,from,to or input_lot,output_lot,site"),
        ("Charge,Von,Nach\n", "but it has 'Charge,Von,Nach'; --column maps others"),
        (
            "Charge,from,to\n1,a,b",
            "row 1: 'Charge,from,to' looks like the header .* has no 'lot' column",
        ),
        (CLEAN + "lot,to,customer\n007,Shop,Kim", "row 4: .* but it has no 'from' column"),
        (CLEAN + "007\n007,Shop,Cafe", "row 4: it has no 'from'"),
        (CLEAN + ",,Corner Shop North", "row 4: it has no 'lot'"),
        (CLEAN + "007;Farm;Corner Shop North;5", "row 4: it has no 'from'"),
        (CLEAN + "007,ditto,Cafe", "row 4: 'ditto' stands for another row's cell.*cell B4"),
        ("lot,from,to,event\n007,Farm,Shop,shipment void", "row 2: the event 'shipment void' is not known"),
        ("lot,from,to,Lot Code\n", "row 1: there are two 'lot' columns"),
        (CLEAN + "007,Smith, Sons,Shop,1,2026-04-03", "row 4: it has more cells than the header"),
        (CLEAN + '007,"Farm,Shop', "row 4 is not valid CSV"),
        (CLEAN.replace("1000", "-5"), "row 3: '-5' is not a quantity; enter a return"),
        (CLEAN.replace("1000", "nan"), "row 3: 'nan' is not a quantity"),
        (CLEAN.replace("1000", "1.2.3"), "row 3: '1.2.3' is not a quantity"),
        (
            semicolons(CLEAN).replace("1200.5", "1,200"),
            "row 2: the quantity '1,200' can be read in two ways; give --decimal",
        ),
        (
            CLEAN.replace("2026-04-02", "02/04/2026"),
            "row 3: the date '02/04/2026' can be read in two ways; give --dates",
        ),
        (CLEAN.replace("2026-04-02", "31/31/2026"), "row 3: '31/31/2026' is not a date"),
        (CLEAN.replace("2026-04-02", "April"), "row 3: 'April' is not a date"),
        (CLEAN + "9.52123E+12,Farm,Shop", "row 4: '9.52123E\\+12' looks like a code that a spreadsheet has changed"),
        (CLEAN.encode("cp1252"), "row 2 is not UTF-8"),
    ],
    ids=lambda text: str(text)[-30:],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_file_row_and_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause) as refused:
        traced(tmp_path, "007", content)
    assert str(refused.value).startswith(str(tmp_path / "0.csv"))


def test_options_settle_what_a_file_leaves_open(tmp_path):
    content = "Batch;Origin;To;Lot;quantity;date\n007;Farm;Shop;parking;1,200;02/04/2026"
    for dates, decimal, expected in (("dmy", ",", ("2026-04-02", 1.2)), ("mdy", ".", ("2026-02-04", 1200))):
        options = {"columns": {"lot": "batch", "from": "Origin"}, "dates": dates, "decimal": decimal}
        _, shop = traced(tmp_path, "007", content, **options).stocks()
        assert (shop["since"], shop["quantities"][0]["came"]) == expected
    with pytest.raises(InputError, match="no table has the heading of --column unit=Einheit"):
        traced(tmp_path, "007", CLEAN, columns={"unit": "Einheit"})


def test_a_column_that_may_be_the_quantity_is_not_ignored_in_silence(tmp_path):
    (note,) = traced(tmp_path, "007", CLEAN.replace("quantity", "Menge")).books.ledger.notes
    assert note.endswith("has no quantity column, unless --column maps one of 'Menge'")


def test_every_row_is_accounted_for_and_a_file_given_twice_counts_once(tmp_path):
    content = "Title\n\n" + CLEAN + CLEAN
    trail = traced(tmp_path, "007", content, content)
    (source,) = trail.books.ledger.sources
    assert source.counts == {"above the header": 1, "read": 4, "repeated header": 1}
    assert "is read once" in trail.books.ledger.notes[0]
    assert next(trail.stocks())["records"] == [f"{tmp_path / '0.csv'}, row {row}" for row in (4, 7)]


def test_a_workbook_gives_the_answer_of_its_csv(tmp_path):
    rows = [
        [],
        [None, "Title"],
        [None, *SHIPMENTS.split(",")],
        [None, "007", "Farm", "Mühle", 1200.5, date(2026, 3, 25)],
    ]
    rows += [[], [None, "007", "Mühle", "Shop", "1000", datetime(2026, 4, 2, 9, 30)], [None, 7, "Farm", 12, 1]]
    books = read_records([workbook(tmp_path / "a.xlsx", {"Out": rows})])
    assert answer(trace(books, "007")) == answer(traced(tmp_path, "007", CLEAN))
    assert next(trace(books, "7").stocks())["records"] == [f"{tmp_path / 'a.xlsx'}, sheet 'Out', row 7"]
    assert trace(books, "7").sites == ["12", "Farm"]


@pytest.mark.parametrize(
    ("lot", "formats", "cause"),
    [
        ("#REF!", {}, "row 2: '#REF!' looks like a code that a spreadsheet has changed.*cell A2"),
        (date(2026, 3, 4), {}, "row 2: '2026-03-04' looks like a code that a spreadsheet has changed"),
        (10**17, {}, "looks like a code"),
    ],
)
def test_a_workbook_that_cannot_be_trusted_is_refused(tmp_path, lot, formats, cause):
    with pytest.raises(InputError, match=cause):
        read_records([workbook(tmp_path / "a.xlsx", {"Out": [["lot", "from", "to"], [lot, "Farm", "Shop"]]}, formats)])


def test_a_sheet_with_a_value_too_far_out_is_refused_before_it_is_read(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["XFD9999"] = "lot", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="9,999 rows and 16,384 columns, and the limit is"):
        read_records([tmp_path / "a.xlsx"])


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [
        (420, "00000", "00420"),
        (1234567, "000-000", "1234-567"),
        (7, r"\L\-000;@", "L-007"),
        (12, '[Red]"B"General', "B12"),
        ("7a", '"L"@', "L7a"),
        (12345, "#,##0", "12345"),
    ],
)
def test_a_code_is_read_as_its_cell_shows_it_and_a_quantity_as_its_value(tmp_path, value, form, shown):
    rows = [[], [None, "lot", "from", "to", "qty"], [None, value, "Farm", "Shop", 5]]
    trail = trace(read_records([workbook(tmp_path / "a.xlsx", {"Out": rows}, {"B3": form, "E3": '"x"00'})]), shown)
    assert amounts(trail)["Shop"] == [("", 5, 0, 5)]


def test_a_sheet_that_looks_like_records_is_refused_and_any_other_that_names_the_lot_is_told(tmp_path):
    out = {"Cover": [["Lot:", "L1"]], "Out": [["lot", "from", "to"], ["L1", "Farm", "Shop"]]}
    assert trace(read_records([workbook(tmp_path / "a.xlsx", out)]), "L1").unread == []
    with pytest.raises(InputError, match=r"sheet 'May', row 1: .* it has no 'from' or 'to' column"):
        read_records([workbook(tmp_path / "a.xlsx", out | {"May": [["Lot", "Customer"], ["L2", "Cafe"]]})])
    foreign = {"Mai": [["Charge", "Von", "Nach"], ["L1", "Shop", "Cafe"]]}
    (told,) = trace(read_records([workbook(tmp_path / "a.xlsx", out | foreign)]), "L1").unread
    assert told.endswith("sheet 'Mai', row 2 names L1, but it stands under no known header")


def test_the_produce_initiatives_other_columns_are_not_taken_for_the_lot_the_sites_or_the_date(tmp_path):
    lot, other = "TLC - GTIN,TLC - Batch,TLC - Assigned By**,Qty & UOM,Product Description", "TLC Source Reference GLN"
    sent = f"{lot},(4) Ship-To Location,Ship-To Location ID**,(5) Ship-From Location,Date Code**,Ship Date,{other}"
    source = "(a)(4) Immediate Previous Source (IPS) Location - (Shipped from Location)"
    received = f"{lot},{source},(a)(5) Receive Location,TLC - Date**,Receive Date,TLC Source Name,TLC Source City"
    rows = "17,K1,Grower,6 CS,Our Kale,Shop,1,Farm,260101,4/20/26,9|17,K1,Grower,2 CS,Our Kale,Shop,2,Farm,,4/20/26,"
    trail = traced(tmp_path, "K1", table(sent, rows), table(received, "17,K1,,3 CS,Kale,Farm,Cafe,1,4/21/26,Farm,Ely"))
    assert (trail.lots, trail.sites) == (["K1"], ["Cafe", "Farm", "Shop, 1", "Shop, 2"])


@pytest.mark.parametrize(
    "second", ["Nach,Von,Charge|Cafe,Bakery,L1", "Eingang,Ausgang,Ort|L1,BREAD,Bakery|lot,from,to|BREAD,Bakery,Cafe"]
)
def test_a_second_header_in_unknown_words_is_betrayed_by_a_lot_among_the_sites(tmp_path, second):
    (told,) = traced(tmp_path, "L1", table("lot,from,to", f"L1,Mill,Bakery|{second}")).unread
    assert "row 4 has the lot" in told


def test_equal_rows_in_two_files_are_two_shipments_if_their_references_differ(tmp_path):
    one, other = (table(SHIPMENTS + ",reference", f"A,Farm,Shop,5,2026-03-01,INV-{n}") for n in (1, 2))
    assert amounts(traced(tmp_path, "A", one, other))["Shop"] == [("", 10, 0, 10)]
    assert amounts(traced(tmp_path, "A", one, table(SHIPMENTS, "A,Farm,Shop,5,2026-03-01")))["Shop"] == [("", 5, 0, 5)]


def test_the_produce_initiatives_transformations_may_list_inputs_and_then_outputs(tmp_path):
    sides = [f"FTL Food {side} {x}" for side in ("Used", "Produced") for x in ("TLC - GTIN", "TLC - Batch", "Qty")]
    header = ",".join(["Reference Document Number for Transformation Event", *sides, "Transform Location- TLCS"])
    rows = "R1,17,A,5,,,,|R1,17,B,5,,,,|R1,,,,24,X,9,Plant|R2,17,C,1,,,,Plant|R2,,,,24,Y,1,Plant|R3,17,A,1,,,,Plant"
    trail = traced(tmp_path, "A", table(header, rows))
    assert places(trail) == {"A@Plant", "X@Plant"}
    assert gaps(trail) == ["trail_stops A@Plant"]  # nothing says what R3 made


def test_stock_moves_name_the_partner_and_follow_a_product_without_lots(tmp_path):
    making = "Virtual Locations/Production"
    rows = f"MO1,Flour,F1,WH,{making},|MO1,Dough,,{making},WH,|MO2,Dough,,WH,{making},|MO2,Bread,B1,{making},WH,"
    rows += f"|MO3,Salt,,WH,{making},|MO3,Brine,S1,{making},WH,|OUT1,Bread,B1,WH,Partners/Customers,Cafe"
    trail = traced(tmp_path, "F1", table("Reference,Product,Lot/Serial Number,From,To,Contact", rows))
    assert (trail.lots, trail.sites) == (["B1", "Dough (no lot)", "F1"], ["Cafe", "WH"])


@pytest.mark.parametrize(
    ("rows", "found", "is_doubted"),
    [
        (",L1,Mill,Production|,L1,Production,Shop", {"L1@Mill", "L1@Production", "L1@Shop"}, False),
        ("PO1,L1,Mill,Production|PO1,L1,Production,Shop", {"L1@Mill", "L1@Production", "L1@Shop"}, False),
        ("PO1,L1,Mill,Production|PO2,L1,Production,Shop", {"L1@Mill", "L1@Production", "L1@Shop"}, False),
        (",L1,Mill,Production|,L9,Production,Shop", {"L1@Mill", "L1@Production"}, True),
        ("MO1,L1,Mill,Production|MO1,L9,Production,Shop", {"L1@Mill", "L9@Shop"}, False),
    ],
)
def test_a_site_named_production_is_real_unless_an_order_makes_a_lot_there(tmp_path, rows, found, is_doubted):
    trail = traced(tmp_path, "L1", table("reference,lot,from,to", rows))
    assert places(trail) == found
    assert any("read as a real site" in doubt for doubt in trail.unread) == is_doubted


@pytest.mark.parametrize(
    ("heading", "sent", "received"),
    [("event", "Dispatch", "Goods Receipt"), ("CTE", "shipped", "delivery"), ("Type", "OUT", "IN")],
)
def test_both_ends_of_a_shipment_count_once_in_any_words(tmp_path, heading, sent, received):
    rows = table(f"lot,from,to,Quantity (kg),{heading}", f"A,Mill,Depot,100,{sent}|A,Mill,Depot,100,{received}")
    assert amounts(traced(tmp_path, "A", rows))["Depot"] == [("kg", 100, 0, 100)]


@pytest.mark.parametrize(
    "date", ["{}/{}/26", "{}.{}.2026", "{} {} 2026", "Sun, {}-{}-2026 08:00", "{}{}2026", "{}{}26", "{} - {} - 26"]
)
def test_dates_obey_the_option_in_every_spelling(tmp_path, date):
    content = table(SHIPMENTS, f'A,Farm,Shop,1,"{date.format("05", "04")}"')
    for order, since in (("dmy", "2026-04-05"), ("mdy", "2026-05-04")):
        assert next(traced(tmp_path, "A", content, dates=order).stocks())["since"] == since


def test_a_row_whose_words_could_be_headings_is_a_record(tmp_path):
    assert traced(tmp_path, "A", table("lot,from,to,quantity,unit", "A,Site,Shop,1,batch|A,Site,Cafe,1,lot")).sites == [
        "Cafe",
        "Shop",
        "Site",
    ]


def test_a_column_is_never_read_in_two_orders(tmp_path):
    with pytest.raises(InputError, match="row 2: the date '13/04/2026' is not in the order mdy"):
        traced(tmp_path, "A", table(SHIPMENTS, "A,Farm,Shop,1,13/04/2026|A,Farm,Cafe,1,05/04/2026"), dates="mdy")


def test_rows_in_two_files_count_as_often_as_in_either_unless_they_have_no_date(tmp_path):
    made = "input_lot,output_lot,site,input_quantity,output_quantity,date"
    batch, load = "A,B,Mill,4,9,2026-03-01", "A,Farm,Mill,10,2026-03-01"
    one = table(SHIPMENTS, f"{load}|{load}|A,Farm,Mill,1,") + table(made, batch)
    other = table(SHIPMENTS, f"{load}|A,Farm,Mill,1,") + table(made, f"{batch}|A,C,Mill,4,9,2026-03-01")
    trail = traced(tmp_path, "A", one, other)
    assert [stock["quantities"][0]["held"] for stock in trail.stocks()] == [None, 22 - 8, 9, 9]
    assert [(note[:5], note.rpartition(": ")[2]) for note in trail.notes] == [
        ("2 row", "counted once"),
        ("1 row", "counted in each, for want of a date"),
    ]


def test_the_fdas_workbook_and_its_tabs_as_csv(tmp_path):
    books = read_records([workbook(tmp_path / "fda.xlsx", FDA)])
    trail = trace(books, "K1")
    assert places(trail) == {"K1@Farm", "K1@Plant", "S1@Plant", "S1@Grocer, Elko", "S1@Grocer, Reno"}
    assert amounts(trace(books, "K1", back=True)) == {"Farm": [("kg", 100, 100, 0)]}
    plant = [tuple(each["quantities"][0].values()) for each in trail.stocks() if each["site"] == "Plant"]
    assert (plant, gaps(trail)) == ([("kg", 95, 90, 5), ("case", 20, 17, 3)], ["mismatch K1@Plant"])
    assert (next(trail.stocks())["since"], "sheet 'Read me' needs" in books.notes[0]) == ("2026-01-02", True)

    for name, rows in list(FDA.items())[1:]:
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    assert answer(trace(read_records(tmp_path.glob("*.csv")), "K1")) == answer(trail)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (reading, "MOST_BYTES", "larger than"),
        (sheets, "MOST_ROWS", "more than 1 rows"),
        (ledger, "MOST_ENTRIES", "entries"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match=f"{cause}.*which is the limit"):
        traced(tmp_path, "007", CLEAN)
