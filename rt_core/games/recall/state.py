"""The recall game's vocabulary, its truth and its notebook.

A *stock* is one lot at one site. A *flow* carries a quantity from one stock to another.
Each type below holds a batch, with a leading episode axis, or one episode of it.
An index that is never `NONE` is unsigned, which spares numba a test for a negative one at each use.
"""

from enum import IntEnum
from typing import NamedTuple

from numpy import bool_, float32, int8, int16, int32, uint8, uint16, zeros

from rt_core.arrays import Ints, Records, record_type, records
from rt_core.kernels import inlined


class Kind(IntEnum):
    SUPPLIER = 0
    PLANT = 1
    WAREHOUSE = 2
    CROSSDOCK = 3
    RETAILER = 4


class Way(IntEnum):
    """How a flow moves stock. Only a shipment leaves its site, and only a shipment keeps its lot code."""

    SHIP = 0
    MAKE = 1  # an ingredient of a new lot
    RELABEL = 2
    MIX = 3  # tipped into a stock of another lot


class Paper(IntEnum):
    """What the shipping records say of a flow."""

    KEPT = 0
    MISSING = 1
    FORGED = 2


class Inquiry(IntEnum):
    FINALIZE = 0
    INSPECT = 1
    TRACE = 2
    TEST = 3


class Tactic(IntEnum):
    """The adversary's verbs, the verdict's choices, and the mark that each leaves."""

    NONE = 0
    RELABEL = 1
    MIX = 2
    DELETE = 3
    DECOY = 4


class Deleted(IntEnum):
    """Which record `delete` takes."""

    SHIPMENT = 0
    LOG = 1


KINDS, TACTICS = len(Kind), len(Tactic)
TEST_COST = 2

PLOT = record_type(
    routes=int16,  # how many are in use; likewise the next six
    stocks=int16,
    flows=int16,
    lots=int16,
    cast=int16,
    entries=int16,
    news=int16,
    code_key=int32,
    notice=uint16,  # the stock that the recall notice names
    source=uint16,  # the stock in which the contamination began
    bad=float32,  # the contaminated quantity
    slack=int16,  # budget that the witness does not need
    used=(uint8, TACTICS),
)
SITE = record_type(
    kind=int8,
    first_route=int16,
    routes=int16,
    first_stock=int16,
    tampered=bool_,
    has_taker=bool_,
    largest_taker=int32,  # that the adversary can afford to mix into
    ranked=uint16,  # scratch: the site that stands at this place when they are ranked by tier
    affected=bool_,  # scratch
    marked=float32,  # scratch
)
ROUTE = record_type(sender=uint16, receiver=uint16, hidden=bool_)
STOCK = record_type(
    lot=int32,
    site=uint16,
    made_here=bool_,
    received=int32,
    mixed_in=int32,
    on_hand=int32,
    share=float32,  # the part of it that is contaminated
    marks=(uint8, TACTICS),  # the entries of its handling log
    torn=bool_,  # pages of that log are missing, with whatever marks they held
    guilty=bool_,  # one of its marks is the adversary's
    arrival=int16,  # the shipment that brought it
    first_in=int16,
    first_out=int16,
    next_here=int16,
    feeds=bool_,  # it, or stock shipped on from it, flows into another lot
    gave=bool_,  # it was tipped into another stock, in fact or on paper
    took=bool_,
    shown=bool_,
    traced=bool_,
    entry=int16,  # its place in the notebook
    role=int16,  # its place in the cast
)
FLOW = record_type(
    source=uint16,
    target=uint16,
    way=int8,
    paper=int8,
    quantity=int32,
    route=uint16,
    next_in=int16,
    next_out=int16,
    shown=bool_,
    written=bool_,
)


class Truth(NamedTuple):
    plot: Records
    sites: Records
    routes: Records  # sorted by sender, then receiver
    stocks: Records
    flows: Records
    entries: Ints  # the stock behind each of the notebook's
    cast: Ints  # the adversary's entities: the bad stocks, and those that one could be tipped into
    news: Ints  # flows that have been shown, and are yet to be written down
    queue: Ints  # scratch


# In a notebook's records, the facts come first: up to `concealments`, `inspected`, `tested` and `quantity`.
# `deduce` works out the rest from them.
CASE = record_type(
    routes=int16,
    stocks=int16,
    flows=int16,
    upstream=float32,  # the chance that the source lies upstream of the notice
    concealments=int16,  # the most that an adversary may have made
    exposed=(uint8, TACTICS),
    suspects=int16,
    passes=int16,
    scale=float32,  # the quantity of the noticed lot
    bad=float32,  # the contaminated quantity that is expected of the known stock
)
KNOWN_SITE = record_type(
    kind=int8,
    inspected=bool_,
    first_route=int16,
    lead=float32,  # bad stock that left a neighbour without a record, and may have come here
    hint=float32,  # the same, from neighbours that are only marked
    scratch=int32,
)
KNOWN_ROUTE = record_type(sender=uint16, receiver=uint16)
KNOWN_STOCK = record_type(
    lot=int32,
    site=uint16,
    made_here=bool_,
    received=int32,
    marks=(uint8, TACTICS),
    torn=bool_,
    traced=bool_,
    counted=int32,  # what an inspection found on hand, or NONE
    tested=float32,  # the contaminated share that a test found, or NONE
    total=int32,  # received, and mixed in
    sent=int32,
    spoils=int32,  # the size of the stock that it is said to be mixed into
    held=int32,  # on hand by the count, or else by the books
    unlocated=int32,  # neither counted here nor seen to leave
    inputs=int16,  # known flows that it came from
    twin=int16,  # if it has none: a stock of the same lot that it must have come from
    first_twin=int16,  # the stocks whose twin it is
    next_twin=int16,
    first_in=int16,
    first_out=int16,
    origin=float32,  # the chance that the contamination began here
    suspicion=float32,  # the chance that any of it is contaminated
    share=float32,  # the expected contaminated share
    variance=float32,  # of that share, over the possible sources: what a test would settle
    likely=float32,  # the contaminated share under the likeliest source
    doubtful=bool_,  # `likely` rests on a marked record that nobody has checked
    covered=bool_,  # a concealment was exposed here, and its mark had been torn out
    candidate=bool_,  # it may be the source
    suspect=bool_,  # a candidate, or a bad test, reaches it
    behind=bool_,  # scratch, like the rest
    waits=int16,
    unmixed=float32,
    expected=float32,  # under one source, by the flows alone
    supposed=float32,  # the same, unless a test says otherwise
    sure=bool_,
)
KNOWN_FLOW = record_type(
    source=uint16, target=uint16, way=int8, paper=int8, quantity=int32, next_in=int16, next_out=int16
)
PASS = record_type(
    giver=uint16,
    taker=uint16,
    part=float32,  # of the taker that the giver makes up
    tipped=bool_,
    twins=bool_,
)


class Notebook(NamedTuple):
    """Its entities are the sites, then the stocks in order of discovery. Stock 0 is the notice."""

    case: Records
    sites: Records
    routes: Records  # sorted by sender
    stocks: Records
    flows: Records
    suspects: Ints  # deduced: the suspect stocks
    passes: Records  # deduced: how contamination can pass among them, in the order in which it does
    queue: Ints  # scratch


@inlined
def world_of(truth: Truth, b: int) -> Truth:
    plot, sites, routes, stocks, flows, entries, cast, news, queue = truth
    return Truth(plot[b], sites[b], routes[b], stocks[b], flows[b], entries[b], cast[b], news[b], queue[b])


@inlined
def notebook_of(notebook: Notebook, b: int) -> Notebook:
    case, sites, routes, stocks, flows, suspects, passes, queue = notebook
    return Notebook(case[b], sites[b], routes[b], stocks[b], flows[b], suspects[b], passes[b], queue[b])


def blank_notebook(count: int, sites: int, routes: int, stocks: int, flows: int) -> Notebook:
    """Notebooks with no fact in them. After writing facts into one, call `deduce_all`."""
    return Notebook(
        records(CASE, count),
        records(KNOWN_SITE, count, sites),
        records(KNOWN_ROUTE, count, routes),
        records(KNOWN_STOCK, count, stocks),
        records(KNOWN_FLOW, count, flows),
        # Kernels write the next item before they know whether to keep it, hence the spare place.
        suspects=zeros((count, stocks + 1), uint16),
        passes=records(PASS, count, flows),
        queue=zeros((count, stocks + 1), uint16),
    )
