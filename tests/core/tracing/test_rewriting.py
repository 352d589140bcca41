"""A simulated world's records, rewritten as people write them, never give fewer sites in silence."""

import csv
import re
from datetime import date
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from benchmarks.gaps import HEADERS, export
from rt_core import InputError
from rt_core.tracing import find_gaps, read_records, trace
from tests.playing import seeds

GTIN = "09521234000013"
HEADINGS = {
    "lot": ["(a)(1) TLC - Batch", "Lot/Serial Number", "Traceability Lot Code (as assigned by the packer)"],
    "from": ["(5) Ship-From Location", "Location Shipped From - Business Name"],
    "to": ["2. Ship To", "Immediate Subsequent Recipient - Business Name"],
    "input_lot": ["FTL Food Used TLC - Batch"],
    "output_lot": ["New Traceability Lot Code"],
}
SPELLINGS = [
    lambda name: name.replace("-", "\u2013"),
    lambda name: name.replace("-", " \u2212 "),
    lambda name: f"\u200e{name[0]}\u200b{name[1:]}\xa0",
    lambda name: "".join(chr(ord(letter) + 0xFEE0) for letter in name),
    str.lower,
]
BARCODES = [
    lambda lot: f"(01){GTIN}(10){lot}",
    lambda lot: f"01{GTIN}10{lot}",
    lambda lot: f"urn:epc:class:lgtin:9521234.000001.{lot}",
    lambda lot: f"https://id.gs1.org/01/{GTIN}?10={lot}",
]
TYPOS = [
    lambda name: name.replace("-", ""),
    lambda name: name.replace("-", "-00"),
    lambda name: f"{name}.",
    lambda name: f"{name} (repacked)",
]


class Records:
    """Both tables, as rows of cells by role, and how they are to be saved."""

    def __init__(self, world, random):
        self.random, self.lot = random, world.source.replace("L", "L-")
        self.shipments, self.made = (
            [
                dict(zip(header.split(","), re.sub("([LS])", r"\1-", row.text).split(","), strict=True))
                for row in world.rows
                if row.is_shipment == is_shipment
            ]
            for header, is_shipment in zip(HEADERS, (True, False), strict=True)
        )
        self.tables, self.headings, self.margins, self.layout = [self.shipments, self.made], {}, ([], []), "files"

    def change(self, roles, changes, share):
        """Of the cells that are still as they were exported."""
        for row in (*self.shipments, *self.made):
            for role in (role for role in row if role in roles and self.random.random() < share):
                if re.fullmatch(r"[LS]-\d+|\d+|[\d-]{10}", row[role]):
                    row[role] = self.random.choice(changes)(row[role])

    def save(self, folder):
        sheets = []
        for rows in filter(None, self.tables):
            roles = sorted({role for row in rows for role in row}, key=lambda _: self.random.random())
            header = [self.headings.get(role, role) for role in roles]
            cells = ([row.get(role, "") for role in roles] for row in rows)
            sheets.append([*self.margins[0], header, *cells, *self.margins[1]])
        if self.layout == "workbook":
            book = Workbook()
            book.active.append(["Records for the recall"])
            for rows in sheets:
                sheet = book.create_sheet()
                for row in rows:
                    sheet.append(row)
                for cell in (cell for row in sheet for cell in row if re.fullmatch(r"L-[1-9]\d*", cell.value or "")):
                    cell.value, cell.number_format = int(cell.value[2:]), '"L-"0'
            book.save(folder / "all.xlsx")
            return [folder / "all.xlsx"]
        sheets = [[row for rows in sheets for row in rows]] if self.layout == "stacked" else sheets
        for number, rows in enumerate(sheets):
            with (folder / f"{number}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        return [folder / f"{number}.csv" for number in range(len(sheets))]


LOTS, SITES = ("lot", "input_lot", "output_lot"), ("from", "to", "site")


def respell(records):
    records.change(LOTS + SITES, SPELLINGS, 0.4)


def scan(records):
    records.change(LOTS, BARCODES, 0.4)


def describe(records):
    for row in records.shipments:
        row["product"] = records.random.choice(["Kale", "kale ", ""])


def confirm(records):
    receipts = [row | {"event": records.random.choice(["receipt", "Goods In"])} for row in records.shipments]
    records.shipments += receipts


def overlap(records):
    if records.layout != "stacked":  # within one file, a repeated row counts again
        records.tables.append(records.shipments[::2])


def retitle(records):
    records.headings |= {role: records.random.choice(each) for role, each in HEADINGS.items()}


def annotate(records):
    records.margins = [["Spring"], []], [[], ["Total"], ["* weighed at the dock"]]


def retype(records):
    records.change(("quantity",), [lambda text: f"{text} ea"], 0.5)
    days = [lambda text, form=form: f"{date.fromisoformat(text):{form}}" for form in ("%a %d/%m/%Y", "%d.%m.%y")]
    records.change(("date",), days, 0.5)


def mistype(records):
    records.change(LOTS, TYPOS, 0.2)
    records.change(SITES, TYPOS[:3], 0.1)


def redescribe(records):
    for row in records.shipments:
        row["product"] = records.random.choice(["Kale", "Curly kale", "Kale, curly"])


def list_lots(records):
    records.change(LOTS, [lambda lot, joint=joint: f"{lot}{joint}L-999" for joint in (", ", "/", "\n", " & ")], 0.3)


def blank(records):
    records.change(("to", "quantity"), [lambda _: "", lambda _: "?"], 0.2)


def rename_a_column(records):
    records.headings[records.random.choice(LOTS + SITES)] = "Spalte"


def invent_an_event(records):
    for row in records.shipments[:1]:
        row["event"] = "Umlagerung"


UNDERSTOOD = [respell, scan, describe, confirm, overlap, retitle, annotate, retype]
DOUBTFUL = [mistype, redescribe, list_lots, blank, rename_a_column, invent_an_event]


@pytest.fixture(scope="module")
def rewrite(tmp_path_factory):
    """Gives the true sites, and a function that traces the rewritten records."""
    folder = tmp_path_factory.mktemp("rewritten")
    worlds = [world for world in export("hard", seeds(40)) if len(world.spoilt) > 2]

    def rewrite(seed, layout, ways):
        random = Random(seed)
        records = Records(world := random.choice(worlds), random)
        records.layout = layout
        for way in ways:
            way(records)
        files = records.save(folder)
        return {site for _, site in world.spoilt}, lambda: trace(read_records(files, dates="dmy"), records.lot)

    return rewrite


def exported(sites):
    """The names that the world gave them."""
    return {"S" + str(int(re.sub(r"\D", "", site))) for site in sites}


SEEDS, LAYOUTS = st.integers(0, 10**6), st.sampled_from(["files", "stacked", "workbook"])


@settings(max_examples=80)
@given(SEEDS, LAYOUTS, st.lists(st.sampled_from(UNDERSTOOD), min_size=1, unique=True))
def test_what_is_only_written_otherwise_gives_the_same_sites_and_no_doubt(rewrite, seed, layout, ways):
    truth, follow = rewrite(seed, layout, ways)
    trail = follow()
    assert exported(trail.sites) == truth
    assert len(trail.sites) == len(truth)
    assert (trail.lookalikes, trail.unread) == ([], [])
    assert [gap for gap in find_gaps(trail) if gap.certain] == []


@settings(max_examples=150)
@given(SEEDS, LAYOUTS, st.sampled_from(DOUBTFUL), st.lists(st.sampled_from(UNDERSTOOD), max_size=2, unique=True))
def test_what_is_doubtful_gives_every_site_or_names_the_cause(rewrite, seed, layout, doubtful, ways):
    truth, follow = rewrite(seed, layout, [*ways, doubtful])
    try:
        trail = follow()
    except InputError as error:
        causes = {rename_a_column: r"row \d+: .* it has no '\w+' column", invent_an_event: "'Umlagerung' is not known"}
        assert re.search(causes.get(doubtful, "unknown lot 'L-\\d+'; the nearest codes"), str(error))  # noqa: PT017
        return
    named = [*trail.sites, *(site for each in trail.lookalikes for site in each.sites)]
    if doubtful is blank and not truth <= exported(named):
        assert any(gap.certain and gap.kind == "trail_stops" for gap in find_gaps(trail))
    else:
        assert truth <= exported(named)
