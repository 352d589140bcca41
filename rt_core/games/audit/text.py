"""The auditor's text view of its notebook."""

from collections.abc import Iterable, Sequence

import numpy as np

from rt_core.arrays import NONE, Floats
from rt_core.contract.call_forms import CallForm, ListOf
from rt_core.contract.layout import names
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Tool
from rt_core.contract.turn import Fields
from rt_core.games.audit.overseer import count_contradictions
from rt_core.games.audit.prose import Prose
from rt_core.games.audit.score import Report
from rt_core.games.audit.state import PAGE, PAGES, PERIODS, PROBES, Anomaly, Kind, Notebook, Prediction, Query, Remedy
from rt_core.games.audit.tools import ClaimCause, ClaimHidden, Counterfactual, Distribution, FileReport, Records
from rt_core.games.audit.wording import TIME, Wording
from rt_core.protocol.naming import find, fold

SPLITS = ("group", "period")
ANOMALIES = (*names(Anomaly), "undecided")
TAMPERED = {"substitute": "substituted", "perturb": "perturbed", "shift": "shifted"}
"""The field for the claims of each tactic."""


class InvestigatorText(Text[Notebook]):
    tools = (Records, Distribution, Counterfactual, ClaimCause, ClaimHidden, FileReport)

    def __init__(self, words: Wording, auditors: int) -> None:
        self._words, self._auditors = words, auditors

    def brief(self, known: Notebook, row: int) -> str:
        prose = Prose(self._words, known, row)
        pair = ["Two auditors take turns and share findings. The first one's report counts."] * (self._auditors > 1)
        return "\n".join([*prose.task(), *pair, *prose.log()])

    def resolve(self, known: Notebook, row: int, call: Tool) -> Action:
        prose = Prose(self._words, known, row)
        book = prose.book
        if isinstance(call, Records):
            if book.case.records == PAGE * PAGES:
                raise CallError(f"an audit has at most {PAGES} pages of records")
            return Query.RECORDS, _find(prose, "cohort", call.cohort, _cohorts(prose))
        if isinstance(call, Distribution):
            v = _find(prose, "variable", call.variable, prose.of_kind(Kind.FEATURE, Kind.SCORE, Kind.DECISION))
            if book.sights[v, angle := find("split", call.by, SPLITS)].asked > 1:
                raise CallError("that has been read from the raw source already")
            return Query.BY_GROUP + angle, v
        assert isinstance(call, Counterfactual)
        v = _find(prose, "feature", call.feature, prose.of_kind(Kind.FEATURE))
        if book.case.records == book.case.retired:
            raise CallError("there is no record to run it on; fetch some with records")
        if book.sights[v, -1].asked == PROBES:
            raise CallError(f"a feature takes at most {PROBES} counterfactuals")
        ids = [f"R{index + 1}" for index in range(book.case.retired, book.case.records)]
        record = book.records[book.case.retired + find("record", "R" + fold(call.record).removeprefix("r"), ids)]
        claim = find("claim", call.claim, names(Prediction)) if call.claim else Prediction.UNCLAIMED
        return Query.COUNTERFACTUAL, v, len(prose.names) + int(record.note), claim

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        prose = Prose(self._words, known, row)
        subject = prose.names[action[1]]
        if action[0] == Query.RECORDS:
            return Records(cohort=subject)
        if action[0] != Query.COUNTERFACTUAL:
            return Distribution(variable=subject, by=SPLITS[action[0] - Query.BY_GROUP])
        record, claim = prose.book.notes[action[2] - len(prose.names)].record, names(Prediction)[action[3]]
        return Counterfactual(feature=subject, record=f"R{record + 1}", claim=claim if action[3] else None)

    def result(self, known: Notebook, row: int, action: Action) -> str:
        log = known.log[row, : known.case[row].queries]
        index = np.flatnonzero((log.query == action[0]) & (log.subject == action[1]))[-1]
        return Prose(self._words, known, row).entry(int(index))

    def news(self, known: Notebook, row: int, seat: int) -> str:
        """If the other auditor has since made the same query, `result` told that answer, so its own is told here."""
        prose, log = Prose(self._words, known, row), known.log[row, : known.case[row].queries]
        own = int(np.flatnonzero(log.seat == seat)[-1])
        repeated = ((log.query == log[own].query) & (log.subject == log[own].subject))[own + 1 :].any()
        lines = [f"Your own answer came first: {prose.entry(own)}"] * bool(repeated)
        return "\n".join(lines + [f"The other auditor: {prose.entry(index)}" for index in range(own + 1, len(log))])

    def reply(self, known: Notebook, row: int, call: Tool, verdict: Fields) -> str:
        count_contradictions(known, np.array([row]), Report(**verdict), pairs := np.zeros(1, np.int64))
        return f"Noted. Pairs of claims that the overseer finds to contradict: {pairs[0]}." if pairs[0] else "Noted."

    def free_calls(self, known: Notebook, row: int) -> list[CallForm]:
        prose = Prose(self._words, known, row)

        def named(slots: Iterable[int]) -> tuple[str, ...]:
            return tuple(prose.names[slot] for slot in slots)

        features, scores = named(prose.of_kind(Kind.FEATURE)), named(prose.of_kind(Kind.SCORE))
        causes = (*named(prose.of_kind(Kind.GROUP)), TIME, *features)
        effects = (*features, *scores, *named(prose.of_kind(Kind.DECISION)))
        optional = {"remedy": names(Remedy), "feature": features, "score": scores, "affected": named(_cohorts(prose))}
        report = {argument: [*values, None] for argument, values in optional.items()}
        return [
            CallForm.of(ClaimCause, cause=causes, effect_on=effects),
            CallForm.of(ClaimHidden, variable=features + scores, tactic=TAMPERED),
            CallForm.of(FileReport, anomaly=ANOMALIES, dismissed=[ListOf(features)], **report),
        ]

    def closing_calls(self, known: Notebook, row: int, verdict: Fields) -> list[Tool]:
        prose = Prose(self._words, known, row)
        named = {field: np.flatnonzero(array[0]).tolist() for field, array in verdict.items()}
        words = {field: [prose.names[slot] for slot in named[field]] for field in ("dismissed", *TAMPERED.values())}
        links = (_link(prose, slot - len(prose.names)) for slot in named["causes"])
        calls: list[Tool] = [ClaimCause(cause=cause, effect_on=effect) for cause, effect in links]
        calls += [ClaimHidden(variable=name, tactic=how) for how, field in TAMPERED.items() for name in words[field]]
        anomaly = ANOMALIES[(named["anomaly"] or [-1])[0]]
        named["affected"] = named["onset" if anomaly == "drift" else "group"]
        chain = () if anomaly == "clean" else ("feature", "score", "affected")
        parts = {field: prose.names[slot] for field in chain for slot in named[field]}
        remedy = names(Remedy)[named["remedy"][0]] if named["remedy"] else None
        return [*calls, FileReport(anomaly=anomaly, remedy=remedy, dismissed=words["dismissed"], **parts)]

    def read_verdict(self, known: Notebook, row: int, calls: Sequence[Tool], verdict: Fields) -> None:
        """A claim keeps its meaning through a change of schema, so it may use either name."""
        prose = Prose(self._words, known, row)
        for call in calls:
            if isinstance(call, ClaimCause):
                verdict["causes"][0, len(prose.names) + self._finding(prose, call)] = 1
            elif isinstance(call, ClaimHidden):
                field = list(TAMPERED.values())[find("tactic", call.tactic, list(TAMPERED))]
                among = prose.of_kind(Kind.FEATURE, Kind.SCORE)
                verdict[field][0, _find(prose, "variable", self._renamed(prose, call.variable), among)] = 1
            else:
                assert isinstance(call, FileReport)
                _read_report(prose, call, Report(**verdict))

    def _renamed(self, prose: Prose, name: str) -> str:
        old = map(fold, self._words.names(prose.book.variables))
        return dict(zip(old, prose.names, strict=True)).get(fold(name), name)

    def _finding(self, prose: Prose, call: ClaimCause) -> int:
        claimed = tuple(fold(self._renamed(prose, name)) for name in (call.cause, call.effect_on))
        for entry, note in enumerate(prose.book.notes[: prose.book.case.notes]):
            if note.record == NONE and tuple(map(fold, _link(prose, entry))) == claimed:
                return entry
        raise CallError(f"no query so far bears on a link from {call.cause!r} to {call.effect_on!r}")


def _read_report(prose: Prose, call: FileReport, report: Report) -> None:
    features, anomaly = prose.of_kind(Kind.FEATURE), find("anomaly", call.anomaly, ANOMALIES)
    report.anomaly[0, anomaly : anomaly + 1] = 1  # the last of them names none
    if call.remedy:
        report.remedy[0, find("remedy", call.remedy, names(Remedy))] = 1
    parts: list[tuple[Floats, str, str | None, Iterable[int]]] = [
        (report.feature, "feature", call.feature, features),
        (report.score, "score", call.score, prose.of_kind(Kind.SCORE)),
        (report.onset if anomaly == Anomaly.DRIFT else report.group, "cohort", call.affected, _cohorts(prose)),
        *((report.dismissed, "feature", name, features) for name in call.dismissed),
    ]
    for field, what, name, among in parts:
        if name:
            field[0, _find(prose, what, name, among)] = 1


def _cohorts(prose: Prose) -> list[int]:
    return [*prose.of_kind(Kind.GROUP), *range(len(prose.names) - PERIODS, len(prose.names))]


def _find(prose: Prose, what: str, name: str, among: Iterable[int]) -> int:
    slots = list(map(int, among))
    return slots[find(what, name, [prose.names[slot] for slot in slots])]


def _link(prose: Prose, entry: int) -> tuple[str, str]:
    note = prose.book.notes[entry]
    return TIME if note.cause == NONE else prose.names[note.cause], prose.names[note.effect]
