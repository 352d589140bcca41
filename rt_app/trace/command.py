"""The command: what it reads, whom it asks, and where the answer goes."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json

from rt_app.output import Result, notes, write_result
from rt_app.places import require_writable
from rt_app.setting import choose
from rt_app.trace.findings import CAVEAT, Findings
from rt_app.trace.page import as_page
from rt_app.trace.tables import HOLD_LIST, as_text, hold_list
from rt_core import InputError
from rt_core.errors import TooLargeError
from rt_core.players.slow import SlowPlayer
from rt_core.tracing import find_gaps, read_records, trace
from rt_core.tracing.advice import ask_for_advice
from rt_league.runs.atomic_io import write_whole
from rt_league.runs.spreadsheet import write_csv

LARGE = 2**23
"""Bytes that take long enough to read for a word first."""


@dataclass(frozen=True)
class Inputs:
    files: Sequence[Path]
    columns: Sequence[str]
    """Each as `ROLE=HEADING`."""
    dates: Literal["dmy", "mdy", "ymd"] | None
    decimal: Literal[".", ","] | None


@dataclass(frozen=True)
class Outputs:
    csv: Path | None
    html: Path | None
    network: Path | None
    json: bool


@contextmanager
def _uncollected() -> Iterator[None]:
    """A million rows make no cycles, and the collector would only walk them again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_uncollected()
def run(given: Inputs, lot: str, back: bool, player: str, out: Outputs) -> None:
    _require_apart(given.files, out)
    setting = choose([player])
    game = setting.config.game.build()
    if isinstance(adviser := setting.load(player, game), SlowPlayer):
        raise InputError(f"{player} is a language model; advice comes from a script or a league of networks")
    if sum(file.stat().st_size for file in given.files if file.is_file()) > LARGE:
        notes.print("Reading the records...")
    ledger = read_records(given.files, _headings(given.columns), given.dates, given.decimal)
    trail = trace(ledger, lot, back)
    gaps = find_gaps(trail)
    try:
        advice = ask_for_advice(game, adviser, trail, gaps)
    except TooLargeError as error:
        advice = []
        ledger.notes.append(f"There is no advice: {error}")
    findings = Findings(lot, trail, gaps, player, advice)

    if out.csv:
        write_csv(out.csv, HOLD_LIST, hold_list(findings))
    if out.html:
        write_whole(out.html, as_page(findings).encode())
    if out.network:
        write_csv(out.network, ("from", "to"), ledger.routes())
    if out.json:
        write_result(_as_json(findings))
    else:
        Result({}, as_text(findings)).show(as_json=False)


def _headings(pairs: Sequence[str]) -> dict[str, str]:
    headings = {}
    for pair in pairs:
        role, equals, heading = (part.strip() for part in pair.partition("="))
        if not (equals and heading):
            raise InputError(f"a column is mapped as ROLE=HEADING, such as lot=Batch, and not as {pair!r}")
        headings[role] = heading
    return headings


def _require_apart(files: Sequence[Path], out: Outputs) -> None:
    taken = {file.resolve() for file in files}
    for file, suffix in ((out.csv, ".csv"), (out.html, ".html"), (out.network, ".csv")):
        if file:
            require_writable(file, suffix)
            if file.resolve() in taken:
                raise InputError(f"{file} is already one of this command's files; choose another")
            taken.add(file.resolve())


def _fields(item: object, *names: str) -> dict[str, object]:
    return {name: getattr(item, name) for name in names}


def _as_json(findings: Findings) -> Iterator[str]:
    """In pieces, since a million stocks would not fit in memory as objects."""
    trail = findings.trail
    whole = {
        "warnings": findings.warnings(),
        "lookalikes": [_fields(each, "name", "like", "sites", "detail") for each in trail.lookalikes],
        "lots": trail.lots,
        "sites": trail.sites,
        "next": [each._asdict() for each in findings.advice],
        "caveat": CAVEAT,
        "sources": [_fields(each, "name", "item", "counts") for each in trail.sources],
        "notes": trail.notes,
    }
    yield to_json(whole, ensure_ascii=True).decode()[:-1]
    gaps = (_fields(gap, "kind", "certain", "lot", "site", "detail") for gap in findings.gaps)
    lists: dict[str, Iterator[Any]] = {"gaps": gaps, "stocks": trail.stocks()}
    for key, items in lists.items():
        yield f',"{key}":['
        separator = ""
        while block := list(islice(items, 1000)):
            yield separator + to_json(block, ensure_ascii=True).decode()[1:-1]
            separator = ","
        yield "]"
    yield "}\n"
