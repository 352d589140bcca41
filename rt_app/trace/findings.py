"""All that a trace has found, and the words that its forms share."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

from rt_core.tracing import Gap, Lookalike, Stock, Trail, format_quantity
from rt_core.tracing.advice import Advice

CAVEAT = (
    "This is advice from a simulation, by a player that has never met your business. "
    "Each step supposes that the ones before it found the books right."
)
CERTAIN, DOUBTFUL = "What the records contradict or leave out", "Worth a look"
MOST_WARNINGS, MOST_SITES = 5, 10


class Findings(NamedTuple):
    lot: str
    trail: Trail
    gaps: Sequence[Gap]
    player: str
    advice: Sequence[Advice]

    def heading(self) -> str:
        extent = f"{counted(len(self.trail.lots), 'lot')} at {counted(len(self.trail.sites), 'site')}"
        return f"{'Upstream' if self.trail.back else 'Downstream'} of {self.lot}, itself included: {extent}"

    def warnings(self) -> list[str]:
        """Why the list of sites may be incomplete. This comes before the answer."""
        causes = [*self.trail.unread, *map(_named, self.trail.lookalikes[:MOST_WARNINGS])]
        if (rest := len(self.trail.lookalikes) - MOST_WARNINGS) > 0:
            causes.append(f"{counted(rest, 'more lookalike')}; --csv and --json have all")
        breaks = (gap.site for gap in self.gaps if gap.certain and gap.kind in ("from_nowhere", "trail_stops"))
        if sites := list(dict.fromkeys(breaks)):
            causes.append(f"a record is missing at {some(sites, MOST_SITES)}")
        return [f"This answer may be incomplete: {cause}" for cause in causes]

    def gap_lists(self) -> dict[str, list[Gap]]:
        """The gaps of each kind that has any, by its title."""
        kinds = {CERTAIN: [x for x in self.gaps if x.certain], DOUBTFUL: [x for x in self.gaps if not x.certain]}
        return {title: gaps for title, gaps in kinds.items() if gaps}

    def without_gaps(self) -> str:
        """What to say where there is none. Only whole records are given a clean bill."""
        if self.warnings():
            return "Settle the doubts above before you rely on this answer."
        if not self.trail.is_measured:
            return "The shipments join up. Some records have no quantities, so those could not be checked."
        return "No gap was found in the records."

    def accounts(self) -> list[str]:
        """What became of every row and event."""
        lines = []
        for source in self.trail.sources:
            fates = "; ".join(f"{count:,} {fate}" for fate, count in source.counts.items())
            lines.append(f"{source.name}, {source.item}s: {fates or 'none'}")
        return lines + self.trail.notes


def amount(stock: Stock, part: Literal["came", "went", "held"]) -> str:
    """Each unit apart, or a question mark."""
    known = [(quantity, each["unit"]) for each in stock["quantities"] if (quantity := each[part]) is not None]
    return " and ".join(format_quantity(*each) for each in known if each[0]) or ("0" if known else "?")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some(items: Sequence[str], most: int, separator: str = "; ") -> str:
    """The first items, and how many are left out."""
    return separator.join([*islice(items, most), *[f"and {len(items) - most:,} more"] * (len(items) > most)])


def _named(lookalike: Lookalike) -> str:
    return f"{lookalike.detail}. Check {some(lookalike.sites, MOST_SITES)}" if lookalike.sites else lookalike.detail
