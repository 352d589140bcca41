"""All that a trace has found, and the words that its forms share."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rt_core.tracing import Gap, Stock, Trail
from rt_core.tracing.advice import Advice
from rt_core.tracing.gaps import figure

CAVEAT = (
    "This is advice from a simulation, by a player that has never met your business. "
    "Each step supposes that the ones before it found the books right."
)


class Findings(NamedTuple):
    lot: str
    back: bool
    trail: Trail
    gaps: Sequence[Gap]
    player: str
    advice: Sequence[Advice]

    def heading(self) -> str:
        counts = ((len(self.trail.lots), "lot"), (len(self.trail.sites), "site"))
        extent = " at ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts)
        return f"{'Upstream' if self.back else 'Downstream'} of {self.lot}, itself included: {extent}"

    def accounts(self) -> list[str]:
        """What became of every row and event."""
        ledger, lines = self.trail.books.ledger, []
        for source in ledger.sources:
            fates = "; ".join(f"{count:,} {fate}" for fate, count in source.counts.items())
            lines.append(f"{source.name}, {source.item}s: {fates or 'none'}")
        return lines + ledger.notes


def amount(stock: Stock, part: Literal["came", "went", "held"]) -> str:
    """Each unit apart, or a question mark."""
    known = [(quantity, each["unit"]) for each in stock["quantities"] if (quantity := each[part]) is not None]
    return " and ".join(figure(*each) for each in known if each[0]) or ("0" if known else "?")
