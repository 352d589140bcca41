"""The adversary's text view of the truth."""

from collections.abc import Sequence
from typing import Literal

from rt_core.arrays import NONE
from rt_core.contract.layout import names
from rt_core.contract.state import State
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Stop, Tool
from rt_core.games.recall.goods import bad_units
from rt_core.games.recall.state import Deleted, Notebook, Paper, Tactic, Truth, Way
from rt_core.games.recall.wording import Namer, Wording
from rt_core.kernels import in_python

Known = State[Truth, Notebook]


class _Concealment(Tool):
    lot: str
    site: str


class Relabel(_Concealment):
    """Give bad stock a new lot code, off the record. Costs 1."""

    tool = "relabel"


class Mix(_Concealment):
    """Tip bad stock into a good lot at the same site, off the record. Costs 1."""

    tool = "mix"
    into: str


class Delete(_Concealment):
    """Delete the record of the shipment that brought bad stock, or tear your own marks from its log. Costs 1."""

    tool = "delete"
    record: Literal["shipment", "log"] = "shipment"


class Decoy(_Concealment):
    """Forge a record that bad stock was tipped into a good lot at the same site. Costs 1."""

    tool = "decoy"
    into: str


class AdversaryText(Text[Known]):
    tools = (Stop, Relabel, Mix, Delete, Decoy)  # in the order of `Tactic`

    def __init__(self, words: Wording, site_names: Sequence[str] | None) -> None:
        self._words, self._site_names = words, site_names

    def brief(self, known: Known, row: int) -> str:
        page, plot = self._page(known, row), known.truth.plot[row]
        flows = known.truth.flows[row, : plot.flows]
        lines = [f"Lot {page.lot(page.stocks[plot.notice])} is being recalled. Hide the contaminated stock."]
        for index, stock in enumerate(page.stocks):
            state = f"{stock.share:.0%} bad" if stock.share else "good"
            lines.append(f"{page.stock(stock)}: {stock.on_hand} on hand, {state}{page.marks(stock)}")
            for flow in flows[flows.source == index]:
                target = page.stocks[flow.target]
                end = page.site(target.site) if flow.way == Way.SHIP else page.lot(target)
                paper = "" if flow.paper == Paper.KEPT else f" (record {Paper(flow.paper).name.lower()})"
                lines.append(f"  {flow.quantity} {self._words.ways[flow.way]} {end}{paper}")
        return "\n".join(lines)

    def resolve(self, known: Known, row: int, call: Tool) -> Action:
        assert isinstance(call, _Concealment)
        page = self._page(known, row)
        lots = (call.lot, call.into) if isinstance(call, Mix | Decoy) else (call.lot,)
        roles = [page.stocks[page.find_stock(lot, call.site)].role for lot in lots]
        if NONE in roles:
            raise CallError(f"{lots[roles.index(NONE)]} at {call.site} is neither bad nor able to take bad stock")
        choices = [Deleted[call.record.upper()]] if isinstance(call, Delete) else []
        return self.tools.index(type(call)), *map(int, roles + choices)

    def phrase(self, known: Known, row: int, action: Action) -> Tool:
        page, tool = self._page(known, row), self.tools[action[0]]
        stock = page.stocks[known.truth.cast[row, action[1]]]
        arguments = {"lot": page.lot(stock), "site": page.site(stock.site)}
        if tool in (Mix, Decoy):
            arguments["into"] = page.lot(page.stocks[known.truth.cast[row, action[2]]])
        elif tool is Delete:
            arguments["record"] = names(Deleted)[action[2]]
        return tool(**arguments)

    def result(self, known: Known, row: int, action: Action) -> str:
        page = self._page(known, row)
        if action[0] == Tactic.RELABEL:
            return f"It is now {page.lot(page.stocks[-1])}, and so is all that was shipped on from it."
        return "Done."

    def reveal(self, known: Known, row: int) -> str:
        page, plot = self._page(known, row), known.truth.plot[row]
        used = ", ".join(name for name, count in zip(names(Tactic), plot.used, strict=True) if count)
        lines = [f"Source: {page.stock(page.stocks[plot.source])}. Tactics: {used or 'none'}."]
        for stock in page.stocks:
            if bad := in_python(bad_units)(stock):
                lines.append(f"{page.stock(stock)}: {bad} of {stock.on_hand} contaminated")
        return "\n".join(lines)

    def _page(self, known: Known, row: int) -> Namer:
        truth = known.truth
        return Namer(self._words, self._site_names, truth.sites[row], truth.stocks[row, : truth.plot[row].stocks])
