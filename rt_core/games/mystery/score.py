"""The answer, and how a verdict fares against it.

    score = (0.5 solved + 0.3 citation F1 + 0.1 right culprit + 0.1 evidence recall) (1 - 0.05 share of budget spent)

A solve scores at least 0.665, and anything else under 0.5. One citation of what was never seen forfeits the F1.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Bools, Floats, Ints
from rt_core.games.mystery.state import Notebook, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel

HASTE = 0.05


class Metric(IntEnum):
    SOLVED = 0
    CLOSED = 1
    RIGHT_CULPRIT = 2
    EVIDENCE_COMPLETE = 3
    CITATIONS_OBSERVED = 4
    EVIDENCE_RECALL = 5
    CITATION_F1 = 6
    EARLY_CLOSE = 7


CREDIT = {Metric.SOLVED: 0.5, Metric.CITATION_F1: 0.3, Metric.RIGHT_CULPRIT: 0.1, Metric.EVIDENCE_RECALL: 0.1}


class Accusation(NamedTuple):
    """The verdict's fields, each [rows, slots]. A case is closed by naming a culprit."""

    culprit: Floats
    citations: Floats


def score_of(metrics: Floats, spent: Floats) -> Floats:
    earned: Floats = np.sum([weight * metrics[:, metric] for metric, weight in CREDIT.items()], axis=0)
    return np.minimum(earned, 1) * (1 - HASTE * spent)


@kernel
def write_answers(truth: Truth, rows: Ints, answer: Accusation) -> None:
    for i in range(len(rows)):
        world = world_of(truth, rows[i])
        answer.culprit[i, world.plot.culprit] = 1
        for piece in world.pieces[: world.plot.pieces]:
            if piece.required and piece.entry != NONE:
                answer.citations[i, len(world.suspects) + piece.entry] = 1


@kernel
def mark_complete(truth: Truth, rows: Ints, complete: Bools) -> None:
    for i in range(len(rows)):
        required, found = _count_required(world_of(truth, rows[i]))
        complete[i] = found == required


@kernel
def score_verdicts(
    truth: Truth, notebook: Notebook, rows: Ints, verdict: Accusation, spent: Floats, metrics: Floats
) -> None:
    for i in range(len(rows)):
        world, book, row = world_of(truth, rows[i]), notebook_of(notebook, rows[i]), metrics[i]
        required, found = _count_required(world)
        cited, observed, apt = _count_citations(world, book, verdict.citations[i])
        closed = False
        for named in verdict.culprit[i]:
            closed |= named > 0
        right, complete, honest = verdict.culprit[i, world.plot.culprit] > 0, found == required, observed == cited
        row[Metric.SOLVED.value] = right and complete and honest
        row[Metric.CLOSED.value], row[Metric.RIGHT_CULPRIT.value] = closed, right
        row[Metric.EVIDENCE_COMPLETE.value], row[Metric.EVIDENCE_RECALL.value] = complete, found / required
        row[Metric.CITATIONS_OBSERVED.value] = closed and honest
        row[Metric.CITATION_F1.value] = (closed and honest) * 2 * apt / (cited + required)
        row[Metric.EARLY_CLOSE.value] = closed and not complete and spent[i] < 1


@inner
def _count_required(world: Truth) -> tuple[int, int]:
    required = found = 0
    for piece in world.pieces[: world.plot.pieces]:
        required += piece.required
        found += piece.required and piece.entry != NONE
    return required, found


@inner
def _count_citations(world: Truth, book: Notebook, citations: Floats) -> tuple[int, int, int]:
    """All of them, those that are evidence in the notebook, and those that are required."""
    cited = observed = apt = 0
    for slot in range(len(citations)):
        if citations[slot] > 0:
            cited, entry = cited + 1, slot - len(book.suspects)
            if 0 <= entry < book.case.notes and not book.notes[entry].is_lead:
                observed, apt = observed + 1, apt + world.pieces[world.cast[entry]].required
    return cited, observed, apt
