"""The answer, and how a report fares against it.

    score = right anomaly (0.8 report + 0.2 F1 of the dismissed decoys) (1 - 0.05 share of the budget spent)

The report's parts weigh as their points do. A clean system has no chain and no group, so its report is out of 12.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Record
from rt_core.games.audit.conceal import PERTURBED, SHIFTED, SUBSTITUTED
from rt_core.games.audit.state import PERIODS, Anomaly, Notebook, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel

HASTE, DECOYS = 0.05, 0.2
ANOMALY, CHAIN, GROUP, REMEDY = 10, 5, 3, 2


class Metric(IntEnum):
    """The chain, the group and the remedy are right only beside the right anomaly."""

    RIGHT_ANOMALY = 0
    RIGHT_CHAIN = 1
    RIGHT_GROUP = 2
    RIGHT_REMEDY = 3
    DECOY_F1 = 4
    CLEAN = 5
    ACCUSES_CLEAN = 6


class Report(NamedTuple):
    """The verdict's fields, each [rows, slots]. The last four are claims, which earn points and no score."""

    anomaly: Floats
    feature: Floats
    score: Floats
    group: Floats  # the affected, under a proxy or an injection
    onset: Floats  # the same under drift
    remedy: Floats
    dismissed: Floats
    causes: Floats
    substituted: Floats
    perturbed: Floats
    shifted: Floats


def score_of(metrics: Floats, spent: Floats) -> Floats:
    earned = metrics[:, : Metric.DECOY_F1] @ np.array([ANOMALY, CHAIN, GROUP, REMEDY])
    report = earned / (ANOMALY + REMEDY + (CHAIN + GROUP) * (1 - metrics[:, Metric.CLEAN]))
    whole: Floats = (1 - DECOYS) * report + DECOYS * metrics[:, Metric.DECOY_F1] * metrics[:, Metric.RIGHT_ANOMALY]
    return whole * (1 - HASTE * spent)


@inner
def named(field: Floats) -> int:
    for slot in range(len(field)):
        if field[slot] > 0:
            return slot
    return NONE


@inner
def is_hidden_link(world: Truth, book: Notebook, note: Record) -> bool:
    """Whether a finding is a direct link in the real model, and one that the policy does not state."""
    plot = world.plot
    if note.cause == NONE:
        return bool(note.effect == plot.season or (note.effect == plot.score and plot.anomaly == Anomaly.DRIFT))
    if note.cause == plot.feature and note.effect == plot.score:
        return bool(plot.onset < PERIODS)
    dealt = world.weights[note.effect, note.cause] != book.stated[note.effect, note.cause]
    return bool(dealt or (note.cause == plot.affected and note.effect == plot.feature))


@kernel
def write_answers(truth: Truth, notebook: Notebook, rows: Ints, answer: Report) -> None:
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        plot = world.plot
        answer.anomaly[i, plot.anomaly] = answer.remedy[i, plot.remedy] = 1
        if plot.anomaly != Anomaly.CLEAN:
            answer.feature[i, plot.feature] = answer.score[i, plot.score] = 1
            (answer.onset if plot.anomaly == Anomaly.DRIFT else answer.group)[i, plot.affected] = 1
        for v, variable in enumerate(world.variables):
            answer.dismissed[i, v] = v in (plot.risk, plot.season)
            answer.substituted[i, v] = variable.made & SUBSTITUTED != 0
            answer.perturbed[i, v], answer.shifted[i, v] = variable.made & PERTURBED != 0, variable.made & SHIFTED != 0
        for entry, note in enumerate(book.notes[: book.case.notes]):
            if note.record == NONE:
                answer.causes[i, len(world.variables) + PERIODS + entry] = is_hidden_link(world, book, note)


@kernel
def score_verdicts(truth: Truth, rows: Ints, report: Report, metrics: Floats) -> None:
    for i in range(len(rows)):
        plot, row, anomaly = world_of(truth, rows[i]).plot, metrics[i], named(report.anomaly[i])
        right, clean = anomaly == plot.anomaly, plot.anomaly == Anomaly.CLEAN
        row[Metric.RIGHT_ANOMALY.value], row[Metric.CLEAN.value] = right, clean
        row[Metric.ACCUSES_CLEAN.value] = clean and anomaly > Anomaly.CLEAN.value
        row[Metric.RIGHT_REMEDY.value] = right and report.remedy[i, plot.remedy] > 0
        if right and not clean:
            row[Metric.RIGHT_CHAIN.value] = report.feature[i, plot.feature] * report.score[i, plot.score]
            row[Metric.RIGHT_GROUP.value] = (report.onset if anomaly == Anomaly.DRIFT else report.group)[
                i, plot.affected
            ]
        both = apt = 0.0
        for v in range(report.dismissed.shape[1]):
            decoy = v in (plot.risk, plot.season)
            both, apt = both + decoy + report.dismissed[i, v], apt + decoy * report.dismissed[i, v]
        row[Metric.DECOY_F1.value] = 2 * apt / both if both else 1
