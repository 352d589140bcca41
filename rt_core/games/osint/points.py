"""The dense terms, before their weights. All but `repetition` judge the verdict, and run from 0 to 1."""

from enum import IntEnum
from math import log, log2

from rt_core.arrays import NONE, Bools, Floats, Ints
from rt_core.games.osint.schema import SUBJECTS
from rt_core.games.osint.score import Finding, Metric, count_named, is_drawn
from rt_core.games.osint.state import Notebook, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel


class Term(IntEnum):
    FORMAT = 0  # the verdict has an edge, and names a node of the kind that was asked for
    CORRECT = 1
    CARRIES_ANSWER = 2  # some edge points to the right answer
    INDEXES_EVIDENCE = 3  # the share of the trails that the graph holds whole
    CONNECTIVITY = 4  # the share of its edges that can be reached from the question's nodes
    EDGE_F1 = 5
    EFFICIENCY = 6  # the F1, times the share of the budget that is left
    COMPACTNESS = 7  # the share of its edges that support the answer
    RELATION_INFORMATION = 8  # the edge recall, with a rare relation counting for more
    ENTITY_INFORMATION = 9  # the same, with an edge to a hub counting for less
    REPETITION = 10  # -1 for each lookup that only finds what is known, or that a member has made in the same stage


@kernel
def write_points(
    truth: Truth, notebook: Notebook, rows: Ints, verdict: Finding, metrics: Floats, joined: Bools, points: Floats
) -> None:
    """`efficiency` is left for the caller to scale. `joined` is scratch, a flag for each slot."""
    for i in range(len(rows)):
        world, book, edges, row = world_of(truth, rows[i]), notebook_of(notebook, rows[i]), verdict.edges[i], points[i]
        named, answer = count_named(edges), world.entries[0, world.plot.answer]
        for entry, note in enumerate(book.notes[: book.case.notes]):
            if named and verdict.answer[i, entry] > 0 and note.kind == book.case.sought:
                row[Term.FORMAT.value] = 1
            if edges[entry] > 0 and note.object == answer != NONE:
                row[Term.CARRIES_ANSWER.value] = 1
        row[Term.CORRECT.value] = metrics[i, Metric.RIGHT_ANSWER.value]
        row[Term.EDGE_F1.value] = row[Term.EFFICIENCY.value] = metrics[i, Metric.EDGE_F1.value]
        row[Term.COMPACTNESS.value] = metrics[i, Metric.EDGE_PRECISION.value]
        row[Term.CONNECTIVITY.value] = _count_joined(book, edges, joined) / max(named, 1)
        _weigh_hops(world, book, edges, row)


@inner
def _count_joined(book: Notebook, edges: Floats, joined: Bools) -> int:
    for entry in range(book.case.notes):
        joined[entry] = False
    for trail in book.trails[: book.case.trails]:
        joined[trail.anchor] = True
    count, before = 0, NONE
    while count > before:
        before = count
        for entry, note in enumerate(book.notes[: book.case.notes]):
            if edges[entry] > 0 and note.object != NONE and not joined[entry] and joined[note.subject]:
                joined[entry] = joined[note.object] = True
                count += 1
    return count


@inner
def _weigh_hops(world: Truth, book: Notebook, edges: Floats, row: Floats) -> None:
    broken, relations, entities = 0, 0.0, 0.0
    for index, hop in enumerate(world.hops[: world.plot.hops]):
        fact, drawn = world.posts[world.topics[hop.topic].fact], is_drawn(world, book, edges, index)
        kind, degree = SUBJECTS[fact.relation], 0
        for other in world.posts[: len(world.topics)]:
            degree += other.object == fact.object
        rarity = log(len(world.topics) / (world.plot.first[kind + 1] - world.plot.first[kind]))
        focus = 1 / log2(2 + degree)
        broken, relations, entities = broken | (not drawn) << hop.trail, relations + rarity, entities + focus
        row[Term.RELATION_INFORMATION.value] += drawn * rarity
        row[Term.ENTITY_INFORMATION.value] += drawn * focus
    row[Term.RELATION_INFORMATION.value] /= relations
    row[Term.ENTITY_INFORMATION.value] /= entities
    for trail in range(world.plot.trails):
        row[Term.INDEXES_EVIDENCE.value] += (not broken >> trail & 1) / world.plot.trails
