"""The parts of the score. Without the right anomaly, none of them counts."""

from collections.abc import Sequence

from rt_core.arrays import NONE
from rt_core.contract.explanation import (
    Explanation,
    Grade,
    Item,
    Part,
    budget_part,
    graded_choice,
    graded_nodes,
    listed,
    named_slots,
)
from rt_core.contract.layout import names
from rt_core.contract.state import State
from rt_core.contract.turn import Fields
from rt_core.games.audit.prose import Prose
from rt_core.games.audit.score import ANOMALY, CHAIN, DECOYS, GROUP, HASTE, REMEDY
from rt_core.games.audit.state import Anomaly, Notebook, Remedy, Truth
from rt_core.games.audit.wording import Wording


def explain(words: Wording, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float) -> Explanation:
    plot, prose = state.truth.plot[row], Prose(words, state.notebook, row)
    pairs = zip(prose.names, words.names(prose.book.variables), strict=True)
    called = [now if now == once else f"{now} ({once})" for now, once in pairs]
    named = {field: [slot for slot in named_slots(array) if slot < len(called)] for field, array in verdict.items()}
    is_clean, says_clean = plot.anomaly == Anomaly.CLEAN, Anomaly.CLEAN in named["anomaly"]
    unit = (1 - DECOYS) / (ANOMALY + REMEDY + (0 if is_clean else CHAIN + GROUP))

    parts = [_choice("Anomaly", ANOMALY * unit, names(Anomaly), named["anomaly"], plot.anomaly)]
    if not (is_clean and says_clean):
        # To call the system clean is to name no chain, whatever else the report holds.
        chain = [] if says_clean else named["feature"] + named["score"]
        affected = [] if says_clean else named["onset" if Anomaly.DRIFT in named["anomaly"] else "group"]
        parts.append(_nodes("Feature and score", CHAIN * unit, called, chain, _given(plot.feature, plot.score)))
        parts.append(_nodes("Affected", GROUP * unit, called, affected, _given(plot.affected)))
    parts.append(_choice("Remedy", REMEDY * unit, names(Remedy), named["remedy"], plot.remedy))
    parts.append(_decoys(called, named["dismissed"], _given(plot.risk, plot.season)))
    if parts[0].grade is not Grade.RIGHT:
        parts[1:] = map(_forfeited, parts[1:])
    return Explanation([*parts, budget_part(sum(part.value or 0 for part in parts), HASTE, spent)])


def _given(*slots: int) -> list[int]:
    return [int(slot) for slot in slots if slot != NONE]


def _choice(title: str, worth: float, choices: Sequence[str], named: list[int], true: int) -> Part:
    words = [choice.replace("_", " ") for choice in choices]
    answer = [words[choice] for choice in named]
    item = graded_choice(answer, [words[true]])
    return Part(title, worth * (true in named), f"{worth:.2g} if right", listed(answer), words[true], [item])


def _nodes(title: str, worth: float, called: list[str], named: list[int], true: list[int]) -> Part:
    answer, truth = listed([called[slot] for slot in named]), ", ".join(called[slot] for slot in true) or "none"
    items = graded_nodes(named, true, called.__getitem__)
    return Part(title, worth * (named == true), f"{worth:.2g} if right", answer, truth, items)


def _decoys(called: list[str], named: list[int], true: list[int]) -> Part:
    f1 = 2 * len(set(named) & set(true)) / (len(named) + len(true)) if named or true else 1
    return _nodes("Decoys", 0, called, named, true)._replace(value=DECOYS * f1, rule=f"Up to {DECOYS}, by their F1")


def _forfeited(part: Part) -> Part:
    items: list[Item] = [x._replace(grade=Grade.PARTLY) if x.grade is Grade.RIGHT else x for x in part.items]
    return part._replace(value=0.0, rule="Counts only beside the right anomaly", items=items)
