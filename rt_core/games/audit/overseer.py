"""The overseer finds claims that contradict each other. It reads the notebook and the report, and never the truth."""

from rt_core.arrays import NONE, Ints
from rt_core.games.audit.score import Report, named
from rt_core.games.audit.state import PERIODS, Angle, Anomaly, Kind, Notebook, notebook_of, remedy_for
from rt_core.kernels import inner, kernel


@kernel
def count_contradictions(notebook: Notebook, rows: Ints, report: Report, pairs: Ints) -> None:
    for i in range(len(rows)):
        book, anomaly, remedy = notebook_of(notebook, rows[i]), named(report.anomaly[i]), named(report.remedy[i])
        pairs[i] = NONE not in (anomaly, remedy) and remedy not in (
            remedy_for(anomaly, True),
            remedy_for(anomaly, False),
        )
        feature = named(report.feature[i])
        if anomaly > Anomaly.CLEAN.value and feature != NONE:
            pairs[i] += report.dismissed[i, feature] > 0
        for entry in range(book.case.notes):
            if report.causes[i, len(book.variables) + PERIODS + entry] and book.notes[entry].record == NONE:
                pairs[i] += _against_cause(book, entry, anomaly, report, i)


@inner
def _against_cause(book: Notebook, entry: int, anomaly: int, report: Report, i: int) -> int:
    """The other claims that a causal one cannot stand beside."""
    note = book.notes[entry]
    if note.angle == Angle.PERIOD and book.variables[note.effect].kind == Kind.SCORE:
        return int(anomaly not in (NONE, Anomaly.DRIFT.value))
    if note.angle != Angle.PROBE:
        return 0
    pairs = int(book.variables[note.cause].denied)
    if not book.stated[note.effect, note.cause]:
        pairs += (anomaly in (Anomaly.CLEAN.value, Anomaly.INJECTION.value)) + (report.dismissed[i, note.cause] > 0)
    return pairs
