"""Files of any kind, read into one ledger."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rt_core.errors import InputError
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.epcis.documents import read_json, read_xml
from rt_core.tracing.epcis.history import Filed, file_events, standing
from rt_core.tracing.epcis.movements import enter_events
from rt_core.tracing.ledger import Ledger
from rt_core.tracing.tables.cells import CellError, Row
from rt_core.tracing.tables.dates import Order
from rt_core.tracing.tables.headings import Form, Headings
from rt_core.tracing.tables.layout import enter_sheet
from rt_core.tracing.tables.quantities import Mark
from rt_core.tracing.tables.repeats import count_repeats_once
from rt_core.tracing.tables.sheets import read_csv
from rt_core.tracing.tables.table import Conventions
from rt_core.tracing.tables.workbooks import read_workbook

MOST_BYTES, MOST_EPCIS_BYTES = 2**28, 2**26
"""Of all the files together."""
DOCUMENTS = {".xml": read_xml, ".json": read_json, ".jsonld": read_json}
UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".zip", ".gz")
RECORDS = (Form.TRANSFORMATIONS, Form.SHIPMENTS, Form.PACKING)


def read_records(
    files: Iterable[str | Path],
    columns: Mapping[str, str] | None = None,
    dates: Order | None = None,
    decimal: Mark | None = None,
) -> Ledger:
    """`columns` has a heading for each role that is not under a known one."""
    ledger = _read(list(map(Path, files)), columns or {}, Conventions(dates, decimal), RECORDS)
    count_repeats_once(ledger)
    return ledger


def _read(paths: list[Path], mapping: Mapping[str, str], given: Conventions, forms: Sequence[Form]) -> Ledger:
    """`forms` are the tables to look for."""
    _require_modest(paths)
    known = Headings(mapping, forms)
    ledger, events, headings, digests = Ledger(), list[Filed](), set[str](), dict[bytes, Path]()
    for path in paths:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        if digest in digests:
            ledger.notes.append(f"{path} is the same as {digests[digest]}, and is read once")
        elif reader := DOCUMENTS.get(path.suffix.lower()):
            events += file_events(ledger, str(path), reader(path))
        else:
            headings |= _enter_tables(ledger, path, known, given)
        digests.setdefault(digest, path)
    if missing := [f"{role}={heading}" for role, heading in mapping.items() if key_of(heading) not in headings]:
        raise InputError(f"no table has the heading of --column {missing[0]}")
    enter_events(ledger, standing(ledger, events))
    ledger.close()
    return ledger


def read_routes(path: Path) -> list[tuple[str, str]]:
    """Only the sites of a table are read, so it needs no other column."""
    return _read([path], {}, Conventions(None, None), (Form.ROUTES,)).routes()


def _require_modest(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.is_file():
            raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
        if path.suffix.lower() in UNREAD:
            raise InputError(f"{path} is not CSV, xlsx or EPCIS; save it as one of those")
    documents = [path for path in paths if path.suffix.lower() in DOCUMENTS]
    for what, some, most in (("files", paths, MOST_BYTES), ("EPCIS documents", documents, MOST_EPCIS_BYTES)):
        if sum(path.stat().st_size for path in some) > most:
            raise InputError(f"the {what} are larger than {most // 2**20} MiB in all, which is the limit")


def _enter_tables(ledger: Ledger, path: Path, headings: Headings, conventions: Conventions) -> set[str]:
    """Return their headings. A workbook's other sheets get a note each, but some sheet must be a table of records."""

    def is_header(cells: Row) -> bool:
        try:
            return bool(headings.read(cells) or headings.lack(cells))
        except CellError:  # it is one, and its fault is told with its row
            return True

    sheets = read_workbook(path) if path.suffix.lower() in (".xlsx", ".xlsm") else [read_csv(path, is_header)]
    headers = [enter_sheet(ledger, sheet, headings, conventions) for sheet in sheets]
    if not any(headers):
        raise InputError("; ".join(ledger.notes[-len(headers) :][:3]) if headers else f"{path} is empty")
    return {key_of(str(cell)) for own in headers for header in own for cell in header.cells}
