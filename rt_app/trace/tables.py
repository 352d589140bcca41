"""A trace as tables: for the terminal, and as a hold list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rich.console import RenderableType
from rich.table import Table

from rt_app.trace.findings import CAVEAT, Findings, amount
from rt_core.tracing.advice import Advice

MOST_STOCKS, MOST_GAPS, MOST_RECORDS = 60, 20, 50
HOLD_LIST = ("site", "site_id", "lot", "came", "went", "held", "unit", "since", "containers", "gaps", "records")


def as_text(findings: Findings) -> list[RenderableType]:
    trail, gaps, papers = findings.trail, findings.gaps, findings.trail.stocks(findings.trail.reached[:MOST_STOCKS])
    stocks = [(each["lot"], each["site"], *(amount(each, x) for x in ("came", "went", "held"))) for each in papers]
    text: list[RenderableType] = [findings.heading(), _table(("Lot", "Site", "Came", "Went", "Held"), sorted(stocks))]
    text += _rest(len(trail.reached), MOST_STOCKS, "further away")
    text += ["", "Gaps in the records:" if gaps else "No gap was found in the records."]
    text += [_table(("Lot", "Site", "Gap"), ((x.lot, x.site, x.detail) for x in gaps[:MOST_GAPS]))] * bool(gaps)
    text += _rest(len(gaps), MOST_GAPS, "gaps")
    if findings.advice:
        steps = [f"{n:2}. {_told(step)}" for n, step in enumerate(findings.advice, 1)]
        text += ["", f"What {findings.player} would check next:", *steps, CAVEAT]
    return [*text, "", *findings.accounts()]


def hold_list(findings: Findings) -> Iterator[Sequence[object]]:
    """A row for each stock and unit. A blank is a quantity that the records leave open."""
    doubts = defaultdict(list)
    for gap in findings.gaps:
        doubts[gap.lot, gap.site].append(gap.detail)
    for stock in findings.trail.stocks():
        papers = _few(stock["containers"], MOST_RECORDS), "; ".join(doubts.get((stock["lot"], stock["site"]), ()))
        amounts = [(x["came"], x["went"], x["held"], x["unit"]) for x in stock["quantities"]] or [
            (None, None, None, "")
        ]
        for each in amounts:
            names = stock["site"], stock["site_id"], stock["lot"]
            yield *names, *each, stock["since"], *papers, _few(stock["records"], MOST_RECORDS)


def _told(step: Advice) -> str:
    what = step.site if step.inquiry == "inspect" else f"{step.lots[0]} at {step.site}"
    return f"{step.inquiry.capitalize()} {what}: {step.reason}"


def _few(items: Sequence[str], most: int) -> str:
    return "; ".join([*islice(items, most), *[f"and {len(items) - most:,} more"] * (len(items) > most)])


def _rest(count: int, most: int, what: str) -> list[str]:
    return [f"and {count - most:,} more {what}; --csv and --json have all."] * (count > most)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(*headings, box=None)
    for column in table.columns:
        column.overflow = "fold"  # a code that is cut short is another code
    for row in rows:
        table.add_row(*row)
    return table
