"""The notebook in few tokens: short names, and each fact told once."""

from collections import defaultdict
from dataclasses import dataclass
from string import ascii_uppercase

from pydantic import create_model

from rt_core.arrays import NONE, Record, Records
from rt_core.contract.tools import Tool
from rt_core.games.recall.state import Paper, Way
from rt_core.games.recall.tools import Finalize, InspectNode, Notify, Quarantine, TestLot, TraceLot
from rt_core.games.recall.wording import Namer
from rt_core.protocol.call_lines import write_word

LEGEND = "Stock by lot: site, quantity, origin, what it has by the books if less. Later, only what changes."
_HELP: dict[type[Tool], str] = {
    InspectNode: "count stock, see what was really done. Costs 1",
    TraceLot: "follow shipping records. Costs 1",
    TestLot: "contaminated share. Costs 2",
    Quarantine: "all, or a quantity at one site. Free",
    Notify: "free",
    Finalize: "end. Tactic is none, relabel, mix, delete or decoy",
}
TOOLS = tuple(create_model(tool.__name__, __base__=tool, __doc__=brief) for tool, brief in _HELP.items())
_PAPER = {Paper.KEPT: "", Paper.MISSING: " (off the record)", Paper.FORGED: " (forged)"}


@dataclass(frozen=True)
class ShortNamer(Namer):
    """Sites are letters, unless they have names of their own. Lots are numbered as the notebook meets them."""

    def site(self, index: int) -> str:
        return self.given[index] if self.given else _letters(index)

    def lot(self, stock: Record) -> str:
        return f"#{list(dict.fromkeys(self.stocks.lot.tolist())).index(stock.lot) + 1}"


class Changes:
    """What one conversation has been told. A fact is told when it is new, and again when it has changed."""

    def __init__(self) -> None:
        self._facts: dict[tuple[object, ...], str] = {}
        self._routes: set[tuple[int, int]] = set()

    def sites(self, page: Namer, routes: Records) -> list[str]:
        """A line for each kind of site, with the routes out of each."""
        by_kind: dict[int, list[str]] = defaultdict(list)
        for site, kind in enumerate(page.sites.kind.tolist()):
            by_kind[kind].append(self._new_routes(page, routes, site) or _site(page, site))
        return [f"{page.words.kinds[kind]} {', '.join(by_kind[kind])}" for kind in sorted(by_kind)]

    def routes(self, page: Namer, routes: Records) -> list[str]:
        """Those that no shipment has shown."""
        new = [told for site in range(len(page.sites)) if (told := self._new_routes(page, routes, site))]
        return [f"Routes {', '.join(new)}"] if new else []

    def stocks(self, page: Namer, flows: Records) -> list[str]:
        """A line for each that has news. The first of a lot names it."""
        by_lot: dict[str, list[str]] = defaultdict(list)
        for entry, stock in enumerate(page.stocks):
            if news := self._news(page, entry, flows):
                by_lot[page.lot(stock)].append(f"{_site(page, stock.site)} {news}")
        return [f"{lot} " + "\n".join(lines) for lot, lines in by_lot.items()]

    def _news(self, page: Namer, entry: int, flows: Records) -> str:
        stock = page.stocks[entry]
        facts: dict[object, str] = {"quantity": f"{stock.received}{' made' * bool(stock.made_here)}"}
        for flow in flows[(flows.target == entry) & (flows.way == Way.SHIP)]:
            sender = int(page.stocks[flow.source].site)
            facts["from", flow.source] = _flow(flow, stock, f"from {_site(page, sender)}")
            self._routes.add((sender, int(stock.site)))
        facts["traced"] = self._undone((entry, "traced"), "traced") if stock.traced else "untraced"
        if stock.counted != NONE:
            facts["has"] = f"counted {stock.counted}"
        elif stock.traced:
            is_all = stock.held == stock.received
            facts["has"] = self._undone((entry, "has"), f"has {stock.held}") if is_all else f"has {stock.held}"
        if stock.tested != NONE:
            facts["tested"] = f"tested {stock.tested:.1%}"
        facts["marks"] = page.marks(stock).strip() or self._undone((entry, "marks"), "[]")
        for flow in flows[(flows.source == entry) & (flows.way != Way.SHIP)]:
            became = f"{page.words.ways[flow.way]} {page.lot(page.stocks[flow.target])}"
            facts["into", flow.target, flow.way] = _flow(flow, stock, became)
        news = [fact for key, fact in facts.items() if fact and self._facts.get((entry, key)) != fact]
        self._facts |= {(entry, key): fact for key, fact in facts.items()}
        return "".join((", " if fact[0].isdigit() else " ") + fact for fact in news).lstrip(", ")

    def _undone(self, key: tuple[object, ...], fact: str) -> str:
        """The usual state goes without saying, unless another has been told."""
        return fact if self._facts.get(key) else ""

    def _new_routes(self, page: Namer, routes: Records, site: int) -> str:
        ends = [end for end in routes.receiver[routes.sender == site].tolist() if (site, end) not in self._routes]
        self._routes |= {(site, end) for end in ends}
        return " ".join([_site(page, site), ">", *(_site(page, end) for end in ends)]) if ends else ""


def _flow(flow: Record, stock: Record, what: str) -> str:
    """Without a quantity, it is all of the stock."""
    return f"{flow.quantity} " * bool(flow.quantity != stock.received) + what + _PAPER[flow.paper]


def _site(page: Namer, index: int) -> str:
    return write_word(page.site(index))


def _letters(index: int) -> str:
    """As a spreadsheet names its columns."""
    first, last = divmod(int(index), len(ascii_uppercase))
    return (_letters(first - 1) if first else "") + ascii_uppercase[last]
