"""Inquiries that show the whole truth. `Plot.slack` keeps their cost within the budget."""

from rt_core.arrays import NONE, Ints
from rt_core.games.recall.state import Inquiry, Notebook, Paper, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel


@kernel
def next_witness_steps(truth: Truth, notebook: Notebook, rows: Ints, actions: Ints) -> None:
    for i in range(len(rows)):
        actions[i, 0], actions[i, 1] = _next_step(world_of(truth, rows[i]), notebook_of(notebook, rows[i]))


@inner
def _next_step(world: Truth, book: Notebook) -> tuple[int, int]:
    sites = len(world.sites)
    for site in range(sites):
        if world.sites[site].tampered and not book.sites[site].inspected:
            return Inquiry.INSPECT.value, site
    for flow in world.flows[: world.plot.flows]:
        source, target = world.stocks[flow.source], world.stocks[flow.target]
        if source.share > 0 and flow.paper == Paper.KEPT and not flow.shown and (source.shown or target.shown):
            return Inquiry.TRACE.value, sites + (source.entry if source.shown else target.entry)
    entry = world.stocks[world.plot.source].entry
    if book.case.upstream > 0 and book.stocks[entry].tested == NONE:
        # A lot with one ingredient tests wholly bad either way; only the ingredient can clear itself.
        if entry == 0 and book.stocks[0].inputs == 1:
            entry = book.flows[book.stocks[0].first_in].source
        if book.stocks[entry].tested == NONE:
            return Inquiry.TEST.value, sites + entry
    return Inquiry.FINALIZE.value, 0
