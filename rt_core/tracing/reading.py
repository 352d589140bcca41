"""Files of any kind, read into one ledger."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rt_core.errors import InputError
from rt_core.protocol.naming import fold
from rt_core.tracing.cells import Cell, CellError, Conventions, Mark, Order
from rt_core.tracing.documents import read_json, read_xml
from rt_core.tracing.headings import Form, read_header
from rt_core.tracing.history import Filed, file_events, standing
from rt_core.tracing.ledger import Ledger
from rt_core.tracing.movements import enter_events
from rt_core.tracing.sheets import read_csv, read_workbook
from rt_core.tracing.tables import enter_sheet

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
    return _read(list(map(Path, files)), columns or {}, Conventions(dates, decimal), RECORDS)


def _read(paths: list[Path], mapping: Mapping[str, str], given: Conventions, forms: Sequence[Form]) -> Ledger:
    """`forms` are the tables to look for."""
    _require_modest(paths)
    ledger, events, headings, digests = Ledger(), list[Filed](), set[str](), dict[bytes, Path]()
    for path in paths:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        if digest in digests:
            ledger.notes.append(f"{path} is the same as {digests[digest]}, and is read once")
        elif reader := DOCUMENTS.get(path.suffix.lower()):
            events += file_events(ledger, str(path), reader(path))
        else:
            headings |= _enter_tables(ledger, path, mapping, forms, given)
        digests.setdefault(digest, path)
    if missing := [f"{role}={heading}" for role, heading in mapping.items() if fold(heading) not in headings]:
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


def _enter_tables(
    ledger: Ledger, path: Path, mapping: Mapping[str, str], forms: Sequence[Form], conventions: Conventions
) -> set[str]:
    """Return their headings. A workbook's other sheets get a note each, but some sheet must be a table of records."""

    def is_header(cells: Sequence[Cell]) -> bool:
        try:
            return read_header(cells, mapping, forms) is not None
        except CellError:  # it is one, and its fault is told with its row
            return True

    sheets = read_workbook(path) if path.suffix.lower() in (".xlsx", ".xlsm") else [read_csv(path, is_header)]
    headers = [enter_sheet(ledger, sheet, mapping, forms, conventions) for sheet in sheets]
    if not any(headers):
        raise InputError(ledger.notes[-len(headers)] if headers else f"{path} is empty")
    return {fold(str(cell)) for header in headers for cell in header or ()}
