"""A sheet's tables, among its titles, totals and footnotes. Each row is entered, counted as passed over, or refused."""

import re
from itertools import chain, islice
from operator import itemgetter

from rt_core.errors import InputError
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.ledger import Ledger, Source
from rt_core.tracing.tables.cells import CellError, Row, text_of
from rt_core.tracing.tables.headings import Form, Header, Headings
from rt_core.tracing.tables.sheets import HEADER_WITHIN, Sheet
from rt_core.tracing.tables.table import Conventions, Table

BLOCK = 2**11
LONGEST_CODE = 4
"""In words, as a footnote may name it."""
_TOTAL = re.compile(r"((grand |sub-? ?)?totals?|sum)\b\D*", re.IGNORECASE)
_FOOTNOTE = re.compile(r"[*†‡]+ ?[^\W\d]+ |#+ |(notes?|source|legend):", re.IGNORECASE)
_PROSE = re.compile(r"[^;|\t]+ [^;|\t]+ [^;|\t]+(;[^;|\t]+)?")


def enter_sheet(ledger: Ledger, sheet: Sheet, headings: Headings, conventions: Conventions) -> list[Header]:
    """Return its headers. A sheet without one is left alone, with a note that shows how it begins."""
    return _Reader(ledger, sheet, headings, conventions).read()


class _Reader:
    def __init__(self, ledger: Ledger, sheet: Sheet, headings: Headings, conventions: Conventions) -> None:
        self._ledger, self._sheet, self._headings, self._conventions = ledger, sheet, headings, conventions
        self._source = Source(sheet.name, "row")
        self._headers: list[Header] = []
        self._table: Table | None = None
        self._numbers: list[int] = []
        self._rows: list[Row] = []
        """The table's rows that it has not been given yet."""
        self._titles: list[tuple[int, Row]] = []
        """Rows of one cell since the table's last, which are titles if a header follows."""
        self._widest: list[str] = []
        self._near_miss: tuple[int, InputError] | None = None
        """A row that lacks something to be a header. It is refused once a row of records follows."""

    def read(self) -> list[Header]:
        while block := list(islice(self._sheet.rows, BLOCK)):
            self._read_block(block)
        if self._titles:
            self._keep(*self._titles.pop(0))
        self._close_table()
        if not self._headers:
            forms = (form for form in reversed(self._headings.forms) if form is not Form.PACKING)
            needs, has = " or ".join(",".join(form.value) for form in forms), ",".join(self._widest)[:120]
            self._ledger.notes.append(
                f"{self._sheet.name} needs the columns {needs}, but it has {has!r}; --column maps others"
            )
        return self._headers

    def _read_block(self, block: list[tuple[int, Row]]) -> None:
        """A row that fills its table's width and its key cells, and holds no heading, needs no closer look."""
        rows = [row for _, row in block]
        cells = set(chain.from_iterable(rows))
        headings, (width, keys) = self._headings.among(cells), self._shape()
        if not headings and set(map(len, rows)) == {width} and ("" not in cells or all(map(all, map(keys, rows)))):
            self._numbers, self._rows = [number for number, _ in block], rows
            block = []
        for number, row in block:
            is_plain = not headings or headings.isdisjoint(row)
            if is_plain and len(row) == width and all(keys(row)):
                self._numbers.append(number)
                self._rows.append(row)
                continue
            try:
                self._examine(number, row, not is_plain or (not self._table and number <= HEADER_WITHIN))
            except CellError as error:
                raise InputError(f"{self._source.at(number)}: {error}") from None
            width, keys = self._shape()
        self._hand_over()

    def _shape(self) -> tuple[int, "itemgetter[tuple[object, ...]]"]:
        if not self._table or self._titles or self._near_miss:
            return -1, itemgetter(0, 0)
        header = self._table.header
        return len(header.cells), itemgetter(*(header.columns[role] for role in header.form.value))

    def _examine(self, number: int, row: Row, may_be_header: bool) -> None:
        filled = {place: text for place, cell in enumerate(row) if (text := text_of(cell))}
        if not filled:
            return
        if may_be_header and (header := self._headings.read(row)):
            self._open_table(header)
            return
        if self._near_miss and len(filled) > 1 and len(filled) >= self._near_miss[0] / 2:
            raise self._near_miss[1]
        texts = list(filled.values())
        if may_be_header and (lack := self._headings.lack(row)):
            cause = f"{','.join(texts)[:120]!r} looks like the header of records, but {lack}"
            self._near_miss = len(filled), InputError(f"{self._source.at(number)}: {cause}")
        if not self._table or self._near_miss:
            self._widest = max(self._widest, texts, key=len)
            is_labelled = len(texts) == 2 and (texts[0].endswith(":") or self._headings.among({texts[0]}))
            self._pass_over(number, "above the header", texts if len(texts) > 1 and not is_labelled else [])
        else:
            self._examine_under(self._table.header, number, row, filled)

    def _examine_under(self, header: Header, number: int, row: Row, filled: dict[int, str]) -> None:
        first, *rest = filled.values()
        keys = [place for role in header.form.value if (place := header.columns[role]) in filled]
        is_whole = len(keys) == len(header.form.value)
        if _TOTAL.fullmatch(first) and keys in ([], [min(filled)]):
            self._source.counts["totals"] += 1
        elif (not is_whole and _FOOTNOTE.match(first)) or (
            not rest and _PROSE.fullmatch(first[:1000]) and header.columns.get("to") not in filled
        ):
            words = [word.strip("*.:()'\"") for word in re.split(r"[\s,;]+", " ".join(filled.values()))]
            spans = (words[start : start + size + 1] for start in range(len(words)) for size in range(LONGEST_CODE))
            self._pass_over(number, "footnote", list(map(" ".join, spans)))
        elif not rest:
            self._titles.append((number, row))
        elif max(filled) >= len(header.cells):
            raise CellError("it has more cells than the header; quote any that hold the separator")
        else:
            self._keep(*(self._titles.pop(0) if self._titles else (number, row)))

    def _keep(self, number: int, row: Row) -> None:
        """A row of one cell is no record, so what it lacks is told at once."""
        header = self._headers[-1]
        row = [*row, *[""] * (len(header.cells) - len(row))]
        if sum(map(bool, map(text_of, row))) == 1:
            role = next(role for role in header.form.value if not text_of(row[header.columns[role]]))
            raise InputError(f"{self._source.at(number)}: it has no {role!r}")
        self._numbers.append(number)
        self._rows.append(row)

    def _pass_over(self, number: int, fate: str, texts: list[str]) -> None:
        self._source.counts[fate] += 1
        why = "it is a footnote" if fate == "footnote" else "it stands under no known header"
        self._ledger.pass_over(texts, self._source, number, why)

    def _open_table(self, header: Header) -> None:
        for number, _ in self._titles:
            self._pass_over(number, "above the header", [])
        self._titles, self._near_miss = [], None
        if self._table and _keys(header.cells) == _keys(self._table.header.cells):
            self._source.counts["repeated header"] += 1  # as in exports that were pasted together
            return
        self._close_table()
        if not self._headers:
            self._ledger.sources.append(self._source)
        self._headers.append(header)
        self._table = Table(self._ledger, self._sheet, header, self._conventions)
        self._note_unread(header)

    def _hand_over(self) -> None:
        if self._table:
            self._table.add(self._numbers, self._rows)
        self._numbers, self._rows = [], []

    def _close_table(self) -> None:
        self._hand_over()
        if self._table:
            self._table.enter()

    def _note_unread(self, header: Header) -> None:
        """One of the other columns may be the one that is missing, under a heading that is not known."""
        useful = ("input_quantity" if header.form is Form.TRANSFORMATIONS else "quantity", "date")
        read = set(header.columns.values())
        others = [repr(cell) for place, cell in enumerate(header.cells) if cell != "" and place not in read]
        if others and (missing := " or ".join(role for role in useful if role not in header.columns)):
            unread = ", ".join(others)[:200]
            self._ledger.notes.append(
                f"{self._sheet.name} has no {missing} column, unless --column maps one of {unread}"
            )


def _keys(cells: Row) -> list[str]:
    return [key_of(str(cell)) for cell in cells]
