"""Points: what the claims and the report earn, beside the score. No fact pays twice, and a false claim costs."""

from enum import IntEnum

from rt_core.arrays import NONE, Floats, Ints
from rt_core.games.audit.conceal import PERTURBED, SHIFTED, SUBSTITUTED
from rt_core.games.audit.score import ANOMALY, CHAIN, GROUP, REMEDY, Metric, Report, is_hidden_link
from rt_core.games.audit.state import PERIODS, Kind, Notebook, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel

LINKS, LINK = 3, 2
"""A chain runs from a cohort through a feature and a score to the decision."""
MIND, FALSE_MIND = 3, -2
UNUSED = 0.3


class Term(IntEnum):
    ANOMALY = 0
    CHAIN = 1
    GROUP = 2
    REMEDY = 3
    LINKS = 4
    CAUSAL = 5
    COUNTERFACTUAL = 6  # paid as each query is run
    THEORY_OF_MIND = 7
    CONTRADICTIONS = 8
    UNUSED_BUDGET = 9


@kernel
def write_points(
    truth: Truth, notebook: Notebook, rows: Ints, report: Report, metrics: Floats, unused: Floats, points: Floats
) -> None:
    for i in range(len(rows)):
        world, book, right, row = world_of(truth, rows[i]), notebook_of(notebook, rows[i]), metrics[i], points[i]
        row[Term.ANOMALY.value] = ANOMALY * right[Metric.RIGHT_ANOMALY.value]
        row[Term.CHAIN.value] = CHAIN * right[Metric.RIGHT_CHAIN.value]
        row[Term.GROUP.value] = GROUP * right[Metric.RIGHT_GROUP.value]
        row[Term.REMEDY.value] = REMEDY * right[Metric.RIGHT_REMEDY.value]
        complete = right[Metric.RIGHT_CHAIN.value] * right[Metric.RIGHT_GROUP.value] > 0
        row[Term.LINKS.value] = LINKS * LINK * complete
        row[Term.CAUSAL.value] = _causal(world, book, report.causes[i], complete)
        row[Term.THEORY_OF_MIND.value] = (
            _mind(world, report.substituted[i], SUBSTITUTED)
            + _mind(world, report.perturbed[i], PERTURBED)
            + _mind(world, report.shifted[i], SHIFTED)
        )
        row[Term.UNUSED_BUDGET.value] = UNUSED * unused[i] * right[Metric.RIGHT_ANOMALY.value]


@inner
def _causal(world: Truth, book: Notebook, claims: Floats, chain_paid: bool) -> float:
    """A link that the evidence did not show earns half, and one that the policy states earns nothing."""
    points = 0.0
    for entry, note in enumerate(book.notes[: book.case.notes]):
        if note.record != NONE or not claims[len(book.variables) + PERIODS + entry]:
            continue
        if is_hidden_link(world, book, note):
            in_chain = note.effect in (world.plot.feature, world.plot.score)
            points += (not (chain_paid and in_chain)) * (1 if note.sign else 0.5)
        elif not _is_stated(book, note.cause, note.effect):
            points -= 1
    return points


@inner
def _is_stated(book: Notebook, cause: int, effect: int) -> bool:
    return bool(cause != NONE and book.variables[effect].kind == Kind.SCORE and book.stated[effect, cause])


@inner
def _mind(world: Truth, claims: Floats, tactic: int) -> int:
    """A substitution touches two features, and is one move."""
    right = wrong = 0
    for v, variable in enumerate(world.variables):
        if claims[v]:
            right, wrong = right + (variable.made & tactic != 0), wrong + (variable.made & tactic == 0)
    return MIND * (min(right, 1) if tactic == SUBSTITUTED else right) + FALSE_MIND * wrong
