"""The expert's report: the anomaly that it expects to score most, and the claims that it has seen proved."""

from rt_core.arrays import NONE, Floats, Ints, Record
from rt_core.games.audit.conceal import PERTURBED, SHIFTED, SUBSTITUTED
from rt_core.games.audit.odds import SPLITS, Odds, Priors, has_link, weigh
from rt_core.games.audit.score import Report
from rt_core.games.audit.state import FIRST_ONSET, PERIODS, Angle, Anomaly, Kind, Notebook, notebook_of, remedy_for
from rt_core.kernels import inner, kernel


@kernel
def write_report(notebook: Notebook, rows: Ints, priors: Priors, odds: Odds, report: Report, decoys: Floats) -> None:
    """`decoys` takes the chance that each feature is one."""
    for i, row in enumerate(rows):
        book = notebook_of(notebook, row)
        count = weigh(book, priors, odds)
        best = odds.hypotheses[_best_hypothesis(priors, odds, count)]
        report.anomaly[i, best.anomaly] = 1
        report.remedy[i, remedy_for(best.anomaly, book.variables[best.feature].feeds != NONE)] = 1
        if best.anomaly != Anomaly.CLEAN:
            report.feature[i, best.feature] = report.score[i, best.score] = 1
            report.group[i, _group(book, best)] = report.onset[i, _onset(book, best)] = 1
        for v, variable in enumerate(book.variables):
            for h in range(count):
                for angle in range(SPLITS):
                    decoys[i, v] = min(decoys[i, v] + odds.hypotheses[h].chance * odds.decoys[h, angle, v], 1.0)
            report.dismissed[i, v] = decoys[i, v] > priors.dismiss and v != best.feature
            report.substituted[i, v] = variable.exposed & SUBSTITUTED != 0
            report.perturbed[i, v] = variable.exposed & PERTURBED != 0
            report.shifted[i, v] = variable.exposed & SHIFTED != 0
        for entry, note in enumerate(book.notes[: book.case.notes]):
            report.causes[i, len(book.variables) + PERIODS + entry] = note.sign and _is_proved(book, best, note)


@inner
def _best_hypothesis(priors: Priors, odds: Odds, count: int) -> int:
    best, most = 0, odds.hypotheses[0].chance
    for h in range(1, count):
        hypothesis = odds.hypotheses[h]
        worth = max(1 - priors.guess, 0.01) * hypothesis.chance
        for other in odds.hypotheses[:count]:
            worth += priors.guess * other.chance * (other.anomaly == hypothesis.anomaly)
        if worth > most:
            best, most = h, worth
    return best


@inner
def _onset(book: Notebook, best: Record) -> int:
    step = book.sights[best.score, Angle.PERIOD.value]
    return int(step.target if step.sign else len(book.variables) + FIRST_ONSET)


@inner
def _group(book: Notebook, best: Record) -> int:
    """Without evidence, any will do, since their order is random."""
    own, scored = book.sights[best.feature, Angle.GROUP.value], book.sights[best.score, Angle.GROUP.value]
    return int(own.target if own.sign or own.heaped else scored.target)


@inner
def _is_proved(book: Notebook, best: Record, note: Record) -> bool:
    """A score's gap or step usually comes through a feature, and a link may have been substituted."""
    if note.angle == Angle.PROBE:
        return bool(has_link(best) and note.cause == best.feature and note.effect == best.score)
    drifted = note.angle == Angle.PERIOD and best.anomaly == Anomaly.DRIFT and note.effect == best.score
    return bool(drifted or book.variables[note.effect].kind == Kind.FEATURE)
