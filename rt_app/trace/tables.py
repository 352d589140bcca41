"""A trace as tables: for the terminal, and as a hold list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from rich.console import RenderableType
from rich.table import Table

from rt_app.trace.findings import CAVEAT, Findings, amount, some
from rt_core.tracing.advice import Advice

MOST_STOCKS, MOST_GAPS, MOST_RECORDS = 60, 20, 50
HOLD_LIST = (
    *("site", "site_id", "lot", "came", "went", "held", "unit", "since"),
    *("containers", "gaps", "records", "lookalike"),
)


def as_text(findings: Findings) -> list[RenderableType]:
    trail = findings.trail
    stocks = trail.stocks(trail.by_holding()[:MOST_STOCKS])
    rows = ((each["site"], each["lot"], *(amount(each, x) for x in ("held", "came", "went"))) for each in stocks)
    text: list[RenderableType] = [*findings.warnings(), findings.heading()]
    text += [_table(("Site", "Lot", "Held", "Came", "Went"), rows), *_rest(len(trail.reached), MOST_STOCKS)]
    for title, gaps in findings.gap_lists().items():
        table = _table(("Site", "Lot", "Gap"), ((gap.site, gap.lot, gap.detail) for gap in gaps[:MOST_GAPS]))
        text += ["", f"{title}:", table, *_rest(len(gaps), MOST_GAPS)]
    if not findings.gaps:
        text += ["", findings.without_gaps()]
    if findings.advice:
        steps = [f"{n:2}. {_told(step)}" for n, step in enumerate(findings.advice, 1)]
        text += ["", f"What {findings.player} would check next:", *steps, CAVEAT]
    return [*text, "", *findings.accounts()]


def hold_list(findings: Findings) -> Iterator[Sequence[object]]:
    """A row for each stock and unit, and then those of lookalikes. A blank is a quantity that is left open."""
    trail, gaps, likenesses = findings.trail, defaultdict(list), defaultdict(list)
    for gap in findings.gaps:
        gaps[gap.stock].append(gap.detail)
    for lookalike in trail.lookalikes:
        for number in lookalike.stocks.tolist():
            likenesses[number].append(lookalike.detail)
    parts = trail.reached, np.setdiff1d(np.array(list(likenesses), np.int64), trail.reached)
    numbers = np.concatenate([part[trail.in_order(part)] for part in parts])
    for number, stock in zip(numbers.tolist(), trail.stocks(numbers), strict=True):
        names = stock["site"], stock["site_id"], stock["lot"]
        lists = stock["containers"], gaps.get(number, ()), stock["records"], likenesses.get(number, ())
        amounts = [(x["came"], x["went"], x["held"], x["unit"]) for x in stock["quantities"]]
        for each in amounts or [(None, None, None, "")]:
            yield tuple(chain(names, each, [stock["since"]], (some(items, MOST_RECORDS) for items in lists)))


def _told(step: Advice) -> str:
    what = step.site if step.inquiry == "inspect" else f"{step.lots[0]} at {step.site}"
    return f"{step.inquiry.capitalize()} {what}: {step.reason}"


def _rest(count: int, most: int) -> list[str]:
    return [f"and {count - most:,} more; --csv and --json have all."] * (count > most)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(*headings, box=None)
    for column in table.columns:
        column.overflow = "fold"  # a code that is cut short is another code
    for row in rows:
        table.add_row(*row)
    return table
