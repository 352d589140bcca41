"""What one known stock's marks and books leave open."""

from rt_core.arrays import NONE, Record
from rt_core.games.recall.state import Tactic
from rt_core.kernels import inner


@inner
def _could_hide(stock: Record, tactic: int) -> bool:
    """Whether a stock's books fit the tactic, and nobody has checked them."""
    fits = (stock.held > 0) & ((tactic != Tactic.RELABEL) | (stock.sent == 0))
    fits = stock.spoils > 0 if tactic == Tactic.DECOY else fits
    return bool(fits & (stock.counted == NONE))


@inner
def is_open(stock: Record, tactic: int) -> bool:
    return bool(_could_hide(stock, tactic) & (stock.marks[tactic] > 0))


@inner
def at_stake(stock: Record, tactic: int) -> float:
    """The contaminated quantity that is not where the books say, if the tactic was played here."""
    quantity: float = stock.suspicion * stock.spoils if tactic == Tactic.DECOY else stock.share * stock.held
    return quantity * _could_hide(stock, tactic)


@inner
def at_risk(stock: Record, tactic: int) -> float:
    """The same, if the stock bears the tactic's mark."""
    return at_stake(stock, tactic) * int(stock.marks[tactic])


@inner
def share_if_bad(stock: Record) -> float:
    """The best guess at a stock's contaminated share, given that it has one."""
    share: float = stock.likely if (stock.likely > 0) | (stock.suspicion == 0) else stock.share / stock.suspicion
    return share


@inner
def shortfall(stock: Record) -> float:
    """The contaminated quantity that is known to have left without a record."""
    quantity: float = stock.share * stock.unlocated
    return quantity * bool(stock.traced & (stock.counted != NONE))
