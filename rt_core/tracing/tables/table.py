"""The rows under one header, kept by column and then entered into the ledger."""

import re
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple
from zlib import crc32

import numpy as np

from rt_core.arrays import NONE, Bools, Ints, Records
from rt_core.errors import InputError
from rt_core.tracing.codes.spelling import PLACEHOLDERS, key_of
from rt_core.tracing.entries import ENTRY, Deed
from rt_core.tracing.ledger import Ledger
from rt_core.tracing.tables.cells import Cell, CellError, Column, Row, code, text_of
from rt_core.tracing.tables.dates import Order, days
from rt_core.tracing.tables.headings import Form, Header
from rt_core.tracing.tables.quantities import Mark, amounts
from rt_core.tracing.tables.sheets import Sheet
from rt_core.tracing.tables.stock_moves import book_production, is_partners, name_untracked, production_sites
from rt_core.tracing.tables.words import is_cancelled, receipts

_DITTOS = frozenset(('"', "''", "\u3003", "ditto", "same", "as above", "same as above"))
_RECEIPTS_TITLE = re.compile(r"(?!.*ship).*(receiving|receipts|inbound).*", re.IGNORECASE)


class Conventions(NamedTuple):
    """For columns that do not settle their own."""

    dates: Order | None = None
    decimal: Mark | None = None


class Table:
    def __init__(self, ledger: Ledger, sheet: Sheet, header: Header, conventions: Conventions) -> None:
        """Its sheet is the ledger's latest source."""
        self.header = header
        self._ledger, self._sheet, self._conventions = ledger, sheet, conventions
        self._source, self._index = ledger.sources[-1], len(ledger.sources) - 1
        self._numbers = array("i")
        self._is_cancelled = cache(is_cancelled)
        self._columns = {name: Column(places, self._fault) for name, places in _places(header).items()}

    def add(self, numbers: Sequence[int], rows: Sequence[Row]) -> None:
        if (status := self.header.columns.get("status")) is not None:
            kept = [place for place, row in enumerate(rows) if not self._is_cancelled(row[status])]
            if len(kept) < len(rows):
                self._source.counts["cancelled, or a draft"] += len(rows) - len(kept)
                numbers, rows = [numbers[place] for place in kept], [rows[place] for place in kept]
        self._numbers.extend(numbers)
        for column in self._columns.values():
            column.extend(rows)
        if len(self._numbers) * (2 if self.header.form is Form.TRANSFORMATIONS else 1) > self._ledger.room():
            raise self._ledger.too_long(self._source.name)

    def enter(self) -> None:
        if not self._numbers:
            return
        self._source.counts["read"] += len(self._numbers)
        if self.header.form is Form.TRANSFORMATIONS:
            self._enter_transformations()
        elif self.header.form is Form.PACKING:
            block = self._block(Deed.MADE, "")
            block.site = self._sites("packer")
            self._require(block.site != NONE, "packer")
            self._require(block.lot != NONE, "lot")
            self._ledger.add(block)
        else:
            self._enter_shipments()

    def _enter_shipments(self) -> None:
        block, senders, receivers = self._block(Deed.SENT, ""), self._sites("from"), self._sites("to")
        self._require(senders != NONE, "from")
        if "lot" not in self.header.columns:
            self._require(receivers != NONE, "to")
        events, is_receipts = self._columns["event"], self.header.is_receipts
        is_receipts |= bool(_RECEIPTS_TITLE.fullmatch(self._sheet.title))
        is_receipt = events.by_row(receipts(events, is_receipts, "event" in self.header.columns)) & (receivers != NONE)
        block.deed[is_receipt] = Deed.RECEIVED
        block.site, block.other = np.where(is_receipt, [receivers, senders], [senders, receivers])
        if self.header.form is Form.SHIPMENTS:
            if production_sites(self._ledger):
                self._enter_stock_moves(block, senders, receivers)
            self._require(block.lot != NONE, "lot")
        self._ledger.add(block)

    def _enter_stock_moves(self, block: Records, senders: Ints, receivers: Ints) -> None:
        if book_production(self._ledger, block, senders, receivers, self._references()):
            column = self._columns["lot"]
            products = column.parse(lambda lot, gtin, product, source: text_of(product))
            name_untracked(self._ledger, block, column.by_row(products))

    def _enter_transformations(self) -> None:
        """A row joins an input to an output. One with only either is joined to the others of its reference."""
        used, made = self._block(Deed.USED, "input_"), self._block(Deed.MADE, "output_")
        orders, sites, count = self._references(), self._sites("site"), len(used)
        self._require((used.lot != NONE) | ((orders != NONE) & (made.lot != NONE)), "input_lot")
        self._require((made.lot != NONE) | (orders != NONE), "output_lot")
        is_listed = np.isin(orders, orders[(used.lot == NONE) | (made.lot == NONE)])
        process = np.where(is_listed, count + orders, np.arange(count))
        site_of = np.full(process.max() + 1, NONE)
        site_of[process[sites != NONE]] = sites[sites != NONE]
        used.site = made.site = np.where(sites == NONE, site_of[process], sites)
        self._require(used.site != NONE, "site")
        used.other = made.other = self._ledger.new_transformations(len(site_of)) + process

        # Each of an output's rows may repeat how much of it was made, so that is counted once.
        stated = np.flatnonzero(~np.isnan(made.quantity))
        batches = np.array([made[field][stated] for field in ("lot", "site", "day", "unit", "quantity")])
        order = np.lexsort(batches)
        made.quantity[stated[order[1:][(np.diff(batches[:, order]) == 0).all(axis=0)]]] = 0
        made.left_blank &= ~np.isin(made.lot, made.lot[stated])
        both = np.stack([used, made], axis=1).ravel().view(np.recarray)
        self._ledger.add(both[both.lot != NONE])

    def _block(self, deed: Deed, side: str) -> Records:
        """An entry for each row, still without its sites. `side` begins the roles of its lot and quantity."""
        block: Records = np.zeros(len(self._numbers), ENTRY).view(np.recarray)
        block.deed, block.other, block.container = deed, NONE, NONE
        block.source, block.place = self._index, np.array(self._numbers)
        lots, amount, dates = (self._columns[name] for name in (f"{side}lot", f"{side}quantity", "date"))
        block.lot = self._ledger.lots[""] if self.header.form is Form.ROUTES else lots.by_row(lots.parse(self._lot))
        quantities, units = amounts(amount, self._conventions.decimal, self._sheet.decimal)
        usual = self.header.unit(f"{side}quantity")
        block.quantity = amount.by_row(quantities)
        block.unit = amount.by_row([self._ledger.units[unit or usual] for unit in units])
        block.left_blank = np.isnan(block.quantity) & (amount.places[0] is not None)
        references = self._columns["reference"]
        block.reference = references.by_row(references.parse(lambda cell: crc32(text_of(cell).encode())))
        block.day = dates.by_row(days(dates, self.header.order or self._conventions.dates))
        return block

    def _lot(self, cell: Cell, gtin: Cell, product: Cell, source: Cell) -> int:
        if not (name := _name(cell)):
            return NONE
        if "\n" in name:  # a line for each of several lots
            name = ", ".join(filter(str.strip, name.splitlines()))
        if gtin == product == source == "":
            return self._ledger.lots.number(name)
        return self._ledger.lots.number(name, *_origin(gtin, product, source))

    def _sites(self, role: str) -> Ints:
        column = self._columns[role]
        sites: Ints = column.by_row(column.parse(partial(self._site, role == "to")))
        return sites

    def _site(self, may_be_unknown: bool, cell: Cell, partner: Cell, *address: Cell) -> int:
        name = _name(cell)
        if not name or (may_be_unknown and name.casefold() in PLACEHOLDERS):
            return NONE
        if partner != "" and is_partners(name):
            name = _known(partner) or name
        if address and (where := ", ".join(filter(None, (text_of(part).removesuffix(".0") for part in address)))):
            return self._ledger.branch(name, where)
        return self._ledger.sites.number(name)

    def _references(self) -> Ints:
        """A number for each row's, or NONE."""
        column, numbers = self._columns["reference"], {"": NONE}
        references: Ints = column.by_row(
            column.parse(lambda cell: numbers.setdefault(key_of(_known(cell)), len(numbers)))
        )
        return references

    def _require(self, is_given: Bools, role: str) -> None:
        if not is_given.all():
            raise self._fault(int(is_given.argmin()), self.header.columns[role], f"it has no {role!r}")

    def _fault(self, row: int, place: int | None, cause: object) -> InputError:
        cell = "" if place is None else f" (cell {self._sheet.cell(self._numbers[row], place)})"
        return InputError(f"{self._source.at(self._numbers[row])}: {cause}{cell}")


def _places(header: Header) -> dict[str, list[int | None]]:
    """The cells that are parsed together."""
    place = header.columns.get
    places = {role: [place(role)] for role in ("date", "reference")}
    places["event"] = [place("event", place("direction"))]
    for side in ("input_", "output_") if header.form is Form.TRANSFORMATIONS else ("",):
        places[f"{side}lot"] = [place(side + role) for role in ("lot", "gtin", "product")]
        places[f"{side}lot"].append(None if side == "input_" else place("code_source"))
        places[f"{side}quantity"] = [place(f"{side}quantity"), place(f"{side}unit")]
    for role in (role for role in header.form.value if not role.endswith("lot")):
        places[role] = [place(role), place("partner"), *header.addresses.get(role, ())]
    return places


def _name(cell: Cell) -> str:
    if (name := code(cell)).casefold() in _DITTOS:
        raise CellError(f"{name!r} stands for another row's cell; write it out")
    return name


@lru_cache(2**14)
def _origin(gtin: Cell, product: Cell, source: Cell) -> tuple[str, str, str]:
    digits = re.sub(r"[ '-]", "", code(gtin))
    return digits if digits.isdecimal() and len(digits) <= 14 else "", _known(product), _known(source)


def _known(cell: Cell) -> str:
    return "" if (text := text_of(cell)).casefold() in PLACEHOLDERS else text
