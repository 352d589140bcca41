"""The answer, and how a verdict fares against it.

    score = (0.5 right answer + 0.5 edge F1) (1 - 0.05 share of budget spent)

An edge is a post that has been read, so one without evidence cannot be right.
"""

from enum import IntEnum
from typing import NamedTuple

from rt_core.arrays import NONE, Floats, Ints
from rt_core.games.osint.lookups import first_post
from rt_core.games.osint.state import Notebook, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel

HASTE = 0.05


class Metric(IntEnum):
    RIGHT_ANSWER = 0
    EDGE_F1 = 1
    EDGE_PRECISION = 2
    EDGE_RECALL = 3
    MEMBERS_SPAWNED = 4
    SUBTASKS_FINISHED = 5
    BREADTH = 6
    DEPTH = 7
    CRITICAL_STEPS = 8
    PARALLELISM = 9


class Finding(NamedTuple):
    """The verdict's fields, each [rows, slots]. The edges are the working graph."""

    answer: Floats
    edges: Floats


def score_of(metrics: Floats, spent: Floats) -> Floats:
    earned: Floats = (metrics[:, Metric.RIGHT_ANSWER] + metrics[:, Metric.EDGE_F1]) / 2
    return earned * (1 - HASTE * spent)


@inner
def evidence_for(world: Truth, book: Notebook, hop: int) -> int:
    """The note of a hop's post, if the reasoner has read it."""
    entry = world.entries[0, first_post(world) + world.topics[world.hops[hop].topic].fact]
    return int(entry) if entry != NONE and book.notes[entry].object != NONE else NONE


@inner
def is_drawn(world: Truth, book: Notebook, edges: Floats, hop: int) -> bool:
    entry = evidence_for(world, book, hop)
    return bool(entry != NONE and edges[entry] > 0)


@inner
def count_named(named: Floats) -> int:
    count = 0
    for slot in range(len(named)):
        count += named[slot] > 0
    return count


@kernel
def write_answers(truth: Truth, notebook: Notebook, rows: Ints, right: Finding) -> None:
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        answer = world.entries[0, world.plot.answer]
        if answer != NONE:
            right.answer[i, answer] = 1
        for hop in range(world.plot.hops):
            entry = evidence_for(world, book, hop)
            if entry != NONE:
                right.edges[i, entry] = 1


@kernel
def score_verdicts(truth: Truth, notebook: Notebook, rows: Ints, verdict: Finding, metrics: Floats) -> None:
    for i in range(len(rows)):
        world, book, row = world_of(truth, rows[i]), notebook_of(notebook, rows[i]), metrics[i]
        entry, named, apt = world.entries[0, world.plot.answer], count_named(verdict.edges[i]), 0
        for hop in range(world.plot.hops):
            apt += is_drawn(world, book, verdict.edges[i], hop)
        row[Metric.RIGHT_ANSWER.value] = entry != NONE and verdict.answer[i, entry] > 0
        row[Metric.EDGE_F1.value] = 2 * apt / (named + world.plot.hops)
        row[Metric.EDGE_PRECISION.value], row[Metric.EDGE_RECALL.value] = apt / max(named, 1), apt / world.plot.hops
        # The reasoner's own lookups are one last stage.
        crew, moves = world.crew, book.case.moves
        row[Metric.MEMBERS_SPAWNED.value], row[Metric.SUBTASKS_FINISHED.value] = crew.spawned, crew.finished
        row[Metric.BREADTH.value], row[Metric.DEPTH.value] = max(crew.breadth, moves > 0), crew.stages + (moves > 0)
        row[Metric.CRITICAL_STEPS.value] = crew.critical + moves
        row[Metric.PARALLELISM.value] = max(crew.fresh - crew.critical, 0) / max(crew.fresh, 1)
