"""xlsx workbooks, as their cells are shown.

calamine gives the values. It has no number formats, and reads an error as an empty cell, so the sheets' XML is
searched for those two. A reader that parses them, such as openpyxl, would take ten times as long.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError  # noqa: N812

from defusedxml import DefusedXmlException, ElementTree
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rt_core.errors import InputError
from rt_core.tracing.tables.cells import Row
from rt_core.tracing.tables.number_formats import CodeFormat
from rt_core.tracing.tables.sheets import Sheet

MOST_CELLS, MOST_UNPACKED = 30_000_000, 2**29
_ADDRESS, _PAST_Z = re.compile(rb' r="[A-Z]*(\d+)"'), re.compile(rb' r="([A-Z]{2,3})\d')
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]*)")
_ERROR, _ROW_ZERO = re.compile(rb' t="e"'), b'row r="0"'


class _Findings(NamedTuple):
    changes: dict[int, dict[int, CodeFormat | str]]
    """By row and column: a cell's format, or its error."""
    has_row_zero: bool


def read_workbook(path: Path) -> Iterator[Sheet]:
    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
                raise InputError(f"{path} unpacks to more than {MOST_UNPACKED // 2**20} MiB, which is the limit")
            formats = _code_formats(archive)
            found = {name: _search(path, archive, part, formats) for name, part in _parts(archive).items()}
            is_sound = not any(each.has_row_zero for each in found.values())
            book = CalamineWorkbook.from_path(path) if is_sound else CalamineWorkbook.from_filelike(_repaired(archive))
        with book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name)
                if sheet.start:
                    rows = _rows(sheet, sheet.start[1], found[name])
                    yield Sheet(f"{path}, sheet {name!r}", name, rows, first_column=sheet.start[1])
    except (BadZipFile, ZlibError, CalamineError, KeyError, ParseError, DefusedXmlException) as error:
        raise InputError(f"{path} is not an xlsx workbook, or it is locked by a password: {error}") from None


def _rows(sheet: CalamineSheet, first_column: int, found: _Findings) -> Iterator[tuple[int, Row]]:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number not in found.changes:
            yield number, cells
            continue
        row: list[object] = list(cells)
        for column, change in found.changes[number].items():
            if 0 <= (place := column - 1 - first_column) < len(row):
                row[place] = change if isinstance(change, str) else change.apply(row[place])
        yield number, row


def _xml(archive: ZipFile, name: str) -> Element:
    return ElementTree.fromstring(archive.read(name))


def _parts(archive: ZipFile) -> dict[str, str]:
    """Each sheet's file in the archive, by its name."""
    targets = {each.get("Id"): each.get("Target", "") for each in _xml(archive, "xl/_rels/workbook.xml.rels")}
    parts = {}
    for sheet in _xml(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        for id_ in (value for key, value in sheet.items() if key.endswith("}id")):
            parts[sheet.get("name", "")] = str(PurePosixPath("/xl", targets[id_]))[1:]
    return parts


def _code_formats(archive: ZipFile) -> dict[bytes, CodeFormat]:
    """By the number of each style that has one."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _xml(archive, "xl/styles.xml")
    own = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = (CodeFormat(own.get(style.get("numFmtId"), "")) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number).encode(): each for number, each in enumerate(formats) if each}


def _search(path: Path, archive: ZipFile, part: str, formats: dict[bytes, CodeFormat]) -> _Findings:
    changes: dict[int, dict[int, CodeFormat | str]] = defaultdict(dict)
    has_row_zero, styled = False, [re.compile(b' s="(%b)"' % b"|".join(formats))] if formats else []
    for text in _within_limit(path, _pieces(archive, part)):
        has_row_zero |= _ROW_ZERO in text
        for hit in (hit for pattern in (*styled, _ERROR) for hit in pattern.finditer(text)):
            if cell := _FILLED.match(text, text.rfind(b"<", 0, hit.start())):
                error = hit.re is _ERROR and _VALUE.search(text, cell.end())
                change = formats[hit[1]] if hit.groups() else error[1].decode(errors="replace") if error else "#N/A"
                changes[int(cell[2])][_column(cell[1])] = change
    return _Findings(changes, has_row_zero)


def _within_limit(path: Path, pieces: Iterator[bytes]) -> Iterator[bytes]:
    """A sheet is read whole, up to its last value. The size that it declares counts cells that only have a style."""
    width, height = _column(b"Z"), 0
    for text in pieces:
        if (last := max(text.rfind(b"v>"), text.rfind(b"is>"))) >= 0:
            address = _ADDRESS.match(text, text.rfind(b' r="', 0, last))
            height = max(height, int(address[1]) if address else 0)
        if max(map(_column, set(_PAST_Z.findall(text))), default=0) > width:
            width = max([width, *map(_column, {letters for letters, _ in _FILLED.findall(text)})])
        if width * height > MOST_CELLS:
            size = f"{height:,} rows and {width:,} columns"
            raise InputError(f"{path} has a sheet of {size}, and the limit is {MOST_CELLS:,} cells")
        yield text


def _pieces(archive: ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's XML, in whole rows."""
    with archive.open(part) as sheet:
        rest = b""
        while block := sheet.read(2**22):
            whole, end, rest = (rest + block).rpartition(b"row>")
            yield whole + end


def _column(letters: bytes) -> int:
    """A is 1."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _repaired(archive: ZipFile) -> io.BytesIO:
    """Some exporters number the first row 0. Spreadsheets go by its cells' addresses, and calamine refuses it."""
    with ZipFile(copy := io.BytesIO(), "w") as out:
        for name in archive.namelist():
            content = archive.read(name)
            out.writestr(name, content.replace(_ROW_ZERO, b"row") if "worksheets/" in name else content)
    copy.seek(0)
    return copy
