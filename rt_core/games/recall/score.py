"""The right verdict, and what any verdict scores."""

from enum import IntEnum
from typing import NamedTuple

from rt_core.arrays import Floats, Ints
from rt_core.games.recall.goods import bad_units
from rt_core.games.recall.inquire import Term
from rt_core.games.recall.state import TACTICS, Notebook, Tactic, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel

PENALTY = 0.1
"""The most that the budget, the notifications and the diagnosis can each take from the F1."""


class Report(NamedTuple):
    """The verdict's fields, as kernels read them: [rows, slots]."""

    quarantine: Floats  # the fraction of what each stock holds, by the notebook
    notify: Floats
    source: Floats
    tactic: Floats


class Metric(IntEnum):
    PRECISION = 0
    RECALL = 1
    F1 = 2
    SITES_QUARANTINED = 3
    NOTIFICATION_ERROR = 4
    DIAGNOSIS_ERROR = 5


@inner
def _is_right_tactic(world: Truth, tactic: int) -> bool:
    """Any tactic that the adversary used is a right answer."""
    if tactic != Tactic.NONE:
        return bool(world.plot.used[tactic] > 0)
    return bool(world.plot.used.sum() == 0)


@kernel
def write_answers(truth: Truth, notebook: Notebook, rows: Ints, answer: Report) -> None:
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        for stock in world.stocks[: world.plot.stocks]:
            if bad_units(stock):
                answer.notify[i, stock.site] = 1
                if stock.shown and book.stocks[stock.entry].held:
                    fraction = min(1.0, bad_units(stock) / book.stocks[stock.entry].held)
                    answer.quarantine[i, len(world.sites) + stock.entry] = fraction
        answer.source[i, world.stocks[world.plot.source].site] = 1
        for tactic in range(TACTICS):
            answer.tactic[i, tactic] = _is_right_tactic(world, tactic)


@kernel
def score_reports(
    truth: Truth, notebook: Notebook, rows: Ints, report: Report, metrics: Floats, points: Floats
) -> None:
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        _judge_quarantine(world, book, report.quarantine[i, len(world.sites) :], metrics[i], points[i])
        _judge_notices(world, report.notify[i], metrics[i], points[i])

        source, tactic = report.source[i].argmax(), report.tactic[i].argmax()
        right_source = report.source[i, source] > 0 and source == world.stocks[world.plot.source].site
        right_tactic = report.tactic[i, tactic] > 0 and _is_right_tactic(world, int(tactic))
        metrics[i, Metric.DIAGNOSIS_ERROR] = 1 - 0.5 * right_source - 0.5 * right_tactic


@inner
def _judge_quarantine(world: Truth, book: Notebook, fractions: Floats, metrics: Floats, points: Floats) -> None:
    """An order counts in full, even for stock that the books show and the site does not hold."""
    for site in world.sites:
        site.affected = False
    ordered, caught, bad = 0, 0, 0
    for stock in world.stocks[: world.plot.stocks]:
        bad += bad_units(stock)
        if stock.shown and fractions[stock.entry] > 0:
            order = int(min(fractions[stock.entry], 1.0) * book.stocks[stock.entry].held + 0.5)
            if order:
                right = min(order, bad_units(stock))
                ordered, caught = ordered + order, caught + right
                points[Term.QUARANTINE] += 0.28 if 2 * right > order else -0.35
                metrics[Metric.SITES_QUARANTINED] += not world.sites[stock.site].affected
                world.sites[stock.site].affected = True
    metrics[Metric.PRECISION] = caught / max(ordered, 1)
    metrics[Metric.RECALL] = caught / bad
    metrics[Metric.F1] = 2 * caught / (ordered + bad)


@inner
def _judge_notices(world: Truth, notified: Floats, metrics: Floats, points: Floats) -> None:
    """The error is one minus the F1 of the notified sites against those that hold bad stock."""
    for site in world.sites:
        site.affected = False
    for stock in world.stocks[: world.plot.stocks]:
        world.sites[stock.site].affected |= bad_units(stock) > 0
    right, both = 0, 0
    for index in range(len(world.sites)):
        told, affected = notified[index] > 0, world.sites[index].affected
        right += told and affected
        both += int(told) + int(affected)
    metrics[Metric.NOTIFICATION_ERROR] = 1 - 2 * right / both
    points[Term.NOTIFICATION] += 0.04 * right
