"""A sheet's rows, entered into the ledger. Each row is entered, counted as passed over, or refused."""

from array import array
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from rt_core.arrays import NONE
from rt_core.errors import InputError
from rt_core.protocol.naming import fold
from rt_core.tracing.cells import Cell, CellError, Column, Conventions, amounts, code, days, without_time
from rt_core.tracing.headings import Form, Header, read_header
from rt_core.tracing.ledger import FIELDS, Deed, Ledger, Source
from rt_core.tracing.sheets import HEADER_WITHIN, Sheet


def enter_sheet(
    ledger: Ledger, sheet: Sheet, mapping: Mapping[str, str], forms: Sequence[Form], conventions: Conventions
) -> Sequence[Cell] | None:
    """Return its header. A sheet without one is left alone, with a note that shows how it begins."""
    source, above = Source(sheet.name, "row"), list[Sequence[Cell]]()
    for number, cells in islice(sheet.rows, HEADER_WITHIN):
        try:
            header = read_header(cells, mapping, forms)
        except CellError as error:
            raise InputError(f"{source.at(number)}: {error}") from None
        if header:
            if above:
                source.counts["above the header"] = len(above)
            ledger.sources.append(source)
            _note_unread(ledger, sheet.name, header, cells)
            _Table(ledger, sheet, header, cells).enter(conventions)
            return cells
        above += [cells] * (not _is_blank(cells))
    widest = ",".join(map(str, max(above, key=lambda cells: sum(map(bool, cells)), default=[])))[:120]
    needs = " or ".join(",".join(form.value) for form in reversed(forms) if form is not Form.PACKING)
    ledger.notes.append(f"{sheet.name} needs the columns {needs}, but it has {widest!r}; --column maps others")
    return None


def _note_unread(ledger: Ledger, name: str, header: Header, cells: Sequence[Cell]) -> None:
    """One of the other columns may be the one that is missing, under a heading that is not known."""
    useful = ("input_quantity" if header.form is Form.TRANSFORMATIONS else "quantity", "date")
    others = [repr(cell) for place, cell in enumerate(cells) if cell != "" and place not in header.columns.values()]
    if others and (missing := [role for role in useful if role not in header.columns]):
        unread = ", ".join(others)[:200]
        ledger.notes.append(f"{name} has no {' or '.join(missing)} column, unless --column maps one of {unread}")


def _is_blank(cells: Sequence[Cell]) -> bool:
    return not "".join(map(str, cells)).strip()


class _Table:
    def __init__(self, ledger: Ledger, sheet: Sheet, header: Header, headings: Sequence[Cell]) -> None:
        self._ledger, self._sheet, self._header = ledger, sheet, header
        self._source, self._index = ledger.sources[-1], len(ledger.sources) - 1
        self._headings = [fold(str(cell)) for cell in headings]
        self._amounts: Column[tuple[Cell, Cell]] = Column(self._source.at)
        self._dates: Column[Cell] = Column(self._source.at)
        self._entries, self._made, self._repeats = array("d"), set[tuple[int, ...]](), list[int]()
        self._row: Sequence[Cell] = ()
        self._number = 0

    def enter(self, conventions: Conventions) -> None:
        counts, width, room = self._source.counts, len(self._headings), self._ledger.room() * FIELDS
        first, form = self._header.columns[self._header.form.value[0]], self._header.form
        enter_row = {Form.TRANSFORMATIONS: self._transformation, Form.PACKING: self._packing}.get(form, self._shipment)
        for number, cells in self._sheet.rows:
            row = cells if len(cells) >= width else [*cells, *[""] * (width - len(cells))]
            self._number, self._row = number, row
            key = str(row[first]).strip().casefold()
            if not key and _is_blank(row):
                continue
            if key == self._headings[first] and [fold(str(cell)) for cell in row] == self._headings:
                counts["repeated header"] += 1  # as in exports that were inlined together
                continue
            try:
                if len(row) > width and not _is_blank(row[width:]):
                    raise CellError("it has more cells than the header; quote any that hold the separator")
                enter_row()
            except CellError as error:
                raise InputError(f"{self._source.at(self._number)}: {error}") from None
            counts["read"] += 1
            if len(self._entries) > room:
                raise self._ledger.too_long(self._source.name)
        self._add_block(conventions)

    def _add_block(self, conventions: Conventions) -> None:
        """Until now, an entry's quantity and day were the numbers of their cells."""
        parsed = amounts(self._amounts, conventions.decimal, self._sheet.decimal)
        ordinals = np.array(days(self._dates, self._header.order or conventions.dates), np.int32)
        block = self._ledger.add(np.frombuffer(self._entries))
        numbers = block.quantity.astype(int)
        block.quantity = np.array([quantity for quantity, _ in parsed])[numbers]
        block.unit = np.array([self._ledger.units[unit] for _, unit in parsed], np.int32)[numbers]
        block.day, block.quantity[self._repeats] = ordinals[block.day], 0

    def _shipment(self) -> None:
        lot = self._ledger.lots[self._code("lot") if self._header.form is Form.SHIPMENTS else ""]
        sender, receiver, amount = self._site("from"), self._site("to"), self._amount("quantity", "unit")
        event = str(self._cell("event")).strip().lower()
        if event.startswith("receiv") if event else self._header.is_receipts:
            self._write(Deed.RECEIVED, lot, receiver, sender, amount, self._day())
        else:
            self._write(Deed.SENT, lot, sender, receiver, amount, self._day())

    def _transformation(self) -> None:
        """Each of an output's rows repeats how much of it was made, so that is counted once."""
        lots, site, day = self._ledger.lots, self._site("site"), self._day()
        used, made, process = (
            lots[self._code("input_lot")],
            lots[self._code("output_lot")],
            next(self._ledger.transformations),
        )
        self._write(Deed.USED, used, site, process, self._amount("input_quantity", "input_unit"), day)
        amount = self._amount("output_quantity", "output_unit")
        if self._cell("output_quantity") != "":
            if (batch := (made, site, day, amount)) in self._made:
                self._repeats.append(len(self._entries) // FIELDS)
            self._made.add(batch)
        self._write(Deed.MADE, made, site, process, amount, day)

    def _packing(self) -> None:
        lot, amount = self._ledger.lots[self._code("lot")], self._amount("quantity", "unit")
        self._write(Deed.MADE, lot, self._site("packer"), NONE, amount, self._day())

    def _write(self, deed: Deed, lot: int, site: int, other: int, amount: int, day: int) -> None:
        self._entries.extend((deed, lot, site, other, amount, 0, day, self._index, self._number, NONE))

    def _cell(self, role: str) -> Cell:
        place = self._header.columns.get(role)
        return "" if place is None else self._row[place]

    def _code(self, role: str) -> str:
        cell = self._row[self._header.columns[role]]
        if self._sheet.pads_numbers and not isinstance(cell, str):
            raise CellError(f"its {role!r} is a number, which may be shown with zeros that it lacks; save it as CSV")
        if name := code(cell):
            return name
        raise CellError(f"it has no {role!r}")

    def _site(self, role: str) -> int:
        name = self._code(role)
        if (parts := self._header.addresses.get(role)) and (
            address := ", ".join(filter(None, (str(self._row[part]).strip().removesuffix(".0") for part in parts)))
        ):
            return self._ledger.branch(name, address)
        return self._ledger.sites[name]

    def _amount(self, quantity: str, unit: str) -> int:
        return self._amounts.number((self._cell(quantity), self._cell(unit)), self._number)

    def _day(self) -> int:
        return self._dates.number(without_time(self._cell("date")), self._number)
