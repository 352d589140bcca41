"""The investigator's text view of its notebook."""

from collections.abc import Sequence

import numpy as np

from rt_core.arrays import NONE, Record
from rt_core.contract.call_forms import AnyValue, CallForm, ListOf
from rt_core.contract.layout import names
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Tool
from rt_core.contract.turn import Fields
from rt_core.games.recall.compact import LEGEND, TOOLS, Changes, ShortNamer
from rt_core.games.recall.state import Inquiry, Notebook, Paper, Tactic, Way
from rt_core.games.recall.tools import Finalize, InspectNode, Notify, Quarantine, TestLot, TraceLot
from rt_core.games.recall.wording import Namer, Wording

_PAPER = {Paper.KEPT: "", Paper.MISSING: " (off the record)", Paper.FORGED: " (forged: it never happened)"}


class InvestigatorText(Text[Notebook]):
    tools: tuple[type[Tool], ...] = (InspectNode, TraceLot, TestLot, Quarantine, Notify, Finalize)

    def __init__(self, words: Wording, site_names: Sequence[str] | None) -> None:
        self._words, self._site_names = words, site_names

    def compact(self) -> Text[Notebook]:
        return CompactText(self._words, self._site_names)

    def task(self, known: Notebook, row: int) -> list[str]:
        page = self.page(known, row)
        return [
            f"Recall notice: lot {page.lot(page.stocks[0])}, made at {page.site(page.stocks[0].site)}, is contaminated"
            + (", wholly or through an ingredient." if known.case[row].upstream else "."),
            "Quarantine the contaminated quantity and nothing else, and notify the sites that hold it.",
        ]

    def brief(self, known: Notebook, row: int) -> str:
        page, case, lines = self.page(known, row), known.case[row], self.task(known, row)
        lines += _warning(case)
        lines.append("Sites, and their known routes:")
        lines += [self.routes(known, row, site) for site in range(len(page.sites))]
        lines.append("Known stock:")
        return "\n".join(lines + self.ledger(known, row, range(len(page.stocks))))

    def resolve(self, known: Notebook, row: int, call: Tool) -> Action:
        page = self.page(known, row)
        if isinstance(call, InspectNode):
            site = page.find_site(call.site)
            if page.sites[site].inspected:
                raise CallError(f"{call.site} has been inspected already")
            return Inquiry.INSPECT, site
        if isinstance(call, TraceLot):
            untraced = [entry for entry in page.find_lot(call.lot) if not page.stocks[entry].traced]
            if not untraced:
                raise CallError(f"every known stock of {call.lot} has been traced already")
            return Inquiry.TRACE, len(page.sites) + untraced[0]
        assert isinstance(call, TestLot)
        entry = page.find_stock(call.lot, call.site)
        if page.stocks[entry].tested != NONE:
            raise CallError(f"{call.lot} at {call.site} has been tested already")
        return Inquiry.TEST, len(page.sites) + entry

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        page, (verb, entity, *_) = self.page(known, row), action
        if verb == Inquiry.INSPECT:
            return InspectNode(site=page.site(entity))
        stock = page.stocks[entity - len(page.sites)]
        if verb == Inquiry.TRACE:
            return TraceLot(lot=page.lot(stock))
        return TestLot(lot=page.lot(stock), site=page.site(stock.site))

    def result(self, known: Notebook, row: int, action: Action) -> str:
        page, (verb, entity, *_) = self.page(known, row), action
        if verb == Inquiry.INSPECT:
            here = np.flatnonzero(page.stocks.site == entity).tolist()
            lines = self.ledger(known, row, here) or ["No stock."]
            return "\n".join([*lines, f"Routes: {self.routes(known, row, entity)}"])
        stock = page.stocks[entity - len(page.sites)]
        if verb == Inquiry.TRACE:
            return "\n".join(self.ledger(known, row, np.flatnonzero(page.stocks.lot == stock.lot).tolist()))
        return f"{page.stock(stock)} is {stock.tested:.1%} contaminated."

    def free_calls(self, known: Notebook, row: int) -> list[CallForm]:
        page = self.page(known, row)
        sites = tuple(map(page.site, range(len(page.sites))))
        holders: dict[str, tuple[str, ...]] = {}
        for stock in page.stocks:
            holders[page.lot(stock)] = (*holders.get(page.lot(stock), ()), sites[stock.site])
        forms = [CallForm.of(Notify, sites=[ListOf(sites)]), CallForm.of(Finalize, source=[*sites, None])]
        for lot, held_at in holders.items():
            forms.append(CallForm.of(Quarantine, lot=[lot], site=[ListOf(held_at)], quantity=[None]))
            forms.append(CallForm.of(Quarantine, lot=[lot], site=held_at, quantity=[AnyValue.INTEGER]))
        return forms

    def closing_calls(self, known: Notebook, row: int, verdict: Fields) -> list[Tool]:
        page = self.page(known, row)
        calls: list[Tool] = []
        whole: dict[str, list[str]] = {}
        for stock, fraction in zip(page.stocks, verdict["quarantine"][0, len(page.sites) :], strict=False):
            quantity = int(min(float(fraction), 1) * stock.held + 0.5)
            if 0 < quantity < stock.held:
                calls.append(Quarantine(lot=page.lot(stock), site=page.site(stock.site), quantity=quantity))
            elif quantity:
                whole.setdefault(page.lot(stock), []).append(page.site(stock.site))
        calls += [Quarantine(lot=lot, site=sites) for lot, sites in whole.items()]
        if sites := [page.site(int(site)) for site in np.flatnonzero(verdict["notify"][0, : len(page.sites)])]:
            calls.append(Notify(sites=sites))
        source, tactic = verdict["source"][0, : len(page.sites)], verdict["tactic"][0]
        diagnosis = {
            "source": page.site(int(source.argmax())) if source.any() else None,
            "tactic": names(Tactic)[tactic.argmax()] if tactic.any() else None,
        }
        return [*calls, Finalize.model_validate(diagnosis)]

    def read_verdict(self, known: Notebook, row: int, calls: Sequence[Tool], verdict: Fields) -> None:
        page = self.page(known, row)
        for call in calls:
            if isinstance(call, Quarantine):
                sites = [call.site] if isinstance(call.site, str) else call.site
                if call.quantity is not None and len(sites) > 1:
                    raise CallError("a quantity is for one site")
                for entry in (page.find_stock(call.lot, site) for site in sites):
                    held = max(page.stocks[entry].held, 1)
                    fraction = 1 if call.quantity is None else min(call.quantity / held, 1)
                    verdict["quarantine"][0, len(page.sites) + entry] = fraction
            elif isinstance(call, Notify):
                verdict["notify"][0, [page.find_site(site) for site in call.sites]] = 1
            elif isinstance(call, Finalize):
                if call.source is not None:
                    verdict["source"][0, page.find_site(call.source)] = 1
                if call.tactic is not None:
                    verdict["tactic"][0, Tactic[call.tactic.upper()]] = 1

    def page(self, known: Notebook, row: int) -> Namer:
        return Namer(self._words, self._site_names, known.sites[row], known.stocks[row, : known.case[row].stocks])

    def routes(self, known: Notebook, row: int, site: int) -> str:
        page, routes = self.page(known, row), known.routes[row, : known.case[row].routes]
        kind = f" ({self._words.kinds[page.sites[site].kind]})" if self._site_names else ""
        receivers = "; ".join(page.site(receiver) for receiver in routes.receiver[routes.sender == site])
        return page.site(site) + kind + (f" -> {receivers}" if receivers else "")

    def ledger(self, known: Notebook, row: int, entries: Sequence[int]) -> list[str]:
        """Some stocks and the flows that touch them, each with the stock at its far end."""
        page, flows = self.page(known, row), known.flows[row, : known.case[row].flows]
        touching = flows[np.isin(flows.source, entries) | np.isin(flows.target, entries)]
        lines = []
        for entry in sorted({*entries, *touching.source, *touching.target}):
            lines.append(self._stock_line(page, page.stocks[entry]))
            for flow in touching[touching.source == entry]:
                target = page.stocks[flow.target]
                end = page.site(target.site) if flow.way == Way.SHIP else page.lot(target)
                lines.append(f"  {flow.quantity} {self._words.ways[flow.way]} {end}{_PAPER[flow.paper]}")
        return lines

    @staticmethod
    def _stock_line(page: Namer, stock: Record) -> str:
        line = f"{page.stock(stock)}: {stock.received} {'made' if stock.made_here else 'received'}"
        if stock.counted != NONE:
            line += f", {stock.counted} counted"
        elif stock.traced:
            line += f", {stock.held} on the books"
        if stock.tested != NONE:
            line += f", tested {stock.tested:.1%}"
        return line + ("" if stock.traced else ", untraced") + page.marks(stock)


class CompactText(InvestigatorText):
    tools = TOOLS

    def __init__(self, words: Wording, site_names: Sequence[str] | None) -> None:
        super().__init__(words, site_names)
        self._told = Changes()

    def brief(self, known: Notebook, row: int) -> str:
        sites = self._told.sites(self.page(known, row), known.routes[row, : known.case[row].routes])
        told = [*self.task(known, row), *_warning(known.case[row]), "Sites > known routes:", *sites]
        return "\n".join([*told, LEGEND, *self._changes(known, row)])

    def result(self, known: Notebook, row: int, action: Action) -> str:
        return "\n".join(self._changes(known, row)) or "Nothing new."

    def reply(self, known: Notebook, row: int, call: Tool, verdict: Fields) -> str:
        return "OK"

    def page(self, known: Notebook, row: int) -> Namer:
        return ShortNamer(self._words, self._site_names, known.sites[row], known.stocks[row, : known.case[row].stocks])

    def _changes(self, known: Notebook, row: int) -> list[str]:
        page, case = self.page(known, row), known.case[row]
        stocks = self._told.stocks(page, known.flows[row, : case.flows])
        return stocks + self._told.routes(page, known.routes[row, : case.routes])


def _warning(case: Record) -> list[str]:
    made = f"Up to {case.concealments} concealments were made. Each leaves a [mark]; so do honest slips."
    return [made] if case.concealments else []
