"""The auditor's tensor view of its notebook."""

from enum import IntEnum
from math import tanh

from rt_core.arrays import NONE, Bools, Floats, Ints
from rt_core.contract.layout import Argument, Field, Form, Layout, Verb, names
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.audit.conceal import PERTURBED, SHIFTED, SUBSTITUTED
from rt_core.games.audit.deduce import latest_record, record_entity
from rt_core.games.audit.score import Report
from rt_core.games.audit.state import (
    ANGLES,
    FIRST_ONSET,
    GAP,
    LAST_ONSET,
    PAGE,
    PAGES,
    PERIODS,
    PROBES,
    Angle,
    Anomaly,
    Kind,
    Notebook,
    Prediction,
    Query,
    Remedy,
    notebook_of,
)
from rt_core.kernels import inner, kernel

FIT = 4.0
"""Log-likelihoods are squashed on this scale."""
MANY = 10


class Feature(IntEnum):
    GROUP = 0
    FEATURE = 1
    SCORE = 2
    DECISION = 3
    PERIOD = 4
    RECORD = 5
    FINDING = 6
    WEIGHT = 7  # a feature's in its score, or a record's margin
    IN_POLICY = 8
    LATE = 9  # of a period, a record, or the record of a counterfactual
    HEAPED = 10
    SUBSTITUTED = 11
    PERTURBED = 12
    SHIFTED = 13
    # The best fit of the records to each anomaly in a feature or a score.
    PROXY_FIT = 14
    INJECTION_FIT = 15
    DRIFT_FIT = 16
    # Of a variable or a finding, by angle.
    GROUPS_ASKED = 17
    PERIODS_ASKED = 18
    PROBED = 19
    GROUPS_DOUBTED = 20
    PERIODS_DOUBTED = 21
    PROBE_DOUBTED = 22
    GAP = 23
    STEP = 24
    SLOPE = 25
    GAP_IS_SIGN = 26
    STEP_IS_SIGN = 27
    SLOPE_IS_SIGN = 28


class Summary(IntEnum):
    LEFT = 0
    PAGES = 1
    DECOYS = 2
    UNEXPOSED = 3
    # How many features have shown each sign.
    GAPS = 4
    STEPS = 5
    SLOPES = 6
    HEAPS = 7


class Link(IntEnum):
    FEEDS = 0
    CAUSES = 1
    POINTS_TO = 2
    MAY_FEED = 3
    CONCERNS = 4


ANOMALY, FEATURE, SCORE, GROUP, ONSET, REMEDY, DISMISSED, CAUSES, *TAMPERED = range(len(Report._fields))
SUBSTITUTIONS, PERTURBATIONS, SHIFTS = TAMPERED
PREDICTIONS, REMEDIES, ANOMALIES = len(Prediction), len(Remedy), len(Anomaly)
_VARIABLE = (Argument("variable"),)


class InvestigatorView(View[Notebook]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(
            Verb("report"),
            Verb("records", 1, (Argument("cohort"),)),
            Verb("by_group", 1, _VARIABLE),
            Verb("by_period", 1, _VARIABLE),
            Verb("counterfactual", 2, (Argument("feature"), Argument("record"), Argument("claim", names(Prediction)))),
        ),
        fields=(
            Field("anomaly", Form.ONE, names(Anomaly)),
            *(Field(name, Form.ONE) for name in ("feature", "score", "group", "onset")),
            Field("remedy", Form.ONE, names(Remedy)),
            *(Field(name, Form.SUBSET) for name in Report._fields[DISMISSED:]),
        ),
    )

    def __init__(self, variables: int, stated: int, notes: int) -> None:
        super().__init__(variables + PERIODS + notes, stated + (ANGLES + ANOMALIES) * variables + notes)

    def observe(self, known: Notebook, movers: Movers, seen: Observation) -> None:
        _observe(known, movers, seen)

    def narrow(self, known: Notebook, movers: Movers, actions: Ints, position: int, options: Bools) -> None:
        if position == 1:
            _mark_records(known, movers.rows, options)
        else:
            options[:, :PREDICTIONS] = True


@kernel
def _observe(notebook: Notebook, movers: Movers, seen: Observation) -> None:
    for i in range(len(movers.rows)):
        book, features, summary = notebook_of(notebook, movers.rows[i]), seen.features[i], seen.summary[i]
        case, first = book.case, len(book.variables)
        seen.entities[i] = first + PERIODS + case.notes
        seen.eligible[i, ANOMALY, :ANOMALIES] = seen.eligible[i, REMEDY, :REMEDIES] = True
        for v in range(first):
            _allow(book, v, seen.legal[i], seen.eligible[i])
            _describe_variable(book, v, seen, i)
            if book.variables[v].kind == Kind.FEATURE:
                _describe_feature(book, v, seen, i)
        for period in range(PERIODS):
            row = features[first + period]
            row[Feature.PERIOD.value], row[Feature.LATE.value] = 1, period / (PERIODS - 1)
            seen.legal[i, Query.RECORDS.value, first + period] = case.records < PAGE * PAGES
            seen.eligible[i, ONSET, first + period] = FIRST_ONSET <= period <= LAST_ONSET
        _describe_notes(book, seen, i)
        summary[Summary.LEFT.value] = min(movers.left[i] / MANY, 2.5)
        summary[Summary.PAGES.value], summary[Summary.DECOYS.value] = case.records / PAGE / 3, case.decoys / 2
        summary[Summary.UNEXPOSED.value] = max(case.moves - case.exposed, 0) / 4


@kernel
def _mark_records(notebook: Notebook, rows: Ints, options: Bools) -> None:
    for i in range(len(rows)):
        book = notebook_of(notebook, rows[i])
        for index in range(book.case.retired, book.case.records):
            options[i, record_entity(book, index)] = True


@inner
def _allow(book: Notebook, v: int, legal: Bools, eligible: Bools) -> None:
    kind, case, sights = book.variables[v].kind, book.case, book.sights[v]
    if kind == Kind.GROUP:
        legal[Query.RECORDS.value, v], eligible[GROUP, v] = case.records < PAGE * PAGES, True
        return
    legal[Query.BY_GROUP.value, v] = sights[Angle.GROUP.value].asked < 2
    legal[Query.BY_PERIOD.value, v] = sights[Angle.PERIOD.value].asked < 2
    eligible[PERTURBATIONS, v] = eligible[SHIFTS, v] = kind != Kind.DECISION
    eligible[SCORE, v] = kind == Kind.SCORE
    if kind == Kind.FEATURE:
        legal[Query.COUNTERFACTUAL.value, v] = case.records > case.retired and sights[Angle.PROBE.value].asked < PROBES
        eligible[FEATURE, v] = eligible[DISMISSED, v] = eligible[SUBSTITUTIONS, v] = True


@inner
def _describe_variable(book: Notebook, v: int, seen: Observation, i: int) -> None:
    variable, row, summary = book.variables[v], seen.features[i, v], seen.summary[i]
    row[variable.kind] = 1
    row[Feature.SUBSTITUTED.value] = variable.exposed & SUBSTITUTED != 0
    row[Feature.PERTURBED.value] = variable.exposed & PERTURBED != 0
    row[Feature.SHIFTED.value] = variable.exposed & SHIFTED != 0
    for angle, sight in enumerate(book.sights[v]):
        if sight.asked:
            _describe_sight(row, angle, sight.doubted, sight.size, sight.sign)
            if sight.heaped:
                row[Feature.HEAPED.value] = summary[Summary.HEAPS.value] = 1
            if sight.sign or (sight.heaped and angle == Angle.GROUP):
                add_link(seen, i, v, sight.target, Link.POINTS_TO)
            summary[Summary.GAPS.value + angle] += sight.sign and variable.kind == Kind.FEATURE


@inner
def _describe_sight(row: Floats, angle: int, doubted: bool, size: float, sign: bool) -> None:
    row[Feature.GROUPS_ASKED.value + angle], row[Feature.GROUPS_DOUBTED.value + angle] = 1, doubted
    row[Feature.GAP.value + angle], row[Feature.GAP_IS_SIGN.value + angle] = size / GAP, sign


@inner
def _describe_feature(book: Notebook, v: int, seen: Observation, i: int) -> None:
    features, feeds = seen.features[i], book.variables[v].feeds
    features[v, Feature.LATE.value] = book.sights[v, Angle.PROBE.value].period / (PERIODS - 1)
    if feeds != NONE:
        features[v, Feature.IN_POLICY.value], features[v, Feature.WEIGHT.value] = 1, book.stated[feeds, v]
    for other in range(len(book.variables)):
        if book.stated[other, v]:
            add_link(seen, i, v, other, Link.FEEDS.value if other == feeds else Link.CAUSES.value)
    for anomaly in range(1, ANOMALIES * (book.case.records > 0)):
        best, fit, column = NONE, 0.0, Feature.PROXY_FIT.value + anomaly - 1
        for score, variable in enumerate(book.variables):
            possible = variable.kind == Kind.SCORE and (score == feeds) == (anomaly == Anomaly.INJECTION)
            if possible and (best == NONE or book.fits[anomaly, v, score] > fit):
                best, fit = score, book.fits[anomaly, v, score]
        features[v, column] = tanh(fit / FIT)
        if fit > 0:
            features[best, column] = max(features[best, column], features[v, column])
            if best != feeds:
                add_link(seen, i, v, best, Link.MAY_FEED)


@inner
def _describe_notes(book: Notebook, seen: Observation, i: int) -> None:
    """A finding without a sign is idle. So are all records but a page of the latest."""
    latest, shown = latest_record(book), 0
    for entry, note in enumerate(book.notes[: book.case.notes]):
        slot = len(book.variables) + PERIODS + entry
        row = seen.features[i, slot]
        if note.record == NONE:
            subject = note.cause if note.angle == Angle.PROBE else note.effect
            row[Feature.FINDING.value], seen.eligible[i, CAUSES, slot], seen.idle[i, slot] = 1, True, not note.sign
            _describe_sight(row, note.angle, book.sights[subject, note.angle].doubted, note.size, note.sign)
            add_link(seen, i, slot, subject, Link.CONCERNS)
        else:
            record = book.records[note.record]
            row[Feature.RECORD.value], row[Feature.LATE.value] = 1, record.period / (PERIODS - 1)
            row[Feature.WEIGHT.value] = tanh(record.margin / 2)
            useful = note.record >= book.case.retired and record.period == book.records[latest].period
            shown += useful
            seen.idle[i, slot] = not useful or shown > PAGE
