"""An ERP's stock moves, in which goods are made by moving ingredients into a location and the product out of it."""

import re

import numpy as np
from numpy.typing import NDArray

from rt_core.arrays import NONE, Bools, Ints, Records
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.entries import Deed
from rt_core.tracing.ledger import Ledger

_PRODUCTION = re.compile(r"(virtual locations?/(.*[/:] ?)?)?production")
_PARTNERS = re.compile(r"(partners?( locations)?/)?(customers|vendors|suppliers)")
_UNJOINED = (
    "Production is read as a real site, so what leaves it is not made of what went in; "
    "if it is, write Virtual Locations/Production, or give the moves of each order one reference"
)


def is_partners(location: str) -> bool:
    """Whether it is the one location for all customers, or for all suppliers."""
    return bool(_PARTNERS.fullmatch(key_of(location)))


def production_sites(ledger: Ledger) -> list[int]:
    sites = ledger.sites.numbers.items()
    return [site for key, site in sites if key.endswith("production") and _PRODUCTION.fullmatch(key)]


def book_production(ledger: Ledger, moves: Records, senders: Ints, receivers: Ints, orders: Ints) -> bool:
    """Make one transformation of the moves into and out of production with one order, or else on one day.

    Return whether there are any.
    """
    production = production_sites(ledger)
    used, made = np.isin(receivers, production), np.isin(senders, production)
    virtual = [site for site in production if "/" in ledger.sites.names[site]]
    is_work = np.isin(senders, virtual) | np.isin(receivers, virtual)
    # A plain `Production` is a real place, unless one order goes in and comes out as another lot.
    is_new = made & ((moves.lot == NONE) | ~np.isin(_pairs(orders, moves.lot), _pairs(orders, moves.lot)[used]))
    is_work |= (orders != NONE) & np.isin(orders, np.intersect1d(orders[used], orders[is_new]))
    _warn_of_making(ledger, moves, used & ~is_work, made & ~is_work)
    orders = np.where(orders == NONE, orders.max() + 1 + np.unique(moves.day, return_inverse=True)[1], orders)
    used, made = used & is_work, made & is_work & (receivers != NONE)
    moves.deed[used], moves.site[used] = Deed.USED, senders[used]
    moves.deed[made], moves.site[made] = Deed.MADE, receivers[made]
    moves.other[used | made] = ledger.new_transformations(int(orders.max()) + 1) + orders[used | made]
    return bool((used | made).any())


def _warn_of_making(ledger: Ledger, moves: Records, entering: Bools, leaving: Bools) -> None:
    """A lot that leaves a plain `Production`, and never went in, may have been made of those that did."""
    is_new = leaving & ~np.isin(moves.lot, moves.lot[entering])
    if entering.any() and is_new.any():
        doubtful = moves[(entering | is_new) & (moves.lot != NONE)]
        for lot, place in zip(doubtful.lot.tolist(), doubtful.place.tolist(), strict=True):
            ledger.pass_over([ledger.lots.codes[lot]], ledger.sources[-1], place, _UNJOINED)


def _pairs(orders: Ints, lots: Ints) -> Ints:
    """A number for each order with its lot."""
    return (orders.astype(np.int64) << 32) + lots


def name_untracked(ledger: Ledger, moves: Records, products: NDArray[np.str_]) -> None:
    """An ERP keeps no lots of some products, so all of such a product counts as one lot."""
    has_lot = moves.lot != NONE
    for product in sorted(set(products[~has_lot].tolist()) - {"", *products[has_lot].tolist()}):
        moves.lot[products == product] = ledger.lots[f"{product} (no lot)"]
