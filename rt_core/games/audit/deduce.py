"""What follows from the log and the policy alone. The expert and the network both read it."""

from math import log, sqrt

from rt_core.arrays import NONE, Record
from rt_core.games.audit.state import (
    DRIFT,
    FIRST_ONSET,
    HIDDEN,
    LAST_ONSET,
    PAGE,
    PERIODS,
    RAISE,
    Angle,
    Anomaly,
    Kind,
    Notebook,
    Prediction,
    Query,
)
from rt_core.kernels import inner

SIGNS = (0.15, 1.1, 0.45, 0.15)
"""By kind of variable, the least gap or step that is a sign. A feature's own is 1.5, and an echo at most half."""
STEEP = 0.6
"""The least slope that is a hidden link from the feature itself, and not from one that it causes."""
HEAP = 0.06
"""Whole numbers are 1% of honest values, and at least 10% of a forged feature's."""
WHOLE, FORGED = 0.01, 0.125


@inner
def is_whole(value: float) -> bool:
    return abs(value - round(value)) < WHOLE / 2


@inner
def deduce(book: Notebook) -> None:
    """Take in the entry that has just been written at the end of the log."""
    case = book.case
    entry = book.log[case.queries]
    if entry.query == Query.RECORDS:
        for record in range(entry.record, entry.record + PAGE):
            _read_record(book, record)
    else:
        _read_answer(book, entry, entry.query - Query.BY_GROUP.value)
    case.queries += 1
    if case.queries == case.migration:
        case.retired = case.records


@inner
def _add_note(book: Notebook, record: int, cause: int, effect: int, angle: int) -> None:
    note = book.notes[book.case.notes]
    note.record, note.cause, note.effect, note.angle = record, cause, effect, angle
    book.case.notes += 1


@inner
def _read_record(book: Notebook, index: int) -> None:
    record, values = book.records[index], book.values[index]
    record.note = book.case.notes
    _add_note(book, index, NONE, NONE, NONE)
    book.case.records += 1
    for score, variable in enumerate(book.variables):
        if variable.kind == Kind.SCORE:
            record.margin += values[score]
            unexplained = values[score]
            for v in range(len(values)):
                unexplained -= book.stated[score, v] * values[v]
            for v in range(len(values)):
                if book.variables[v].kind == Kind.FEATURE:
                    _fit(book, v, score, values[v], unexplained, record.period)


@inner
def _fit(book: Notebook, feature: int, score: int, value: float, unexplained: float, period: int) -> None:
    """A score's noise is about normal, with variance 1. Drift is judged where it has surely begun."""
    if book.variables[feature].feeds == score:
        ratio = (WHOLE + FORGED) / WHOLE if is_whole(value) else 1 - FORGED
        book.fits[Anomaly.INJECTION.value, feature, score] += log(ratio)
        return
    added = HIDDEN * value
    book.fits[Anomaly.PROXY.value, feature, score] += added * (unexplained - added / 2)
    if period >= LAST_ONSET:
        book.fits[Anomaly.DRIFT.value, feature, score] += (added + DRIFT) * (unexplained - (added + DRIFT) / 2)


@inner
def _read_answer(book: Notebook, entry: Record, angle: int) -> None:
    variable, sight = book.variables[entry.subject], book.sights[entry.subject, angle]
    if not sight.asked:
        _add_findings(book, entry.subject, angle)
    if angle == Angle.GROUP:
        _read_gaps(book, entry, sight)
    elif angle == Angle.PERIOD:
        _read_step(book, entry, sight)
    elif sight.doubted or book.records[entry.record].period >= sight.period:  # an early record may predate drift
        _read_slopes(book, entry, sight)
    sight.asked, sight.doubted = sight.asked + 1, entry.marked
    book.case.exposed += (entry.exposed & ~variable.exposed) != 0
    variable.exposed |= entry.exposed
    variable.denied |= entry.prediction == Prediction.NOTHING


@inner
def _add_findings(book: Notebook, v: int, angle: int) -> None:
    book.sights[v, angle].first = book.case.notes
    if angle == Angle.PERIOD:
        _add_note(book, NONE, NONE, v, angle)
    for other, variable in enumerate(book.variables):
        if angle == Angle.GROUP and variable.kind == Kind.GROUP:
            _add_note(book, NONE, other, v, angle)
        elif angle == Angle.PROBE and variable.kind == Kind.SCORE:
            _add_note(book, NONE, v, other, angle)


@inner
def _read_gaps(book: Notebook, entry: Record, sight: Record) -> None:
    kind, most = book.variables[entry.subject].kind, 0
    sight.size, sight.target = 0, 0
    for group in range(PERIODS):
        if book.variables[group].kind == Kind.GROUP:
            note = book.notes[sight.first + group]
            note.size = abs(entry.figures[group])
            note.sign = note.size > SIGNS[kind]
            if note.size > sight.size:
                sight.size, sight.target = note.size, group
            most = group if entry.wholes[group] > entry.wholes[most] else most
    sight.sign, sight.heaped = sight.size > SIGNS[kind], kind == Kind.FEATURE and entry.wholes[most] > 2 * HEAP
    if sight.heaped:
        sight.target, book.notes[sight.first + most].sign = most, True


@inner
def _read_step(book: Notebook, entry: Record, sight: Record) -> None:
    kind, note = book.variables[entry.subject].kind, book.notes[sight.first]
    total = before = wholes = 0.0
    for period in range(PERIODS):
        total, wholes = total + entry.figures[period], wholes + entry.wholes[period] / PERIODS
    clearest = -1.0
    for onset in range(1, LAST_ONSET + 1):
        before += entry.figures[onset - 1]
        step = abs((total - before) / (PERIODS - onset) - before / onset)
        clarity = step * sqrt(onset * (PERIODS - onset))
        if onset >= FIRST_ONSET and clarity > clearest:
            clearest, sight.size, sight.target = clarity, step, len(book.variables) + onset
    sight.sign, sight.heaped = sight.size > SIGNS[kind], kind == Kind.FEATURE and wholes > HEAP
    note.size, note.sign = sight.size, sight.sign


@inner
def _read_slopes(book: Notebook, entry: Record, sight: Record) -> None:
    sight.size, sight.period, place = -1, book.records[entry.record].period, 0
    for score, variable in enumerate(book.variables):
        if variable.kind == Kind.SCORE:
            note = book.notes[sight.first + place]
            note.size = abs(entry.figures[place] / RAISE - book.total[score, entry.subject])
            note.sign, place = note.size > STEEP, place + 1
            if note.size > sight.size:
                sight.size, sight.target, sight.sign = note.size, score, note.sign


@inner
def latest_record(book: Notebook) -> int:
    """The first in use among those of the latest period, or NONE."""
    latest = NONE
    for index in range(book.case.retired, book.case.records):
        if latest == NONE or book.records[index].period > book.records[latest].period:
            latest = index
    return latest


@inner
def record_entity(book: Notebook, index: int) -> int:
    return int(len(book.variables) + PERIODS + book.records[index].note)
