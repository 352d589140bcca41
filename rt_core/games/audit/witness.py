"""Queries that show the truth: each sign of the anomaly and the decoys, asked again if its answer was marked.

A clean system is shown by its scores, which have no gap or step but the decoys'.
"""

from rt_core.arrays import NONE, Ints
from rt_core.contract.view import Movers
from rt_core.games.audit.deduce import latest_record, record_entity
from rt_core.games.audit.state import PERIODS, Angle, Anomaly, Kind, Notebook, Query, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel


@kernel
def next_witness_steps(truth: Truth, notebook: Notebook, movers: Movers, actions: Ints) -> None:
    """The last that is wanted wins, so counterfactuals come first, while each auditor can still afford one."""
    for i, row in enumerate(movers.rows):
        plot, book, action = world_of(truth, row).plot, notebook_of(notebook, row), actions[i]
        _want(book, plot.risk, Angle.GROUP, action)
        _want(book, plot.season, Angle.PERIOD, action)
        _want(book, plot.feature, Angle.GROUP, action)
        _want(book, plot.score, Angle.PERIOD, action)
        for v, variable in enumerate(book.variables):
            if plot.anomaly == Anomaly.CLEAN and variable.kind == Kind.SCORE:
                _want(book, v, Angle.GROUP, action)
                _want(book, v, Angle.PERIOD, action)
        if plot.onset < PERIODS and _want(book, plot.feature, Angle.PROBE, action):
            record = latest_record(book)
            if record == NONE:
                action[0], action[1] = Query.RECORDS.value, len(book.variables) + PERIODS - 1
            else:
                action[2] = record_entity(book, record)


@inner
def _want(book: Notebook, v: int, angle: int, action: Ints) -> bool:
    wanted = v != NONE and (not book.sights[v, angle].asked or book.sights[v, angle].doubted)
    if wanted:
        action[0], action[1] = Query.BY_GROUP.value + angle, v
    return bool(wanted)
