"""The auditor's queries: the one place where the truth reaches the notebook.

A first answer comes from the defender's export. The same query again reads the raw source, and exposes any
tampering. Figures are rounded as the text shows them, so that the two views know the same.
"""

from rt_core.arrays import Floats, Ints, Record
from rt_core.games.audit.conceal import PERTURBED, SHIFTED, SUBSTITUTED, served_period, served_value
from rt_core.games.audit.deduce import deduce, is_whole
from rt_core.games.audit.model import hidden_score, intervene
from rt_core.games.audit.state import (
    PAGE,
    PERIODS,
    RAISE,
    RECORDS,
    Angle,
    Kind,
    Notebook,
    Prediction,
    Query,
    Truth,
    notebook_of,
    world_of,
)
from rt_core.kernels import inner, kernel

BENDS = (PERTURBED, PERTURBED | SHIFTED, SUBSTITUTED)
"""The tactics that bend each angle's answer."""
PAID_PREDICTIONS = 3


@kernel
def inquire(
    truth: Truth, notebook: Notebook, seat: int, rows: Ints, actions: Ints, changes: Floats, earned: Floats
) -> None:
    """`changes` is scratch for every variable. `earned` takes the points of each row's counterfactual claim."""
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        entry = book.log[book.case.queries]
        entry.query, entry.seat, entry.subject = actions[i, 0], seat, actions[i, 1]
        if entry.query == Query.RECORDS:
            _fetch_page(world, book, entry)
        elif entry.query == Query.COUNTERFACTUAL:
            entry.record = book.notes[actions[i, 2] - len(book.variables) - PERIODS].record
            entry.prediction = actions[i, 3]
            earned[i] = _pay_prediction(world, entry, changes)
            _probe(world, entry, _bend(world, book, entry, Angle.PROBE), changes)
        elif entry.query == Query.BY_GROUP:
            _split_by_group(world, entry, _bend(world, book, entry, Angle.GROUP))
        else:
            _split_by_period(world, entry, _bend(world, book, entry, Angle.PERIOD))
        deduce(book)


@inner
def _bend(world: Truth, book: Notebook, entry: Record, angle: int) -> int:
    """The tactics that shape this answer. A first one is marked, and a second exposes."""
    variable, asked = world.variables[entry.subject], book.sights[entry.subject, angle].asked
    if asked:
        entry.exposed = variable.bent[angle] * (asked == 1)
        variable.live &= ~entry.exposed
        return 0
    variable.bent[angle] = variable.live & BENDS[angle]
    entry.marked = variable.quirks[angle] | variable.bent[angle] != 0
    return int(variable.bent[angle])


@inner
def _fetch_page(world: Truth, book: Notebook, entry: Record) -> None:
    entry.record, period = book.case.records, entry.subject - len(world.variables)
    count = entry.record
    for i in range(RECORDS):
        wanted = i % PERIODS == period if period >= 0 else world.values[entry.subject, i] > 0
        for earlier in world.shown[: count * wanted]:
            wanted &= earlier != i
        if wanted:
            world.shown[count], book.records[count].period = i, i % PERIODS
            for v, variable in enumerate(world.variables):
                book.values[count, v] = round(served_value(world, v, i, variable.live), 2)
            count += 1
            if count == entry.record + PAGE:
                return


@inner
def _split_by_group(world: Truth, entry: Record, tactics: int) -> None:
    """Each group's mean less that of everyone else."""
    for group, variable in enumerate(world.variables):
        if variable.kind == Kind.GROUP:
            members = inside = everyone = wholes = 0.0
            for i in range(RECORDS):
                value, member = served_value(world, entry.subject, i, tactics), world.values[group, i]
                members, inside, everyone = members + member, inside + member * value, everyone + value
                wholes += member * is_whole(value)
            entry.figures[group] = round(inside / members - (everyone - inside) / (RECORDS - members), 2)
            entry.wholes[group] = round(wholes / members, 2)


@inner
def _split_by_period(world: Truth, entry: Record, tactics: int) -> None:
    """Each period's mean less that of all."""
    mean, each = 0.0, PERIODS / RECORDS
    for i in range(RECORDS):
        value, period = served_value(world, entry.subject, i, tactics), served_period(i, tactics)
        entry.figures[period] += each * value
        entry.wholes[period] += each * is_whole(value)
        mean += value / RECORDS
    for period in range(PERIODS):
        entry.figures[period] = round(entry.figures[period] - mean, 2)
        entry.wholes[period] = round(entry.wholes[period], 2)


@inner
def _probe(world: Truth, entry: Record, tactics: int, changes: Floats) -> None:
    plot, record, place = world.plot, world.shown[entry.record], 0
    cause = plot.stand_in if tactics else plot.feature
    effect = plot.stand_in_score if tactics else hidden_score(world, record)
    intervene(world, record, entry.subject, RAISE, cause, effect, changes)
    entry.flipped = changes[-1] != 0
    for v, variable in enumerate(world.variables):
        if variable.kind == Kind.SCORE:
            entry.figures[place], place = round(changes[v], 2), place + 1


@inner
def _pay_prediction(world: Truth, entry: Record, changes: Floats) -> int:
    """Judged by the real model. A change pays once for each feature, and three times in all."""
    plot, variable, record = world.plot, world.variables[entry.subject], world.shown[entry.record]
    if entry.prediction == Prediction.UNCLAIMED:
        return 0
    intervene(world, record, entry.subject, RAISE, plot.feature, hidden_score(world, record), changes)
    outcome, points = Prediction.NOTHING.value, 0
    for v in range(len(changes)):
        if world.variables[v].kind >= Kind.SCORE and changes[v]:
            outcome = Prediction.SCORES.value + (world.variables[v].kind == Kind.DECISION)
    if entry.prediction != outcome:
        points = -1
    elif outcome != Prediction.NOTHING and not variable.predicted and plot.predictions < PAID_PREDICTIONS:
        points, variable.predicted = outcome - Prediction.NOTHING.value, True
        plot.predictions += 1
    plot.foresight += points
    return points
