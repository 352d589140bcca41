"""The words for sites, lots and marks. The `unseen` level uses a set that training never does."""

from collections.abc import Sequence
from dataclasses import dataclass

from rt_core.arrays import Record, Records
from rt_core.contract.tools import CallError
from rt_core.errors import unknown
from rt_core.protocol.naming import find


@dataclass(frozen=True)
class Wording:
    kinds: tuple[str, ...]  # by `Kind`
    lot_prefix: str
    ways: tuple[str, ...]  # by `Way`
    marks: tuple[str, ...]  # by `Tactic`
    torn: str


WORDINGS = {
    "usual": Wording(
        kinds=("supplier", "plant", "warehouse", "crossdock", "retailer"),
        lot_prefix="L",
        ways=("shipped to", "made into", "relabelled as", "mixed into"),
        marks=("", "repacked", "seal broken", "gap in records", "late entry"),
        torn="torn log",
    ),
    "other": Wording(
        kinds=("farm", "factory", "depot", "terminal", "shop"),
        lot_prefix="B",
        ways=("sent to", "processed into", "recoded as", "blended into"),
        marks=("", "new packaging", "opened", "missing docket", "backdated"),
        torn="pages missing",
    ),
}


@dataclass(frozen=True)
class Namer:
    """Names for the sites and stocks of one episode, from its truth or its notebook alike."""

    words: Wording
    given: Sequence[str] | None
    """The sites' own names, in a user's network."""
    sites: Records
    stocks: Records

    def site(self, index: int) -> str:
        return self.given[index] if self.given else f"{self.words.kinds[self.sites[index].kind]}-{index + 1}"

    def lot(self, stock: Record) -> str:
        return f"{self.words.lot_prefix}{stock.lot}"

    def stock(self, stock: Record) -> str:
        return f"{self.lot(stock)} at {self.site(stock.site)}"

    def marks(self, stock: Record) -> str:
        marks = zip((*self.words.marks, self.words.torn), (*stock.marks, stock.torn), strict=True)
        return "".join(f" [{mark}]" for mark, borne in marks if borne)

    def find_site(self, name: str) -> int:
        return find("site", name, [self.site(index) for index in range(len(self.sites))])

    def find_lot(self, code: str) -> list[int]:
        """The stocks of a lot."""
        codes = [self.lot(stock) for stock in self.stocks]
        if code.upper() not in codes:
            raise CallError(str(unknown("lot", code, set(codes))))
        return [index for index, known in enumerate(codes) if known == code.upper()]

    def find_stock(self, code: str, site: str) -> int:
        stocks, place = self.find_lot(code), self.find_site(site)
        for index in stocks:
            if self.stocks[index].site == place:
                return index
        raise CallError(f"no stock of {code} is known at {site}")
